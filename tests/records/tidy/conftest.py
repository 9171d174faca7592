from tests.erasing import uncompacted  # noqa: F401
from tests.records.recall.conftest import endpoint  # noqa: F401
from tests.retention.backups.conftest import after_the_backup, backend, ledger  # noqa: F401
