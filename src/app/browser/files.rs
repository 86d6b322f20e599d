//! Takes the files that are dropped on the page or picked, and sends written ones out as downloads.

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::page::Page;
use crate::app::command::Command;
use crate::app::files::{EXPORT_FOLDER, FilePurpose};
use crate::app::state::AppState;
use crate::app::update;
use crate::error::{Error, Result};
use crate::geometry::Mesh;
use crate::io::files::extension;
use crate::io::transfers::{LARGEST_TRANSFER, add_upload, take_downloads};
use crate::text::bytes;

/// The kinds of file that only a mesh names: materials, buffers and textures.
const COMPANIONS: [&str; 12] = ["mtl", "bin", "png", "jpg", "jpeg", "webp", "bmp", "tga", "tif", "tiff", "exr", "ktx2"];

/// Files that were dropped or picked together.
#[derive(Deserialize)]
pub struct Offer {
    files: Vec<OfferedFile>,
    /// Whether they were picked with Open, which opens a mesh by itself.
    opens: bool,
}

#[derive(Deserialize)]
struct OfferedFile {
    id: u32,
    name: String,
    size: u64,
}

impl OfferedFile {
    fn read(&self, page: &Page) -> Result<Arc<[u8]>> {
        if self.size > LARGEST_TRANSFER as u64 {
            let [size, most] = [self.size as f64, LARGEST_TRANSFER as f64].map(bytes);
            return Err(Error::input(&self.name, format!("the file has {size}, and the most in a browser is {most}")));
        }
        let unreadable = |_| Error::input(&self.name, "the browser cannot read it; if it is a folder, give its files");
        Ok(js_sys::Uint8Array::new(&page.read_file(self.id).map_err(unreadable)?).to_vec().into())
    }
}

/// Opens the scene among the files, which may name the others. If there is none, imports each mesh.
pub fn receive(page: &Page, state: &mut AppState, offer: &Offer) -> Result<()> {
    let mut paths = Vec::new();
    for file in &offer.files {
        let contents = file.read(page)?;
        paths.push(unused_path(state, &file.name, &contents));
        add_upload(Path::new(&file.name), contents);
    }
    paths.retain(|path| !COMPANIONS.contains(&extension(path).as_str()));
    let is_imported = |path: &PathBuf| Mesh::is_named_by(path) || matches!(extension(path).as_str(), "json" | "pc2");
    let (imports, scenes): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_imported);
    let opened = if scenes.is_empty() && offer.opens { &imports } else { &scenes };
    match &opened[..] {
        [] if imports.is_empty() => state.notify("Kept for a mesh that names it. Now give the page that mesh"),
        [] => imports.into_iter().for_each(|path| update::apply(state, Command::Drop(path))),
        [path] => update::apply(state, Command::UseFile(FilePurpose::Open, path.clone())),
        [first, second, ..] => {
            let [first, second] = [first, second].map(|path| path.display());
            return Err(Error::Input(format!("cannot open both `{first}` and `{second}`; give one at a time")));
        }
    }
    Ok(())
}

/// A scene keeps the bytes of each name that it has read, so another file of that name gets a folder of its own.
fn unused_path(state: &AppState, name: &str, contents: &Arc<[u8]>) -> PathBuf {
    let known = state.scene().files().contents();
    let mut paths = std::iter::once(name.to_owned()).chain((2..).map(|nth| format!("{nth}/{name}")));
    paths.find(|path| known.get(path).is_none_or(|known| known == contents)).expect("the names have no end").into()
}

/// Downloads what has been saved, and what has been exported once the export has ended.
pub fn send_downloads(page: &Page, state: &mut AppState) -> Result<()> {
    download(page, take_downloads(|path| !path.starts_with(EXPORT_FOLDER)), Path::new("."))?;
    if state.export.is_none()
        && let Some(name) = download(page, take_downloads(|_| true), Path::new(EXPORT_FOLDER))?
    {
        state.notify(format!("Exported {name}"));
    }
    Ok(())
}

/// Downloads one file as it is, or several as a ZIP archive of their paths within `folder`. Returns the name.
fn download(page: &Page, files: Vec<(PathBuf, Vec<u8>)>, folder: &Path) -> Result<Option<String>> {
    let name_of = |path: &Path| path.strip_prefix(folder).unwrap_or(path).display().to_string();
    // The main file is finished last.
    let Some((last, contents)) = files.last() else { return Ok(None) };
    if files.len() == 1 {
        let name = last.file_name().unwrap_or_default().display().to_string();
        page.download(&name, contents);
        return Ok(Some(name));
    }
    let stem = last.file_stem().unwrap_or_default().to_string_lossy();
    let without_frame = stem.rsplit_once('_').filter(|(_, frame)| frame.len() >= 6 && frame.parse::<u64>().is_ok());
    let name = format!("{}.zip", without_frame.map_or(&*stem, |(stem, _)| stem));
    let zipped = || {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (path, contents) in files {
            archive.start_file(name_of(&path), zip::write::SimpleFileOptions::default())?;
            archive.write_all(&contents)?;
        }
        archive.finish()
    };
    page.download(&name, zipped().map_err(|error| Error::Output(format!("cannot write {name}: {error}")))?.get_ref());
    Ok(Some(name))
}
