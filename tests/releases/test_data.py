"""What an earlier release stored opens whole."""

import pytest

from tests.releases.folders import RELEASES
from tests.releases.running import in_own_process


@pytest.mark.process
@pytest.mark.parametrize("database", ["sqlite", pytest.param("postgresql", marks=pytest.mark.services)])
@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_release_s_data_is_upgraded_restored_and_loaded(release, database):
    in_own_process("tests.releases.opening:open_data", release / database, postgres=database == "postgresql")
