"""Of allauth's pages, only these exist. There is no sign-up, and nobody adds an address to their account."""

from allauth.account import views as account
from allauth.mfa.base import views as second_factor
from allauth.mfa.recovery_codes import views as recovery_codes
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.contrib.auth.decorators import login_required
from django.urls import path, re_path
from django.views.generic import RedirectView

from memory_admin.accounts import views
from memory_admin.accounts.single_sign_on import asks_the_provider

to_own_account = login_required(RedirectView.as_view(pattern_name="settings:account"))

ways_in = [
    path("login/", views.SignIn.as_view(), name="account_login"),
    path("logout/", account.logout, name="account_logout"),
    path("inactive/", account.account_inactive, name="account_inactive"),
    path("join/<slug:secret>/", views.join, name="account_join"),
    path("password/reset/", views.ForgottenPassword.as_view(), name="account_reset_password"),
    path("password/reset/done/", account.password_reset_done, name="account_reset_password_done"),
    path("password/reset/key/done/", account.password_reset_from_key_done, name="account_reset_password_from_key_done"),
    re_path(
        r"^password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        account.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
    path("2fa/authenticate/", second_factor.authenticate, name="mfa_authenticate"),
    path("oidc/login/", views.single_sign_on, name="account_single_sign_on"),
    path("oidc/<slug:provider_id>/callback/", asks_the_provider(oidc.callback), name="openid_connect_callback"),
    path("oidc/cancelled/", RedirectView.as_view(pattern_name="account_login"), name="socialaccount_login_cancelled"),
]
# Also served inside each workspace, so that they lead back to the one from which they were opened.
own_account = [
    path("reauthenticate/", account.reauthenticate, name="account_reauthenticate"),
    path("password/change/", account.password_change, name="account_change_password"),
    path("password/set/", to_own_account, name="account_set_password"),
    path("2fa/", to_own_account, name="mfa_index"),
    path("2fa/reauthenticate/", second_factor.reauthenticate, name="mfa_reauthenticate"),
    path("2fa/activate/", login_required(views.EnableTwoStep.as_view()), name="mfa_activate_totp"),
    path("2fa/deactivate/", views.DisableTwoStep.as_view(), name="mfa_deactivate_totp"),
    path("2fa/codes/", recovery_codes.view_recovery_codes, name="mfa_view_recovery_codes"),
    path("2fa/codes/new/", login_required(views.RenewRecoveryCodes.as_view()), name="mfa_generate_recovery_codes"),
]
