"""The API's routes, as its own schema lists them."""

from functools import cache

from django.test import Client


@cache
def document():
    return Client().get("/api/v1/schema").json()


def operations():
    """Each description, by a name such as `POST /records/{id}/approve`."""
    return {
        f"{method.upper()} {path.removeprefix('/api/v1')}": described
        for path, methods in document()["paths"].items()
        for method, described in methods.items()
    }
