//! A steady step makes the host wait for nothing, and allocates and compiles nothing.

use super::*;
use crate::app::playback::Request;
use crate::io::snapshot::{Action, Gust, Spot};
use crate::render::{Overlay, Target};

/// It has a free body, grains, and cloth that tears, with air, a collider that moves, and a trail.
const SCENE: &str = "
    time.substeps = 2
    air.wind = [1, 0, 0]
    lab.trail = 1
    collider = [{ shape = 'plane', position = [0, -1, 0], velocity = [0.1, 0, 0] }]
    cloth = [{ name = 'sheet', grid = { vertices = [6, 6] }, pins = [0, 5], tear_strain = 0.5, self_collision = false, collide = false }]
    particles = [
        { emitter = { rate = 600, lifetime = 0.1 } },
        { kind = 'grain', block = { origin = [2, -0.98, 0], counts = [3, 3, 3] } },
    ]";

/// Longer than the timeline's interval between snapshots, and than that between counts of tears.
const FRAMES: u32 = 35;

#[test]
fn a_steady_step_has_no_wait_allocation_or_compilation_while_it_is_recorded_drawn_and_handled() {
    let gpu = Gpu::for_tests();
    let mut window = window(SCENE);
    window.state_mut().player.settings.backend = BackendKind::Gpu;
    frames(&mut window, 2);
    let player = &mut window.state_mut().player;
    player.runs[0].timeline.hashes_every_step = true;
    player.view.has_wireframe = true;
    player.view.overlay = Some(Overlay::Strain);
    let picture = gpu.texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 64, height: 64, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    let target = Target {
        view: &picture.create_view(&Default::default()),
        size: [64; 2],
        viewport: [0, 0, 64, 64],
        keeps: false,
    };

    let grab = Action::Grab { spot: Spot { body: "sheet".into(), index: 35, at: DVec3::ZERO }, radius: 0.1 };
    let blow = Action::Blow(Gust { through: DVec3::ZERO, velocity: DVec3::X, radius: 1.0 });
    for action in [Action::Release, grab, blow] {
        player.runs[0].request(Request::Act(action.clone()));
        // The pool of staging buffers grows until as many reads have been under way at once as ever will be.
        let rounds = [(); 3].map(|()| {
            let start = player.runs[0].session.steps();
            gpu.stalls.take();
            while player.runs[0].session.steps() < start + u64::from(FRAMES) {
                stepping::advance(player, player.settings.solver.dt).unwrap();
                drawing::draw(player, 0, &target).unwrap();
                // This stands for the display, which holds a frame back until the one before it is shown.
                gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            }
            gpu.stalls.take()
        });
        let [waits, allocations, compilations] = [0, 1, 2].map(|kind| rounds.map(|stalls| stalls[kind]));
        assert_eq!([&waits[1..], &compilations[1..]], [[0; 2]; 2], "during {action:?}");
        assert_eq!(allocations[1..].iter().min(), Some(&0), "during {action:?}");
        assert!(action == Action::Release || compilations[0] == 0, "the pipelines of tools are compiled ahead");
    }
    assert!(player.error.is_none() && player.runs[0].session.backend.kind() == BackendKind::Gpu);
    assert!(player.runs[0].timeline.snapshots().count() > 1 && player.view.painted.is_some());
}
