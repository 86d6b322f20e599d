//! Decoding text as people save it, and wording for messages.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

pub fn from_bytes(bytes: &[u8]) -> Result<String, String> {
    Some(decode(bytes)).filter(|text| !text.contains('\0')).ok_or("this is not a text file".into())
}

fn decode(bytes: &[u8]) -> String {
    let unmarked = match bytes {
        [1..0x80, 0, 1..0x80, 0, ..] => UTF_16LE,
        [0, 1..0x80, 0, 1..0x80, ..] => UTF_16BE,
        _ if std::str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((unmarked, 0));
    let text = encoding.decode_without_bom_handling(&bytes[mark..]).0;
    // Some exporters still end their lines as the old Macs did.
    if text.contains('\n') { text.into_owned() } else { text.replace('\r', "\n") }
}

/// The system's reason, without its error number.
pub fn cause(error: &std::io::Error) -> String {
    let said = error.to_string();
    said.split(" (os error").next().unwrap_or(&said).to_lowercase()
}

/// Offers the choice that `wrong` is a likely slip for, or else all of them.
pub fn suggest(wrong: &str, choices: &[&str]) -> String {
    match likely_meant(wrong, choices) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if choices.is_empty() => "there is nothing to choose from".into(),
        None => format!("the choices are `{}`", choices.join("`, `")),
    }
}

pub fn likely_meant<'a>(wrong: &str, choices: &[&'a str]) -> Option<&'a str> {
    let wrong = wrong.to_lowercase();
    let slips = |choice: &str| strsim::damerau_levenshtein(&wrong, &choice.to_lowercase());
    choices.iter().copied().min_by_key(|choice| slips(choice)).filter(|best| slips(best) <= best.len().div_ceil(3))
}

/// The place of the name that is just so, or else of the only one that differs in letter case alone.
pub fn find_name(wanted: &str, names: &[&str]) -> Option<usize> {
    let mut alike = (0..names.len()).filter(|&at| names[at].to_lowercase() == wanted.to_lowercase());
    names.iter().position(|name| *name == wanted).or_else(|| alike.next().filter(|_| alike.next().is_none()))
}

pub const WRITE_A_POINT: &str = "; write decimals with a point, as in 0.02";

/// The end of a message about text that may be a number with a decimal comma.
pub fn comma_hint(text: &str) -> &'static str {
    let has_one = text.as_bytes().windows(3).any(|near| matches!(near, [b'0'..=b'9', b',', b'0'..=b'9']));
    if has_one { WRITE_A_POINT } else { "" }
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `1 face`, `2,000 faces`.
pub fn counted(number: usize, one: &str, many: &str) -> String {
    format!("{} {}", grouped(number as u64), if number == 1 { one } else { many })
}

/// A duration to three figures, in the unit that suits it.
pub fn duration(seconds: f64) -> String {
    match seconds {
        0.9995.. => format!("{} s", three_figures(seconds)),
        0.9995e-3.. => format!("{} ms", three_figures(seconds * 1e3)),
        _ => format!("{} µs", three_figures(seconds * 1e6)),
    }
}

/// A size to three figures, in the decimal unit that suits it.
pub fn bytes(count: f64) -> String {
    match count {
        0.9995e9.. => format!("{} GB", three_figures(count / 1e9)),
        _ => format!("{} MB", three_figures(count / 1e6)),
    }
}

/// A number to three figures, with an exponent only where it would be long without.
pub fn three_figures(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        size @ 1e-3..1e6 => format!("{number:.*}", (2 - size.log10().floor() as i32).max(0) as usize),
        _ => format!("{number:.2e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_encoding_gives_the_same_text() {
        let utf16: Vec<u8> = "\u{feff}café".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in ["café".as_bytes(), "\u{feff}café".as_bytes(), b"caf\xe9", &utf16, &utf16[2..]] {
            assert_eq!(decode(bytes), "café");
        }
    }

    #[test]
    fn a_slip_gets_its_word_and_nonsense_gets_the_list() {
        assert_eq!(suggest("Densty", &["bend", "density"]), "did you mean `density`?");
        assert_eq!(suggest("xyzzy", &["bend", "density"]), "the choices are `bend`, `density`");
    }

    #[test]
    fn numbers_read_well() {
        assert_eq!(grouped(20_000_017), "20,000,017");
        assert_eq!(duration(1.0 / 1200.0), "833 µs");
        assert_eq!(duration(1.0 / 60.0), "16.7 ms");
        assert_eq!(three_figures(-0.012345), "-0.0123");
    }
}
