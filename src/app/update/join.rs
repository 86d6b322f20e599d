//! Adds a spring, a link or a seam between two points that the user has picked.

use glam::DVec3;
use toml::{Table, Value};

use super::editing;
use crate::app::state::AppState;
use crate::error::{Error, Result};
use crate::io::scene::Scale;
use crate::io::scene::edit::{Edit, rounded};
use crate::io::snapshot::Spot;
use crate::sandbox::Session;
use crate::scene::Link;
use crate::scene::things::Thing;
use crate::world::Body;

/// A new spring is stiff enough to swing its lighter end at this rate, in radians a second, but no softer than this, in N/m.
const SPRING_RATE: f64 = 20.0;
const SOFTEST_SPRING: f64 = 5.0;
/// A click frees a rigid body's pin within this share of the scene's size.
const PIN_REACH: f64 = 0.04;

/// One end of a new spring or link.
struct PickedEnd {
    /// The value of its `from` or `to`.
    key: Value,
    position: DVec3,
    mass: f64,
}

fn picked_end(session: &Session, spot: &Spot) -> Result<PickedEnd> {
    let key = |place: Value| vec![spot.body.as_str().into(), place].into();
    if let Some((number, (point, position))) =
        session.model().rigid.number_of(&spot.body).zip(session.point_on_rigid_body(spot)?)
    {
        let mass = session.model().rigid.bodies[number].mass;
        return Ok(PickedEnd { key: key(point.to_array().map(rounded).to_vec().into()), position, mass });
    }
    let number = session.number_of(&spot.body)?;
    let body = &session.model().bodies[number];
    Ok(PickedEnd {
        key: key(body.uncut(spot.index as u32).into()),
        position: session.request_sample(number, spot.index).wait()?.position.into(),
        mass: body.weight(spot.index as usize).mass,
    })
}

/// `to` is a particle or a point of a rigid body, or else a fixed point.
pub fn add(state: &mut AppState, from: &Spot, to: Result<Spot, DVec3>) -> Result<()> {
    if state.player.settings.scale != Scale::AS_WRITTEN {
        return Err(Error::Input("a join names the scene's own vertices; open the scene again at its own size".into()));
    }
    let kind = state.tools.settings.join;
    let session = &state.player.leader().session;
    let mut keys = Table::new();
    if kind == "seam" {
        let to = to.map_err(|_| Error::Input("a seam joins cloth to cloth; let go on the other edge".into()))?;
        for (key, spot) in [("from", from), ("to", &to)] {
            let body = &session.model().bodies[session.number_of(&spot.body)?];
            keys.insert(key.into(), vec![spot.body.as_str().into(), nearest_edge(body, spot)].into());
        }
    } else {
        let from = picked_end(session, from)?;
        let (name, to) = match &to {
            Ok(spot) => ("to", picked_end(session, spot)?),
            Err(anchor) => ("anchor", fixed_end(*anchor)),
        };
        keys.extend([("from".into(), from.key), (name.into(), to.key)]);
        // The default length is that at the start of the scene, which would pull the two there at once.
        keys.insert("rest".into(), rounded(from.position.distance(to.position)));
        if kind == "spring" {
            let stiffness = from.mass.min(to.mass) * SPRING_RATE * SPRING_RATE;
            keys.insert("stiffness".into(), rounded(stiffness.max(SOFTEST_SPRING)));
        }
    }
    editing::add(state, kind, Edit::Add(kind, keys.to_string()));
    Ok(())
}

fn fixed_end(position: DVec3) -> PickedEnd {
    PickedEnd { key: position.to_array().map(rounded).to_vec().into(), position, mass: f64::MAX }
}

/// Pins a point of a rigid body where it is, with a link of no length. If such a pin is near the point, it frees that.
pub fn pin(state: &mut AppState, spot: &Spot) -> Result<()> {
    let reach = PIN_REACH * state.unit();
    let is_pin_here = |link: &Link| {
        link.rest == Some(0.0)
            && link.from.as_ref().is_some_and(|end| end.0 == spot.body)
            && link.anchor.is_some_and(|anchor| spot.at.distance(anchor.into()) < reach)
    };
    if let Some(number) = state.scene().description.link.iter().position(is_pin_here) {
        state.selection = None;
        editing::edit(state, &[Edit::Remove(Thing { kind: "link", number })]);
        return Ok(());
    }
    let PickedEnd { key, position, .. } = picked_end(&state.player.leader().session, spot)?;
    let keys = [("from", key), ("anchor", fixed_end(position).key), ("rest", 0.into())];
    editing::add(
        state,
        "link",
        Edit::Add("link", Table::from_iter(keys.map(|(name, value)| (name.into(), value))).to_string()),
    );
    Ok(())
}

/// Adds a joint of this `type` between the selected rigid body and the world. Its `to` and its `anchor` are set in the
/// inspector.
pub fn add_joint(state: &mut AppState, kind: &str) {
    let Some((_, name)) = state.named_selection() else { return };
    let keys = Table::from_iter([("type".into(), kind.into()), ("from".into(), name.into())]);
    editing::add(state, "joint", Edit::Add("joint", keys.to_string()));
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
