//! Asking for a file: through the system's dialog, or a plain one of our own where the desktop has none.

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::time::{Duration, Instant};

use egui::text::{CCursor, CCursorRange};
use egui::{Button, Modal, RichText, TextEdit, Ui};

use super::export::Order;
use crate::app::job::{Job, Status};
use crate::app::sandbox::Sandbox;
use crate::app::theme;
use crate::app::widgets::{has_opened, is_entered};
use crate::io::files::extension;

/// A system dialog that ends with nothing sooner than anyone could cancel it was never shown.
const TOO_SOON: Duration = Duration::from_millis(500);
const MESHES: [&str; 5] = ["obj", "ply", "stl", "gltf", "glb"];

#[derive(Clone, Copy)]
pub enum Errand {
    Open,
    /// As a thing of this kind.
    AddMesh(&'static str),
    SaveScene,
    SaveEverything,
    Export(Order),
}

pub struct Dialog {
    errand: Errand,
    /// It ends with the path, and how long that took.
    system: Option<Job<(Option<PathBuf>, Duration)>>,
    folder: PathBuf,
    /// Whether each is a file, and its name.
    listing: Vec<(bool, String)>,
    name: String,
    /// Whether the name's field is to take the focus, with the name selected so that typing replaces it.
    wants_focus: bool,
    /// The file that Enter has been pressed for once. It takes a second press to replace it.
    warned_of: Option<PathBuf>,
}

impl Errand {
    /// Its title, the word on its button, and its formats.
    fn wording(self) -> (&'static str, &'static str, Vec<&'static str>) {
        match self {
            Self::Open => ("Open a scene, a snapshot or a mesh", "Open", [&["toml", "muslin"][..], &MESHES].concat()),
            Self::AddMesh(_) => ("Add a mesh", "Add", MESHES.into()),
            Self::SaveScene => ("Save the scene", "Save", vec!["toml"]),
            Self::SaveEverything => ("Save everything", "Save", vec!["muslin"]),
            Self::Export(order) => ("Export", "Export", vec![order.format]),
        }
    }

    fn writes(self) -> bool {
        !matches!(self, Self::Open | Self::AddMesh(_))
    }

    /// With its format's extension, if it is to be written and lacks that.
    fn complete(self, path: PathBuf) -> PathBuf {
        let format = self.wording().2[0];
        if self.writes() && extension(&path) != format { path.with_added_extension(format) } else { path }
    }
}

impl Dialog {
    pub fn open(errand: Errand, folder: &Path, stem: &str, asks_system: bool) -> Self {
        let (title, _, formats) = errand.wording();
        let name = if errand.writes() { format!("{stem}.{}", formats[0]) } else { String::new() };
        let mut dialog = Self {
            errand,
            system: None,
            folder: PathBuf::new(),
            listing: Vec::new(),
            name,
            wants_focus: true,
            warned_of: None,
        };
        dialog.enter(folder);
        if asks_system {
            let asking = rfd::AsyncFileDialog::new()
                .set_title(title)
                .add_filter(formats.join(", "), &formats)
                .set_directory(&dialog.folder);
            // macOS wants it begun on the main thread.
            let answer: Pin<Box<dyn Future<Output = _> + Send>> = if errand.writes() {
                Box::pin(asking.set_file_name(&dialog.name).save_file())
            } else {
                Box::pin(asking.pick_file())
            };
            let start = Instant::now();
            dialog.system =
                Some(Job::start(1, move |_| Ok((pollster::block_on(answer).map(PathBuf::from), start.elapsed()))));
        }
        dialog
    }

    fn enter(&mut self, folder: &Path) {
        self.folder = folder.canonicalize().unwrap_or(folder.into());
        let paths = self.folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let formats = self.errand.wording().2;
        let wanted = paths.filter(|path| path.is_dir() || formats.contains(&extension(path).as_str()));
        let named = wanted.map(|path| (!path.is_dir(), path.file_name().unwrap_or_default().display().to_string()));
        self.listing = named
            .filter(|(_, name)| !name.starts_with('.'))
            .chain(self.folder.parent().map(|_| (false, "..".into())))
            .collect();
        self.listing.sort_by_key(|(is_file, name)| (*is_file, name.to_lowercase()));
    }

