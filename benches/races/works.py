"""For each scene, the start that its rivals are given, and how a result is judged."""

import json
import math
import re
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

import accuracy
import exports
from accuracy import Points
from races import ROOT, Race

RADIUS = 0.01
# With contact, the state is judged this often, since a fault may come and go.
EVERY = 6
# Jolt takes ten velocity iterations a step, and each of Muslin's substeps has one.
BOX_SUBSTEPS = 10


def output(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed with status {done.returncode}:\n{done.stderr}")
    return done.stdout


@dataclass
class Muslin:
    program: Path
    race: Race
    folder: Path
    # The scene's file, if the work has written one.
    written: Path | None = None

    def call(self, command: str, steps: int, *options: str | Path) -> str:
        scene = self.written or ROOT / f"assets/bench/{self.race.scene}.toml"
        changes = [f"--set={change}" for change in self.race.changes]
        return output(self.program, command, scene, f"--backend={self.race.backend}", f"--steps={steps}", *changes, *options)

    def export(self, name: str, steps: int, *options: str) -> Path:
        self.call("run", steps, "--out", self.folder / name, *options)
        return self.folder / name

    def milliseconds(self, field: str) -> float:
        return float(json.loads(self.call("bench", self.race.steps, "--json"))["results"][0][field])


@dataclass
class Work:
    start: Path
    # The field of `muslin bench` to time by, which is the median or the mean as it is for the rivals.
    timing: str
    # The positions that Muslin reached, as a rival reports its own: one state after another.
    ours: Points
    judge: Callable[[Points], str]


def dust(muslin: Muslin) -> Work:
    return Work(muslin.export("start.csv", 0), "ms_per_step", np.empty((0, 3)), lambda _: "")


def cloth(muslin: Muslin) -> Work:
    start = muslin.export("start.obj", 0)
    # The rivals read faces that have no texture coordinates.
    start.write_text(re.sub(r"/\d+", "", start.read_text()))
    (rest, faces), (end, _) = exports.obj(start), exports.obj(muslin.export("end.obj", muslin.race.steps))
    return Work(start, "ms_per_step", end, lambda points: f"mean strain {accuracy.mean_strain(points, rest, faces):.2%}")


def pile(muslin: Muslin) -> Work:
    start, end = muslin.export("start.csv", 0), exports.csv(muslin.export("end.csv", muslin.race.steps))
    return Work(start, "ms_per_step", end, lambda points: f"mean overlap {accuracy.mean_overlap(points, RADIUS):.2%}")


def sampled(race: Race) -> list[int]:
    return [*range(EVERY, race.steps, EVERY), race.steps]


def with_contact(muslin: Muslin, judge: Callable[[Points], str], start: Points, **more: Any) -> Work:
    """`judge` gets the sampled states."""
    path, race = muslin.folder / "start.npz", muslin.race
    arrays = {name: np.asarray(values) for name, values in dict(start=start, **more).items()}
    singles: dict[str, Any] = {name: array.astype("f4") if array.dtype == "f8" else array for name, array in arrays.items()}
    np.savez(path, steps=race.steps, sampled=sampled(race), **singles)
    ours = exports.csv(muslin.export("states.csv", race.steps, f"--every={EVERY}"))[len(start) :]
    return Work(path, "ms_per_step_queued", ours, lambda points: judge(points.reshape(-1, *start.shape)))


def last_and_most(counts: list[int]) -> str:
    return f"{counts[-1]} at the end, {max(counts)} at most"


def judge_fabric(states: Points, rest: Points, faces: accuracy.Indices) -> str:
    strain = statistics.fmean(accuracy.mean_strain(state, rest, faces) for state in states)
    crossings = [accuracy.self_crossings(state, faces) for state in states]
    return f"mean strain {strain:.2%}; crossings {last_and_most(crossings)}"


def crumple(muslin: Muslin) -> Work:
    rest, faces = exports.obj(muslin.export("rest.obj", 0))
    return with_contact(
        muslin,
        lambda states: judge_fabric(states, rest, faces),
        rest,
        rest=rest,
        faces=faces,
        pins=[],
        has_air=False,
        collider_poses=[[(-3.0, 0, -3), (-3, 0, 3), (3, 0, 3), (3, 0, -3)]],
        collider_faces=[(0, 1, 2), (0, 2, 3)],
    )


def skirt(muslin: Muslin) -> Work:
    # With no pre-roll, and the figure out of its way, the skirt starts in its rest shape.
    rest, faces = exports.obj(muslin.export("rest.obj", 0, "--set=time.pre_roll=0", "--set=collider.0.position=[9,0,0]"))
    walk = muslin.export("walk.usda", muslin.race.steps, "--every=1")
    (skirts, _), (figures, figure_faces) = exports.usd_mesh(walk, "skirt"), exports.usd_mesh(walk, "figure")
    waist = np.flatnonzero(np.isclose(rest[:, 1], rest[:, 1].max()))

    def judge(states: Points) -> str:
        pairs = zip(states, figures[sampled(muslin.race)], strict=True)
        through = [accuracy.crossings_between(state, faces, figure, figure_faces) for state, figure in pairs]
        return f"{judge_fabric(states, rest, faces)}; through the figure {last_and_most(through)}"

    return with_contact(
        muslin,
        judge,
        skirts[0],
        rest=rest,
        faces=faces,
        pins=waist,
        pin_paths=skirts[:, waist],
        has_air=True,
        collider_poses=figures,
        collider_faces=figure_faces,
    )


def dam(muslin: Muslin) -> Work:
    def judge(states: Points) -> str:
        compression = statistics.fmean(accuracy.mean_compression(state, RADIUS) for state in states)
        # After half a second the front nears the far wall.
        step, state = max((step, at) for at, step in enumerate(sampled(muslin.race)) if step <= 30)
        return f"mean compression {compression:.3%}; front {accuracy.front(states[state]):.2f} m at step {step}"

    return with_contact(muslin, judge, exports.csv(muslin.export("start.csv", 0)))


def boxes(muslin: Muslin) -> Work:
    """Ten layers of tumbled cubes fall into a bin. Each is reported as its centre and its three axes."""
    race, size, spacing, friction = muslin.race, 0.2, 0.35, 0.5
    side = math.ceil(math.sqrt(race.boxes / 10))
    width = side * spacing
    lines = [f"time.substeps = {BOX_SUBSTEPS}", "[[collider]]", 'shape = "box"', "inside = true", f"friction = {friction}"]
    lines += [f"size = [{width}, 20, {width}]", "position = [0, 10, 0]"]
    for nth, angles in enumerate(np.random.default_rng(0).uniform(0, 360, (race.boxes, 3))):
        cell = np.array([nth % side - side / 2, nth // side**2, nth // side % side - side / 2])
        lines += ["[[rigid]]", 'shape = "box"', f"size = {[size] * 3}", f"friction = {friction}"]
        lines += [f"position = {((cell + 0.5) * spacing).tolist()}", f"rotation = {angles.tolist()}"]
    muslin.written = muslin.folder / "boxes.toml"
    muslin.written.write_text("\n".join(lines))

    def poses(steps: int) -> Points:
        bodies = json.loads(muslin.call("run", steps, "--json"))["bodies"]
        return np.array([body["position"] + body["orientation"] for body in bodies])

    def judge(points: Points) -> str:
        depths = accuracy.box_overlaps(points.reshape(-1, 4, 3), size / 2) * 1e3
        return f"overlap {depths.mean():.3f} mm on average, {depths.max():.3f} mm at most"

    start, end = muslin.folder / "start.txt", poses(race.steps)
    np.savetxt(start, poses(0), header=f"{race.steps} {width / 2} {size / 2} {friction}", comments="")
    axes = Rotation.from_quat(end[:, 3:]).as_matrix().swapaxes(1, 2)
    return Work(start, "ms_per_step_queued", np.concatenate([end[:, None, :3], axes], axis=1).reshape(-1, 3), judge)


OF_SCENE = {work.__name__: work for work in (dust, cloth, pile, crumple, skirt, dam, boxes)}
