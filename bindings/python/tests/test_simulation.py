"""Runs against the installed package. MUSLIN names the command line's program."""

import doctest
import json
import os
import re
import runpy
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import muslin

HOME = Path(__file__).parent.parent
SQUARE = np.array([[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]], float)
TRIANGLES = [[0, 2, 1], [0, 3, 2]]


def command_line(*words):
    printed = subprocess.check_output([os.environ["MUSLIN"], "run", *map(str, words), "--json"])
    return json.loads(printed)["hash"]


def sheet():
    scene = muslin.Scene()
    scene.add("cloth", name="sheet", grid={"vertices": (5, 5)}, pins=np.array([0, 4]))
    return scene


def ball_on_a_tray():
    scene = muslin.Scene()
    scene.add("particles", name="ball", positions=np.array([[0.1, 0.05, 0.3]]), radius=np.float32(0.05))
    mesh = muslin.Mesh(SQUARE, TRIANGLES, joints=np.zeros((4, 4), int), weights=np.tile([1, 0, 0, 0], (4, 1)))
    scene.add("collider", name="tray", shape="mesh", mesh=mesh, kinematic=True, deformable=True)
    return muslin.Simulation(scene, "cpu")


@pytest.mark.parametrize("backend", ["cpu", "gpu", "reference"])
def test_a_run_has_the_hash_of_the_command_line(backend):
    scene = muslin.Scene.load("flag")
    scene.set("cloth.flag.bend", 2e-5)
    simulation = muslin.Simulation(scene, backend=backend)
    simulation.step(3)
    assert simulation.backend == backend
    assert simulation.hash() == command_line("flag", "--steps", 3, "--backend", backend, "--set", "cloth.0.bend=2e-5")


def test_a_mesh_of_arrays_falls_as_the_formula_says_in_any_memory_order():
    scene = muslin.Scene()
    scene.add("cloth", name='a "quoted" \\ nàme', mesh=muslin.Mesh(np.asfortranarray(SQUARE), TRIANGLES))
    simulation = muslin.Simulation(scene, "reference")
    [name] = simulation.bodies
    simulation.gravity = np.array([0, -2, 0])
    simulation.step(60)
    assert name == 'a "quoted" \\ nàme' and simulation.time == pytest.approx(1)
    np.testing.assert_allclose(simulation.positions(name), SQUARE - [0, 1, 0], atol=1e-6)
    np.testing.assert_allclose(simulation.velocities(name), [[0, -2, 0]] * 4, atol=1e-6)
    np.testing.assert_allclose(simulation.normals(name), [[0, 1, 0]] * 4, atol=1e-6)
    assert simulation.triangles(name).tolist() == TRIANGLES and simulation.crossings() == 0


@pytest.mark.parametrize("way", ["pose", "vertices", "joints"])
def test_a_tray_that_is_raised_lifts_a_ball(way):
    simulation = ball_on_a_tray()
    for height in np.linspace(0.01, 0.3, 30):
        matrix = np.eye(4)
        matrix[1, 3] = height
        value = {"pose": [0, height, 0], "vertices": SQUARE + [0, height, 0], "joints": [matrix]}[way]
        getattr(simulation, f"set_{way}")("tray", value)
        simulation.step()
    assert simulation.positions("ball")[0, 1] == pytest.approx(0.35, abs=1e-3)
    assert simulation.joints("tray")[0, 1, 3] == pytest.approx(0.3 * (way == "joints"))


def test_pins_attachments_and_wind_zones_move_what_they_name():
    simulation = muslin.Simulation(sheet(), "cpu")
    simulation.gravity = (0, 0, 0)
    start = simulation.positions("sheet")
    simulation.set_pin_targets("sheet", [0], start[[0]] + [0.01, 0, 0])
    simulation.attach("sheet", [24], start[[24]] + [0, 0.1, -0.01])
    simulation.step(30)
    moved = simulation.positions("sheet") - start
    assert moved[0, 0] == pytest.approx(0.01, abs=1e-6) and moved[24, 1] == pytest.approx(0.1, abs=0.01)
    simulation.release("sheet")
    simulation.set_wind_zones([muslin.WindZone(start[24], (0, -5, 0), 1)])
    simulation.step(10)
    assert simulation.positions("sheet")[24, 1] < -0.1


