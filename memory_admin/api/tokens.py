import hmac
import secrets
from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.urls import path

from memory_admin.api.base import ApiView, Done, Fields, changes
from memory_admin.api.inputs import Body, Boolean, CustomerId, Integer, Name
from memory_admin.api.runs import ARM
from memory_admin.api.shapes import Read, Reply, TextOrNull, about, optional
from records.credentials import DEFAULT_TOKEN_SECONDS, MAX_TOKEN_SECONDS, issue_token, revoke_token, token_secret
from records.errors import NotFound
from records.models import Token
from records.permissions import Permission
from records.tracing import in_run


class NewToken(Body):
    customer: CustomerId
    purpose: Name = optional()
    case: Name = optional("All that the token writes belongs to this case.")
    run: Name = optional("Every call that is made with the token belongs to this run.")
    baseline: Boolean = optional(ARM)
    ttl_seconds: Integer = optional(f"{DEFAULT_TOKEN_SECONDS} by default.", ge=1, le=MAX_TOKEN_SECONDS)
    read_only: Boolean = optional()


class TokenReply(Reply):
    id: UUID = about("For revoking it.")
    token: str = about("The secret, to send like a key.")
    customer: str
    purpose: str
    case: TextOrNull
    run: Annotated[TextOrNull, Read(lambda token: token.run and token.run.name)]
    baseline: Annotated[bool, Read(lambda token: bool(token.run and token.run.baseline))]
    read_only: bool
    expires_at: datetime


class RevokedTokenReply(Reply):
    id: UUID
    revoked: bool


class Tokens(ApiView):
    @changes("Issue a token", body=NewToken, replies={201: TokenReply}, needs=Permission.ISSUE_TOKENS)
    def post(self, body: Fields) -> Done:
        """A short-lived credential, bound to one customer, purpose and case. Give the agent this, and not the key."""
        nonce = secrets.token_hex(16)
        limits = {name: part for name, part in body.items() if name not in ("customer", "run", "baseline")}
        actor = in_run(self.actor, body["customer"], body.get("run", ""), body.get("baseline"))
        token, _ = issue_token(body["customer"], **limits, entropy=self.entropy(nonce), actor=actor)
        return Done(201, {"id": token.id, "nonce": nonce}, [token.customer_id], token)

    def entropy(self, nonce: str) -> bytes:
        """A repeat gets the same secret, yet the database cannot tell it: that takes the key, which is not stored."""
        return hmac.digest(self.secret.encode(), nonce.encode(), "sha256")

    def reply(self, done: Done, body: Fields) -> Fields:
        token = done.live or Token.objects.filter(pk=done.facts["id"]).first()
        if token is None:
            raise NotFound("The token that this request issued has expired. Ask with a new Idempotency-Key.")
        return TokenReply.of(token, token=token_secret(self.entropy(done.facts["nonce"])), customer=body["customer"])


class RevokeToken(ApiView):
    @changes("Revoke a token", replies={200: RevokedTokenReply})
    def post(self, id: UUID) -> Done:
        """For the token itself, the key that issued it, and operators. Its next call fails."""
        token = revoke_token(id, actor=self.actor)
        return Done(200, {"id": token.id, "revoked": True}, [token.customer_id])


urlpatterns = [path("tokens", Tokens.as_view()), path("tokens/<uuid:id>/revoke", RevokeToken.as_view())]
