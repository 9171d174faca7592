"""A workspace's fields, purposes, write policy and retention as one file, which can live in git."""
