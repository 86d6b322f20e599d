"""What to simulate."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import floats, indices
from ._errors import InputError

Kind = Literal["cloth", "garment", "particles", "rope", "rigid", "joint", "collider", "force", "spring", "link", "seam"]


class Mesh:
    """A triangle mesh, for the `mesh` key of a cloth, a rigid body or a collider. Its vertices keep their numbers.

    Args:
        positions: Shape (n, 3), in metres. Every vertex must be in a triangle.
        triangles: Shape (m, 3), anticlockwise as seen from outside.
        uvs: Shape (m, 3, 2): texture coordinates for each corner. They set the direction of the warp.
        groups: Named sets of vertices, for `pin_groups` and seams.
        attributes: Named values of shape (n,), for a cloth's `maps`.
        frames: Shape (frames, n, 3), which a collider plays at its `fps`.
        joints: Shape (n, 4): the joints that move each vertex of a `deformable` collider.
        weights: Shape (n, 4): the weights of those joints, which sum to 1.
    """

    def __init__(
        self,
        positions: ArrayLike,
        triangles: ArrayLike,
        *,
        uvs: ArrayLike = (),
        groups: Mapping[str, ArrayLike] | None = None,
        attributes: Mapping[str, ArrayLike] | None = None,
        frames: ArrayLike = (),
        joints: ArrayLike = (),
        weights: ArrayLike = (),
    ) -> None:
        points = floats("positions", positions, (None, 3), np.float64)
        count = len(points)
        self._native = _native.Mesh(
            points,
            indices("triangles", triangles, (None, 3), count),
            floats("uvs", uvs, (None, 3, 2), np.float32),
            {name: indices(f"groups.{name}", own, (None,), count).tolist() for name, own in (groups or {}).items()},
            {
                name: floats(f"attributes.{name}", own, (count,), np.float64).tolist()
                for name, own in (attributes or {}).items()
            },
            list(floats("frames", frames, (None, count, 3), np.float32)),
            indices("joints", joints, (None, 4)),
            floats("weights", weights, (None, 4), np.float32),
        )


class Scene:
    """Bodies, colliders and settings, with the keys of a scene file. A new one is empty.

    >>> scene = Scene()
    >>> scene.add("cloth", name="sheet", grid={"vertices": [16, 16]}, pins=[0, 15])
    >>> scene.set("air.wind", [3, 0, 0])
    """

    def __init__(self) -> None:
        self._native = _native.Scene.from_toml("")

    @classmethod
    def load(cls, name_or_path: str | os.PathLike[str]) -> Scene:
        """Loads a built-in scene by its name, or a scene file, a mesh or a `.muslin` file by its path."""
        scene = cls()
        scene._native = _native.Scene.load(name_or_path)
        return scene

    @classmethod
    def from_toml(cls, text: str) -> Scene:
        """Reads the text of a scene file. Paths in it start at the current folder."""
        scene = cls()
        scene._native = _native.Scene.from_toml(text)
        return scene

    def set(self, key: str, value: Any) -> None:
        """Changes one key, such as `time.dt` or `cloth.flag.bend`, as `--set` does."""
        self._native = self._native.with_key(key, value)

    def add(self, kind: Kind, /, **keys: Any) -> None:
        """Adds a table, as `[[cloth]]` or `[[collider]]` does in a file. A `mesh` can be a path or a `Mesh`."""
        mesh = keys.pop("mesh")._native if isinstance(keys.get("mesh"), Mesh) else None
        if mesh is not None and kind not in ("cloth", "rigid", "collider"):
            raise InputError(f"{kind}: only a cloth, a rigid body or a collider has a `mesh`")
        self._native = self._native.with_table(kind, keys, mesh)
