"""Every page and every read of the API, and the heavy changes, for a usual team and for one ten times its size.

The two teams are built once and kept. All timings are left beside them as JSON.
"""

import json
import subprocess

from benchmarks import inputs
from benchmarks.measuring import IN_DJANGO, print_table
from tests.support.server import SERVICES, clean_environment

SLOWEST_SHOWN = 40
LIMIT_MS = 300


def _timings(size):
    folder = inputs.FOLDER / f"scale-{size}{'-on-services' if SERVICES else ''}"
    environment = clean_environment(folder)
    subprocess.run([*IN_DJANGO, "benchmarks.scale_team", size], env=environment, check=True)
    timings = subprocess.check_output([*IN_DJANGO, "benchmarks.scale_timing"], env=environment)
    folder.with_suffix(".json").write_bytes(timings)
    return json.loads(timings)


def scale():
    usual, large = _timings("usual"), _timings("large")
    slowest = sorted(large, key=lambda name: -large[name]["ms"])
    growing = [name for name in slowest[SLOWEST_SHOWN:] if large[name]["queries"] > usual[name]["queries"] + 5]
    print_table(
        ["Request", "Usual (ms)", "Ten times (ms)", "Of that, this process's CPU", "First time (ms)", "Queries"],
        *(
            [
                name,
                usual[name]["ms"],
                *(large[name][figure] for figure in ("ms", "cpu_ms", "first_ms")),
                f"{usual[name]['queries']} / {large[name]['queries']}",
            ]
            for name in (*slowest[:SLOWEST_SHOWN], *growing)
        ),
    )
    print(f"{sum(each['ms'] <= LIMIT_MS for each in large.values())} of {len(large)} take {LIMIT_MS} ms or less.\n")
