//! What the page is told at the end of a frame.

use egui::accesskit::Node;
use egui::{CursorIcon, PlatformOutput};
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    title: String,
    /// A value of CSS's `cursor`.
    cursor: &'static str,
    /// The corner of the text field that has the focus. A touch screen shows its keyboard while there is one.
    text_field: Option<[f32; 2]>,
    /// Whether closing the page would lose work that is worth a question.
    is_at_risk: bool,
    /// What is on the screen, if the page has asked.
    widgets: Option<Vec<Widget>>,
}

/// A widget as a screen reader would be told of it. A canvas has no elements, so tests find their way by these.
#[derive(Serialize)]
struct Widget {
    role: String,
    text: String,
    /// The left, top, right and bottom, in CSS pixels.
    bounds: [f64; 4],
}

impl Output {
    pub fn new(platform: &PlatformOutput, title: String, is_at_risk: bool) -> Self {
        let nodes = platform.accesskit_update.as_ref().map(|tree| &tree.nodes);
        Self {
            title,
            cursor: match platform.cursor_icon {
                CursorIcon::Crosshair => "crosshair",
                CursorIcon::Grabbing => "grabbing",
                CursorIcon::Text => "text",
                CursorIcon::ResizeHorizontal | CursorIcon::ResizeEast | CursorIcon::ResizeWest => "ew-resize",
                _ => "default",
            },
            text_field: platform.ime.map(|field| field.rect.min.into()),
            is_at_risk,
            widgets: nodes.map(|nodes| nodes.iter().filter_map(|(_, node)| Widget::of(node)).collect()),
        }
    }
}

impl Widget {
    fn of(node: &Node) -> Option<Self> {
        let bounds = node.bounds()?;
        let text = node.label().or(node.value()).unwrap_or_default().into();
        Some(Self { role: format!("{:?}", node.role()), text, bounds: [bounds.x0, bounds.y0, bounds.x1, bounds.y1] })
    }
}
