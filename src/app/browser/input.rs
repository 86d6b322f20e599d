//! Turns the page's events into egui's. `bindings/web/site/input.js` makes them.

use egui::{Key, Modifiers, PointerButton, Pos2, Rect, TouchPhase, pos2, vec2};
use serde::Deserialize;

use super::files::Offer;

/// What the page has for one frame. Lengths are in CSS pixels.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// The canvas's size in its own pixels.
    pub pixels: [u32; 2],
    pixel_ratio: f32,
    seconds: f64,
    /// Whether the main pointing device is a finger.
    pub is_touch: bool,
    pub is_mac: bool,
    /// Whether the page has been hidden since the last frame.
    pub was_hidden: bool,
    pub wants_widgets: bool,
    events: Vec<Event>,
    pub offers: Vec<Offer>,
    /// What has gone wrong on the page's side, such as a full store.
    pub errors: Vec<String>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Event {
    Modifiers { alt: bool, ctrl: bool, shift: bool, meta: bool },
    Move { x: f32, y: f32 },
    Button { x: f32, y: f32, button: u8, pressed: bool },
    Leave,
    Touch { x: f32, y: f32, id: u32, phase: Phase },
    Wheel { x: f32, y: f32 },
    Zoom { factor: f32 },
    Key { key: String, pressed: bool },
    Text { text: String },
    Paste { text: String },
    Copy,
    Cut,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Phase {
    Start,
    Move,
    End,
}

impl Input {
    /// `modifiers` are the keys that are held, which carry over from frame to frame.
    pub fn for_egui(&self, modifiers: &mut Modifiers) -> egui::RawInput {
        let size = vec2(self.pixels[0] as f32, self.pixels[1] as f32) / self.pixel_ratio;
        let mut raw = egui::RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, size)),
            time: Some(self.seconds),
            events: self.events.iter().filter_map(|event| event.for_egui(modifiers, self.is_mac)).collect(),
            ..Default::default()
        };
        raw.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point = Some(self.pixel_ratio);
        raw
    }
}

impl Event {
    /// None for a key or a button that egui does not have.
    fn for_egui(&self, held: &mut Modifiers, is_mac: bool) -> Option<egui::Event> {
        let modifiers = *held;
        Some(match *self {
            Self::Modifiers { alt, ctrl, shift, meta } => {
                *held =
                    Modifiers { alt, ctrl, shift, mac_cmd: is_mac && meta, command: if is_mac { meta } else { ctrl } };
                egui::Event::ModifiersChanged(*held)
            }
            Self::Move { x, y } => egui::Event::PointerMoved(pos2(x, y)),
            Self::Button { x, y, button, pressed } => {
                let buttons = [PointerButton::Primary, PointerButton::Middle, PointerButton::Secondary];
                egui::Event::PointerButton {
                    pos: pos2(x, y),
                    button: *buttons.get(usize::from(button))?,
                    pressed,
                    modifiers,
                }
            }
            Self::Leave => egui::Event::PointerGone,
            Self::Touch { x, y, id, phase } => {
                let phase = match phase {
                    Phase::Start => TouchPhase::Start,
                    Phase::Move => TouchPhase::Move,
                    Phase::End => TouchPhase::End,
                };
                egui::Event::Touch {
                    device_id: egui::TouchDeviceId(0),
                    id: id.into(),
                    phase,
                    pos: pos2(x, y),
                    force: None,
                }
            }
            Self::Wheel { x, y } => egui::Event::MouseWheel {
                unit: egui::MouseWheelUnit::Point,
                delta: vec2(x, y),
                phase: TouchPhase::Move,
                source: egui::MouseWheelSource::Unknown,
                modifiers,
            },
            Self::Zoom { factor } => egui::Event::Zoom(factor),
            // egui works out for itself which presses are repeats.
            Self::Key { ref key, pressed } => {
                egui::Event::Key { key: Key::from_name(key)?, physical_key: None, pressed, repeat: false, modifiers }
            }
            Self::Text { ref text } => egui::Event::Text(text.clone()),
            Self::Paste { ref text } => egui::Event::Paste(text.clone()),
            Self::Copy => egui::Event::Copy,
            Self::Cut => egui::Event::Cut,
        })
    }
}
