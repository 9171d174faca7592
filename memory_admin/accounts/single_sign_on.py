"""Signing in through an OpenID Connect provider, where allauth's defaults do not suit."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.helpers import render_authentication_error
from allauth.socialaccount.models import SocialAccount, SocialLogin
from allauth.socialaccount.signals import social_account_added
from django.dispatch import receiver
from django.http import Http404, HttpRequest, HttpResponse
from requests import RequestException, Response, Session

from memory_admin.accounts import sign_in
from memory_admin.accounts.invitations import admit_invited
from memory_admin.accounts.models import User
from records.db.waiting import Busy, this_thread

logger = logging.getLogger(__name__)

# allauth takes the shape of the provider's answers on trust.
_BAD_ANSWER = (RequestException, KeyError, AttributeError, ValueError)


def asks_the_provider(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For a view that exists only if there is a provider, and has to explain an answer that is of no use."""

    @wraps(view)
    def guarded(request: HttpRequest, **path_parts: Any) -> HttpResponse:
        if not (providers := get_adapter().list_providers(request)):
            raise Http404
        try:
            return view(request, **path_parts)
        except _BAD_ANSWER as error:
            logger.warning("Single sign-on failed.", exc_info=True)
            return render_authentication_error(request, providers[0], exception=error)

    return guarded


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def get_requests_session(self) -> Session:
        """A silent provider must not use up the threads that agents' calls need."""
        session = super().get_requests_session()
        send = session.request

        def request(*arguments: Any, **options: Any) -> Response:
            try:
                with this_thread.stepping_aside():
                    return send(*arguments, **options)
            except Busy:
                raise RequestException("Too many requests are waiting.") from None

        session.request = request
        return session

    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> User:
        """Trusting the provider covers its silence. allauth would let it overrule the provider's plain no, too."""
        _check_subject(sociallogin.account)
        claims = [sociallogin.account.extra_data.get(part) or {} for part in ("userinfo", "id_token")]
        if any(str(each["email_verified"]).lower() != "true" for each in claims if "email_verified" in each):
            for address in sociallogin.email_addresses:
                address.verified = False
        return super().populate_user(request, sociallogin, data)

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """A stranger gets in only if the provider vouches for an address that was invited."""
        sociallogin.had_password = sociallogin.is_existing and sociallogin.user.has_usable_password()
        if sociallogin.is_existing and not sociallogin.user.is_unclaimed:
            return
        name = str(sociallogin.account.get_provider_account().get_user_data().get("name") or "")
        for address in sociallogin.email_addresses:
            if address.verified and (user := admit_invited(address.email, name)):
                sociallogin.connect(request, user)
                return


def _check_subject(account: SocialAccount) -> None:
    """A subject is unique only at its issuer. A link to the same one at another issuer is to another person."""
    if account.get_provider_account().get_user_data()["sub"] is None:
        raise ValueError("The provider names no subject.")
    for linked in SocialAccount.objects.filter(provider=account.provider, uid=account.uid):
        if _issuer(linked) != _issuer(account):
            linked.delete()


def _issuer(account: SocialAccount) -> str | None:
    return (account.extra_data.get("id_token") or {}).get("iss")


@receiver(social_account_added)
def _note_single_sign_on(sociallogin: SocialLogin, **_: Any) -> None:
    sign_in.note_account_event(sociallogin.user, "member.single_sign_on_linked")
    if sociallogin.had_password and not sociallogin.user.has_usable_password():
        sign_in.note_account_event(sociallogin.user, sign_in.PASSWORD_DROPPED)
