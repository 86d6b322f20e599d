"""What the rivals in Python share: the settings of assets/bench, the starting state, and the timing."""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

DT, STEPS, GRAVITY = 1 / 60, 120, -9.81
DRAG, RADIUS, RESTITUTION = 0.1, 0.01, 0.5
SUBSTEPS, DENSITY = 20, 0.2
PILE_SUBSTEPS, BOX = 32, (1.0, 4.0, 1.0)
START, RESULT = map(Path, sys.argv[-2:])

Floats = NDArray[np.float32]


def dust() -> Floats:
    """x, y, z, vx, vy and vz, each as one row."""
    return np.loadtxt(START, np.float32, delimiter=",", skiprows=1, usecols=range(3, 9)).T.copy()


def cloth() -> tuple[Floats, list[list[int]]]:
    lines = [line.split() for line in START.read_text().splitlines()]
    faces = [[int(corner) - 1 for corner in line[1:]] for line in lines if line[0] == "f"]
    return np.array([line[1:] for line in lines if line[0] == "v"], np.float32), faces


def race(reset: Callable[[], object], step: Callable[[], object], points: Callable[[], Floats] | None = None) -> None:
    """`step` returns only when its work is done. The first call compiles it."""
    reset()
    step()
    reset()
    seconds = []
    for _ in range(STEPS):
        start = time.perf_counter()
        step()
        seconds.append(time.perf_counter() - start)
    rows = [f"{x} {y} {z}" for x, y, z in points()] if points else []
    RESULT.write_text("\n".join([str(statistics.median(seconds) * 1e3), *rows]))
