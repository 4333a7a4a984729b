"""The real command, in its own process."""

import json
import subprocess
import sys

COMMAND = [sys.executable, "-m", "stream"]


def sectorwire(*arguments, check=True, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


def json_lines(*arguments, **options):
    return [
        json.loads(line) for line in sectorwire(*arguments, "--json", **options).stdout.split("\n") if line
    ]
