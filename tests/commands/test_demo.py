import pytest

from tests.installation import Installation


@pytest.mark.process
def test_the_demo_leaves_a_home_that_is_not_its_own(tmp_path):
    (tmp_path / "memory.sqlite3").write_text("real")
    refusal = Installation(tmp_path).run(
        "demo", "--reset", "--port", 0, check=False, MEMORY_ADMIN_DEMO_HOME=str(tmp_path)
    )
    assert "is in use" in refusal.stderr
    assert (tmp_path / "memory.sqlite3").read_text() == "real"
