//! The list of what is in the scene, and what can be added to it.

use egui::{Button, RichText, Ui};

use crate::app::command::Command;
use crate::app::files::FilePurpose;
use crate::app::state::AppState;
use crate::app::theme;
use crate::text::grouped;

/// The things that can be added: a label, a kind, and keys. They are sized and placed to work together over a floor.
pub const TEMPLATES: [(&str, &str, &str); 16] = [
    (
        "Hammock",
        "cloth",
        "name = \"hammock\"\ncolor = \"#f4f1ea\"\npattern = { color = \"#e07a5f\", stripes = [0, 5] }\ngrid = { size = [1.2, 0.9], vertices = [33, 25] }\nposition = [0, 0.8, 0]\ndensity = 2\ndamping = 10\npin_groups = [\"first_column\", \"last_column\"]\n",
    ),
    (
        "Curtain",
        "cloth",
        "name = \"curtain\"\ncolor = \"#81b29a\"\ngrid = { size = [1, 1], vertices = [28, 28] }\nposition = [0, 0.8, -0.7]\nrotation = [88, 0, 0]\nmaterial = \"cotton\"\npins = [0, 9, 18, 27]\n",
    ),
    (
        "Loose sheet",
        "cloth",
        "name = \"sheet\"\ncolor = \"#b08bd6\"\ngrid = { size = [0.8, 0.8], vertices = [25, 25] }\nposition = [0, 1.2, 0]\nmaterial = \"cotton\"\n",
    ),
    (
        "Rope",
        "rope",
        "name = \"rope\"\ncolor = \"#b98a5a\"\npoints = [[0.8, 1.2, 0], [0.8, 1.2, 0.8]]\nsubdivide = 30\nradius = 0.01\npins = [0]\n",
    ),
    (
        "Sand",
        "particles",
        "name = \"sand\"\ncolor = \"#e8c07a\"\nkind = \"grain\"\nfriction = 0.6\nblock = { origin = [-0.08, 1, -0.08], counts = [8, 8, 8], spacing = 0.022, jitter = 0.001 }\n",
    ),
    (
        "Water",
        "particles",
        "name = \"water\"\ncolor = \"#4aa8e0\"\nkind = \"liquid\"\nblock = { origin = [-0.07, 1, -0.07], counts = [8, 8, 8], jitter = 0.001 }\n",
    ),
    (
        "Fountain",
        "particles",
        "name = \"fountain\"\ncolor = \"#5fb0d9\"\nemitter = { position = [-0.9, 0.05, 0], radius = 0.02, rate = 600, lifetime = 2 }\nvelocity = [0, 4.5, 0]\nvelocity_spread = [0.3, 0.3, 0.3]\n",
    ),
    (
        "Crate",
        "rigid",
        "name = \"crate\"\ncolor = \"#c8935a\"\nshape = \"box\"\nsize = [0.2, 0.2, 0.2]\ndensity = 300\nposition = [0.25, 1.5, 0]\nrotation = [20, 0, 30]\nfriction = 0.6\n",
    ),
    (
        "Bouncy ball",
        "rigid",
        "name = \"bouncy ball\"\ncolor = \"#e07a5f\"\nshape = \"sphere\"\nradius = 0.1\ndensity = 200\nposition = [-0.25, 1.5, 0]\nrestitution = 0.7\n",
    ),
    (
        "Log",
        "rigid",
        "name = \"log\"\ncolor = \"#9c6b45\"\nshape = \"capsule\"\nradius = 0.05\nlength = 0.4\nposition = [0, 1.8, 0]\nrotation = [75, 0, 0]\nfriction = 0.6\n",
    ),
    ("Ball", "collider", "name = \"ball\"\nshape = \"sphere\"\nradius = 0.2\nposition = [0, 0.2, 0]\n"),
    ("Box", "collider", "name = \"box\"\nshape = \"box\"\nsize = [0.4, 0.4, 0.4]\nposition = [0, 0.2, 0]\n"),
    (
        "Rod",
        "collider",
        "name = \"rod\"\nshape = \"capsule\"\nradius = 0.04\nlength = 1.2\nposition = [0, 0.4, 0]\nrotation = [0, 0, 90]\n",
    ),
    ("Floor", "collider", "name = \"floor\"\nshape = \"plane\"\nfriction = 0.6\n"),
    ("Wind", "force", "type = \"wind\"\nvelocity = [2, 0, 1]\n"),
    ("Whirlwind", "force", "type = \"vortex\"\nposition = [0, 0, 0]\nspeed = 4\n"),
];

pub fn add_menu(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    for (nth, (label, kind, keys)) in TEMPLATES.into_iter().enumerate() {
        if nth > 0 && TEMPLATES[nth - 1].1 != kind && kind != "rope" {
            ui.separator();
        }
        commands.extend(ui.button(label).clicked().then_some(Command::Add(kind, keys)));
    }
    ui.separator();
    let has_body = state.selected().is_some_and(|thing| thing.kind == "rigid");
    for (label, kind) in [("Hinge", "hinge"), ("Ball joint", "ball"), ("Fixed joint", "fixed")] {
        let button = ui.add_enabled(has_body, Button::new(label)).on_disabled_hover_text("Select a rigid body first");
        commands.extend(button.clicked().then_some(Command::AddJoint(kind)));
    }
    ui.separator();
    let imports = ui.button("Figure or garment from a file…").clicked();
    commands.extend(imports.then_some(Command::OpenFileDialog(FilePurpose::Import)));
}

pub fn show(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    let things = Vec::from_iter(state.scene().description.things());
    ui.spacing_mut().item_spacing.y = 1.0;
    let height = ui.spacing().interact_size.y;
    let list = egui::ScrollArea::vertical().id_salt("outline").max_height(7.5 * (height + 1.0));
    list.show_rows(ui, height, things.len(), |ui, rows| {
        for (thing, name) in &things[rows] {
            let is_selected = state.selected() == Some(*thing);
            let kind = RichText::new(thing.kind).small().color(if is_selected { theme::TEXT } else { theme::FAINT });
            let button = Button::selectable(is_selected, name.as_str()).right_text(kind).truncate();
            if ui.add(button.min_size([ui.available_width(), height].into())).clicked() {
                commands.push(Command::Select((!is_selected).then_some(*thing)));
            }
        }
    });
    let session = &state.player.leader().session;
    for supply in &session.scene().alterations.supplies {
        let body = session.model().bodies.iter().find(|body| body.name == supply.name);
        let count = body.map_or(0, |body| body.live(&session.step_state).end);
        let name = |ui: &mut Ui| ui.label(format!("  {} ({})", supply.name, grouped(count)));
        let is_removed = egui::Sides::new().height(height).show(ui, name, |ui| ui.button("Remove").clicked()).1;
        commands.extend(is_removed.then_some(Command::Remove(supply.stuff)));
    }
    ui.add_space(4.0);
    ui.menu_button("Add a thing", |ui| add_menu(ui, state, commands));
}
