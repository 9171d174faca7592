"""Finding customers. A search only suggests; the id alone identifies."""

import re

from django.db.models import Q, QuerySet

from records.models import Customer, Workspace
from records.spelling import consonants, spelling_key

_ARABIC_OR_HEBREW = "[\u0590-\u06ff]"
_PHONE_NUMBER = re.compile(r"\+?[\d\s().\-/]{5,}")
# With or without a country code or a trunk prefix, a number ends the same.
_PHONE_TAIL = 9


def search_customers(workspace: Workspace, words: str) -> QuerySet[Customer]:
    return matching(Customer.objects.filter(workspace=workspace), words)


def matching(customers: QuerySet[Customer], words: str) -> QuerySet[Customer]:
    """By id, name or alias in any spelling, e-mail address or phone number. An exact id comes first."""
    words = words.strip()
    found = Q(*(_has_word(word) for word in words.split()))
    if _PHONE_NUMBER.fullmatch(words) and (digits := re.sub(r"\D", "", spelling_key(words)).lstrip("0")):
        found |= Q(search_text__contains=digits[-_PHONE_TAIL:])
    exact = Q(external_id=words)
    customers = customers.filter(found | exact) if words else customers
    return customers.alias(is_exact=exact).order_by("-is_exact", "-created_at", "-id")


def _has_word(word: str) -> Q:
    found = Q(search_text__contains=word.casefold())
    if key := spelling_key(word):
        found |= Q(search_text__contains=key)
    if word.isalpha() and len(letters := consonants(word)) >= 3:
        # Consonants alone are a loose match, so it counts only where one side is written without vowels.
        weak = "[aeiouv]*"
        alike = Q(search_text__regex=rf"(^|\s){weak}{weak.join(letters)}{weak}($|\s)")
        found |= alike if re.search(_ARABIC_OR_HEBREW, word) else Q(search_text__regex=_ARABIC_OR_HEBREW) & alike
    return found
