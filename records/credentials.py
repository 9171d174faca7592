"""API keys, and the tokens that applications trade them for."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.utils import timezone

from records.actor import Actor
from records.audit.refusals import count_refusal
from records.change import Change, change
from records.customers.details import open_customer
from records.db.joined import fetch_joined
from records.db.noting import write_when_free
from records.errors import Invalid, NotFound, Unauthenticated
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models import ActorKind, ApiKey, Token
from records.permissions import ROLE_PERMISSIONS, KeyRole, Permission
from records.purpose_spelling import general_if_meant
from records.tracing import start_run
from records.validation import check_choice, check_time, clean_name

KEY_PREFIX, TOKEN_PREFIX = "mak_", "mat_"
DEFAULT_TOKEN_SECONDS, MAX_TOKEN_SECONDS = 3600, 24 * 3600
LAST_USE_PRECISION = timedelta(minutes=1)
_HAS_DIGEST = "r.digest = %(digest)s"


def create_key(
    name: str,
    role: str,
    *,
    actor: Actor,
    purposes: Sequence[str] = (),
    systems: Sequence[str] = (),
    expires_at: datetime | None = None,
) -> tuple[ApiKey, str]:
    """Returns the key and its secret, which is stored only as a hash."""
    actor.require(Permission.ADMINISTER)
    check_choice("role", role, KeyRole.values)
    check_time("expires_at", expires_at)
    if systems and role != KeyRole.SOURCE:
        raise Invalid.at("systems", "only a source key is limited to systems.")
    if purposes and Permission.LOOK_UP not in ROLE_PERMISSIONS[role]:
        raise Invalid.at("purposes", "limit the records that a key reaches, and one of this role reaches none.")
    secret = KEY_PREFIX + secrets.token_hex(24)
    with change(actor) as tx:
        if expires_at and expires_at <= tx.now:
            raise Invalid.at("expires_at", "must lie in the future.")
        key = ApiKey.objects.create(
            workspace=tx.workspace,
            name=clean_name("name", name),
            role=role,
            digest=_digest(secret),
            hint=secret[-4:],
            purposes=sorted({general_if_meant(tx.workspace, clean_name("purposes", each)) for each in purposes}),
            systems=sorted({clean_name("systems", each) for each in systems}),
            created_at=tx.now,
            expires_at=expires_at,
        )
        tx.audit("key.created", key=key.id, role=role)
    return key, secret


def issue_token(
    external_id: str,
    *,
    actor: Actor,
    purpose: str = "",
    case: str = "",
    ttl_seconds: int = DEFAULT_TOKEN_SECONDS,
    read_only: bool = False,
    entropy: bytes | None = None,
) -> tuple[Token, str]:
    actor.require(Permission.ISSUE_TOKENS)
    if not 1 <= ttl_seconds <= MAX_TOKEN_SECONDS:
        raise Invalid.at("ttl_seconds", f"must lie between 1 and {MAX_TOKEN_SECONDS:,}.")
    purpose = clean_name("purpose", purpose, required=False)
    purpose = actor.purpose_to_read(purpose) if read_only else actor.purpose_to_write(purpose)
    secret = token_secret(entropy or secrets.token_bytes(32))
    with change(actor) as tx:
        token = Token.objects.create(
            key=tx.workspace.keys.get(pk=str(actor.id)),
            customer=open_customer(tx, actor.customer_named(external_id)),
            digest=_digest(secret),
            purpose=purpose,
            case=clean_name("case", case, required=False),
            run_id=start_run(actor, tx.now),
            read_only=read_only,
            created_at=tx.now,
            expires_at=tx.now + timedelta(seconds=ttl_seconds),
        )
        tx.audit("token.issued", customer=token.customer_id, token=token.id, read_only=read_only)
    return token, secret


def token_secret(entropy: bytes) -> str:
    return TOKEN_PREFIX + entropy[:24].hex()


def revoke_token(token_id: UUID, *, actor: Actor) -> Token:
    """For the token itself, the key that issued it, and operators."""
    with change(actor) as tx:
        token = Token.objects.filter(pk=token_id, key__workspace=tx.workspace).first()
        is_own = token is not None and token.key_id == actor.id and actor.token_id in (None, token.id)
        if token is None or not (is_own or actor.can(Permission.REVIEW)):
            raise NotFound("There is no such token.")
        if token.revoked_at is None:
            token.revoked_at = tx.now
            token.save(update_fields=["revoked_at"])
            tx.ledger("revoke_token", token_id=token.id)
            tx.audit("token.revoked", customer=token.customer_id, token=token.id)
    return token


@replays("revoke_token")
def _revoke_token_again(tx: Change, step: Step) -> None:
    token = Token.objects.filter(pk=step.data["token_id"], key__workspace=tx.workspace)
    token.filter(revoked_at=None).update(revoked_at=step.at)


def authenticate(secret: str) -> tuple[ApiKey, Token | None]:
    """The key, or the token and its key. Nothing is cached, so a revocation holds from the next call."""
    now = timezone.now()
    token = None
    if secret.startswith(TOKEN_PREFIX):
        token = fetch_joined(Token, ("key", "key__workspace", "customer", "run"), _HAS_DIGEST, digest=_digest(secret))
        key = token.key if token else None
    else:
        key = fetch_joined(ApiKey, ("workspace",), _HAS_DIGEST, digest=_digest(secret))
    if key is None:
        raise Unauthenticated("This key or token is not known. Send a valid one as `Authorization: Bearer KEY`.")
    if refusal := _why_dead(key, token, now):
        count_refusal(key.workspace_id, ActorKind.TOKEN if token else ActorKind.KEY, key.id, refusal.code)
        raise refusal
    if key.last_used_at is None or key.last_used_at < now - LAST_USE_PRECISION:
        write_when_free(lambda: ApiKey.objects.filter(pk=key.pk).update(last_used_at=now))
    return key, token


def _why_dead(key: ApiKey, token: Token | None, now: datetime) -> Unauthenticated | None:
    if key.revoked_at or (token and (token.revoked_at or token.customer.restricted_at)):
        return Unauthenticated("This credential was revoked. Ask for a new one.", code="credential_revoked")
    if any(end and end <= now for end in (key.expires_at, token.expires_at if token else None)):
        return Unauthenticated("This credential has expired. Ask for a new one.", code="credential_expired")
    return None


def _digest(secret: str) -> str:
    """A secret has 192 random bits, so a plain hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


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
            tx.ledger("revoke_key", key_id=key.id)
            tx.audit("key.revoked", key=key.id)
    return key


@replays("revoke_key")
def _revoke_key_again(tx: Change, step: Step) -> None:
    tx.workspace.keys.filter(pk=step.data["key_id"], revoked_at=None).update(revoked_at=step.at)
