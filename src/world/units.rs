//! Warns of a figure and a garment whose sizes show that their files are in different units.

use super::{Body, Substance};
use crate::error::Diagnostic;
use crate::math::Bounds;
use crate::physics::collider::Collider;
use crate::scene::Description;
use crate::text::three_figures;

/// A garment measures from a fifth of its figure's height to all of it. In centimetres it is then 20 to 100 times the
/// size of a figure in metres, and in metres a 100th to a 500th of one in centimetres.
const LARGEST_GARMENT: f64 = 15.0;
const SMALLEST_GARMENT: f64 = 1.0 / 60.0;
/// A floor or a wall is thinner than this share of its length.
const FLAT: f64 = 0.03;
/// Of two sizes, the one that is farther from this many metres is taken to be the wrong one.
const USUAL_SIZE: f64 = 1.0;

/// A warning for each figure that is far too large or too small for a garment that no other figure fits.
///
/// A garment is any cloth but a plain sheet. A figure is a mesh collider that the garment follows, or that has a
/// figure's proportions, which a room, a floor and a landscape do not.
pub fn mismatches(scene: &Description, bodies: &[Body], colliders: &[Collider]) -> Vec<Diagnostic> {
    let solids = colliders.iter().enumerate().filter(|(_, collider)| !collider.is_container);
    let solids = Vec::from_iter(solids.filter_map(|(number, collider)| {
        let pose = collider.track.world_from_local(0.0);
        let size =
            Bounds::around(collider.mesh.as_ref()?.bounds().corners().map(|at| pose.transform_point3(at))).size();
        let is_upright = size.y > 0.7 * size.max_element() && size.min_element() < 0.5 * size.y;
        (size.min_element() > FLAT * size.max_element()).then_some((number, size.max_element(), is_upright))
    }));
    let cloths = bodies.iter().filter(|body| matches!(body.substance, Substance::Cloth { .. }));
    let garments = cloths.enumerate().filter(|(nth, _)| scene.cloth[*nth].grid.is_none() && !solids.is_empty());

    let mut warned = Vec::new();
    let mut warnings = Vec::new();
    for (nth, garment) in garments {
        let size =
            Bounds::around((0..garment.slots).map(|index| garment.start(index).position.wide())).size().max_element();
        let mut figures =
            solids.iter().filter(|(number, _, is_upright)| *is_upright || garment.pins_follow == Some(*number));
        let fits =
            |&(_, height, _): &(usize, f64, bool)| (SMALLEST_GARMENT..LARGEST_GARMENT).contains(&(size / height));
        if figures.clone().any(fits) {
            continue;
        }
        let Some(&(number, height, _)) = figures.next().filter(|(number, ..)| !warned.contains(number)) else {
            continue;
        };
        warned.push(number);

        let figure = &colliders[number];
        let strangeness = |size: f64| (size / USUAL_SIZE).ln().abs();
        let (key, name, wrong) = match strangeness(height) > strangeness(size) {
            true => (format!("collider.{number}"), &figure.name, height),
            false => (format!("cloth.{nth}"), &garment.name, size),
        };
        let factor = if strangeness(wrong) > 300_f64.ln() { 1000.0 } else { 100.0 };
        let factor = if wrong > USUAL_SIZE { 1.0 / factor } else { factor };
        let [height, size] = [height, size].map(three_figures);
        let cause = format!(
            "the figure `{}` is {height} m across and the garment `{}` is {size} m, so their units seem to differ; \
             Muslin works in metres, so try multiplying the `scale` of `{name}` by {factor}",
            figure.name, garment.name
        );
        warnings.push(Diagnostic::new(&key, cause));
    }
    warnings
}

#[cfg(test)]
mod tests {
    use crate::io::scene::Scene;

    const FIGURE: &str = "[[collider]]\nname = 'body'\nshape = 'mesh'\nlathe = { profile = [[0, 1.7], [0.2, 1], [0, 0]], spacing = 0.2 }";
    const SKIRT: &str = "[[cloth]]\nname = 'skirt'\nlathe = { profile = [[0.2, 1], [0.3, 0.5]], spacing = 0.2 }";

    fn about_units(text: &str) -> Vec<String> {
        let warnings = Scene::from_toml(text).unwrap().build().unwrap().warnings.clone();
        warnings.into_iter().filter(|warning| warning.contains("units")).collect()
    }

    #[test]
    fn a_figure_or_a_garment_in_other_units_is_named_with_the_scale_that_mends_it() {
        for (figure, skirt, place, fix) in [
            (100.0, 1.0, "scene:1:", "`body` by 0.01"),
            (1000.0, 1.0, "scene:1:", "`body` by 0.001"),
            (0.01, 1.0, "scene:1:", "`body` by 100"),
            (1.0, 100.0, "scene:6:", "`skirt` by 0.01"),
            (1.0, 0.01, "scene:6:", "`skirt` by 100"),
        ] {
            let said = about_units(&format!("{FIGURE}\nscale = {figure}\n{SKIRT}\nscale = {skirt}"));
            assert!(said.len() == 1 && said[0].starts_with(place) && said[0].ends_with(fix), "{said:?}");
        }
    }

    #[test]
    fn a_garment_that_fits_and_cloth_in_a_large_place_get_no_warning() {
        let mesh =
            |profile: &str| format!("[[collider]]\nshape = 'mesh'\nlathe = {{ profile = {profile}, spacing = 20 }}");
        let floor = mesh("[[0, 0], [100, 0]]");
        let hall = mesh("[[0, 30], [50, 29], [50, 1], [0, 0]]");
        let tower = mesh("[[0, 100], [10, 50], [0, 0]]");
        for text in [
            format!("{FIGURE}\n{SKIRT}"),
            format!("{FIGURE}\nscale = 100\n{SKIRT}\nscale = 100"),
            format!("{floor}\n{hall}\n{SKIRT}"),
            format!("{tower}\ninside = true\n{SKIRT}"),
            format!("{tower}\n{FIGURE}\n{SKIRT}"),
            format!("{tower}\n[[cloth]]\ngrid = {{ vertices = [3, 3] }}"),
        ] {
            assert_eq!(about_units(&text), [""; 0], "{text}");
        }
    }
}
