//! Choosing a GPU and opening it. These calls wait for the driver.

use std::cell::OnceCell;

use wgpu::DeviceType::{self, Cpu, DiscreteGpu, IntegratedGpu, Other, VirtualGpu};

use super::Gpu;
use crate::error::{Error, Result};
use crate::platform::{IS_BROWSER, block_on};

const NO_ADAPTER: &str = if IS_BROWSER {
    "the browser offers no GPU. Check that its graphics acceleration is on, and start it again"
} else {
    "no GPU adapter was found. Install your GPU's driver, or a software one (on Debian and Ubuntu: \
    `apt install mesa-vulkan-drivers libvulkan1`)"
};

/// The machine's adapters and the user's choice among them. No driver is loaded until one is asked for.
#[derive(Clone, Debug)]
pub struct Adapters {
    wanted: Option<String>,
    instance: OnceCell<wgpu::Instance>,
    opened: OnceCell<Gpu>,
}

impl Adapters {
    /// `wanted` is an adapter's number in the list, or part of its name.
    pub fn new(wanted: Option<String>) -> Self {
        Self { wanted, instance: OnceCell::new(), opened: OnceCell::new() }
    }

    /// Adapters whose device is this one, already open.
    pub fn of(gpu: Gpu) -> Self {
        Self { opened: gpu.into(), ..Self::new(None) }
    }

    #[cfg(test)]
    pub fn for_tests() -> Self {
        Self::of(Gpu::for_tests())
    }

    /// A copy with the same choice and nothing open, for use after the device has been lost.
    pub fn afresh(&self) -> Self {
        Self::new(self.wanted.clone())
    }

    pub fn instance(&self) -> &wgpu::Instance {
        self.instance.get_or_init(|| {
            let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
            descriptor.flags = wgpu::InstanceFlags::empty();
            // Refuse allocations near the memory budget. Past it, a driver may spill to the host's memory and crawl.
            descriptor.memory_budget_thresholds.for_resource_creation = Some(95);
            wgpu::Instance::new(descriptor.with_env())
        })
    }

    /// Every adapter, with discrete GPUs first and software ones last.
    pub fn list(&self) -> Result<Vec<wgpu::Adapter>> {
        let mut adapters = if IS_BROWSER {
            // A browser offers one adapter, and unless asked for a fast one, the one that saves power.
            let power_preference = wgpu::PowerPreference::HighPerformance;
            let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
            Vec::from_iter(block_on(self.instance().request_adapter(&options)))
        } else {
            block_on(self.instance().enumerate_adapters(wgpu::Backends::all()))
        };
        let order = [DiscreteGpu, IntegratedGpu, VirtualGpu, Other, Cpu];
        adapters.sort_by_key(|adapter| order.iter().position(|&kind| kind == adapter.get_info().device_type));
        if adapters.is_empty() { Err(Error::Device(NO_ADAPTER.into())) } else { Ok(adapters) }
    }

    /// Whether the chosen adapter is a real GPU. Having none at all is no error, unless one was asked for.
    pub fn has_hardware(&self) -> Result<bool> {
        match self.opened.get().map_or_else(|| self.choose(|_| true), |gpu| Ok(gpu.adapter.clone())) {
            Ok(adapter) => Ok(adapter.get_info().device_type != Cpu),
            Err(_) if self.wanted.is_none() => Ok(false),
            Err(error) => Err(error),
        }
    }

    pub fn open(&self) -> Result<Gpu> {
        self.open_where(|_| true)
    }

    /// Opens the chosen adapter among those that suit. Later calls share the first one's device.
    pub fn open_where(&self, suits: impl Fn(&wgpu::Adapter) -> bool) -> Result<Gpu> {
        if let Some(gpu) = self.opened.get() {
            return Ok(gpu.clone());
        }
        let adapter = self.choose(suits)?;
        let gpu = block_on(Gpu::open(adapter.limits(), adapter.features(), adapter))?;
        Ok(self.opened.get_or_init(|| gpu).clone())
    }

    fn choose(&self, suits: impl Fn(&wgpu::Adapter) -> bool) -> Result<wgpu::Adapter> {
        let adapters = self.list()?;
        let is_wanted = |(number, adapter): &(usize, &wgpu::Adapter)| match &self.wanted {
            None => true,
            Some(text) if text.parse().is_ok_and(|wanted: usize| wanted < 10) => *text == number.to_string(),
            Some(text) => adapter.get_info().name.to_lowercase().contains(&text.to_lowercase()),
        };
        let wanted: Vec<_> = adapters.iter().enumerate().filter(is_wanted).map(|(_, adapter)| adapter).collect();
        if let (Some(text), true) = (&self.wanted, wanted.is_empty()) {
            let names: Vec<_> =
                (0..).zip(&adapters).map(|(n, adapter)| format!("{n} ({})", adapter.get_info().name)).collect();
            return Err(Error::Input(format!("there is no adapter `{text}`; choose {}", names.join(" or "))));
        }
        let unsuited = || Error::Device("the adapter cannot draw on this display".into());
        wanted.into_iter().find(|adapter| suits(adapter)).cloned().ok_or_else(unsuited)
    }
}

pub fn describe_kind(kind: DeviceType) -> &'static str {
    match kind {
        DiscreteGpu => "discrete",
        IntegratedGpu => "integrated",
        VirtualGpu => "virtual",
        Cpu => "software",
        Other => "other",
    }
}
