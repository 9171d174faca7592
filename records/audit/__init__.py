"""Checking a workspace's audit log: as a hash chain, and against the heads that the ledger has noted."""
