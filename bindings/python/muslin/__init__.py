"""Cloth, ropes, sand, water and rigid bodies, on a GPU or a CPU, with NumPy arrays in and out.

>>> import muslin
>>> simulation = muslin.Simulation(muslin.Scene.load("flag"), backend="cpu")
>>> simulation.step(10)
>>> simulation.positions("flag").shape[1]
3
"""

from ._errors import BlowUpError, DeviceError, Error, InputError, SceneWarning
from ._native import Snapshot
from ._scene import Mesh, Scene
from ._simulation import RigidMotion, Simulation, WindZone

__all__ = [
    "BlowUpError",
    "DeviceError",
    "Error",
    "InputError",
    "Mesh",
    "RigidMotion",
    "Scene",
    "SceneWarning",
    "Simulation",
    "Snapshot",
    "WindZone",
]
