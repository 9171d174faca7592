from tests.retention.erasure.conftest import archive, in_one_transaction, uncompacted  # noqa: F401
