//! The form that asks what a dropped or imported mesh is.

use egui::{Button, Modal, RichText, Ui, vec2};

use super::widgets::{choice, is_entered, readout, row};
use crate::app::command::Command;
use crate::app::files::{Import, Role, UNITS};
use crate::app::layout;
use crate::app::state::{AppState, CloseReason};
use crate::text::{counted, three_figures};

const ROLES: [(Role, &str); 2] = [
    (Role::Figure, "A solid that cloth rests on: a body or a prop."),
    (Role::Garment, "Cloth, which drapes and is simulated."),
];

pub fn show(ui: &Ui, state: &AppState, commands: &mut Vec<Command>) {
    let Some(mut import) = state.dialogs.import.clone() else { return };
    let shown = Modal::new(egui::Id::unique("import")).show(ui.ctx(), |ui| {
        form(&mut import, ui);
        ui.add_space(6.0);
        let add = Button::new(if import.role == Role::Figure { "Add as a figure" } else { "Add as a garment" });
        let help = "Closes this scene, and shows the mesh as cloth that hangs by its top";
        let buttons = |ui: &mut Ui| {
            let adds = ui.add(add.selected(true)).clicked() || is_entered(ui);
            [adds, ui.button("Open alone").on_hover_text(help).clicked(), ui.button("Cancel").clicked()]
        };
        ui.horizontal(buttons).inner
    });
    let [adds, opens, is_cancelled] = shown.inner;
    let stays_open = !adds && !opens && !is_cancelled && !shown.should_close();
    commands.push(Command::SetImportForm(stays_open.then(|| import.clone().into())));
    commands.extend(opens.then(|| Command::RequestClose(CloseReason::Open(import.path.clone()))));
    commands.extend(adds.then(|| Command::Import(import.into())));
}

fn form(import: &mut Import, ui: &mut Ui) {
    ui.set_width(layout::fitting(ui.ctx(), 340.0));
    let name = import.path.file_name().unwrap_or_default().display().to_string();
    ui.add(egui::Label::new(RichText::new(name).heading()).truncate());
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        let size = vec2((ui.available_width() - ui.spacing().item_spacing.x) / 2.0, 34.0);
        for (role, _) in ROLES {
            let button = Button::new(RichText::new(format!("{role:?}")).size(15.0)).selected(import.role == role);
            if ui.add_sized(size, button).clicked() {
                import.set_role(role);
            }
        }
    });
    ROLES.iter().filter(|(role, _)| *role == import.role).for_each(|(_, meaning)| _ = ui.weak(*meaning));
    ui.separator();

    let partner = import.partner().cloned();
    if let Some(partner) = partner.as_ref().filter(|partner| partner.can_be_copied()) {
        ui.checkbox(&mut import.copies_partner, format!("Same units and origin as “{}”", partner.name))
            .on_hover_text("Right for two meshes that were exported from one project");
    }
    if !import.copies_partner {
        row(ui, "Units", "What the file's numbers measure.", |ui| {
            choice(ui, "units", &mut import.unit, &UNITS, |unit| unit.name)
        });
        row(ui, "Up", "The axis that points up in the file.", |ui| {
            choice(ui, "up", &mut import.is_z_up, &[false, true], |is_z| if is_z { "Z" } else { "Y" })
        });
    }
    let [width, height, depth] =
        import.bounds().size().to_array().map(|side| three_figures((side * 1e6).round() / 1e6));
    readout(ui, "Size", format!("{height} m high, {width} wide, {depth} deep"));
    readout(ui, "Mesh", counted(import.triangles, "triangle", "triangles"));
    if import.role == Role::Garment {
        let label = if partner.is_some() { "Pin its top edge to the figure" } else { "Pin its top edge" };
        ui.checkbox(&mut import.pins_top, label)
            .on_hover_text("For what would slide off, as a cape or a loose skirt would");
    }
}
