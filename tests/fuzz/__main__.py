"""Coverage-guided fuzzing of one parser. With no name, lists the targets."""

import argparse
import sys
from pathlib import Path

from tests.fuzz.target import areas, targets_of


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("name", nargs="?")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--folder", type=Path, default=Path(".fuzz"), help="keeps inputs and findings")
    arguments = parser.parse_args()
    if not arguments.name:
        print("\n".join(name for area in areas() for name in targets_of(area)))
        return

    import atheris

    with atheris.instrument_imports(include=["classifier", "stream"]):
        target = targets_of(arguments.name.partition(".")[0])[arguments.name]
    target.check(target.seeds[0])  # What loads on first use must not count as a hang.
    folder = arguments.folder / arguments.name
    (inputs := folder / "inputs").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds):
        (inputs / f"seed-{number}").write_bytes(seed)
    words = folder / "words"
    words.write_text("".join('"' + "".join(f"\\x{b:02x}" for b in word) + '"\n' for word in target.words))
    options = [f"-max_total_time={arguments.seconds}", "-timeout=10", f"-artifact_prefix={folder}/"]
    atheris.Setup(
        [sys.argv[0], *options, *([f"-dict={words}"] if target.words else []), str(inputs)], target.check
    )
    atheris.Fuzz()


main()
