#!/usr/bin/env python3
"""Races Muslin against Jolt, Taichi and Numba on the same work, in turns, and keeps each one's best round.

Every rival starts from the state that Muslin writes for step 0. It leaves the median milliseconds of a step in a file,
followed by the x, y and z of each particle, unless it is dust.
"""

import argparse
import itertools
import json
import math
import re
import statistics
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
MUSLIN = ROOT / "target/release/muslin"
PYTHON = ROOT / "target/races/python/bin/python"
JOLT = ROOT / "target/races/jolt_sheet"

Command = list[str | Path]


@dataclass
class Race:
    name: str
    scene: str
    count: int
    backend: str
    rivals: dict[str, Command]


def taichi(device: str, work: str) -> Command:
    return [PYTHON, "-B", HERE / "taichi_rival.py", device, work]


CHEAP_BENDING: dict[str, Command] = {"Jolt": [JOLT, "distance"], "Taichi": taichi("cpu", "cloth")}
RACES = [
    Race("dust-4M-cpu", "dust", 4_000_000, "cpu", {"Numba": [PYTHON, "-B", HERE / "numba_rival.py"]}),
    Race("dust-1M-gpu", "dust", 1_000_000, "gpu", {"Taichi": taichi("vulkan", "dust")}),
    Race("cloth-128-cpu", "cloth", 128**2, "cpu", CHEAP_BENDING),
    Race("cloth-256-cpu", "cloth", 256**2, "cpu", CHEAP_BENDING),
    Race("cloth-128-hinges", "cloth", 128**2, "cpu", {"Jolt": [JOLT, "dihedral"]}),
    Race("cloth-128-gpu", "cloth", 128**2, "gpu", {"Taichi": taichi("vulkan", "cloth")}),
    Race("pile-100k", "pile", 100_800, "cpu", {"Taichi": taichi("cpu", "pile")}),
]


def output(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def muslin(race: Race, command: str, *options: str | Path) -> str:
    side = math.isqrt(race.count)
    sizes = {
        "dust": [f"particles.0.scatter.count={race.count}"],
        "cloth": [f"cloth.0.grid.vertices=[{side},{side}]", f"cloth.0.pins=[0,{side - 1}]"],
        "pile": [],
    }
    changes = [f"--set={change}" for change in sizes[race.scene]]
    return output(MUSLIN, command, ROOT / f"assets/bench/{race.scene}.toml", "--backend", race.backend, *changes, *options)


def records(obj: Path, kind: str) -> list[list[float]]:
    return [list(map(float, line.split()[1:])) for line in obj.read_text().splitlines() if line.startswith(f"{kind} ")]


def mean_strain(start: Path, points: list[list[float]]) -> float:
    rest, faces = records(start, "v"), [[int(corner) - 1 for corner in face] for face in records(start, "f")]
    edges = {(min(face[at - 1], face[at]), max(face[at - 1], face[at])) for face in faces for at in range(3)}
    return statistics.fmean(abs(math.dist(points[a], points[b]) / math.dist(rest[a], rest[b]) - 1) for a, b in edges)


def mean_overlap(points: list[list[float]], diameter: float = 0.02) -> float:
    cells: dict[tuple[int, ...], list[list[float]]] = defaultdict(list)
    overlaps: list[float] = []
    for point in points:
        home = tuple(int(along // diameter) for along in point)
        for cell in itertools.product(*(range(at - 1, at + 2) for at in home)):
            overlaps += (1 - math.dist(point, other) / diameter for other in cells.get(cell, []))
        cells[home].append(point)
    return statistics.fmean(overlap for overlap in overlaps if overlap > 0)


def hold(race: Race, rounds: int, folder: Path) -> str:
    is_cloth = race.scene == "cloth"
    start, result = folder / ("start.obj" if is_cloth else "start.csv"), folder / "result.txt"
    muslin(race, "run", "--steps", "0", "--out", start)
    if is_cloth:
        # The rivals read faces that have no texture coordinates.
        start.write_text(re.sub(r"/\d+", "", start.read_text()))
    ours: list[float] = []
    theirs: list[tuple[float, str, list[list[float]]]] = []
    for _ in range(rounds):
        ours.append(json.loads(muslin(race, "bench", "--json"))["results"][0]["ms_per_step"])
        for name, command in race.rivals.items():
            output(*command, start, result)
            (milliseconds,), *points = [list(map(float, line.split())) for line in result.read_text().splitlines()]
            theirs.append((milliseconds, name, points))

    milliseconds, name, points = min(theirs)
    line = f"{race.name}: {name} {milliseconds:.2f} ms, Muslin {min(ours):.2f} ms, ratio {milliseconds / min(ours):.2f}"
    if is_cloth:
        muslin(race, "run", "--out", folder / "end.obj")
        strains = mean_strain(start, points), mean_strain(start, records(folder / "end.obj", "v"))
        line += f"; mean strain {strains[0]:.2%} and {strains[1]:.2%}"
    if race.scene == "pile":
        muslin(race, "run", "--out", folder / "end.csv")
        end = [list(map(float, row.split(",")[3:6])) for row in (folder / "end.csv").read_text().splitlines()[1:]]
        line += f"; mean overlap {mean_overlap(points):.2%} and {mean_overlap(end):.2%}"
    return line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[""], help="how the races' names start: dust, cloth-128, …")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    subprocess.run([HERE / "setup"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        for race in RACES:
            if race.name.startswith(tuple(arguments.names)):
                print(hold(race, arguments.rounds, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
