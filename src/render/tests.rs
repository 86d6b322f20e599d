//! Tests that draw small scenes and measure the pixels.

mod pictures;

use glam::DVec3;

use super::*;
use crate::compute::device::layout::constant;
use crate::compute::device::shader::assert_portable;
use crate::math::Bounds;
use crate::sandbox::Session;
use crate::scene;
use crate::solver::BackendKind;

#[test]
fn the_shaders_translate_for_every_platform_with_the_layouts_of_rust() {
    let modules = [pipelines::SOURCE, pipelines::THIN, pipelines::GATHER].map(assert_portable);
    layouts::LAYOUTS.iter().for_each(|layout| layout.assert_matches(&modules));
    assert_eq!(constant(&modules, "PLANE_REACH"), scenery::PLANE_REACH as f32);
    assert_eq!(constant(&modules, "SCENERY"), pick::SCENERY as f32);
}

/// Looks along Z at a weightless red scene, with a hundred pixels to the metre and the origin at pixel 100.
struct Bench {
    simulation: Session,
    renderer: Renderer,
    figures: Figures,
}

impl Bench {
    fn new(body: &str, backend: BackendKind) -> Self {
        let text = format!("time.dt = 0.5\nworld.gravity = [0, 0, 0]\n{body}\ncolor = '#ff0000'");
        let simulation = Session::for_tests(&text, backend);
        let mut renderer = Renderer::new(&Gpu::for_tests(), picture::FORMAT, Quality::QUICK);
        Self { figures: Figures::new(&mut renderer, &simulation).unwrap(), simulation, renderer }
    }

    fn step(&mut self) {
        self.figures.remember(&self.simulation).unwrap();
        self.simulation.step().unwrap();
        self.figures.refresh(&self.simulation).unwrap();
    }

    /// The mean x of the red pixels in metres, and their area in square metres.
    fn red(&mut self, pose: Pose) -> (f64, f64) {
        let focus = Bounds::around([DVec3::ZERO]).grown(1.0);
        let given =
            scene::Camera { position: [0.0, 0.0, 20.0], target: [0.0; 3], fov: 2.0 * 0.05_f64.atan().to_degrees() };
        let mut scenery = Scenery::new(&mut self.renderer, self.simulation.model(), focus).unwrap();
        scenery.pose(&self.renderer, self.simulation.model(), &self.simulation.step_state, 0.0);
        self.figures.pose(&self.simulation, pose, Appearance::default());
        let camera = Camera::new(Some(&given), focus, 1.0);
        let view = texture(&self.renderer.gpu, [200; 2], picture::FORMAT, 1, TextureUsages::COPY_SRC);
        self.renderer.draw(&Target::whole(&view), &camera, &scenery, &[&self.figures]);
        let picture = Picture::read(&self.renderer.gpu, &view).unwrap();
        let red = picture.pixels.iter().enumerate().filter(|(_, [red, _, blue])| red > blue);
        let xs: Vec<f64> = red.map(|(at, _)| ((at % 200) as f64 - 99.5) / 100.0).collect();
        (xs.iter().sum::<f64>() / xs.len() as f64, xs.len() as f64 / 1e4)
    }
}

#[test]
fn copies_of_a_mesh_share_their_vertices_and_keep_their_own_places_and_colours() {
    let drum = "[[collider]]\nshape = 'mesh'\nlathe = { profile = [[0.2, 0.1], [0.2, -0.1]], spacing = 0.02 }";
    let blue = format!("{drum}\nposition = [-0.5, 0, 0]\ncolor = '#0000ff'");
    let text = format!("[[particles]]\npositions = [[0, 9, 0]]\n{blue}\n{drum}\nposition = [0.4, 0, 0]");
    let mut bench = Bench::new(&text, BackendKind::Cpu);
    let (x, area) = bench.red(Pose::Blend(1.0));
    assert!((x - 0.4).abs() < 0.01 && (area / 0.08 - 1.0).abs() < 0.1, "{x} {area}");

    let focus = Bounds::around([DVec3::ZERO]).grown(1.0);
    let scenery = Scenery::new(&mut bench.renderer, bench.simulation.model(), focus).unwrap();
    assert_eq!(scenery.opaque[0].buffer("vertices"), scenery.opaque[1].buffer("vertices"));
}

#[test]
fn particles_are_round_and_cloth_has_two_sides_and_both_are_drawn_between_the_last_two_steps() {
    let ball = ("[[particles]]\npositions = [[0, 0, 0]]\nradius = 0.2".to_owned(), std::f64::consts::PI * 0.04);
    let sheet = |turn| {
        (format!("[[cloth]]\ngrid = {{ size = [0.4, 0.4], vertices = [3, 3] }}\nrotation = [{turn}, 0, 0]"), 0.16)
    };
    for (body, area) in [ball, sheet(90), sheet(-90)] {
        for backend in BackendKind::CONCRETE {
            let mut bench = Bench::new(&format!("{body}\nvelocity = [0.6, 0, 0]"), backend);
            bench.step();
            bench.step();
            for blend in [0.0, 0.3, 0.6, 1.0] {
                let (x, drawn) = bench.red(Pose::Blend(blend));
                assert!((x - 0.3 * (1.0 + blend)).abs() < 0.006, "{body} at {blend}: {x}");
                assert!((drawn / area - 1.0).abs() < 0.05, "{body} at {blend}: {drawn}");
            }
        }
    }
}

