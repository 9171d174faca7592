"""A workspace's pages lie under /w/SLUG/, so that each tab, link and form says which workspace it means.

A request to such an address gets that workspace's own URL conf. `reverse()` and `{% url %}` therefore stay inside the
workspace without being told. Outside a request, use `address_in`.
"""

import re
from functools import cache
from importlib import import_module
from typing import Any

from django.conf import settings
from django.urls import include, path, reverse

WORKSPACE_PART = re.compile(r"^/w/(?P<slug>[^/]+)")


def home_of(slug: str) -> str:
    return f"/w/{slug}/"


class WorkspaceUrls:
    def __init__(self, slug: str) -> None:
        root = import_module(settings.ROOT_URLCONF)
        self.handler500 = root.handler500
        self.urlpatterns = [*root.of_the_installation, path(home_of(slug)[1:], include(root.of_a_workspace))]


@cache
def urls_of(slug: str) -> Any:
    """Only for workspaces that exist: Django keeps each URL conf for good."""
    return WorkspaceUrls(slug)


def address_in(slug: str, name: str, *args: Any) -> str:
    return reverse(name, urls_of(slug), args)
