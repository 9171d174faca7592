import pytest

from tests.erasing import uncompacted  # noqa: F401


@pytest.fixture(autouse=True)
def in_one_transaction(request):
    if not request.node.get_closest_marker("process"):
        request.getfixturevalue("uncompacted")
