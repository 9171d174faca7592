from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from memory_admin.dashboard.templatetags.ui import ago


@pytest.mark.parametrize(
    ("days", "shown"),
    [
        (-0.0001, "just now"),
        (-0.15, "3 hours ago"),
        (-1.5, "1 day ago"),
        (-13.5, "13 days ago"),
        (89.5, "in 89 days"),
        (130, "in 4 months"),
        (-800, "2 years ago"),
    ],
)
def test_a_time_within_a_hundred_days_is_told_in_days(days, shown):
    assert strip_tags(ago(timezone.now() + timedelta(days=days))).split() == shown.split()