    /// None while it is open, and no path if it was cancelled.
    fn answer(&mut self, ui: &Ui) -> Option<Option<PathBuf>> {
        match self.system.as_ref().map(Job::status) {
            Some(Status::Working(_)) => ui.request_repaint_after_secs(0.05),
            // The system has not asked about replacing a file whose extension is still to be added.
            Some(Status::Done(Ok((Some(path), _))))
                if self.errand.complete(path.clone()) != *path && self.errand.complete(path.clone()).exists() =>
            {
                let path = path.clone();
                self.enter(path.parent().unwrap_or(&path));
                (self.system, self.name) = (None, path.file_name().unwrap_or_default().display().to_string());
            }
            Some(Status::Done(Ok((path, took)))) if path.is_some() || *took > TOO_SOON => return Some(path.clone()),
            _ => {
                let shown = Modal::new(egui::Id::unique("file")).show(ui.ctx(), |ui| self.browse(ui));
                return if shown.should_close() { Some(None) } else { shown.inner };
            }
        }
        None
    }

    fn browse(&mut self, ui: &mut Ui) -> Option<Option<PathBuf>> {
        let (title, verb, _) = self.errand.wording();
        let mut entered = None;
        let mut is_chosen = false;
        ui.set_width(440.0);
        ui.heading(title);
        ui.add(egui::Label::new(RichText::new(self.folder.display().to_string()).weak()).truncate());
        egui::ScrollArea::vertical().min_scrolled_height(220.0).max_height(220.0).auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for (is_file, name) in &self.listing {
                let label = if *is_file { name.clone() } else { format!("{name}/") };
                let line = ui.add(
                    Button::selectable(*name == self.name, label)
                        .right_text("")
                        .min_size([ui.available_width(), 0.0].into()),
                );
                self.wants_focus |= line.clicked();
                match (line.clicked(), is_file) {
                    (true, true) => {
                        (self.name, is_chosen) = (name.clone(), line.double_clicked() && !self.errand.writes())
                    }
                    (true, false) => entered = Some(self.folder.join(name)),
                    _ => {}
                }
            }
        });
        self.name_field(ui);
        let name = self.name.trim();
        let typed = self.folder.join(name);
        let has_name = !name.is_empty();
        let is_folder = has_name && typed.is_dir();
        let path = self.errand.complete(typed.clone());
        let replaces = has_name && !is_folder && self.errand.writes() && path.exists();

        // The field gives up the focus at Enter, and takes it again if the dialog stays open.
        let is_enter = is_entered(ui);
        self.wants_focus |= is_enter;
        let is_warned = self.warned_of.as_ref() == Some(&path);
        if is_enter && replaces && !is_warned {
            self.warned_of = Some(path.clone());
        } else {
            is_chosen |= is_enter;
        }

        ui.add_space(4.0);
        let verb = if is_folder {
            "Open folder"
        } else if replaces {
            "Replace"
        } else {
            verb
        };
        let buttons = |ui: &mut Ui| {
            let clicks = [ui.add(Button::new(verb).selected(true)).clicked(), ui.button("Cancel").clicked()];
            if replaces && is_warned {
                ui.label(RichText::new("That file exists. Enter again replaces it.").color(theme::ACCENT));
            }
            clicks
        };
        let [is_confirmed, is_cancelled] = ui.horizontal(buttons).inner;
        is_chosen = has_name && (is_chosen || is_confirmed);
        if is_chosen && is_folder {
            entered = Some(typed);
            self.name.clear();
            self.wants_focus = true;
        }
        entered.into_iter().for_each(|folder| self.enter(&folder));
        if is_cancelled { Some(None) } else { (is_chosen && !is_folder).then_some(Some(path)) }
    }

    fn name_field(&mut self, ui: &mut Ui) {
        let label = ui.weak("File name");
        let id = egui::Id::unique("file name");
        if self.wants_focus && has_opened(ui) {
            self.wants_focus = false;
            let stem = self.name.rsplit_once('.').map_or(self.name.as_str(), |(stem, _)| stem);
            let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(stem.chars().count()))));
            state.store(ui.ctx(), id);
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        ui.add(TextEdit::singleline(&mut self.name).id(id).desired_width(f32::INFINITY)).labelled_by(label.id);
    }
}

pub fn show(ui: &Ui, sandbox: &mut Sandbox) {
    let Some((errand, answer)) =
        sandbox.desk.dialog.as_mut().and_then(|dialog| Some((dialog.errand, dialog.answer(ui)?)))
    else {
        return;
    };
    sandbox.desk.dialog = None;
    match answer {
        Some(path) => sandbox.use_file(errand, &errand.complete(path)),
        None => sandbox.desk.departure = None,
    }
}
