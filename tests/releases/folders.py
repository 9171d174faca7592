"""Each release has a folder here, named by its version."""

import hashlib
from pathlib import Path

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/SHA256SUMS"))
BREAKS = "breaks.txt"


def checksums(release):
    """Of all that the release wrote."""
    files = sorted(path for path in release.rglob("*") if path.is_file() and path.name not in ("SHA256SUMS", BREAKS))
    return "".join(f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(release)}\n" for path in files)


def deliberate_breaks(release):
    return {line for line in (release / BREAKS).read_text().splitlines() if line and not line.startswith("#")}
