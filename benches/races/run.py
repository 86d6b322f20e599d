#!/usr/bin/env python3
"""Races Muslin against other engines on the same work, in turns, and keeps each one's best round.

Every rival starts from the state that Muslin writes for step 0. A time is that of a step of 1/60 s: the mean for crumple,
skirt, dam and boxes, and otherwise the median. A ratio is the fastest rival's time over Muslin's.
"""

import argparse
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from races import HERE, PYTHON, RACES, ROOT  # noqa: E402


def call(*command: str | Path) -> None:
    if status := subprocess.run(command, cwd=ROOT, check=False).returncode:
        raise SystemExit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[""], help="how the races' names start: dust, cloth-128, …")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--muslin", type=Path, metavar="PATH", help="race this program, and do not build one")
    everyone = sorted({rival.name for race in RACES for rival in race.rivals})
    parser.add_argument("--without", action="append", default=[], choices=everyone, help="leave this rival out")
    arguments = parser.parse_args()
    for race in RACES:
        race.rivals = [rival for rival in race.rivals if rival.name not in arguments.without]
    chosen = [race for race in RACES if race.rivals and race.name.startswith(tuple(arguments.names))]
    if not chosen:
        parser.error(f"that leaves no race. The races are {', '.join(race.name for race in RACES)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if arguments.muslin and not arguments.muslin.is_file():
        parser.error(f"there is no file {arguments.muslin}")

    call(HERE / "setup", *sorted({"python", *(rival.part for race in chosen for rival in race.rivals)}))
    if not arguments.muslin:
        call("cargo", "build", "--release")
    muslin = (arguments.muslin or ROOT / "target/release/muslin").resolve()
    for race in chosen:
        rivals = [rival.name for rival in race.rivals]
        # The referee needs NumPy and SciPy, which are installed with the rivals.
        call(PYTHON, "-B", HERE / "referee.py", muslin, race.name, str(arguments.rounds), *rivals)


if __name__ == "__main__":
    main()
