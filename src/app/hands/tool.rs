//! The tools, and the bar that they are chosen from.

use egui::{Align2, Button, Key, Rect, RichText, Ui, vec2};

use crate::app::sandbox::Sandbox;
use crate::app::theme;
use crate::io::snapshot::Stuff;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Grab,
    Pin,
    Cut,
    Blow,
    Pour,
    Shoot,
}

impl Tool {
    /// Each with its key.
    pub const ALL: [(Self, Key); 6] = [
        (Self::Grab, Key::Num1),
        (Self::Pin, Key::Num2),
        (Self::Cut, Key::Num3),
        (Self::Blow, Key::Num4),
        (Self::Pour, Key::Num5),
        (Self::Shoot, Key::Num6),
    ];

    pub fn hint(self) -> &'static str {
        match self {
            Self::Grab => "Drag a thing to pull it, or click to edit it",
            Self::Pin => "Click to pin a point where it is, or to free a pin",
            Self::Cut => "Drag a line across cloth or rope",
            Self::Blow => "Hold the button to blow",
            Self::Pour => "Hold the button over where it should land",
            Self::Shoot => "Click to throw a ball",
        }
    }
}

impl Sandbox {
    /// The inspector would be in the way of any tool but the grab.
    pub fn take_up(&mut self, tool: Tool) {
        self.hands.tool = tool;
        self.selection.take_if(|_| tool != Tool::Grab);
    }
}

pub fn toolbar(ui: &Ui, stage: Rect, sandbox: &mut Sandbox) {
    let area =
        egui::Area::new(egui::Id::unique("toolbar")).pivot(Align2::LEFT_TOP).fixed_pos(stage.min + vec2(12.0, 10.0));
    let buttons = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (tool, key) in Tool::ALL {
            let button = Button::selectable(sandbox.hands.tool == tool, format!("{tool:?}"))
                .right_text(RichText::new(key.name()).size(10.5).weak())
                .min_size(vec2(0.0, 28.0));
            if ui.add(button).on_hover_text(format!("{} ({})", tool.hint(), key.name())).clicked() {
                sandbox.take_up(tool);
            }
        }
        let hands = &mut sandbox.hands;
        if hands.tool == Tool::Pour {
            ui.separator();
            ui.selectable_value(&mut hands.stuff, Stuff::Sand, "Sand");
            ui.selectable_value(&mut hands.stuff, Stuff::Water, "Water");
        }
    };
    area.show(ui.ctx(), |ui| theme::card().inner_margin(5).show(ui, |ui| ui.horizontal(buttons)));
}
