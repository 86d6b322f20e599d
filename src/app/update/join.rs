//! Adds a spring, a link or a seam between two points that the user has picked.

use glam::DVec3;
use toml::{Table, Value};

use super::editing;
use crate::app::state::AppState;
use crate::error::{Error, Result};
use crate::io::scene::Scale;
use crate::io::scene::edit::Edit;
use crate::io::snapshot::Spot;
use crate::simulation::Simulation;
use crate::world::Body;

/// A new spring is stiff enough to swing its lighter end at this rate, in radians a second, but no softer than this, in N/m.
const SPRING_RATE: f64 = 20.0;
const SOFTEST_SPRING: f64 = 5.0;

/// `to` is a particle, or else a fixed point.
pub fn add(state: &mut AppState, from: &Spot, to: Result<Spot, DVec3>) -> Result<()> {
    if state.player.settings.scale != Scale::AS_WRITTEN {
        return Err(Error::Input("a join names the scene's own vertices; open the scene again at its own size".into()));
    }
    let kind = state.tools.settings.join;
    let session: &Simulation = &state.player.leader().session;
    let body = |spot: &Spot| session.number_of(&spot.body).map(|number| &session.model().bodies[number]);
    let rounded = |number: f64| Value::from(format!("{number:.3e}").parse().unwrap_or(number));
    let mut keys = Table::new();
    if kind == "seam" {
        let to = to.map_err(|_| Error::Input("a seam joins cloth to cloth; let go on the other edge".into()))?;
        for (key, spot) in [("from", from), ("to", &to)] {
            keys.insert(key.into(), vec![spot.body.as_str().into(), nearest_edge(body(spot)?, spot)].into());
        }
    } else {
        let end = |spot: &Spot| {
            Ok(Value::from(vec![spot.body.as_str().into(), Value::from(body(spot)?.uncut(spot.index as u32))]))
        };
        keys.insert("from".into(), end(from)?);
        match &to {
            Ok(spot) => keys.insert("to".into(), end(spot)?),
            Err(anchor) => keys.insert("anchor".into(), anchor.to_array().map(rounded).to_vec().into()),
        };
        // The default length is that at the start of the scene, which would pull the two there at once.
        let centre = |spot: &Spot| -> Result<DVec3> {
            Ok(session.request_sample(session.number_of(&spot.body)?, spot.index).wait()?.position.into())
        };
        keys.insert("rest".into(), rounded(centre(from)?.distance(to.as_ref().map_or_else(|&at| Ok(at), centre)?)));
        if kind == "spring" {
            let mass = |spot: &Spot| body(spot).map(|body| body.weight(spot.index as usize).mass);
            let lighter = mass(from)?.min(to.as_ref().map_or(Ok(f64::MAX), mass)?);
            keys.insert("stiffness".into(), rounded((lighter * SPRING_RATE * SPRING_RATE).max(SOFTEST_SPRING)));
        }
    }
    editing::add(state, kind, Edit::Add(kind, keys.to_string()));
    Ok(())
}

/// The name of the group that is nearest to a vertex in the cloth at rest, such as one side of a grid. With no
/// groups, it is the vertex alone.
fn nearest_edge(body: &Body, spot: &Spot) -> Value {
    let at = |vertex: u32| body.start(vertex).position.wide();
    let vertex = body.uncut(spot.index as u32);
    let distance = |group: &[u32]| group.iter().map(|&other| at(other).distance(at(vertex))).fold(f64::MAX, f64::min);
    let nearest = body.mesh().groups.iter().min_by(|one, other| distance(one.1).total_cmp(&distance(other.1)));
    nearest.map_or_else(|| vec![vertex].into(), |(name, _)| name.as_str().into())
}
