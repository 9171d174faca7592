from tests.erasing import uncompacted  # noqa: F401
from tests.records.recall.conftest import endpoint  # noqa: F401
