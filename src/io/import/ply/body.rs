//! Reads the records that follow a PLY file's header, as text or as binary.

use super::header::{Element, Header, Kind};
use crate::io::import::{Mistake, number};
use crate::text::{counted, grouped};

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// Text with one record a line, so that too many or too few values on a line do not affect the next record.
    Lines,
    /// Text read as a stream of words, ignoring line breaks.
    Words,
    Binary {
        is_big_endian: bool,
    },
}

/// A cursor over the records of a PLY file.
#[derive(Clone)]
pub struct Body<'a> {
    rest: &'a [u8],
    line: usize,
    layout: Layout,
    long_lines: Slips,
    short_lines: Slips,
}

/// How many lines had one kind of fault, and the first of them.
#[derive(Clone, Default)]
struct Slips {
    count: usize,
    first: Option<usize>,
}

impl Slips {
    fn add(&mut self, line: usize) {
        self.count += 1;
        self.first.get_or_insert(line);
    }
}

impl<'a> Body<'a> {
    /// Starts at the first record. `ignores_lines` forces [`Layout::Words`] for text, even if words are then left over.
    pub fn after(header: &Header, bytes: &'a [u8], ignores_lines: bool) -> Self {
        let mut body = Self {
            rest: &bytes[header.length..],
            line: header.lines + 1,
            layout: header.is_big_endian.map_or(Layout::Words, |is_big_endian| Layout::Binary { is_big_endian }),
            long_lines: Slips::default(),
            short_lines: Slips::default(),
        };
        if body.layout == Layout::Words && !ignores_lines && !body.is_wrapped(header) {
            body.layout = Layout::Lines;
        }
        body
    }

    /// Whether records ignore line breaks: the lines and records differ in number, yet the words match the header.
    fn is_wrapped(&self, header: &Header) -> bool {
        let elements = || header.elements.iter().filter(|element| !element.properties.is_empty());
        let lines = self.rest.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty()).count();
        let mut trial = self.clone();
        let mut record = Vec::new();
        lines as u128 != elements().map(|element| u128::from(element.count)).sum()
            && elements().all(|element| (0..element.count).all(|_| trial.record(element, &mut record).is_ok()))
            && trial.rest.trim_ascii().is_empty()
    }

    /// The line of the record that was last read, if the file is text.
    pub fn place(&self) -> Option<usize> {
        matches!(self.layout, Layout::Lines | Layout::Words).then_some(self.line)
    }

    pub fn mistake(&self, cause: String) -> Mistake {
        Mistake { line: self.place(), cause }
    }

    /// Reads the numbers of each property into `record`. A property that a short line lacks is left empty.
    pub fn record(&mut self, element: &Element, record: &mut Vec<Vec<f64>>) -> Result<(), String> {
        let cut_off =
            || format!("it ends before its {} `{}` records do; is it cut off?", grouped(element.count), element.name);
        record.resize(element.properties.len(), Vec::new());
        record.iter_mut().for_each(Vec::clear);
        if self.layout == Layout::Lines {
            self.skip_to_record();
        }
        if self.rest.is_empty() {
            return Err(cut_off());
        }
        for (property, numbers) in element.properties.iter().zip(record) {
            let Some(first) = self.next(property.length.unwrap_or(property.kind)).transpose()? else {
                if self.layout != Layout::Lines {
                    return Err(cut_off());
                }
                self.short_lines.add(self.line);
                break;
            };
            if property.length.is_none() {
                numbers.push(first);
                continue;
            }
            let short = || format!("a list of {first} `{}` has fewer; is the file cut off?", property.name);
            for _ in 0..first as u64 {
                numbers.push(self.next(property.kind).ok_or_else(short)??);
            }
        }
        if self.layout == Layout::Lines && !self.take_line().trim_ascii().is_empty() {
            self.long_lines.add(self.line);
        }
        Ok(())
    }

    /// Warnings about extra or missing data. Call this after every record has been read.
    pub fn notes(mut self) -> Vec<String> {
        let slips = |Slips { count, first }: &Slips| {
            first.map(|first| format!("{}, from line {first}", counted(*count, "line", "lines")))
        };
        let mut notes = Vec::new();
        notes.extend(slips(&self.long_lines).map(|lines| format!("ignored more values than were declared on {lines}")));
        notes.extend(slips(&self.short_lines).map(|lines| format!("found fewer values than were declared on {lines}")));
        if self.place().is_some() {
            self.skip_to_record();
        }
        if !self.rest.trim_ascii().is_empty() {
            let bytes = counted(self.rest.len(), "byte", "bytes");
            notes.push(format!("ignored {bytes} after the last record; are the counts in the header right?"));
        }
        notes
    }

    /// Passes over blank lines and comments.
    fn skip_to_record(&mut self) {
        self.skip_blanks(true);
        while self.rest.starts_with(b"#") || self.rest.starts_with(b"comment") {
            self.take_line();
            self.skip_blanks(true);
        }
    }

    fn skip_blanks(&mut self, crosses_lines: bool) {
        let blanks = self.take_until(|byte| !byte.is_ascii_whitespace() || (byte == b'\n' && !crosses_lines));
        self.line += blanks.iter().filter(|&&byte| byte == b'\n').count();
    }

    fn take_line(&mut self) -> &'a [u8] {
        self.take_until(|byte| byte == b'\n')
    }

    fn take_until(&mut self, ends: impl Fn(u8) -> bool) -> &'a [u8] {
        let (taken, rest) =
            self.rest.split_at(self.rest.iter().position(|&byte| ends(byte)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Reads the next number. None at the end of the file, or at the end of the line in [`Layout::Lines`].
    fn next(&mut self, kind: Kind) -> Option<Result<f64, String>> {
        let Layout::Binary { is_big_endian } = self.layout else {
            self.skip_blanks(self.layout == Layout::Words);
            let word = String::from_utf8_lossy(self.take_until(|byte| byte.is_ascii_whitespace()));
            // NaN is accepted here: it is harmless in a normal, and positions are checked later.
            return (!word.is_empty()).then(|| word.parse().or_else(|_| number(&word)));
        };
        let (Kind::Signed(size) | Kind::Unsigned(size) | Kind::Float(size)) = kind;
        let bytes = self.rest.split_off(..size)?.iter();
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = if is_big_endian { bytes.fold(0, append) } else { bytes.rfold(0, append) };
        Some(Ok(match kind {
            Kind::Signed(_) => ((bits << (64 - 8 * size)) as i64 >> (64 - 8 * size)) as f64,
            Kind::Unsigned(_) => bits as f64,
            Kind::Float(4) => f32::from_bits(bits as u32).into(),
            Kind::Float(_) => f64::from_bits(bits),
        }))
    }
}
