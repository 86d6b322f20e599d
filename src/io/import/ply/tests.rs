//! Tests of which faults in a PLY file give a warning, and which an error.

use crate::io::import::tests::parse;

const HEADER: &str = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
                      element face 2\nproperty list uchar int vertex_indices\nend_header\n";
const BODY: &str = "0 0 0\n1 0 0\n1 0 1\n0 0 1\n3 0 1 2\n3 0 2 3\n";

fn clean() -> String {
    format!("{HEADER}{BODY}")
}

#[test]
fn a_slip_gives_the_mesh_of_the_clean_file_and_a_warning() {
    let square = parse("a.ply", clean()).unwrap().0;
    assert_eq!((square.area(), square.triangles.len()), (1.0, 2));
    for (old, new, warning) in [
        ("1.0\n", "1.0\nWritten by a modeller\n", "ignored 1 line of text in the header, from line 3"),
        ("ply\n", "ply\nProperty of the studio\n# draft\n", "ignored 2 lines of text in the header, from line 2"),
        ("\n3 0 1 2\n", "\n3 0 1 2 255 0 0\n", "ignored more values than were declared on 1 line, from line 14"),
        ("\n1 0 0\n1 0 1\n", "\n1 0 0 3 3\n1 0 1 red\n", "more values than were declared on 2 lines, from line 11"),
        ("float z\n", "float z\nproperty float nx\n", "found fewer values than were declared on 4 lines, from line 11"),
        ("3 0 2 3\n", "3 0 2 3\n3 1 2 3\n", "ignored 8 bytes after the last record"),
    ] {
        let (mesh, said) = parse("a.ply", clean().replacen(old, new, 1)).unwrap();
        assert!(
            (&mesh.points, &mesh.triangles) == (&square.points, &square.triangles) && said.contains(warning),
            "{new}: {said}"
        );
    }
}

#[test]
fn letter_case_blank_lines_and_where_lines_break_make_no_difference() {
    for text in [
        clean().to_uppercase(),
        format!("\n{}", clean().replace('\n', " \n\n")),
        format!("{HEADER}{}", BODY.replace('\n', " ")),
        format!("{HEADER}{}", BODY.replace(' ', "\n")),
        format!("{HEADER}# the corners\n{BODY}"),
        clean().replace("1.0\n", "1.0\ncomment it was in format binary_big_endian\n").replace('\n', "\r"),
    ] {
        assert_eq!(parse("a.ply", &text), parse("a.ply", clean()), "{text}");
    }
}

#[test]
fn a_binary_file_may_have_a_bare_line_too_and_other_elements_are_noted() {
    let header = HEADER.replace("ascii 1.0", "binary_little_endian 1.0\nScanned").replace("uchar int", "uchar uchar");
    let header = header.replace("end_header", "element edge 1\nproperty uchar a\nproperty uchar b\nend_header");
    let points = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0].map(f32::to_le_bytes).concat();
    let (mesh, said) =
        parse("a.ply", [header.as_bytes(), &points, &[3, 0, 1, 2, 3, 0, 2, 3], &[0, 1]].concat()).unwrap();
    assert_eq!(mesh, parse("a.ply", clean()).unwrap().0);
    assert!(said.contains("1 line of text in the header") && said.contains("ignored 1 of `edge`"), "{said}");
}

#[test]
fn a_slip_that_would_give_another_shape_is_refused_with_its_line() {
    for (old, new, cause) in [
        ("float x", "float x\nproprety float w", "a.ply:5: `proprety float w` is not a PLY declaration"),
        ("element face 2", "element face", "a.ply:7: `element face` is not a PLY declaration"),
        ("\n1 0 0\n", "\n1 0\n", "a.ply:11: a vertex needs three numbers"),
        ("\n3 0 1 2\n", "\n3 0 1\n", "a.ply:14: a list of 3 `vertex_indices` has fewer"),
        ("vertex 4", "vertex 3", "a.ply:13: a face needs three corners"),
        ("face 2", "face 3", "it ends before its 3 `face` records do"),
    ] {
        let said = parse("a.ply", clean().replacen(old, new, 1)).unwrap_err();
        assert!(said.contains(cause), "{said}");
    }
}
