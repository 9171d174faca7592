"""Reads the files that people bring, as a stream, into drafts. Nothing here touches the database."""
