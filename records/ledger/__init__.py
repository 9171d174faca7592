"""The ledger: what must stay true after a backup is restored, kept outside the database and the home.

    ledger.json                                   says that this is a ledger
    WORKSPACE/SEQUENCE-ID.json                    an entry, written inside its change and before the commit
    WORKSPACE/SEQUENCE-ID.committed               written after the commit
    WORKSPACE/SEQUENCE-ID.followed                says that another entry was begun after this one
    WORKSPACE/OTHER-WORKSPACE.moved               says that the workspace lives on in another database

An action notes a step with `tx.ledger(kind, ...)`, and says beside it how that step is done again, with
`@replays(kind)`. A change writes all its steps as one entry.

Files are never changed and each name is unique, so hosts can share any storage without a lock of its own. The
database notes each entry in the entry's transaction; what the ledger has and the database lacks is replayed, at start
and while running. Entries hold internal ids, fingerprints, codes and counts, and never personal data.
"""
