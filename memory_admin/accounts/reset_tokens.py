"""The secret part of a password reset link.

One that an administrator made names them. It ends with their rights, and with their password or second factor.
"""

from typing import Any
from uuid import UUID

from django.contrib.auth.tokens import PasswordResetTokenGenerator

from memory_admin.accounts.models import User


class ResetTokens(PasswordResetTokenGenerator):
    def make_token(self, user: Any, maker: UUID | None = None) -> str:
        token = _generator(user, maker).make_token(user)
        return f"{token}.{maker.hex}" if maker else token

    def check_token(self, user: Any, token: str | None) -> bool:
        token, _, named = (token or "").partition(".")
        try:
            maker = UUID(named) if named else None
        except ValueError:
            return False
        return _generator(user, maker).check_token(user, token) and (not maker or user.is_administered_by(maker))


def _generator(user: User, maker: UUID | None) -> PasswordResetTokenGenerator:
    generator = PasswordResetTokenGenerator()
    makers = [each.link_stamp + each.get_session_auth_hash() for each in User.objects.filter(id=maker)] if maker else []
    generator.key_salt = ":".join(
        ["memory-admin.password-reset", str(maker), user.sign_in_stamp, user.link_stamp, *makers]
    )
    return generator
