"""What the rivals in Python share: the settings of assets/bench, the starting state, and the timing."""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

DT, STEPS, GRAVITY = 1 / 60, 120, -9.81
DRAG, RADIUS, RESTITUTION = 0.1, 0.01, 0.5
SUBSTEPS, DENSITY = 20, 0.2
BEND, THICKNESS, FRICTION = 1e-5, 0.004, 0.3
PILE_SUBSTEPS, BOX = 32, (1.0, 4.0, 1.0)
VISCOSITY, TANK = 0.001, (3.2, 2.0, 0.6)
START, RESULT = map(Path, sys.argv[-2:])

Floats = NDArray[np.float32]


def dust() -> Floats:
    """x, y, z, vx, vy and vz, each as one row."""
    return np.loadtxt(START, np.float32, delimiter=",", skiprows=1, usecols=range(3, 9)).T.copy()


def cloth() -> tuple[Floats, list[list[int]]]:
    lines = [line.split() for line in START.read_text().splitlines()]
    faces = [[int(corner) - 1 for corner in line[1:]] for line in lines if line[0] == "f"]
    return np.array([line[1:] for line in lines if line[0] == "v"], np.float32), faces


def arrays() -> dict[str, NDArray[Any]]:
    """The start of a race with contact. `works.py` says what each has."""
    return dict(np.load(START))


def sizes(rest: Floats, faces: NDArray[np.int32]) -> tuple[float, float]:
    """A cloth's area, and the mean height of its triangles, from which a hinge's stiffness follows."""
    corners = rest[faces]
    sides = corners - np.roll(corners, 1, axis=1)
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / 2
    return float(areas.sum()), float(2 * areas.mean() / np.linalg.norm(sides, axis=2).mean())


def seconds_for(step: Callable[[], object]) -> float:
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


def report(seconds: float, points: Floats) -> None:
    np.savetxt(RESULT, points, "%.9g", header=str(seconds * 1e3), comments="")


def race(reset: Callable[[], object], step: Callable[[], object], points: Callable[[], Floats] | None = None) -> None:
    """Reports the median step, and the last state. `step` returns only when its work is done. The first call compiles it."""
    reset()
    step()
    reset()
    median = statistics.median(seconds_for(step) for _ in range(STEPS))
    report(median, points() if points else np.empty((0, 3), np.float32))


def race_with_contact(step: Callable[[], object], points: Callable[[], Floats]) -> None:
    """Reports the mean step, since steps differ much in cost, and the sampled states. `step` is compiled already."""
    seconds, states = [], []
    for _ in range(int(arrays()["steps"])):
        seconds.append(seconds_for(step))
        states.append(points().copy())
    report(statistics.fmean(seconds), np.concatenate([states[step - 1] for step in arrays()["sampled"]]))
