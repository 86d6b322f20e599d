//! The brush, which paints pins and maps on the vertices under a stroke.

use egui::Pos2;
use glam::DVec3;
use toml::Value;

use super::editing;
use crate::app::state::AppState;
use crate::app::tools::{Paint, ToolSettings};
use crate::app::viewport::{Pane, distance_to_segment};
use crate::error::{Error, Result};
use crate::io::scene::Scale;
use crate::io::scene::edit::Edit;
use crate::io::snapshot::Action;
use crate::scene::maps::Map;

/// What full paint multiplies each property by, in a map that the brush has made.
fn factor(map: Map) -> f64 {
    match map {
        Map::Bend => 30.0,
        Map::Stretch => 0.05,
        Map::Density => 10.0,
    }
}

fn distance_to_path(point: Pos2, path: &[Pos2]) -> f32 {
    let to_piece = |(&from, &to): (&Pos2, &Pos2)| distance_to_segment(point, from, to);
    path.iter().zip(path.iter().skip(1).chain(path.last())).map(to_piece).fold(f32::MAX, f32::min)
}

/// Paints every particle of a body that is drawn near the path, whether or not others hide it.
pub fn paint(state: &mut AppState, pane: &Pane, name: &str, offset: DVec3, path: &[Pos2]) -> Result<()> {
    let ToolSettings { paint, erases, brush_radius, .. } = state.tools.settings;
    let is_under = |position: [f64; 3]| {
        let drawn = pane.project(DVec3::from(position) + offset);
        drawn.is_some_and(|point| distance_to_path(point, path) <= brush_radius as f32)
    };
    let particles = state.player.leader().session.particles(name)?;
    let indices = Vec::from_iter(particles.iter().filter(|each| is_under(each.position)).map(|each| each.index as u32));
    match paint {
        _ if indices.is_empty() => state.notify("No vertex is under the brush; make it larger"),
        Paint::Pins => {
            let action = Action::PinAll { body: name.into(), indices: indices.clone(), is_pinned: !erases };
            editing::pin_all(state, name, &indices, !erases, action);
        }
        Paint::Map(map) => {
            editing::edit(state, &map_edits(state, name, map, &indices, if erases { 0.0 } else { 1.0 })?)
        }
    }
    Ok(())
}

fn map_edits(state: &AppState, name: &str, map: Map, indices: &[u32], value: f64) -> Result<Vec<Edit>> {
    let scene = &state.scene().description;
    let Some(thing) = scene.body_named(name).filter(|thing| thing.kind == "cloth") else {
        return Err(Error::Input(format!(
            "only a plain cloth has maps, and `{name}` is not one; paint pins on it instead"
        )));
    };
    if state.player.settings.scale != Scale::AS_WRITTEN {
        return Err(Error::Input(
            "a map is for the cloth's own vertices; open the scene again at its own detail".into(),
        ));
    }
    let session = &state.player.leader().session;
    let body = &session.model().bodies[session.number_of(name)?];
    let mesh = body.mesh();
    // Cuts and tears have copied some vertices, and a map has a value only for each of the others.
    let whole = body.slots as usize - mesh.origins.len();
    let mut values = mesh.maps[map as usize].clone();
    values.resize(whole, 0.0);
    for (now, &before) in session.triangles(name)?.as_flattened().iter().zip(mesh.triangles.as_flattened()) {
        if indices.binary_search(now).is_ok() {
            values[body.uncut(before) as usize] = value;
        }
    }

    let key = map.key();
    let set = |path: String, value: Value| Edit::Set(thing.key(&path), Some(value));
    let named = map.attribute(scene.cloth[thing.number].maps.as_ref());
    let mut edits = vec![set(format!("attributes.{}", named.unwrap_or(key)), values.into())];
    if named.is_none() {
        edits.push(set(format!("maps.{key}"), key.into()));
        edits.push(set(format!("maps.{key}_range"), vec![1.0, factor(map)].into()));
    }
    Ok(edits)
}
