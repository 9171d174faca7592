from uuid import UUID

from records.actions.change import change
from records.actor import Actor
from records.errors import NotFound
from records.models import ApiKey
from records.rules.permissions import Permission
from retention import ledger


def revoke_key(key_id: UUID, *, actor: Actor) -> ApiKey:
    """Stops a key and its tokens. The ledger keeps a restored backup from reviving them."""
    actor.require(Permission.ADMINISTER)
    with change(actor) as tx:
        key = tx.workspace.keys.filter(pk=key_id).first()
        if key is None:
            raise NotFound("There is no such key.")
        if key.revoked_at is None:
            key.revoked_at = tx.now
            key.save(update_fields=["revoked_at"])
            ledger.append(tx, "revoke_key", key_id=key.id)
            tx.audit("key.revoked", key=key.id)
    return key
