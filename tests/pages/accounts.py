from memory_admin.accounts.invitations import invite
from records.models import Workspace
from records.permissions import MemberRole
from tests.accounts.shortcuts import turn_on_totp
from tests.pages import MARKUP, Visit

OPEN = ("login", "logout", "inactive", "reset_password", "reset_password_done", "reset_password_from_key_done")
# These lead on to another page first. tests/browser/test_sign_in.py follows them.
LEAD_ON = (
    *("account_change_password", "account_set_password", "account_reauthenticate", "mfa_index", "mfa_activate_totp"),
    *("mfa_deactivate_totp", "mfa_view_recovery_codes", "mfa_generate_recovery_codes"),
)


def visits(scene):
    Workspace.objects.filter(id=scene.workspace.id).update(name=MARKUP)
    _, secret = invite("new@example.com", "reviewer", actor=scene.actor())
    for role in MemberRole.values:
        turn_on_totp(scene.member(role).user)
    return [
        *(Visit(f"account_{name}", permission=None) for name in OPEN),
        *(Visit(name, is_page=False) for name in LEAD_ON),
        Visit("account_join", {"secret": secret}, None),
        Visit("account_join", {"secret": "unknown"}, None, is_page=False, status=404),
        Visit("account_reset_password_from_key", {"uidb36": "0", "key": "unknown"}, None),
        Visit("mfa_authenticate", permission=None, is_page=False),
        Visit("mfa_reauthenticate"),
        Visit("account_single_sign_on", permission=None, is_page=False, status=404),
        Visit("openid_connect_callback", {"provider_id": "sso"}, None, is_page=False, status=404),
        Visit("socialaccount_login_cancelled", permission=None, is_page=False),
    ]
