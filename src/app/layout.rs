//! Where the panel, the toolbar and the inspector go, by the size of the screen.

use super::state::AppState;

/// What the screen has room for. Sizes are in points.
#[derive(Clone, Copy)]
pub struct Layout {
    /// A phone held upright. The panel lies under the viewport, and the bars have less on them.
    pub is_narrow: bool,
    /// A phone held either way. The panel is hidden until it is asked for.
    is_small: bool,
    /// A phone, or a tablet held upright. Cards would cover the viewport, so the toolbar lies above it,
    /// and the inspector takes the panel's place.
    pub docks_cards: bool,
}

impl Layout {
    pub fn of(context: &egui::Context) -> Self {
        let size = context.content_rect().size();
        let is_narrow = size.x < 600.0;
        let is_small = is_narrow || size.y < 460.0;
        Self { is_narrow, is_small, docks_cards: is_small || size.x < 1000.0 }
    }

    pub fn shows_docked_inspector(self, state: &AppState) -> bool {
        (self.docks_cards || state.shows_panel == Some(false)) && state.selected().is_some()
    }

    /// A scene with controls of its own, as a lesson has, starts with the panel shown on any screen.
    pub fn shows_panel(self, state: &AppState) -> bool {
        let is_lesson = !state.player.scene.description.lab.controls.is_empty();
        !self.shows_docked_inspector(state) && state.shows_panel.unwrap_or(!self.is_small || is_lesson)
    }
}

/// The width for a dialog or a card: `wanted`, or as much of that as the screen has room for.
pub fn fitting(context: &egui::Context, wanted: f32) -> f32 {
    wanted.min(context.content_rect().width() - 50.0).max(0.0)
}
