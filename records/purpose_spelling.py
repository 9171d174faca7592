"""Purposes are compared exactly, so a slip in capitals would start a purpose that no agent asks for."""

from records.models import Record, Workspace
from records.spelling import fold
from records.vocabulary import GENERAL_PURPOSE


def general_if_meant(workspace: Workspace, purpose: str) -> str:
    """For every way in. Other purposes are a program's own names, and it gets them back as it sent them."""
    is_near = purpose != GENERAL_PURPOSE and fold(purpose) == GENERAL_PURPOSE
    return spelling_in_use(workspace, purpose) if is_near else purpose


def spelling_in_use(workspace: Workspace, typed: str) -> str:
    """For what a person typed: the purpose that differs from it only in capitals, unless it is in use itself."""
    if typed in ("", GENERAL_PURPOSE) or Record.objects.filter(workspace=workspace, purpose=typed).exists():
        return typed
    in_use = names_in_use(workspace)
    if typed in in_use:
        return typed
    return next((each for each in (GENERAL_PURPOSE, *sorted(in_use)) if fold(each) == fold(typed)), typed)


def names_in_use(workspace: Workspace) -> set[str]:
    """The purposes that are declared, or that a record or a key has."""
    of_keys = {each for purposes in workspace.keys.values_list("purposes", flat=True) for each in purposes}
    of_records = Record.objects.filter(workspace=workspace).order_by().values_list("purpose", flat=True).distinct()
    return {GENERAL_PURPOSE, *of_keys, *of_records, *workspace.purposes.values_list("name", flat=True)}


def key_in_use(workspace: Workspace, typed: str) -> str:
    """The same for a key, where the slip would escape the field's checks and replace nothing."""
    if not typed:
        return typed
    declared = list(workspace.fields.values_list("key", flat=True))
    records = Record.objects.filter(workspace=workspace)
    if typed in declared or records.filter(key=typed).exists():
        return typed
    alike = records.filter(key__iexact=typed).order_by("key").values_list("key", flat=True)
    return next((each for each in sorted(declared) if fold(each) == fold(typed)), None) or alike.first() or typed
