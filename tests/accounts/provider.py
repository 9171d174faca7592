"""A small OpenID Connect provider on loopback. It checks the client's secret and PKCE, as a real one does."""

import base64
import hashlib
import json
import runpy
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from memory_admin.accounts import settings as account_settings

CLIENT_ID, CLIENT_SECRET = "memory-admin", "the client's secret"
SIGNING_KEY = rsa.generate_private_key(public_exponent=65537, key_size=2048)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, address = self.server, urlsplit(self.path)
        if address.path == "/.well-known/openid-configuration":
            endpoints = {
                f"{name}_endpoint": f"{provider.url}/{name}" for name in ("authorization", "token", "userinfo")
            }
            self.answer({"issuer": provider.url, "jwks_uri": f"{provider.url}/keys", **endpoints})
        elif address.path == "/keys":
            self.answer({"keys": [jwt.algorithms.RSAAlgorithm.to_jwk(SIGNING_KEY.public_key(), True) | {"kid": "1"}]})
        elif address.path == "/authorization":
            asked, code = dict(parse_qsl(address.query)), secrets.token_hex()
            provider.challenges[code] = asked["code_challenge"]
            back = urlencode({"state": asked["state"]} | (provider.refusal or {"code": code}))
            self.answer({}, 302, Location=f"{asked['redirect_uri']}?{back}")
        else:
            self.answer(provider.person, 200 if self.headers["Authorization"] == "Bearer granted" else 401)

    def do_POST(self):
        provider, sent = self.server, dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        proof = base64.urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest()).decode().rstrip("=")
        if (provider.challenges.pop(sent["code"], None), sent["client_secret"]) != (proof, CLIENT_SECRET):
            return self.answer({"error": "invalid_grant"}, 400)
        claims = {"iss": provider.url, "aud": CLIENT_ID, "iat": int(time.time()), "exp": int(time.time()) + 300}
        token = jwt.encode(claims | provider.person | provider.odd_claims, SIGNING_KEY, "RS256", {"kid": "1"})
        return self.answer({"access_token": "granted", "token_type": "Bearer", "id_token": token})

    def answer(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def identity_provider():
    """`person` holds the claims of whoever is signed in there."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as provider:
        provider.url = f"http://127.0.0.1:{provider.server_port}"
        provider.challenges, provider.person, provider.odd_claims, provider.refusal = {}, {}, {}, None
        provider.environment = {
            "MEMORY_ADMIN_OIDC_ISSUER": provider.url,
            "MEMORY_ADMIN_OIDC_CLIENT_ID": CLIENT_ID,
            "MEMORY_ADMIN_OIDC_CLIENT_SECRET": CLIENT_SECRET,
            "MEMORY_ADMIN_OIDC_NAME": "Northwind ID",
        }
        threading.Thread(target=provider.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()


def configure(settings, monkeypatch, environment):
    """Applies what the product's own settings make of these variables."""
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    made = runpy.run_path(account_settings.__file__)
    for name in ("SOCIALACCOUNT_PROVIDERS", "PASSWORD_SIGN_IN", "ACCOUNT_REAUTHENTICATION_METHODS"):
        setattr(settings, name, made[name])
