//! The numbered files that one name stands for: `F_000012.obj` for `F.obj`.

use std::path::{Path, PathBuf};

use crate::files::folder_of;

pub fn member(path: &Path, number: u64) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{number:06}."));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

/// Those that are on the disk already.
pub fn existing(path: &Path) -> Vec<PathBuf> {
    let as_member = |found: PathBuf| {
        let number = found.file_stem()?.to_string_lossy().rsplit('_').next()?.parse().ok()?;
        Some(member(path, number)).filter(|member| member.file_name() == found.file_name())
    };
    folder_of(path).read_dir().into_iter().flatten().flatten().filter_map(|entry| as_member(entry.path())).collect()
}
