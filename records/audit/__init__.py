"""A workspace's audit log: reading it, and checking it as a hash chain and against the heads in the ledger."""
