import pytest

from records.recall.vectors import embedders
from tests.erasing import uncompacted  # noqa: F401
from tests.records.recall.endpoint import running_endpoint


@pytest.fixture
def endpoint():
    with running_endpoint() as running:
        yield running


@pytest.fixture(autouse=True)
def no_model_state_is_left():
    yield
    embedders._configured.cache_clear()
