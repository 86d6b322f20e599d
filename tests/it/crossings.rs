//! Counting the edges of cloth that pass through cloth.

use crate::support::{Folder, on_each_backend};

/// An upright strip of four cells through one triangle of a sheet. Five edges and four diagonals run across the strip.
const PIERCED: &str = "
    world.gravity = [0, 0, 0]
    [[particles]]
    kind = 'grain'
    positions = [[0, 5, 0]]
    [[cloth]]
    name = 'sheet'
    grid = { vertices = [2, 2] }
    tear_strain = 0.5
    [[cloth]]
    name = 'strip'
    grid = { size = [0.1, 0.1], vertices = [5, 2] }
    rotation = [90, 0, 0]
    position = [0.3, 0.01, 0]
";

#[test]
fn a_strip_through_a_sheet_crosses_it_with_each_edge_that_runs_across() {
    for run in on_each_backend(PIERCED) {
        let crossings = run.0.crossings().unwrap();
        assert_eq!(crossings.len(), 9);
        for crossing in crossings {
            let [x, y, z] = crossing.position;
            assert!(crossing.bodies == [2, 1] && (x - 0.3).abs() < 0.0501 && y.hypot(z) < 1e-6, "{crossing:?}");
        }
    }
}

#[test]
fn check_names_the_cloths_that_start_crossed_and_run_counts_what_is_left() {
    let folder = Folder::with(&[("s.toml", PIERCED)]);
    assert_eq!(folder.json("check s.toml")["crossings"], 9);
    let said = folder.muslin("check s.toml", 0).0;
    assert!(said.contains("`sheet` and `strip` start crossed at 9 edges, and will be drawn apart."), "{said}");

    let ghostly = "s.toml --set cloth.1.collide=false";
    assert!(folder.muslin(&format!("check {ghostly}"), 0).0.contains("may stay so, since `collide` is false"));
    assert_eq!(folder.json(&format!("run {ghostly} --steps 1 --save s.muslin"))["crossings"], 9);
    assert_eq!(folder.json("check s.muslin")["crossings"], 9);
    assert!(folder.muslin(&format!("run {ghostly} --steps 1"), 0).0.contains("9 edges pass through cloth"));
    assert_eq!(folder.json(&format!("run {ghostly} --steps 30 --set cloth.1.velocity=[0,1,0]"))["crossings"], 0);
}

#[test]
fn an_edge_does_not_cross_a_triangle_that_it_is_sewn_or_linked_to() {
    let joins = |table: &str, from: &str, to: &str| {
        let each = (0..10).flat_map(|strip| (0..4).map(move |sheet| [strip, sheet]));
        let table = |[strip, sheet]: [u32; 2]| {
            format!("{table}\nfrom = ['strip', {from}{strip}{to}]\nto = ['sheet', {from}{sheet}{to}]\n")
        };
        String::from_iter(each.map(table))
    };
    let count = |joins: String| Folder::with(&[("s.toml", &(PIERCED.to_owned() + &joins))]).json("check s.toml");
    assert_eq!(count(joins("[[seam]]", "[", "]"))["crossings"], 0);
    assert_eq!(count(joins("[[link]]\nrest = 0", "", ""))["crossings"], 0);
    assert_eq!(count(joins("[[link]]\nrest = 0.1", "", ""))["crossings"], 9);
}

#[test]
fn the_lips_of_a_tear_do_not_cross() {
    // Gravity tears the sheet in its own plane.
    let text = "world.gravity = [0, 0, 900]\ntime.substeps = 20\n[[cloth]]\ngrid = { vertices = [12, 12] }\n\
                pin_groups = ['first_row']\nstretch = 50\ntear_strain = 0.05";
    for mut run in on_each_backend(text) {
        assert!(run.steps(2).x().len() > 144);
        assert_eq!(run.0.crossings().unwrap(), []);
    }
}
