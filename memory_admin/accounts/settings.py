"""Settings for sign-in and pages."""

from operator import attrgetter

import environ
from csp.constants import NONE, SELF

_env = environ.Env()

PAGE_APPS = [
    "memory_admin.dashboard",
    "django.forms",
    "django_htmx",
    "django_tables2",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
]
PAGE_MIDDLEWARE = [
    "django.middleware.common.CommonMiddleware",
    "memory_admin.accounts.middleware.skip_the_rest_for_programs",
    "csp.middleware.CSPMiddleware",
    "memory_admin.accounts.middleware.never_store",
    "memory_admin.accounts.repeats.act_once",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "memory_admin.accounts.session.seat_by_address",
]
PAGE_CONTEXT_PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
    "memory_admin.dashboard.navigation.frame",
]
FORM_RENDERER = "memory_admin.dashboard.forms.Renderer"
# A message may quote a record. In the session it would lie in the database, where an erasure does not look.
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],  # Tabler draws its form controls with data: images
        "object-src": [NONE],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
        "form-action": [SELF],
    }
}

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "overview:index"
SESSION_COOKIE_AGE = _env.int("MEMORY_ADMIN_SESSION_HOURS", 12) * 3600

ACCOUNT_ADAPTER = "memory_admin.accounts.adapters.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Memory Admin] "
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
ACCOUNT_USER_DISPLAY = attrgetter("display_name")
ACCOUNT_FORMS = {
    "login": "memory_admin.accounts.forms.SignInForm",
    "reauthenticate": "memory_admin.accounts.forms.PasswordProofForm",
    "change_password": "memory_admin.accounts.forms.ChangePasswordForm",
    "reset_password": "memory_admin.accounts.forms.AskForResetForm",
    "reset_password_from_key": "memory_admin.accounts.forms.ResetPasswordForm",
}
ACCOUNT_PASSWORD_RESET_TOKEN_GENERATOR = "memory_admin.accounts.reset_tokens.ResetTokens"
PASSWORD_RESET_TIMEOUT = 24 * 3600
INVITATION_DAYS = 7

MFA_ADAPTER = "memory_admin.accounts.adapters.SecondFactorAdapter"
MFA_FORMS = {
    "authenticate": "memory_admin.accounts.forms.CodeForm",
    "reauthenticate": "memory_admin.accounts.forms.CodeProofForm",
    "activate_totp": "memory_admin.accounts.forms.FirstCodeForm",
}
MFA_SUPPORTED_TYPES = ["totp", "recovery_codes"]
MFA_TOTP_ISSUER = "Memory Admin"
MFA_TOTP_TOLERANCE = 1
MFA_ALLOW_UNVERIFIED_EMAIL = True  # an invitation's link may have been passed on by hand

OIDC_ISSUER = _env.str("MEMORY_ADMIN_OIDC_ISSUER", "").rstrip("/")
PASSWORD_SIGN_IN = not (OIDC_ISSUER and _env.bool("MEMORY_ADMIN_OIDC_ONLY", False))
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"] if PASSWORD_SIGN_IN else ["mfa"]
SOCIALACCOUNT_ADAPTER = "memory_admin.accounts.single_sign_on.SingleSignOnAdapter"
SOCIALACCOUNT_EMAIL_AUTHENTICATION = SOCIALACCOUNT_EMAIL_AUTHENTICATION_AUTO_CONNECT = True
if OIDC_ISSUER:
    SOCIALACCOUNT_PROVIDERS = {
        "openid_connect": {
            "APP": {
                "provider_id": "sso",
                "name": _env.str("MEMORY_ADMIN_OIDC_NAME", "single sign-on"),
                "client_id": _env.str("MEMORY_ADMIN_OIDC_CLIENT_ID"),
                "secret": _env.str("MEMORY_ADMIN_OIDC_CLIENT_SECRET"),
                "settings": {
                    "server_url": OIDC_ISSUER,
                    "oauth_pkce_enabled": True,
                    "verified_email": _env.bool("MEMORY_ADMIN_OIDC_TRUST_EMAIL", False),
                },
            }
        }
    }
