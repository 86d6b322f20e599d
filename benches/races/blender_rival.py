"""Cloth that meets itself and a mesh, in Blender: blender --background --python blender_rival.py -- START RESULT"""

import math
import struct
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

# Blender does not look for modules beside its script.
sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).parent))
import rival  # noqa: E402

# Blender's cloth ignores the frame rate. Its unit of time is this many seconds, and a frame lasts `time_scale` of them.
TICK = math.sqrt(0.001)
# These are set for vertices of 0.3 kg. Scaling them with the mass keeps Blender's default fabric.
FORCES = [f"{law}_{kind}" for law in ("tension", "compression", "shear", "bending") for kind in ("stiffness", "damping")]


def add_mesh(name: str, points: rival.Floats, faces: NDArray[np.int32]) -> Any:
    thing = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    thing.data.from_pydata(points.tolist(), [], faces.tolist())
    scene.collection.objects.link(thing)
    return thing


def animate(thing: Any, poses: rival.Floats) -> None:
    """Plays one pose in each frame, from a PC2 point cache."""
    path = rival.RESULT.with_name(f"{thing.name}.pc2")
    header = struct.pack("<12siiffi", b"POINTCACHE2", 1, poses.shape[1], 0, 1, len(poses))
    path.write_bytes(header + poses.astype("<f4").tobytes())
    cache = thing.modifiers.new("cache", "MESH_CACHE")
    cache.cache_format, cache.filepath, cache.frame_start = "PC2", str(path), scene.frame_start


def add_collider(poses: rival.Floats, faces: NDArray[np.int32]) -> None:
    collider = add_mesh("collider", poses[0], faces)
    if len(poses) > 1:
        animate(collider, poses)
    collider.modifiers.new("collision", "COLLISION")
    # The cloth's own distance adds to this. Friction is in per cent.
    collider.collision.thickness_outer = rival.THICKNESS / 4
    collider.collision.cloth_friction = 100 * rival.FRICTION
    # "Single Sided", which pushes cloth back out once it is behind a face.
    collider.collision.use_culling = True


def add_cloth() -> Any:
    cloth = add_mesh("cloth", given["start"], given["faces"])
    cloth.shape_key_add(name="start")
    rest = cloth.shape_key_add(name="rest")
    rest.data.foreach_set("co", given["rest"].ravel())
    if len(given["pins"]):
        poses = np.repeat(given["start"][None], len(given["pin_paths"]), axis=0)
        poses[:, given["pins"]] = given["pin_paths"]
        animate(cloth, poses)
    cloth.vertex_groups.new(name="pins").add(given["pins"].tolist(), 1, "REPLACE")

    solver = cloth.modifiers.new("cloth", "CLOTH")
    solver.point_cache.frame_end = scene.frame_end
    fabric, contact = solver.settings, solver.collision_settings
    fabric.rest_shape_key, fabric.vertex_group_mass, fabric.time_scale = rest, "pins", rival.DT / TICK
    area, height = rival.sizes(given["rest"], given["faces"])
    lighter = rival.DENSITY * area / len(given["rest"]) / fabric.mass
    for name in ["mass", "air_damping", *FORCES]:
        setattr(fabric, name, lighter * getattr(fabric, name))
    fabric.air_damping *= bool(given["has_air"])
    # Blender pushes a hinge's far vertex with stiffness × edge × angle / 30, and a plate with D × edge × angle / height².
    fabric.bending_stiffness = 30 * rival.BEND / height**2 * TICK**2

    contact.distance_min, contact.self_distance_min = rival.THICKNESS / 4, rival.THICKNESS / 2
    contact.use_self_collision, contact.self_friction = True, 100 * rival.FRICTION
    return cloth


def points() -> rival.Floats:
    vertices = cloth.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    flat = np.empty(3 * len(vertices), np.float32)
    vertices.foreach_get("co", flat)
    return flat.reshape(-1, 3)


given = rival.arrays()
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.gravity, scene.frame_end = (0, rival.GRAVITY, 0), scene.frame_start + int(given["steps"])
add_collider(given["collider_poses"], given["collider_faces"])
cloth = add_cloth()
scene.frame_set(scene.frame_start)
rival.race_with_contact(lambda: scene.frame_set(scene.frame_current + 1), points)
