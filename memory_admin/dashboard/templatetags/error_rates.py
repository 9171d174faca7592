from math import ceil, floor

from django import template
from django.utils.html import format_html

from records.review.error_rates import Rate

register = template.Library()


@register.filter
def found_wrong(rate: Rate) -> str:
    """The count, and its interval rounded outwards."""
    low, high = rate.interval
    return format_html(
        '<span class="text-nowrap">{} of {} wrong</span> <span class="text-nowrap">({}\u2013{}%)</span>',
        *(f"{rate.wrong:,}", f"{rate.read:,}", floor(100 * low), ceil(100 * high)),
    )
