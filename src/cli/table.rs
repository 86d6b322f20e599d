//! Plain-text tables for the terminal.

use std::fmt;

/// Rows of text, which display in aligned columns.
pub struct Table {
    rows: Vec<Vec<String>>,
    right_aligned: Vec<bool>,
}

impl Table {
    /// A heading that starts with `>` makes its column right-aligned, for numbers.
    pub fn new(headings: &[&str]) -> Self {
        Self {
            rows: vec![headings.iter().map(|heading| heading.trim_start_matches('>').into()).collect()],
            right_aligned: headings.iter().map(|heading| heading.starts_with('>')).collect(),
        }
    }

    /// A table of two columns, names and values, with no headings.
    pub fn of_facts<const N: usize>(facts: [(&str, String); N]) -> Self {
        Self { rows: facts.map(|(name, value)| vec![name.into(), value]).into(), right_aligned: vec![false; 2] }
    }

    pub fn add(&mut self, cells: impl Into<Vec<String>>) {
        self.rows.push(cells.into());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widest = |column: usize| self.rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.right_aligned.len()).map(widest).collect();
        let lines = self.rows.iter().map(|row| {
            let cells = row.iter().zip(&widths).zip(&self.right_aligned);
            let padded = cells.map(
                |((cell, &width), &right)| if right { format!("{cell:>width$}") } else { format!("{cell:width$}") },
            );
            padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
        });
        out.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}
