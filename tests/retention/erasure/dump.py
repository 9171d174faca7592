"""Reading a database without the product's models, so that nothing that they overlook is overlooked here."""

import sqlite3
from contextlib import closing

import psycopg


def dump(installation):
    if url := installation.env.get("DATABASE_URL"):
        with psycopg.connect(url, autocommit=True) as database:
            return whole_database(database)
    with closing(sqlite3.connect(installation.home / "memory.sqlite3")) as database:
        return whole_database(database)


def whole_database(connection):
    """{table: [{column: text}]}, from a connection of Django's, psycopg's or sqlite3's."""
    cursor = connection.cursor()
    is_sqlite = "sqlite" in f"{getattr(connection, 'vendor', '')}{type(connection)}"
    cursor.execute(
        "SELECT name FROM sqlite_master WHERE type = 'table'"
        if is_sqlite
        else "SELECT tablename FROM pg_tables WHERE schemaname = 'public' UNION ALL SELECT 'pg_stats'"
    )
    tables = {}
    for (table,) in cursor.fetchall():
        cursor.execute(f'SELECT * FROM "{table}"')
        names = [column[0] for column in cursor.description]
        tables[table] = [dict(zip(names, map(str, row), strict=True)) for row in cursor.fetchall()]
    return tables


def rows_holding(database, *words):
    """(table, row) for each row with any of the words, in any letter case."""
    return [
        (table, row)
        for table, rows in database.items()
        for row in rows
        if any(word in value.lower() for value in row.values() for word in words)
    ]
