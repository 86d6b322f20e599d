"""A dam break in SPlisHSPlasH, by DFSPH with its own CFL time step: splash_rival.py START RESULT"""

import ctypes
import importlib
import itertools
import json
from typing import Any

import numpy as np

import rival

# The wheel's own copy of GLdispatch crashes on import, unless the system's OpenGL is loaded first.
ctypes.CDLL("libGL.so.1")
splash: Any = importlib.import_module("pysplishsplash")

# Its walls hold particles farther off than Muslin's do, so they stand this much farther out. Any nearer, and they throw
# up spray at the start, which shortens its time step.
SETBACK = 0.018
# In per cent. Its own dam break has 0.05, which is far more exact than Muslin and much slower. This is about as exact.
DENSITY_ERROR = 0.5
DFSPH, VOLUME_MAPS = 4, 2


def write_cube() -> str:
    corners = [f"v {x} {y} {z}" for x, y, z in itertools.product((-0.5, 0.5), repeat=3)]
    sides = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)]
    path = rival.RESULT.with_name("cube.obj")
    path.write_text("\n".join(corners + [f"f {a} {b} {c}\nf {a} {c} {d}" for a, b, c, d in sides]) + "\n")
    return str(path)


def write_scene() -> str:
    counts = np.round(np.ptp(start, axis=0) / (2 * rival.RADIUS)) + 1
    tank = {
        "geometryFile": write_cube(),
        "translation": [side / 2 for side in rival.TANK],
        "scale": [side + 2 * SETBACK for side in rival.TANK],
        "isWall": True,
        "mapInvert": True,
        "mapResolution": [round(side / 0.06) for side in rival.TANK],
    }
    scene = {
        "Configuration": {
            "particleRadius": rival.RADIUS,
            "simulationMethod": DFSPH,
            "boundaryHandlingMethod": VOLUME_MAPS,
            "cflFactor": 1,
            "DFSPH": {"maxError": DENSITY_ERROR},
        },
        "Materials": [{"id": "Fluid", "viscosityMethod": 1, "Standard viscosity": {"viscosity": rival.VISCOSITY}}],
        "RigidBodies": [tank],
        # A block with as many particles, which are then moved to where Muslin's start.
        "FluidBlocks": [{"start": [0, 0, 0], "end": (2 * rival.RADIUS * (counts + 1)).tolist()}],
    }
    path = rival.RESULT.with_name("dam.json")
    path.write_text(json.dumps(scene))
    return str(path)


def points() -> rival.Floats:
    """A view of the solver's own memory, less its spare room for emitters."""
    return np.asarray(fluid.getFieldBuffer("position"), np.float32)[: len(start)]


def step() -> None:
    """Its steps are not cut to fit, so a state is up to one of them from its time."""
    end = next(ends)
    while clock.getTime() + clock.getTimeStepSize() / 2 < end:
        simulator.timeStepNoGUI()


start = rival.arrays()["start"]
simulator = splash.Exec.SimulatorBase()
simulator.init(sceneFile=write_scene(), useGui=False, useCache=False, outputDir=str(rival.RESULT.parent))
simulator.initSimulation()
fluid, clock = splash.Simulation.getCurrent().getFluidModel(0), splash.TimeManager.getCurrent()
points()[:] = start

# Only a run builds the walls' map, so here is one that is over before its first step.
simulator.setValueFloat(simulator.STOP_AT, 1)
clock.setTime(2)
simulator.runSimulation()
simulator.setValueFloat(simulator.STOP_AT, -1)
clock.setTime(0)

ends = itertools.count(rival.DT, rival.DT)
rival.race_with_contact(step, points)
