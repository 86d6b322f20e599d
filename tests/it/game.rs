//! A program that has its own wgpu device, and records Muslin's work into its own encoders.

use glam::Vec3;
use muslin::wgpu::{self, CommandEncoder};
use muslin::{Attachment, BackendKind, BodyMesh, Clock, Device, MeshBuffers, Pose, Scene, Simulation};

use crate::support::Run;

const SHEET: &str = "[[cloth]]\nname = 'sheet'\ngrid = { size = [0.4, 0.4], vertices = [9, 7] }\npins = [0, 8]\n";

struct Game {
    device: wgpu::Device,
    queue: wgpu::Queue,
    shared: Device,
}

impl Game {
    /// It has wgpu's default limits, and the default handler, which panics on any error.
    fn new() -> Self {
        let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
        Self { shared: Device::new(&adapter, &device, &queue).unwrap(), device, queue }
    }

    fn simulation(&self, text: &str) -> Simulation {
        Simulation::new(&Scene::from_toml(text).unwrap(), &self.shared).unwrap()
    }

    fn submit<T>(&self, record: impl FnOnce(&mut CommandEncoder) -> T) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let outcome = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        outcome
    }

    fn read<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer, count: u32) -> Vec<T> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let descriptor = wgpu::BufferDescriptor { label: None, size: buffer.size(), usage, mapped_at_creation: false };
        let staging = self.device.create_buffer(&descriptor);
        self.submit(|encoder| encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, None));
        staging.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..).unwrap()[..count as usize * size_of::<T>()])
    }

    /// Requires that each corner in the buffers, or with no triangles each vertex, is as in `wanted`.
    #[track_caller]
    fn assert_holds(&self, buffers: &MeshBuffers, wanted: &BodyMesh) {
        let vertices: Vec<[Vec3; 2]> = self.read(&buffers.vertices, buffers.vertex_count);
        let indices: Vec<u32> = self.read(&buffers.indices, buffers.index_count);
        let or_all = |indices: &[u32], count| if indices.is_empty() { (0..count).collect() } else { indices.to_vec() };
        let ours = or_all(&indices, buffers.vertex_count);
        let theirs = or_all(wanted.indices(), wanted.positions().len() as u32 / 3);
        assert!(ours.len() == theirs.len() && !ours.is_empty());
        for (ours, theirs) in ours.into_iter().zip(theirs) {
            let [position, normal] =
                [wanted.positions(), wanted.normals()].map(|all| Vec3::from_slice(&all[3 * theirs as usize..]));
            let found = vertices[ours as usize];
            assert!(
                found[0].distance(position) < 1e-5 && found[1].distance(normal) < 1e-2,
                "{found:?} {position} {normal}"
            );
        }
    }
}

#[test]
fn many_steps_in_one_encoder_give_the_bits_of_steps_taken_one_by_one() {
    let text = format!(
        "air.wind = [2, 0, 0]\n{SHEET}self_collision = false
        [[particles]]\nemitter = {{ position = [1, 0, 0], rate = 100 }}
        [[collider]]\nname = 'figure'\nshape = 'mesh'\nmannequin.spacing = 0.04\nanimation = 'walk'\nposition = [0, -1.72, 0]\nkinematic = true"
    );
    let drive = |simulation: &mut Simulation| {
        let time = simulation.time();
        let mut control = simulation.control();
        control.attachments = vec![Attachment { body: "sheet".into(), targets: vec![(62, [time; 3])], reach: 0.1 }];
        simulation.set_control(control).unwrap();
        simulation.set_pose("figure", Pose::at([0.0, time - 1.72, 0.0])).unwrap();
        simulation.set_pin_targets("sheet", &[(0, [-0.2, time, -0.2])]).unwrap();
    };
    let game = Game::new();
    let [mut recorded, mut stepped] = [(); 2].map(|()| game.simulation(&text));
    for steps in [3, 1, 4] {
        game.submit(|encoder| {
            for _ in 0..steps {
                [&mut recorded, &mut stepped].into_iter().for_each(drive);
                recorded.record_step(encoder).unwrap();
                stepped.step().unwrap();
            }
        });
        assert_eq!(recorded.hash().unwrap(), stepped.hash().unwrap());
    }
}

