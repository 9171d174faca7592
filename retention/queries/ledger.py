from records.models import Workspace
from retention.models.ledger import Restore


def unconfirmed_restore(workspace: Workspace) -> Restore | None:
    return Restore.objects.filter(workspace=workspace, confirmed_at=None).first()


def sweeps_are_paused(workspace: Workspace) -> bool:
    """True after a restore, which may have brought back policies and dates that had since been changed."""
    return unconfirmed_restore(workspace) is not None
