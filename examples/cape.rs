//! A small game with its own wgpu renderer, and a cape that Muslin simulates on the same device.
//!
//! Run it with `cargo run --release --example cape`, and walk with the arrow keys or WASD.

mod cape_renderer;

use std::collections::HashSet;
use std::f32::consts::PI;
use std::sync::Arc;
use std::time::Instant;

use cape_renderer::Renderer;
use glam::{Affine3A, Quat, Vec3, vec3};
use muslin::description::{Air, Cloth, Collider, Description, MeshArrays, Shape};
use muslin::{Clock, Pose, Simulation};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{KeyCode::*, PhysicalKey};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The character's capsules: each has a name, a radius and a length, in metres.
const PARTS: [(&str, f32, f32); 4] =
    [("body", 0.17, 0.36), ("head", 0.11, 0.04), ("left", 0.07, 0.76), ("right", 0.07, 0.76)];

#[derive(Clone, Copy, Default)]
struct Character {
    position: Vec3,
    heading: f32,
    speed: f32,
    stride: f32,
}

impl Character {
    fn walk(self, wish: Vec3, dt: f32) -> Self {
        let speed = self.speed + (3.0 * wish.length() - self.speed) * 4.0 * dt;
        let turn = (wish.x.atan2(wish.z) - self.heading + PI).rem_euclid(2.0 * PI) - PI;
        let heading = self.heading + turn * wish.length() * 5.0 * dt;
        let position = self.position + Quat::from_rotation_y(heading) * Vec3::Z * speed * dt;
        Self { position, heading, speed, stride: self.stride + 3.5 * speed * dt }
    }

    fn parts(self) -> [Affine3A; 4] {
        let root = Affine3A::from_rotation_translation(Quat::from_rotation_y(self.heading), self.position);
        let at = |x, y| Affine3A::from_translation(vec3(x, y, 0.0));
        let swing = 0.2 * self.speed * self.stride.sin();
        let leg = |side: f32| at(0.08 * side, 0.84) * Affine3A::from_rotation_x(swing * side) * at(0.0, -0.38);
        [at(0.0, 1.12), at(0.0, 1.6), leg(1.0), leg(-1.0)].map(|part| root * part)
    }
}

/// A cape that flares from a collar, which is pinned to the body. The character's parts are kinematic colliders.
fn scene() -> Description {
    const SIDE: u32 = 24;
    let point = |vertex: u32| {
        let [across, down] = [vertex % SIDE, vertex / SIDE].map(|nth| f64::from(nth) / f64::from(SIDE - 1));
        let (radius, angle) = (0.12 + 0.3 * down.sqrt(), 3.4 * (across - 0.5));
        [radius * angle.sin(), 1.46 - 1.1 * down, -radius * angle.cos()]
    };
    let cells = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE < SIDE - 1);
    let triangles = cells.flat_map(|at| [[at, at + 1, at + SIDE], [at + 1, at + SIDE + 1, at + SIDE]]).collect();
    let mesh = MeshArrays { positions: (0..SIDE * SIDE).map(point).collect(), triangles, ..Default::default() };
    let mut cape = Cloth { name: Some("cape".into()), mesh: Some(mesh.into()), ..Default::default() };
    (cape.pins, cape.pins_follow) = ((0..SIDE).collect(), Some("body".into()));

    let capsule = |((name, radius, length), part): ((&str, f32, f32), Affine3A)| Collider {
        name: Some(name.into()),
        shape: Some(Shape::Capsule),
        radius: Some(radius.into()),
        length: Some(length.into()),
        position: part.translation.as_dvec3().into(),
        kinematic: true,
        ..Default::default()
    };
    let collider = PARTS.into_iter().zip(Character::default().parts()).map(capsule).collect();
    let air = Air { wind: [1.0, 0.0, -0.5], turbulence: 0.5, ..Default::default() };
    Description { cloth: vec![cape], collider, air: Some(air), ..Default::default() }
}

struct Game {
    window: Arc<Window>,
    renderer: Renderer,
    simulation: Simulation,
    clock: Clock,
    last_frame: Instant,
    /// The character before the last step, and after it.
    character: [Character; 2],
    keys: HashSet<PhysicalKey>,
}

impl Game {
    fn open(events: &ActiveEventLoop) -> Result<Self> {
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title("Walk with the arrow keys"))?);
        let renderer = pollster::block_on(Renderer::new(window.clone()))?;
        let device = muslin::Device::new(&renderer.adapter, &renderer.device, &renderer.queue)?;
        let simulation = Simulation::from_description(&scene(), &device)?;
        let (clock, character, keys) = Default::default();
        Ok(Self { window, renderer, simulation, clock, last_frame: Instant::now(), character, keys })
    }

    fn frame(&mut self) -> Result<()> {
        self.window.request_redraw();
        let Some(canvas) = self.renderer.acquire(self.window.inner_size().into()) else { return Ok(()) };
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        let frame = self.clock.advance(seconds, &self.simulation)?;
        let held = |keys: [_; 2]| f32::from(keys.iter().any(|&key| self.keys.contains(&PhysicalKey::Code(key))));
        let wish = vec3(
            held([ArrowRight, KeyD]) - held([ArrowLeft, KeyA]),
            0.0,
            held([ArrowDown, KeyS]) - held([ArrowUp, KeyW]),
        );

        // The steps, the cape's vertices and the picture all go into one encoder. Nothing is read back.
        let mut encoder = self.renderer.device.create_command_encoder(&Default::default());
        for _ in 0..frame.steps {
            self.character = [self.character[1], self.character[1].walk(wish.normalize_or_zero(), frame.dt as f32)];
            for ((name, ..), part) in PARTS.into_iter().zip(self.character[1].parts()) {
                let rotation = Quat::from_affine3a(&part).as_dquat().into();
                self.simulation.set_pose(name, Pose { position: part.translation.as_dvec3().into(), rotation })?;
            }
            self.simulation.record_step(&mut encoder)?;
        }
        let cape = self.simulation.record_mesh(&mut encoder, "cape", frame.blend)?;
        let [before, after] = self.character.map(Character::parts);
        let capsules = std::array::from_fn(|nth| {
            let (_, radius, length) = PARTS[nth];
            let end = |y: f32| {
                before[nth]
                    .transform_point3(Vec3::Y * y)
                    .lerp(after[nth].transform_point3(Vec3::Y * y), frame.blend as f32)
            };
            [-0.5, 0.5].map(|side| end(side * length).extend(radius))
        });
        self.renderer.draw(&mut encoder, &canvas.texture, capsules, &cape);
        self.renderer.queue.submit([encoder.finish()]);
        self.renderer.queue.present(canvas);
        Ok(())
    }
}

struct App(Result<Option<Game>>);

impl winit::application::ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0 = Game::open(events).map(Some).inspect_err(|_| events.exit());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Ok(Some(game)) = &mut self.0 else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() => {
                _ = game.keys.insert(event.physical_key)
            }
            WindowEvent::KeyboardInput { event, .. } => _ = game.keys.remove(&event.physical_key),
            WindowEvent::RedrawRequested => {
                if let Err(error) = game.frame() {
                    self.0 = Err(error);
                    events.exit();
                }
            }
            _ => {}
        }
    }

    /// The surface must be dropped before the display is.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.0.iter_mut().for_each(|game| *game = None);
    }
}

fn main() -> Result<()> {
    let mut app = App(Ok(None));
    EventLoop::new()?.run_app(&mut app)?;
    app.0.map(drop)
}
