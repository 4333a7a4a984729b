"""Time from starting `run --demo` to its first tagged article, with an empty cache and then a filled one."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time


def seconds_to_first_tag(cache: str) -> float:
    command = [sys.executable, "-m", "stream", "run", "--demo", "--json"]
    env = os.environ | {"XDG_CACHE_HOME": cache, "SECTORWIRE_LOG_LEVEL": "WARNING"}
    started = time.perf_counter()
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as run:
        try:
            next(line for line in run.stdout or () if json.loads(line)["status"] == "tagged")
            return time.perf_counter() - started
        finally:
            run.terminate()
            run.communicate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    times: dict[str, list[float]] = {"empty": [], "filled": []}
    for _ in range(parser.parse_args().runs):
        with tempfile.TemporaryDirectory() as cache:
            for taken in times.values():
                taken.append(seconds_to_first_tag(cache))
    for state, taken in times.items():
        print(f"{state} cache: median {statistics.median(taken):.1f} s, slowest {max(taken):.1f} s")


if __name__ == "__main__":
    main()