#[test]
fn the_buffers_hold_each_kind_of_body_between_its_last_two_steps() {
    let game = Game::new();
    let spray = "[[particles]]\nname = 'spray'\nemitter = { position = [2, 0, 0], rate = 200, lifetime = 0.1 }";
    let rope = "[[rope]]\nname = 'rope'\npoints = [[3, 0, 0], [4, 0, 0]]\npins = [0]";
    let mut simulation = game.simulation(&format!("{SHEET}{spray}\n{rope}"));
    for body in ["sheet", "spray", "rope"] {
        (0..5).for_each(|_| simulation.step().unwrap());
        let first = game.submit(|encoder| simulation.record_mesh(encoder, body, 0.3).unwrap());
        game.assert_holds(&first, &simulation.mesh(body).unwrap());

        for is_recorded in [true, false] {
            let before = simulation.mesh(body).unwrap();
            let buffers = game.submit(|encoder| {
                if is_recorded { simulation.record_step(encoder) } else { simulation.submit_step() }.unwrap();
                simulation.record_mesh(encoder, body, 0.3).unwrap()
            });
            game.assert_holds(&buffers, &simulation.mesh(body).unwrap().interpolated(&before, 0.3));
        }
    }
}

#[test]
fn the_buffers_follow_a_tear_and_a_return_to_a_snapshot() {
    let game = Game::new();
    let mut run = Run(game.simulation(&format!("{SHEET}tear_strain = 0.05\nself_collision = false")));
    let whole = run.0.snapshot().unwrap();
    let draw =
        |simulation: &mut Simulation| game.submit(|encoder| simulation.record_mesh(encoder, "sheet", 0.0).unwrap());
    draw(&mut run.0);
    run.0.set_pin_targets("sheet", &[(0, [-0.4, 0.0, -0.2])]).unwrap();
    let torn = run.steps(8).0.mesh("sheet").unwrap();
    assert!(torn.positions().len() > 3 * 63);
    game.assert_holds(&draw(&mut run.steps(1).0), &torn);

    run.0.restore(&whole).unwrap();
    game.assert_holds(&draw(&mut run.0), &run.0.mesh("sheet").unwrap());
}

#[test]
fn an_encoder_that_is_held_back_or_dropped_is_an_error_and_no_wrong_result() {
    let game = Game::new();
    let text = "[[particles]]\npositions = [[0, 0, 0]]";
    let mut simulation = game.simulation(text);
    game.submit(|encoder| {
        simulation.record_step(encoder).unwrap();
        assert!(simulation.hash().unwrap_err().to_string().contains("submit that first"));
    });
    assert!(simulation.particles("particles0").unwrap()[0].position[1] < 0.0);
    simulation.record_step(&mut game.device.create_command_encoder(&Default::default())).unwrap();
    assert!(game.submit(|encoder| simulation.record_step(encoder)).unwrap_err().to_string().contains("was dropped"));

    let mut elsewhere = Simulation::new(&Scene::from_toml(text).unwrap(), BackendKind::Gpu).unwrap();
    assert!(game.submit(|encoder| elsewhere.record_step(encoder)).unwrap_err().to_string().contains("your `Device`"));
    assert!(Clock::default().advance(f64::NAN, &elsewhere).unwrap_err().to_string().starts_with("seconds"));
}

#[test]
fn a_device_with_too_little_is_refused_by_the_name_of_the_limit() {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let required_limits = wgpu::Limits { max_storage_buffers_per_shader_stage: 4, ..Default::default() };
    let opened = adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() });
    let (device, queue) = pollster::block_on(opened).unwrap();
    let said = Device::new(&adapter, &device, &queue).unwrap_err().to_string();
    assert!(said.contains("`max_storage_buffers_per_shader_stage` is 4, and Muslin needs 8"), "{said}");
}
