"""Stepping a scene, acting on it, and reading it."""

import operator
import os
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import floats, indices, vector
from ._errors import InputError, SceneWarning
from ._scene import Kind, Scene

#: An emitter's indices go on past those of a 32-bit integer.
MOST_INDICES = 2**63


class WindZone(NamedTuple):
    """An endless cylinder of gusty wind round a point. It runs along the velocity, and fades out at the radius."""

    through: ArrayLike
    velocity: ArrayLike
    radius: float


class RigidMotion(NamedTuple):
    """A rigid body's position, its rotation as a quaternion x, y, z, w, its velocity, and its spin in degrees a second.

    The position is that of its own frame, and the velocity that of its centre of mass.
    """

    position: NDArray[np.float64]
    rotation: NDArray[np.float64]
    velocity: NDArray[np.float64]
    spin: NDArray[np.float64]


class Simulation:
    """A running scene. Lengths are in metres, times in seconds, and Y is up.

    With `backend="auto"` it runs on a hardware GPU if there is one, and otherwise on the CPU.
    """

    def __init__(self, scene: Scene, backend: Literal["auto", "gpu", "cpu", "reference"] = "auto") -> None:
        if not isinstance(scene, Scene):
            raise TypeError(f"scene: give a Scene, such as Scene.load('flag'), not a {type(scene).__name__}")
        self._scene = scene._native
        self._native = _native.Simulation(self._scene, backend)
        self._warn([])

    def __repr__(self) -> str:
        return f"<Simulation of {self.bodies} on {self.backend}, at step {self.steps}>"

    def step(self, count: int = 1) -> None:
        """Takes some steps. Other threads run meanwhile, and Ctrl+C stops it between two steps."""
        if not 0 <= operator.index(count) < MOST_INDICES:
            raise InputError(f"count: it must be from 0 to {MOST_INDICES - 1}, not {count}")
        self._native.step(count)

    @property
    def steps(self) -> int:
        """The number of steps taken so far."""
        return self._native.status()[0]

    @property
    def time(self) -> float:
        """The simulated time so far."""
        return self._native.status()[1]

    @property
    def substeps(self) -> int:
        """The number of substeps that the next step will take."""
        return self._native.status()[2]

    @property
    def backend(self) -> str:
        """Where it runs: "gpu", "cpu" or "reference"."""
        return self._native.status()[3]

    @property
    def bodies(self) -> list[str]:
        """The names of the bodies."""
        return self._native.bodies()

    @property
    def colliders(self) -> list[str]:
        """The names of the colliders."""
        return self._native.colliders()

    @property
    def rigid_bodies(self) -> list[str]:
        """The names of the rigid bodies, which are the last of `bodies`."""
        return self._native.rigid_bodies()

    def rigid_motion(self, body: str | None = None) -> RigidMotion:
        """Where a rigid body is, and how it moves. With no name, each array has a row for each of `rigid_bodies`."""
        numbers = self._native.rigid_motions(body)
        return RigidMotion(*np.split(numbers.reshape(-1, 13) if body is None else numbers, [3, 7, 10], axis=-1))

    def set_rigid_motion(
        self,
        body: str,
        *,
        position: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        spin: ArrayLike | None = None,
    ) -> None:
        """Puts a rigid body somewhere else, or throws it. What is not given stays as it is."""
        fields = zip(RigidMotion._fields, (position, rotation, velocity, spin), self.rigid_motion(body), strict=True)
        at, turn, linear, angular = (vector(key, old if new is None else new, len(old)) for key, new, old in fields)
        self._native.set_rigid_motion(body, (at, turn), linear, angular)

    def positions(self, body: str) -> NDArray[np.float64]:
        """A copy of a body's positions, of shape (n, 3). Vertices that tearing makes come last.

        A rigid body has one, for its centre of mass.
        """
        return self._native.positions(body).reshape(-1, 3)

    def velocities(self, body: str) -> NDArray[np.float64]:
        """A copy of a body's velocities, of shape (n, 3)."""
        return self._native.velocities(body).reshape(-1, 3)

    def normals(self, body: str) -> NDArray[np.float32]:
        """The unit normals of a cloth's vertices, of shape (n, 3). Those of any other body are zero."""
        return self._native.normals(body).reshape(-1, 3)

    def triangles(self, body: str) -> NDArray[np.uint32]:
        """A cloth's triangles, of shape (m, 3). Tearing changes them."""
        return self._native.triangles(body).reshape(-1, 3)

    def crossings(self) -> int:
        """The number of places where an edge of cloth passes through cloth."""
        return self._native.crossings()

    def hash(self) -> str:
        """A hash of every position and velocity: the text that `muslin run --json` gives for the same run."""
        return f"{self._native.hash():016x}"

    @property
    def gravity(self) -> tuple[float, ...]:
        """The acceleration of gravity. It can be set between steps."""
        return tuple(self._native.gravity_and_wind()[0])

    @gravity.setter
    def gravity(self, value: ArrayLike) -> None:
        self._native.set_gravity(vector("gravity", value))

    @property
    def wind(self) -> tuple[float, ...]:
        """The air's velocity. It can be set between steps, if the scene has air."""
        return tuple(self._native.gravity_and_wind()[1])

    @wind.setter
    def wind(self, value: ArrayLike) -> None:
        self._native.set_wind(vector("wind", value))

    def set_wind_zones(self, zones: Iterable[WindZone]) -> None:
        """Replaces the wind zones. They blow on light and heavy things alike, with or without air."""
        self._native.set_wind_zones(
            [(vector("through", through), vector("velocity", velocity), radius) for through, velocity, radius in zones]
        )

    def attach(self, body: str, particles: ArrayLike, targets: ArrayLike, reach: float = 0.1) -> None:
        """Draws these particles softly towards the targets, in place of any that were attached in this body.

        The pull is 40 m/s for each metre of distance, and grows no stronger beyond `reach`.
        """
        self._native.attach(body, *_targets(particles, targets), reach)

    def release(self, body: str) -> None:
        """Lets go of a body's attached particles."""
        self.attach(body, [], [])

    def set_pin_targets(self, body: str, particles: ArrayLike, targets: ArrayLike) -> None:
        """Moves pinned particles to the targets over the next step. They then stay there."""
        self._native.set_pin_targets(body, *_targets(particles, targets))

    def pose(self, collider: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """A collider's position, and its rotation as a quaternion x, y, z, w."""
        position, rotation = self._native.pose(collider)
        return np.array(position), np.array(rotation)

    def set_pose(self, collider: str, position: ArrayLike, rotation: ArrayLike | None = None) -> None:
        """Moves a `kinematic` collider to a pose over the next step. With no rotation, it keeps the one that it has.

        The rotation is a unit quaternion x, y, z, w, as SciPy's `Rotation.as_quat` gives.
        """
        turn = self.pose(collider)[1] if rotation is None else rotation
        self._native.set_pose(collider, vector("position", position), vector("rotation", turn, 4))

    def set_vertices(self, collider: str, vertices: ArrayLike) -> None:
        """Moves the vertices of a `deformable` collider over the next step. They are in its mesh's own frame."""
        self._native.set_vertices(collider, floats("vertices", vertices, (None, 3), np.float32))

    def joints(self, collider: str) -> NDArray[np.float32]:
        """The skinning matrices of a `deformable` collider, of shape (n, 4, 4)."""
        return np.array(self._native.joints(collider), np.float32).reshape(-1, 4, 4).transpose(0, 2, 1)

    def set_joints(self, collider: str, joints: ArrayLike) -> None:
        """Poses a `deformable` figure over the next step.

        Each joint has a 4 by 4 matrix, with its translation in the last column: the joint's transform, times its
        inverse bind matrix.
        """
        self._native.set_joints(collider, floats("joints", joints, (None, 4, 4), np.float32).transpose(0, 2, 1))

    def add(self, kind: Kind, /, **keys: Any) -> None:
        """Adds a body, a collider or any other table, as `Scene.add` does. The other bodies go on as they were."""
        scene = Scene()
        scene.add(kind, **keys)
        known = self._native.warnings()
        self._native.add(scene._native)
        self._warn(known)

    def remove(self, name: str) -> None:
        """Removes a body or a collider."""
        self._native.remove(name)

    def snapshot(self) -> _native.Snapshot:
        """Copies the bodies, their state and all that has been set, for `restore`."""
        return self._native.snapshot()

    def restore(self, snapshot: _native.Snapshot) -> None:
        """Goes back to a snapshot. The same steps then give the same bits."""
        self._native.restore(snapshot)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a `.muslin` file, which `Scene.load`, the command line and the window go on from."""
        target = Path(path).resolve()
        if target.suffix.lower() != ".muslin":
            raise InputError(f"{path}: the name of a snapshot must end in .muslin")
        contents = self._native.save(self._scene)
        # An older file stays whole until the new one is.
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.write_bytes(contents)
            draft.replace(target)

    def _warn(self, known: list[str]) -> None:
        for message in self._native.warnings():
            if message not in known:
                warnings.warn(message, SceneWarning, stacklevel=3)


def _targets(particles: ArrayLike, targets: ArrayLike) -> tuple[list[int], NDArray[np.float64]]:
    numbers = indices("particles", particles, (None,), MOST_INDICES)
    return numbers.tolist(), floats("targets", targets, (len(numbers), 3), np.float64)
