"""Finds a fabric's bending rigidity from how a strip of it drapes over the edge of a table.

The drape here is the one that defines a fabric's bending length c in Peirce's cantilever test: with 2c hanging over,
the tip lies 43 degrees below the table. The rigidity is then weight times c cubed, which checks the fit.
Put your own measurements in its place.
"""

import numpy as np
from scipy.optimize import brentq

import muslin

OVERHANG = 0.06  # m
DENSITY = 0.15  # kg/m²
TIP_ANGLE = 42.94  # degrees below the table
CELLS = 12


def tip_angle(rigidity: float) -> float:
    """Lets a strip of this rigidity, in N m, settle over the edge at x = 0."""
    cell = OVERHANG / CELLS
    # The clamp acts half way between the last two pinned columns.
    along = (np.arange(CELLS + 2) - 0.5) * OVERHANG / (CELLS + 0.5)
    x, z = np.meshgrid(along, np.arange(4) * cell, indexing="ij")
    positions = np.stack([x, np.zeros_like(x), z], axis=-1).reshape(-1, 3)
    a, b, c, d = (np.arange(x.size).reshape(x.shape)[i:, j:][: CELLS + 1, :3].ravel() for i, j in np.ndindex(2, 2))
    triangles = np.concatenate([np.stack([a, b, c], axis=1), np.stack([b, d, c], axis=1)])

    scene = muslin.Scene()
    scene.set("world.drag", 20)
    mesh = muslin.Mesh(positions, triangles)
    scene.add("cloth", name="strip", mesh=mesh, pins=range(8), density=DENSITY, bend=rigidity, self_collision=False)
    simulation = muslin.Simulation(scene, backend="cpu")
    simulation.step(60)
    tip = simulation.positions("strip")[-4:].mean(axis=0)
    return float(np.degrees(np.arctan2(-tip[1], tip[0])))


def fit() -> float:
    """The rigidity, in N m, that gives the measured drape."""
    return float(10 ** brentq(lambda exponent: tip_angle(10**exponent) - TIP_ANGLE, -5.5, -3.5, xtol=1e-3))


if __name__ == "__main__":
    print(f"fitted rigidity: {fit():.2e} N m")
    print(f"by Peirce's formula: {DENSITY * 9.81 * (OVERHANG / 2) ** 3:.2e} N m")
