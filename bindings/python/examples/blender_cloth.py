"""Simulates Blender's active object as cloth, and bakes the result into a copy, with a shape key for each frame.

Run it in Blender's Text Editor, or as `blender scene.blend --python blender_cloth.py`. Muslin must be installed in
Blender's Python. Vertices in the group "Pin" are pinned, and go where the object's animation takes them. Each object
with a Collision modifier is a collider, and may move and deform.
"""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

import muslin


def evaluate(thing: Any) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """An object's vertices in the world at the current frame, after its modifiers, and its triangles."""
    mesh = thing.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    mesh.calc_loop_triangles()
    points = np.empty((len(mesh.vertices), 3))
    triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.vertices.foreach_get("co", points.ravel())
    mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
    matrix = np.array(thing.matrix_world)
    return points @ matrix[:3, :3].T + matrix[:3, 3], triangles


def bake(cloth: Any, stage: Any) -> Any:
    """Simulates the frames of a Blender scene, and returns the object that plays them."""
    stage.frame_set(stage.frame_start)
    mesh = bpy.data.meshes.new_from_object(cloth.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    group = cloth.vertex_groups.find("Pin")
    pins = [at.index for at in mesh.vertices if any(each.group == group and each.weight > 0.5 for each in at.groups)]
    obstacles = [thing for thing in stage.objects if thing != cloth and thing.type == "MESH"]
    obstacles = [thing for thing in obstacles if any(modifier.type == "COLLISION" for modifier in thing.modifiers)]

    # Everything stays in Blender's axes, and only gravity says which way is down.
    scene = muslin.Scene()
    scene.set("time.dt", stage.render.fps_base / stage.render.fps)
    scene.set("world.gravity", list(stage.gravity))
    scene.set("air", {})
    scene.add("cloth", name="cloth", mesh=muslin.Mesh(*evaluate(cloth)), pins=pins)
    for thing in obstacles:
        scene.add("collider", name=thing.name, shape="mesh", mesh=muslin.Mesh(*evaluate(thing)), deformable=True)
    simulation = muslin.Simulation(scene)

    baked = bpy.data.objects.new(f"{cloth.name} baked", mesh)
    mesh.transform(cloth.matrix_world)
    baked.shape_key_add(name="Basis")
    for frame in range(stage.frame_start + 1, stage.frame_end + 1):
        stage.frame_set(frame)
        simulation.set_pin_targets("cloth", pins, evaluate(cloth)[0][pins])
        for thing in obstacles:
            simulation.set_vertices(thing.name, evaluate(thing)[0])
        simulation.step()

        key = baked.shape_key_add(name=f"Frame {frame}", from_mix=False)
        key.data.foreach_set("co", simulation.positions("cloth").ravel())
        for offset in (-1, 0, 1) if frame < stage.frame_end else (-1, 0):
            key.value = float(offset == 0)
            key.keyframe_insert("value", frame=frame + offset)
    stage.collection.objects.link(baked)
    return baked


if __name__ == "__main__":
    active = bpy.context.active_object
    if active is None or active.type != "MESH":
        raise RuntimeError("select the mesh that is to be cloth, and run this again")
    bake(active, bpy.context.scene)
    active.hide_set(True)
