"""The ledger: what must stay true after a backup is restored, kept outside the database and the home.

    ledger.json                                   says that this is a ledger
    WORKSPACE/SEQUENCE-ID.json                    an entry, written inside its change and before the commit
    WORKSPACE/SEQUENCE-ID.committed               written after the commit

Files are never changed and each name is unique, so hosts can share any storage without a lock of its own. The
database notes each entry in the entry's transaction; what the ledger has and the database lacks is replayed at start.
Entries hold internal ids, fingerprints, codes and counts, and never personal data.
"""

from retention.ledger.entry import Entry, LedgerError
from retention.ledger.files import create
from retention.ledger.writing import append, note_audit_head

__all__ = ["Entry", "LedgerError", "append", "create", "note_audit_head"]
