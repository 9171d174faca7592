"""How second factors are stored: encrypted under the installation's secret, which the database does not hold."""

import base64
from collections.abc import Iterable

from allauth.mfa.models import Authenticator
from cryptography.fernet import Fernet, MultiFernet
from django.conf import settings
from django.utils.crypto import salted_hmac

ENCRYPTED = {Authenticator.Type.TOTP: "secret", Authenticator.Type.RECOVERY_CODES: "seed"}


def encrypt(text: str) -> str:
    return cipher_from(settings.SECRET_KEY).encrypt(text.encode()).decode()


def decrypt(encrypted: str) -> str:
    return cipher_from(settings.SECRET_KEY).decrypt(encrypted).decode()


def encrypt_anew(secret_key: str, earlier_keys: Iterable[str]) -> None:
    ciphers = MultiFernet([cipher_from(key) for key in (secret_key, *earlier_keys)])
    for factor in Authenticator.objects.select_for_update():
        name = ENCRYPTED[factor.type]
        factor.data[name] = ciphers.rotate(factor.data[name]).decode()
        factor.save(update_fields=["data"])


def cipher_from(secret_key: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("second-factor", "v1", secret_key, algorithm="sha256").digest()))