#[test]
fn liquid_is_one_surface_with_none_of_the_gaps_between_its_particles() {
    let layer = "block = { origin = [-0.45, -0.45, 0], counts = [10, 10, 1], spacing = 0.1 }\nradius = 0.05";
    for backend in BackendKind::CONCRETE {
        let [grains, liquid] = ["grain", "liquid"].map(|kind| {
            Bench::new(&format!("[[particles]]\nkind = '{kind}'\n{layer}"), backend).red(Pose::Blend(1.0)).1
        });
        assert!((grains - std::f64::consts::FRAC_PI_4).abs() < 0.05, "{grains}");
        assert!((0.99..1.15).contains(&liquid), "{liquid}");
    }
}

#[test]
fn a_huge_cloud_is_thinned_to_points_that_still_fill_its_shape_and_are_blended() {
    let cloud =
        "[[particles]]\nblock = { origin = [-0.2, -0.2, 0], counts = [800, 800, 1], spacing = 0.0005 }\nradius = 0.1";
    for backend in BackendKind::CONCRETE {
        let mut bench = Bench::new(&format!("{cloud}\nvelocity = [0.6, 0, 0]"), backend);
        bench.step();
        let (x, drawn) = bench.red(Pose::Blend(0.5));
        assert_eq!(bench.figures.stride, 7);
        assert!((x - 0.15).abs() < 0.01 && (drawn / 0.16 - 1.0).abs() < 0.1, "{x}, {drawn}");
    }
}

#[test]
fn torn_cloth_is_drawn_in_pieces_with_nothing_stretched_between() {
    let sheet = "[[cloth]]\ngrid = { size = [0.4, 0.4], vertices = [5, 5] }\nrotation = [90, 0, 0]\npin_groups = ['first_column']\n\
                 velocity = [0.05, 0, 0]\nstretch = 1e-3\ntear_strain = 0.1";
    for backend in BackendKind::CONCRETE {
        let mut bench = Bench::new(sheet, backend);
        (0..24).for_each(|_| bench.step());
        let (x, drawn) = bench.red(Pose::Blend(0.5));
        assert!(x > 0.25 && drawn < 0.26, "whole, it would cover 0.38: {x}, {drawn}");
    }
}

#[test]
fn a_particle_born_in_the_last_step_is_not_blended() {
    let jet = "[[particles]]\nemitter = { position = [0.4, 0, 0], radius = 0, rate = 0.8, lifetime = 1 }\nvelocity = [-1, 0, 0]\nradius = 0.1";
    for backend in BackendKind::CONCRETE {
        let mut bench = Bench::new(jet, backend);
        bench.step();
        assert_eq!(bench.red(Pose::Blend(0.5)).1, 0.0, "the first birth is at 0.625 s");
        bench.step();
        assert!((bench.red(Pose::Blend(0.5)).0 - 0.025).abs() < 0.006);
        bench.step();
        assert!((bench.red(Pose::Blend(0.5)).0 + 0.225).abs() < 0.006);
    }
}

#[test]
fn the_framing_camera_sees_every_corner_in_any_shape_of_view() {
    let bounds = Bounds { min: DVec3::new(10.0, -3.0, 2.0), max: DVec3::new(14.0, 5.0, 3.0) };
    for aspect in [0.3, 1.0, 3.0] {
        let clip_from_world = Camera::new(None, bounds, aspect).clip_from_world(aspect);
        let reach = bounds
            .corners()
            .map(|corner| clip_from_world.project_point3(corner.as_vec3()).truncate().abs().max_element());
        assert!((0.9..1.0).contains(&reach.into_iter().fold(0.0, f32::max)));
    }
}

#[test]
fn a_texture_is_drawn_the_right_way_up_on_cloth_and_on_a_collider_unless_they_are_given_a_colour() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let top_red = |_, y| image::Rgb(if y < 32 { [255_u8, 0, 0] } else { [0, 0, 255] });
    image::RgbImage::from_fn(64, 64, top_red).save(path("good.png")).unwrap();
    std::fs::write(path("bad.png"), b"\x89PNG\r\n\x1a\n").unwrap();
    // V runs along X, so the top of the image is on the right.
    let square = "mtllib a.mtl\nusemtl skin\nv -0.5 0 0\nv 0.5 0 0\nv 0.5 0.5 0\nv -0.5 0.5 0\n\
                  vt 0 0\nvt 0 1\nvt 1 1\nvt 1 0\nf 1/1 2/2 3/3 4/4";
    std::fs::write(path("a.obj"), square).unwrap();
    let mesh = toml::Value::from(path("a.obj").to_str().unwrap());
    for table in ["[[cloth]]", "[[collider]]\nshape = 'mesh'"] {
        let drawn = |image: &str, rest: &str| {
            std::fs::write(path("a.mtl"), format!("newmtl skin\nmap_Kd {image}")).unwrap();
            let mut bench = Bench::new(&format!("{table}\nmesh = {mesh}\n{rest}"), BackendKind::Cpu);
            (bench.red(Pose::Blend(1.0)), bench.renderer.warnings().concat())
        };
        // The bench colours the last table.
        let other = "[[particles]]\npositions = [[0, 9, 0]]";
        let ((x, area), warning) = drawn("good.png", other);
        assert!((x - 0.25).abs() < 0.02 && (area - 0.25).abs() < 0.02 && warning.is_empty(), "{table}: {x} {area}");
        assert!((drawn("good.png", "").0.1 - 0.5).abs() < 0.02);
        assert!(drawn("bad.png", other).1.contains("the texture of `skin` is not drawn"));
    }
}
