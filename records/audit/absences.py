"""Workspaces that the ledger knows and the database lacks. Taking out a whole log is tampering too."""

from uuid import UUID

from records.ledger import files
from records.models import Workspace


def absent_workspaces() -> list[UUID]:
    """Without those that have moved, whose logs went along."""
    known = files.workspace_ids()  # first, so that a workspace made in between is not absent
    listings = {each: files.listing(each) for each in known - set(Workspace.objects.values_list("id", flat=True))}
    return sorted(each for each, listing in listings.items() if listing.committed and not listing.moved_to)


def note_left_behind() -> None:
    """At a move, the workspaces that have not come yet are in the old database."""
    for each in absent_workspaces():
        files.mark_absent(each)
