"""Sensitive kinds after the write: see `records.writing.labels` for the write itself."""
