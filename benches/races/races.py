"""The races: the work in each, its rivals, and the ratio of times that Muslin aims for."""

import shutil
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PYTHON = ROOT / "target/races/python/bin/python"


@dataclass
class Rival:
    name: str
    # What `setup` has to install for it.
    part: str
    command: list[str | Path]


@dataclass
class Race:
    name: str
    scene: str
    backend: str
    target: float
    rivals: list[Rival]
    # Changes to the scene, as for `--set`.
    changes: tuple[str, ...] = ()
    steps: int = 120
    # How many boxes its scene is written with.
    boxes: int = 0


def in_python(name: str, script: str, *words: str) -> Rival:
    return Rival(name, "python", [PYTHON, "-B", HERE / script, *words])


def taichi(device: str, work: str) -> Rival:
    return in_python("Taichi", "taichi_rival.py", device, work)


def jolt(bending: str) -> Rival:
    return Rival("Jolt", "jolt", [ROOT / "target/races/jolt_sheet", bending])


def specks(count: int) -> tuple[str, ...]:
    return (f"particles.0.scatter.count={count}",)


def sheet(side: int) -> tuple[str, ...]:
    return f"cloth.0.grid.vertices=[{side},{side}]", f"cloth.0.pins=[0,{side - 1}]"


def blender() -> Rival:
    # A distribution's Blender takes its modules from the first Python on the PATH, which has to be the system's.
    program = ["env", "PATH=/usr/bin:/bin", shutil.which("blender") or "blender"]
    # It exits with 0 after an error in a script, unless it is told not to.
    options = ["--background", "--python-exit-code", "1"]
    return Rival("Blender", "blender", [*program, *options, "--python", HERE / "blender_rival.py", "--"])


JOLT_BOXES = [Rival("Jolt", "jolt", [ROOT / "target/races/jolt_boxes"])]
CHEAP_BENDING = [jolt("distance"), taichi("cpu", "cloth")]
RACES = [
    Race("dust-4M-cpu", "dust", "cpu", 0.9, [in_python("Numba", "numba_rival.py")], specks(4_000_000)),
    Race("dust-1M-gpu", "dust", "gpu", 0.9, [taichi("vulkan", "dust")], specks(1_000_000)),
    Race("cloth-128-cpu", "cloth", "cpu", 1.6, CHEAP_BENDING, sheet(128)),
    Race("cloth-256-cpu", "cloth", "cpu", 1.6, CHEAP_BENDING, sheet(256)),
    Race("cloth-128-hinges", "cloth", "cpu", 7, [jolt("dihedral")], sheet(128)),
    Race("cloth-128-gpu", "cloth", "gpu", 0.4, [taichi("vulkan", "cloth")], sheet(128)),
    Race("pile-100k", "pile", "cpu", 2.2, [taichi("cpu", "pile")]),
    Race("crumple-48", "crumple", "cpu", 10, [blender(), in_python("Newton", "newton_rival.py")], steps=90),
    Race("skirt", "skirt", "cpu", 10, [blender()], steps=144),
    Race("dam-50k", "dam", "cpu", 2, [in_python("SPlisHSPlasH", "splash_rival.py")], steps=60),
    Race("boxes-1000", "boxes", "cpu", 0.5, JOLT_BOXES, steps=240, boxes=1000),
    Race("boxes-10k", "boxes", "cpu", 0.5, JOLT_BOXES, steps=240, boxes=10_000),
]
