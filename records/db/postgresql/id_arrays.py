"""Sends an `id_array` in binary. Reading thousands of ids from text takes the server longer than looking them up."""

import struct

from psycopg import postgres
from psycopg.abc import AdaptContext
from psycopg.adapt import Dumper
from psycopg.pq import Format

from records.db.dialect import IdArray

_UUID = postgres.types["uuid"]


class _AsText(Dumper):
    """For a statement that has its values pasted in."""

    oid = _UUID.array_oid

    def dump(self, ids: IdArray) -> bytes:
        return ("{" + ",".join(each.hex() for each in ids.packed) + "}").encode()


class _InBinary(Dumper):
    oid, format = _UUID.array_oid, Format.BINARY

    def dump(self, ids: IdArray) -> bytes:
        # One dimension, no nulls, the type, the size and the first index. Then each id, after its length.
        header = struct.pack("!5i", 1, 0, _UUID.oid, len(ids.packed), 1)
        return struct.pack("!i", 16).join([header, *ids.packed])


def adapt_id_arrays(connection: AdaptContext) -> None:
    for dumper in (_AsText, _InBinary):  # the last is the usual one
        connection.adapters.register_dumper(IdArray, dumper)
