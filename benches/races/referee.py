"""Holds one race, and prints its result: referee.py MUSLIN RACE ROUNDS RIVAL…

A rival is run with two more arguments: the start, and a file for its result. There it leaves the milliseconds of a step,
followed by the x, y and z of each particle, unless it is dust.
"""

import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

import works
from accuracy import Points
from races import RACES, Rival

# A rival that takes this many times as long as another cannot win, so it sits out the later rounds.
FAR_BEHIND = 5


class Result(NamedTuple):
    milliseconds: float
    points: Points


def run_rival(rival: Rival, start: Path) -> Result:
    result = start.with_name("result.txt")
    result.unlink(missing_ok=True)
    works.output(*rival.command, start, result)
    numbers = np.array(result.read_text().split(), np.float64)
    return Result(numbers[0], numbers[1:].reshape(-1, 3))


def hold(muslin: works.Muslin, rivals: list[Rival], rounds: int) -> None:
    race = muslin.race
    work = works.OF_SCENE[race.scene](muslin)
    best: dict[str, Result] = {}

    def keep(name: str, result: Result) -> None:
        if name not in best or result.milliseconds < best[name].milliseconds:
            best[name] = result

    for _ in range(rounds):
        keep("Muslin", Result(muslin.milliseconds(work.timing), work.ours))
        for rival in rivals:
            keep(rival.name, run_rival(rival, work.start))
        fastest = min(best[rival.name].milliseconds for rival in rivals)
        rivals = [rival for rival in rivals if best[rival.name].milliseconds <= FAR_BEHIND * fastest]

    print(f"{race.name}: ratio {fastest / best['Muslin'].milliseconds:.2f}, target {race.target}")
    for name, (milliseconds, points) in best.items():
        verdict = work.judge(points) if np.isfinite(points).all() else "blew up"
        print(f"  {name:<12} {milliseconds:8.2f} ms  {verdict}".rstrip())


def main() -> None:
    program, name, rounds, *names = sys.argv[1:]
    race = next(race for race in RACES if race.name == name)
    rivals = [rival for rival in race.rivals if rival.name in names]
    with tempfile.TemporaryDirectory() as folder:
        hold(works.Muslin(Path(program), race, Path(folder)), rivals, int(rounds))


if __name__ == "__main__":
    main()
