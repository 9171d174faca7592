"""Each module here lists one area's URLs, for the tests that walk every page.

def visits(scene) -> list[Visit]   makes what its pages need, with MARKUP in each free text, and names every URL
def grow(scene, count)             optional: adds `count` rows to whatever its pages list

Use FORMULA as a whole text or name, and ARABIC inside one, wherever a page or an export shows such a thing.
"""

import pkgutil
from dataclasses import dataclass, field
from importlib import import_module

from django.urls import reverse

from records.permissions import Permission

MARKUP = '<x-probe onclick="probe()">"\'</x-probe>'
FORMULA = "=1+2"
ARABIC = "يفضل التوصيل مساءً"
AREAS = sorted(module.name for module in pkgutil.iter_modules(__path__))


def area(name):
    return import_module(f"{__name__}.{name}")


@dataclass(frozen=True)
class Visit:
    name: str
    kwargs: dict = field(default_factory=dict)  # a visit with any is 404 to a member of another workspace
    permission: Permission | None = Permission.INSPECT  # None: open to anyone, signed in or not
    query: str = ""
    post: dict | None = None  # the form to send; it is rolled back
    is_page: bool = True  # False for a fragment or a download
    status: int = 200  # of an open URL that answers with an error by design

    @property
    def url(self):
        return reverse(self.name, kwargs=self.kwargs) + (f"?{self.query}" if self.query else "")