def test_a_rigid_body_of_arrays_is_thrown_and_read():
    scene = muslin.Scene()
    corners = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
    scene.add(
        "rigid", name="rock", shape="mesh", mesh=muslin.Mesh(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
    )
    simulation = muslin.Simulation(scene, "cpu")
    simulation.gravity = (0, 0, 0)
    simulation.set_rigid_motion("rock", position=(0, 2, 0), velocity=(2, 0, 0))
    simulation.step(30)
    assert simulation.rigid_motion("rock").position == pytest.approx([1, 2, 0], abs=1e-4)
    assert simulation.positions("rock")[0] == pytest.approx([1.25, 2.25, 0.25], abs=1e-4)
    assert simulation.rigid_motion().spin.shape == (len(simulation.rigid_bodies), 3)


def test_a_snapshot_undoes_steps_and_edits():
    simulation = muslin.Simulation(sheet(), "cpu")
    start = simulation.snapshot()
    simulation.step(5)
    first = simulation.hash()
    simulation.add("cloth", name="lid", mesh=muslin.Mesh(SQUARE + [0, 2, 0], TRIANGLES))
    simulation.remove("sheet")
    assert (simulation.bodies, simulation.steps) == (["lid"], 5)
    simulation.restore(start)
    simulation.step(5)
    assert simulation.hash() == first


def test_the_command_line_goes_on_from_a_saved_file(tmp_path):
    simulation = muslin.Simulation(sheet(), "cpu")
    simulation.step(4)
    simulation.save(tmp_path / "run.muslin")
    simulation.step(4)
    assert command_line(tmp_path / "run.muslin", "--steps", 4, "--backend", "cpu") == simulation.hash()
    assert [path.name for path in tmp_path.iterdir()] == ["run.muslin"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda it: muslin.Mesh(SQUARE[:, :2], TRIANGLES), "positions: it must have the shape (n, 3), not (4, 2)"),
        (lambda it: muslin.Mesh(SQUARE * np.nan, TRIANGLES), "positions[0, 0]: it must be finite"),
        (lambda it: muslin.Mesh(SQUARE, [[0, 1, -1]]), "triangles[0, 2]: it must be from 0 to 3, not -1"),
        (lambda it: muslin.Mesh(SQUARE, [[0, 1, 2.5]]), "triangles: it must hold integers"),
        (lambda it: muslin.Mesh([[0, 0, 0], [1]], TRIANGLES), "positions: it must have the shape (n, 3)"),
        (lambda it: it.set_vertices("tray", SQUARE[:3]), "vertices: `tray` has 4 vertices, not 3"),
        (lambda it: it.set_vertices("tray", SQUARE * 1e300), "vertices[0, 0]: it must be finite"),
        (lambda it: it.set_pose("tray", [0, np.nan, 0]), "position[1]: it must be finite"),
        (lambda it: it.set_joints("tray", np.eye(4)), "joints: it must have the shape (n, 4, 4)"),
        (lambda it: it.attach("ball", [0], [0, 0, 0]), "targets: it must have the shape (1, 3), not (3,)"),
        (lambda it: it.positions("bal"), "did you mean `ball`"),
        (lambda it: it.step(-1), "count: "),
        (lambda it: it.save("run.muslin"), "cannot hold a `Mesh`"),
        (lambda it: it.add("cloth", densty=1), "did you mean `density`"),
        (lambda it: it.add("clth"), "did you mean `cloth`"),
        (lambda it: it.add("particles", positions=np.zeros((2, 2))), "`positions`"),
        (lambda it: it.add("particles", positions=np.full((2, 3), np.nan)), "`positions` must be a finite number"),
        (lambda it: it.add("rope", points={1, 2}), "rope.0.points: give a number"),
        (lambda it: muslin.Simulation(sheet(), "cuda"), "backend: there is no `cuda`"),
        (lambda it: muslin.Scene.load("flg"), "flag"),
        (lambda it: muslin.Scene.from_toml("\n[time]\ndt = -1"), "scene:3:"),
    ],
)
def test_a_mistake_is_refused_by_name(mistake, message):
    with pytest.raises(muslin.InputError, match=re.escape(message)):
        mistake(ball_on_a_tray())


def test_a_blow_up_and_a_warning_have_their_own_classes():
    with pytest.raises(muslin.BlowUpError, match="particles0"):
        scene = muslin.Scene.from_toml("time.dt = 1e6\nworld.gravity = [0, 1e35, 0]")
        scene.add("particles", positions=[[0, 0, 0]])
        muslin.Simulation(scene, "cpu").step(5)
    with pytest.warns(muslin.SceneWarning, match="`speed` does nothing"):
        ball_on_a_tray().add("collider", shape="mesh", mesh=muslin.Mesh(SQUARE, TRIANGLES), speed=2)


def test_python_runs_while_another_thread_steps():
    # With this interval, the main thread gets the GIL only where the stepping thread gives it up.
    usual = sys.getswitchinterval()
    simulation = muslin.Simulation(muslin.Scene.load("flag"), "cpu")
    done = []
    worker = threading.Thread(target=lambda: done.append(simulation.step(100)))
    sys.setswitchinterval(1000)
    try:
        worker.start()
        assert not done
        worker.join()
    finally:
        sys.setswitchinterval(usual)
    assert simulation.steps == 100


def test_ctrl_c_stops_stepping_between_two_steps():
    simulation, again = (muslin.Simulation(sheet(), "cpu") for _ in range(2))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        simulation.step(10**12)
    signal.signal(signal.SIGINT, usual)
    again.step(simulation.steps)
    assert again.hash() == simulation.hash()


def test_the_fitted_rigidity_is_that_of_peirces_formula():
    example = runpy.run_path(str(HOME / "examples/fit_rigidity.py"))
    assert example["fit"]() == pytest.approx(example["DENSITY"] * 9.81 * (example["OVERHANG"] / 2) ** 3, rel=0.1)


def test_the_examples_in_the_manual_and_the_docstrings_run():
    blocks = re.findall(r"```python\n(.*?)```", (HOME / "../../docs/python.md").read_text(), re.DOTALL)
    assert blocks
    exec("".join(blocks), {})
    for module in (muslin, muslin._scene):
        failed, tried = doctest.testmod(module)
        assert tried and not failed
