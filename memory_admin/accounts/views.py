"""The pages of signing in that allauth does not bring."""

from typing import Any

from allauth.account.utils import get_next_redirect_url
from allauth.account.views import LoginView, PasswordResetView
from allauth.mfa.recovery_codes.views import GenerateRecoveryCodesView
from allauth.mfa.totp.internal.auth import SECRET_SESSION_KEY
from allauth.mfa.totp.views import ActivateTOTPView, DeactivateTOTPView
from allauth.socialaccount.adapter import get_adapter
from django.conf import settings
from django.contrib.auth import update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET
from django.views.generic import FormView

from memory_admin.accounts import invitations
from memory_admin.accounts.forms import JoinForm, SignInForm
from memory_admin.accounts.models import User
from memory_admin.accounts.sign_in import CODES_RENEWED, TWO_STEP_DISABLED, TWO_STEP_ENABLED, changing_second_factor
from memory_admin.accounts.single_sign_on import asks_the_provider
from memory_admin.addresses import home_of
from records.errors import Problem


def ways_in(request: HttpRequest) -> dict[str, Any]:
    providers = get_adapter().list_providers(request)
    return {"provider": providers[0] if providers else None, "has_passwords": settings.PASSWORD_SIGN_IN}


class SignIn(LoginView):
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | ways_in(self.request)


class ForgottenPassword(PasswordResetView):
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {"has_mail": bool(settings.EMAIL_URL)}


class SecondFactorChange(FormView):
    """Ends the user's other sessions, and writes the event in the same transaction as the change."""

    action: str

    def form_valid(self, form: Any) -> HttpResponse:
        user = self.request.user
        assert isinstance(user, User)
        with changing_second_factor(user, self.action):
            response = super().form_valid(form)
        update_session_auth_hash(self.request, user)
        return response


class EnableTwoStep(SecondFactorChange, ActivateTOTPView):
    action = TWO_STEP_ENABLED

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        self.request.session.pop(SECRET_SESSION_KEY, None)  # or the next set-up would offer it again
        return response


class DisableTwoStep(SecondFactorChange, DeactivateTOTPView):
    action = TWO_STEP_DISABLED


class RenewRecoveryCodes(SecondFactorChange, GenerateRecoveryCodesView):
    action = CODES_RENEWED


@require_GET
@asks_the_provider
def single_sign_on(request: HttpRequest) -> HttpResponse:
    """A link, since the CSP stops a form whose answer leads to another host."""
    return ways_in(request)["provider"].redirect(request, "login", get_next_redirect_url(request))


def join(request: HttpRequest, secret: str) -> HttpResponse:
    """An invitation's link. Opening it changes nothing."""
    invitation = invitations.open_invitation(secret)
    if not invitation:
        return render(request, "account/invitation_gone.html", status=404)
    invited = next((user for user in User.objects.filter(email=invitation.email) if not user.is_unclaimed), None)
    form = JoinForm(request.POST if request.method == "POST" else None)
    try:
        if form.is_bound and invited and request.user == invited:
            invitations.accept(invitation, invited)
            return redirect(home_of(invitation.workspace.slug))
        if not invited and settings.PASSWORD_SIGN_IN and request.user.is_anonymous and form.is_valid():
            invitations.accept_as_new_user(invitation, **form.cleaned_data)
            # Through the form, so that this counts as a fresh sign-in when a second factor is set up next.
            sign_in = SignInForm(
                {"login": invitation.email, "password": form.cleaned_data["password"]}, request=request
            )
            return sign_in.login(request) if sign_in.is_valid() else redirect("account_login")
    except Problem as problem:
        return render(request, "400.html", {"detail": problem.detail}, status=problem.status)
    context = {"invitation": invitation, "invited": invited, "form": form}
    return render(request, "account/join.html", context | ways_in(request))
