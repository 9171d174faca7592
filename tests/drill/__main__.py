import argparse
import shutil
import sys
import tempfile
import time
from collections import Counter

from tests.drill.faults import kill_and_restart
from tests.drill.load import Load
from tests.drill.site import running_site
from tests.drill.verdict import verdict

parser = argparse.ArgumentParser("drill", description="Kills each part of a scratch installation under load.")
parser.add_argument("--kills", type=int, default=25)
parser.add_argument("--seed", type=int, default=0, help="decides the order and timing of the kills")
options = parser.parse_args()
if options.kills < 1:
    parser.error("--kills must be 1 or more")
if missing := [program for program in ("initdb", "postgres", "redis-server") if not shutil.which(program)]:
    sys.exit(f"The drill needs these on PATH: {', '.join(missing)}.")

folder, started, killed = tempfile.mkdtemp(prefix="memory-admin-drill-"), time.monotonic(), Counter()
print(f"Starting an installation in {folder}", flush=True)
with running_site(folder) as site:
    load = Load(site.agent, site.operator)
    with load.running():
        for part in kill_and_restart(site, load, options.kills, options.seed):
            killed[part] += 1
            print(f"{time.monotonic() - started:4.0f} s  kill {killed.total()}: {part} is back", flush=True)
    faults = verdict(site, load)

print(f"Kills: {dict(killed)}\nReplies: {dict(load.replies)}")
print(f"{len(load.kept):,} acknowledged writes, {len(load.erasures)} erasures, {time.monotonic() - started:.0f} s")
if faults:
    sys.exit("\n".join([*faults, f"Failed. The log is in {folder}."]))
shutil.rmtree(folder)
print("Passed: each write is there once, each erasure is complete, nothing erased is left, the audit chain verifies.")
