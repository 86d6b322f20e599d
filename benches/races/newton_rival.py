"""A sheet that falls on the floor, in Newton's VBD solver with self-contact: newton_rival.py START RESULT"""

import newton
import warp as wp

import rival

# These are as in Newton's example of a twisted sheet, which has about this density and this mesh.
SUBSTEPS, ITERATIONS, STRETCH, CONTACT = 10, 4, 1e3, 1e3
# A vertex may move only 0.425 of the search's radius between searches, so a smaller gap would slow the fall.
GAP = 0.012

wp.set_device("cpu")
given = rival.arrays()
_, height = rival.sizes(given["rest"], given["faces"])

builder = newton.ModelBuilder(up_axis=newton.Axis.Y)
builder.add_ground_plane(cfg=newton.ModelBuilder.ShapeConfig(ke=CONTACT, kd=0.1, mu=rival.FRICTION))
builder.add_cloth_mesh(
    pos=wp.vec3(),
    rot=wp.quat_identity(),
    scale=1.0,
    vel=wp.vec3(),
    vertices=given["rest"].tolist(),
    indices=given["faces"].ravel().tolist(),
    density=rival.DENSITY,
    particle_radius=rival.THICKNESS / 2,
    tri_ke=STRETCH,
    tri_ka=STRETCH,
    tri_kd=2e-4,
    edge_ke=rival.BEND / height,
    edge_kd=0.0,
)
builder.color(include_bending=True)
model = builder.finalize()
model.soft_contact_ke, model.soft_contact_kd, model.soft_contact_mu = CONTACT, 0.1, rival.FRICTION

pipeline = newton.CollisionPipeline(model)
contacts, control, now, ahead = pipeline.contacts(), model.control(), model.state(), model.state()
# By default it ignores contact within two rings of the mesh, so tight creases cross. A
# `particle_topological_contact_filter_threshold` of 1 prevents that, and takes longer.
solver = newton.solvers.SolverVBD(
    model,
    iterations=ITERATIONS,
    particle_enable_self_contact=True,
    particle_self_contact_margin=rival.THICKNESS,
    particle_self_contact_gap=GAP,
    particle_vertex_contact_buffer_size=64,
    particle_edge_contact_buffer_size=128,
)

# Recording the step compiles it, and replaying it leaves Python out of the time.
with wp.ScopedCapture() as recording:
    for _ in range(SUBSTEPS):
        pipeline.collide(now, contacts)
        solver.step(now, ahead, control, contacts, rival.DT / SUBSTEPS)
        now, ahead = ahead, now

rival.race_with_contact(lambda: wp.capture_launch(recording.graph), now.particle_q.numpy)
