//! Wavefront OBJ. It is read here because the crates that read it do not say on which line a file is wrong.

use glam::DVec3;

use super::{Mesh, polygon};
use crate::text::counted;

/// A line's number, and what is wrong there.
type Mistake = (usize, String);

/// The mesh, and notes on what was left out of it.
pub fn parse(text: &str) -> Result<(Mesh, Vec<String>), Mistake> {
    let (mut points, mut faces, mut strays) = (Vec::new(), Vec::new(), 0);
    for (line, record) in records(text) {
        let mut words = record.split_whitespace();
        match words.next() {
            Some("v") => points.push(point(words).map_err(|cause| (line, cause))?),
            Some("f") => faces.push((line, face(words, points.len()).map_err(|cause| (line, cause))?)),
            Some("l" | "p" | "curv" | "surf") => strays += 1,
            _ => {}
        }
    }

    let mut triangles = Vec::with_capacity(faces.len());
    for (line, corners) in faces {
        if let Some(missing) = corners.iter().find(|&&corner| corner as usize >= points.len()) {
            let has = counted(points.len(), "vertex", "vertices");
            return Err((
                line,
                format!("the face names vertex {}, but the file has {has}; is it cut off?", missing + 1),
            ));
        }
        polygon::triangulate(&points, &corners, &mut triangles);
    }
    let note = format!(
        "ignored {}: cloth is made of faces",
        counted(strays, "line, point or curve", "lines, points or curves")
    );
    Ok((Mesh { points, triangles }, (strays > 0).then_some(note).into_iter().collect()))
}

/// Each record with the line on which it starts, without its comment. A backslash carries it on to the next line.
fn records(text: &str) -> impl Iterator<Item = (usize, String)> {
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines = (1..).zip(text.split(ending).map(|line| line.split('#').next().unwrap_or(line).trim()));
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let mut record = first.to_owned();
        while record.ends_with('\\') {
            record.pop();
            record.push(' ');
            record.push_str(lines.next().map_or("", |(_, line)| line));
        }
        Some((number, record))
    })
}

fn point<'a>(mut words: impl Iterator<Item = &'a str>) -> Result<DVec3, String> {
    let mut coordinate = || {
        let word = words.next().ok_or("a vertex needs three numbers, as in `v 0 1.5 0`")?;
        match word.parse::<f64>() {
            Ok(number) if (number as f32).is_finite() => Ok(number),
            Ok(_) => Err(format!("`{word}` is not a finite coordinate; mend the vertex or export the mesh again")),
            Err(_) if word.contains(',') => {
                Err(format!("`{word}` has a comma; write decimals with a point, as in `1.5`"))
            }
            Err(_) => Err(format!("`{word}` is not a number; a vertex reads like `v 0 1.5 0`")),
        }
    };
    Ok(DVec3::new(coordinate()?, coordinate()?, coordinate()?))
}

fn face<'a>(words: impl Iterator<Item = &'a str>, points_so_far: usize) -> Result<Vec<u32>, String> {
    let corner = |word: &str| {
        let number: i64 = (word.split('/').next().unwrap_or(word).parse())
            .map_err(|_| format!("`{word}` is not a vertex number; a face reads like `f 1 2 3`"))?;
        let index = if number < 0 { points_so_far as i64 + number } else { number - 1 };
        (u32::try_from(index).ok().filter(|&index| index < u32::MAX))
            .ok_or_else(|| format!("there is no vertex {number}; they count up from 1, or back from -1"))
    };
    let corners = words.map(corner).collect::<Result<Vec<_>, _>>()?;
    if corners.len() < 3 {
        return Err("a face needs three corners or more, as in `f 1 2 3`; is the file cut off?".into());
    }
    Ok(corners)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

    #[test]
    fn every_way_to_write_a_face_gives_the_same_triangles() {
        for face in ["f 1 2 3 4", "f 1/1/1 2/2/1 3//1 4/4 # quad", "f -4 -3 -2 -1", "f 1 2 \\\r\n 3 4\r\n"] {
            assert_eq!(parse(&format!("{SQUARE}{face}")).unwrap().0.triangles, [[0, 1, 2], [0, 2, 3]], "{face}");
        }
    }

    #[test]
    fn mistakes_have_their_line_and_cause() {
        let wrong = [
            ("f 1 2 9", "vertex 9"),
            ("f 0 1 2", "vertex 0"),
            ("f -5 1 2", "vertex -5"),
            ("f 1 2", "three corners"),
            ("v 1,5 0 0", "comma"),
            ("v nan 0 0", "finite"),
            ("v 1 2", "three numbers"),
        ];
        for (record, cause) in wrong {
            let (line, said) = parse(&format!("{SQUARE}{record}")).unwrap_err();
            assert!(line == 5 && said.contains(cause), "{line}: {said}");
        }
    }
}
