"""Makes a release's folder: the snapshot of its interface, and data that it wrote on each database."""

import argparse
import shutil
import tomllib
from pathlib import Path

from tests.installation import ROOT
from tests.releases.folders import BREAKS, HERE, checksums
from tests.releases.running import in_own_process

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--checkout", type=Path, default=ROOT, help="the release's source; by default this one")
checkout = parser.parse_args().checkout.resolve()
release = HERE / tomllib.loads((checkout / "pyproject.toml").read_text())["project"]["version"]
if release.exists():
    parser.error(f"{release.name} has its folder. Raise the version in pyproject.toml first.")

release.mkdir()
try:
    in_own_process("tests.releases.interface:write_snapshot", release / "interface", checkout=checkout)
    for database in ("sqlite", "postgresql"):
        postgres = database == "postgresql"
        in_own_process("tests.releases.writing:write_data", release / database, checkout=checkout, postgres=postgres)
except BaseException:
    shutil.rmtree(release)
    raise
(release / BREAKS).write_text(
    "# What later releases break on purpose, one a line, as the test and CHANGELOG.md name it.\n"
)
(release / "SHA256SUMS").write_text(checksums(release))
print(f"Wrote {release.relative_to(ROOT)}")
