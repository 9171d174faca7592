"""Telling an id from an address and a number, and the fingerprints by which a request is found."""

from records.contacts import bare_address, is_address, is_number, split_phone
from records.models import Workspace
from records.spelling import fold
from retention.models.erasure import RequestSubject

_LONGEST_NUMBER = 100  # in characters, with its label and extension


def kind_of(term: str) -> str:
    """What a term looks like. Whatever it is, it may also be an id."""
    if is_address(term):
        return RequestSubject.Kind.EMAIL
    return RequestSubject.Kind.PHONE if len(term) <= _LONGEST_NUMBER and is_number(term) else RequestSubject.Kind.ID


def fingerprint_of(workspace: Workspace, kind: str, identifier: str) -> str:
    if kind == RequestSubject.Kind.ID:
        return workspace.customer_fingerprint(identifier)
    is_email = kind == RequestSubject.Kind.EMAIL
    return workspace.fingerprint(
        kind, fold(bare_address(identifier)) if is_email else split_phone(identifier, workspace.phone_region)[1]
    )
