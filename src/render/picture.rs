//! Draws pictures off screen, with no window.

use std::sync::Arc;

use super::{Appearance, Camera, Figures, Pose, Quality, Renderer, Scenery, Target, expected_bounds, texture};
use crate::compute::device::Gpu;
use crate::error::{Error, Result};
use crate::math::Bounds;
use crate::memory;
use crate::sandbox::Session;
use crate::world::Model;

pub(super) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// The longest side of a texture that every GPU supports, in pixels.
pub const LONGEST_SIDE: u32 = 8192;
/// The host memory needed to read a picture back and encode it. A software adapter keeps its targets there too.
const BYTES_A_PIXEL: u64 = 20;
const BYTES_A_SOFTWARE_PIXEL: u64 = 130;

/// A picture that has been read back from the GPU.
pub struct Picture {
    pub size: [u32; 2],
    /// sRGB, by rows from the top.
    pub pixels: Vec<[u8; 3]>,
}

/// The GPU, the size in pixels and the camera with which pictures are taken.
#[derive(Clone)]
pub struct PictureSettings {
    pub gpu: Gpu,
    pub size: [u32; 2],
    /// If None, the scene's own camera is used, or else one that frames the scene as it is in the first picture.
    pub camera: Option<Camera>,
}

/// Takes pictures of one simulation, all with the same camera.
pub struct OffscreenRenderer {
    lens: PictureSettings,
    renderer: Renderer,
    set: Option<(Arc<Model>, Scenery)>,
    /// The figures as they were before the last step, if a picture within that step is wanted.
    remembered: Option<(Arc<Model>, Figures)>,
}

impl OffscreenRenderer {
    pub fn new(lens: PictureSettings) -> Result<Self> {
        Self::with_quality(lens, Quality::FULL)
    }

    pub fn with_quality(lens: PictureSettings, quality: Quality) -> Result<Self> {
        let [width, height] = lens.size;
        let each = if lens.gpu.is_software { BYTES_A_SOFTWARE_PIXEL } else { BYTES_A_PIXEL };
        memory::require(u64::from(width) * u64::from(height), each, "pixels")
            .map_err(|cause| Error::Input(format!("a picture of {width}x{height}: {cause}")))?;
        Ok(Self { renderer: Renderer::new(&lens.gpu, FORMAT, quality), lens, set: None, remembered: None })
    }

    pub fn warnings(&self) -> &[String] {
        self.renderer.warnings()
    }

    /// Call before a step, to take pictures of instants within it.
    pub fn remember(&mut self, simulation: &Session) -> Result<()> {
        self.remembered = None;
        let mut figures = Figures::new(&mut self.renderer, simulation)?;
        figures.remember(simulation)?;
        self.remembered = Some((simulation.model().clone(), figures));
        Ok(())
    }

    /// Draws the simulation's current state, or with `blend`, that fraction of the way through the remembered step.
    /// `bounds` is the box around its bodies now.
    pub fn take(&mut self, simulation: &Session, bounds: Bounds, blend: Option<f64>) -> Result<Picture> {
        let view = self.with_frame(simulation, bounds, blend, |draw| {
            draw();
            Ok(())
        })?;
        Picture::read(&self.lens.gpu, &view)
    }

    /// Gets that picture ready, and gives `work` a function that draws it. Returns the texture that it is drawn in.
    pub fn with_frame(
        &mut self,
        simulation: &Session,
        bounds: Bounds,
        blend: Option<f64>,
        work: impl FnOnce(&mut dyn FnMut()) -> Result<()>,
    ) -> Result<wgpu::TextureView> {
        let (model, PictureSettings { size, camera, .. }) = (simulation.model(), &mut self.lens);
        let given = simulation.scene().description.camera.as_ref();
        let (_, scenery) = match self.set.take() {
            Some(set) if Arc::ptr_eq(&set.0, model) => self.set.insert(set),
            stale => {
                let expected = expected_bounds(model, &simulation.step_state.settings, given);
                let first = if given.is_none() { expected.union(bounds) } else { expected };
                let focus = stale.map_or(first, |(_, scenery)| scenery.focus);
                self.set.insert((model.clone(), Scenery::new(&mut self.renderer, model, focus)?))
            }
        };
        let mut fresh = None;
        let figures = match &mut self.remembered {
            Some((then, figures)) if blend.is_some() && Arc::ptr_eq(then, model) => {
                figures.refresh(simulation)?;
                figures
            }
            _ => fresh.insert(Figures::new(&mut self.renderer, simulation)?),
        };
        let pose = Pose::Blend(blend.unwrap_or(1.0));
        let (step_state, seconds) = figures.instant(simulation, pose);
        scenery.pose(&self.renderer, model, &step_state, seconds);
        figures.pose(simulation, pose, Appearance::default());
        let camera = camera.get_or_insert_with(|| Camera::new(given, scenery.focus, size[0] as f32 / size[1] as f32));
        let view = texture(&self.renderer.gpu, *size, FORMAT, 1, wgpu::TextureUsages::COPY_SRC);
        work(&mut || self.renderer.draw(&Target::whole(&view), camera, scenery, &[&*figures])).map(|()| view)
    }
}

impl<'a> Target<'a> {
    pub(super) fn whole(view: &'a wgpu::TextureView) -> Self {
        let size @ [width, height] = [view.texture().width(), view.texture().height()];
        Self { view, size, viewport: [0, 0, width, height], keeps: false }
    }
}

impl Picture {
    pub(super) fn read(gpu: &Gpu, view: &wgpu::TextureView) -> Result<Self> {
        let pixels = gpu.read_texture(gpu.encoder(), view.texture())?;
        let pixels = pixels.into_iter().map(|[r, g, b, _]: [u8; 4]| [r, g, b]).collect();
        Ok(Self { size: Target::whole(view).size, pixels })
    }
}
