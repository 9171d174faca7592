"""The ORM's cursor on PostgreSQL. A failed statement's text goes into the server's log, so it must hold no values."""

from typing import Any

from psycopg import ClientCursor, Cursor

MOST_PARAMETERS = 65_535  # the protocol counts them in 16 bits


class BindingCursor(Cursor[Any]):
    def execute(self, query: Any, params: Any = None, **_: Any) -> "BindingCursor":
        if params and len(params) > MOST_PARAMETERS:
            query, params = ClientCursor(self.connection).mogrify(query, params), None
        # A prepared statement may be planned without its values, which the ORM's queries were not written for.
        return super().execute(query, params, prepare=False)
