import hmac
import secrets
from uuid import UUID

from django.urls import path
from rest_framework import serializers as described

from memory_admin.api import strict
from memory_admin.api.base import ApiView, Done, Fields, changes
from records.credentials import DEFAULT_TOKEN_SECONDS, MAX_TOKEN_SECONDS, issue_token, revoke_token, token_secret
from records.errors import NotFound
from records.models import Token
from records.permissions import Permission


class NewToken(strict.Body):
    customer = strict.Name()
    purpose = strict.Name(required=False)
    case = strict.Name(required=False, help_text="All that the token writes belongs to this case.")
    ttl_seconds = strict.Integer(
        required=False, min_value=1, max_value=MAX_TOKEN_SECONDS, help_text=f"{DEFAULT_TOKEN_SECONDS} by default."
    )
    read_only = strict.Boolean(required=False)  # type: ignore[assignment]


class TokenSerializer(described.Serializer):
    id = described.UUIDField(help_text="For revoking it.")
    token = described.CharField(help_text="The secret, to send like a key.")
    customer = described.CharField()
    purpose = described.CharField()
    case = described.CharField(allow_null=True)
    read_only = described.BooleanField()  # type: ignore[assignment]
    expires_at = described.DateTimeField()


class RevokedTokenSerializer(described.Serializer):
    id = described.UUIDField()
    revoked = described.BooleanField()


class Tokens(ApiView):
    @changes("Issue a token", body=NewToken, replies={201: TokenSerializer}, needs=Permission.ISSUE_TOKENS)
    def post(self, body: Fields) -> Done:
        """A short-lived credential, bound to one customer, purpose and case. Give the agent this, and not the key."""
        nonce = secrets.token_hex(16)
        limits = {name: part for name, part in body.items() if name != "customer"}
        token, _ = issue_token(body["customer"], **limits, entropy=self.entropy(nonce), actor=self.actor)
        return Done(201, {"id": token.id, "nonce": nonce}, [token.customer_id], token)

    def entropy(self, nonce: str) -> bytes:
        """A repeat gets the same secret, yet the database cannot tell it: that takes the key, which is not stored."""
        return hmac.digest(self.secret.encode(), nonce.encode(), "sha256")

    def reply(self, done: Done, body: Fields) -> Fields:
        token = done.live or Token.objects.filter(pk=done.facts["id"]).first()
        if token is None:
            raise NotFound("The token that this request issued has expired. Ask with a new Idempotency-Key.")
        return {
            "id": token.id,
            "token": token_secret(self.entropy(done.facts["nonce"])),
            "customer": body["customer"],
            "purpose": token.purpose,
            "case": token.case or None,
            "read_only": token.read_only,
            "expires_at": token.expires_at,
        }


class RevokeToken(ApiView):
    @changes("Revoke a token", replies={200: RevokedTokenSerializer})
    def post(self, id: UUID) -> Done:
        """For the token itself, the key that issued it, and operators. Its next call fails."""
        token = revoke_token(id, actor=self.actor)
        return Done(200, {"id": token.id, "revoked": True}, [token.customer_id])


urlpatterns = [path("tokens", Tokens.as_view()), path("tokens/<uuid:id>/revoke", RevokeToken.as_view())]
