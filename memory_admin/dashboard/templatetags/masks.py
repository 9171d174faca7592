from typing import Any

from django import template

from memory_admin.accounts.reveals import MINUTES
from records.reads import MOST_REVEALED
from records.sight import Sight, current_sight

register = template.Library()


@register.inclusion_tag("dashboard/masks.html", takes_context=True)
def mask_bar(context: template.Context) -> dict[str, Any]:
    """It has to come after the content, since it tells what was masked there."""
    sight = current_sight() or Sight()
    return {
        "request": context.get("request"),
        "masked": sorted(each.hex for each in sight.masked)[:MOST_REVEALED],
        "unmasked": len(sight.unmasked),
        "may_reveal": sight.may_reveal,
        "minutes": MINUTES,
    }
