import signal
import stat

import pytest

from tests.installation import Installation

pytestmark = pytest.mark.process


def test_an_installation_from_nothing_to_a_clean_stop(tmp_path):
    installation = Installation(tmp_path)
    assert "memory-admin init" in installation.run("serve", check=False).stderr

    installation.init()
    secret_file = installation.home / "secret_key"
    secret, key = secret_file.read_text(), installation.key("reader")
    assert stat.S_IMODE(secret_file.stat().st_mode) == 0o600
    assert installation.files_holding(key) == []

    installation.init()
    assert secret_file.read_text() == secret
    try:
        server = installation.serve()
        assert installation.client(key).post("/recall", json={"customer": "C-1"}).json()["records"] == []
        server.send_signal(signal.SIGTERM)
        assert server.wait(60) == 0
    finally:
        installation.stop()

    secret_file.write_text("0" * 64)
    assert "not the secret_key that the database was set up with" in installation.run("serve", check=False).stderr
    secret_file.unlink()
    assert "Put it back" in installation.run("init", "--workspace", "northwind", check=False).stderr
