"""Choosing the customer's language. Nothing else activates one, so the dashboard and the API stay English."""

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils import translation

PARAMETER = "lang"
ENGLISH = "en"


def named_in(request: HttpRequest) -> str:
    """The language that the address names, or else nothing."""
    try:
        return translation.get_supported_language_variant(request.GET.get(PARAMETER, "").lower())
    except LookupError:
        return ""


def of_visitor(request: HttpRequest) -> str:
    """From the address, or the cookie that such an address left, or the browser."""
    return named_in(request) or translation.get_language_from_request(request)


def page_of(secret: str, language: str = "") -> str:
    """The path of a customer's page. Without a language, their browser chooses."""
    return reverse("portal:home", args=[secret], query={PARAMETER: language} if language else None)


def choices() -> list[tuple[str, str]]:
    """For an officer, by their English names."""
    return [(code, str(translation.get_language_info(code)["name"])) for code, _ in settings.LANGUAGES]
