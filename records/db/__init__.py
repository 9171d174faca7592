"""The database itself. Only this package asks whether it is SQLite or PostgreSQL."""
