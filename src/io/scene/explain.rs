//! Rewrites the parser's error messages, which speak of grammar and Rust types, in the terms of a scene file.

use crate::scene::rules::{key_words, last_word};
use crate::text::{SAVE_AS_UTF_8, STRAY, WRITE_A_POINT, comma_hint, suggest};

pub const MIND_THE_BACKSLASH: &str =
    "; in double quotes a backslash starts an escape, so put a path in 'single quotes'";

/// A hint to append to a syntax error at byte `at`, if its line shows a common mistake. Otherwise an empty string.
pub fn syntax_hint(text: &str, at: usize) -> &'static str {
    let number = text.get(..at).map_or(0, |before| before.matches('\n').count());
    let line = text.lines().nth(number).unwrap_or_default();
    let (key, value) = line.split_once('=').map_or(("", ""), |(key, value)| (key.trim(), value.trim()));
    let is_amount = value.starts_with(|first: char| first.is_ascii_digit() || first == '-');
    match text.as_bytes().get(at.saturating_sub(1)..at + 2) {
        Some([b'0'..=b'9', b',', b'0'..=b'9']) => WRITE_A_POINT,
        Some([_, b'.', b'0'..=b'9']) => "; write a digit before the point, as in 0.5",
        _ if line.split('#').next().is_some_and(|code| code.contains(STRAY)) => SAVE_AS_UTF_8,
        _ if line.contains('\u{a0}') => "; this line has a no-break space, as pasted text often does",
        _ if line.contains(['“', '”', '‘', '’']) => "; write straight quotes, not curly ones",
        _ if line.contains(['−', '–']) => "; write a minus with the keyboard's hyphen, -",
        _ if line.contains('"') && line.contains('\\') => MIND_THE_BACKSLASH,
        _ if is_amount && last_word(key) == "dt" && value.parse::<f64>().is_err() => {
            "; put a fraction or a unit in quotes, as in \"1/60\" or \"20 ms\""
        }
        _ if is_amount && value.ends_with(char::is_alphabetic) && !value.contains('#') => {
            "; write the number alone, in metres, kilograms and seconds"
        }
        _ => "",
    }
}

/// Rewrites serde's `message` about the dotted `key`.
pub fn explain(key: &str, message: &str) -> String {
    let name = last_word(key);
    let at_top = !key.contains('.');
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    if let ([wrong, known @ ..], true) = (quoted.as_slice(), message.starts_with("unknown field")) {
        let table = match key.split('.').collect::<Vec<_>>().as_slice() {
            [_] => String::new(),
            [table, _] => format!(" in [{table}]"),
            [table, _, _] => format!(" in [[{table}]]"),
            _ => format!(" in `{}`", key_words(key).nth_back(1).unwrap_or(key)),
        };
        return format!("unknown key `{wrong}`{table}; {}", suggest(wrong, known));
    }
    if let ([missing], true) = (quoted.as_slice(), message.starts_with("missing field")) {
        return format!("`{name}` needs `{missing}`");
    }
    let mismatch = message.strip_prefix("invalid ").and_then(|rest| rest.rsplit_once(", expected "));
    let Some((found, wanted)) = mismatch else { return format!("`{name}` {message}") };
    let found = match found.trim_start_matches("type: ").trim_start_matches("value: ") {
        "map" if at_top && wanted == "a sequence" => {
            return format!("write [[{name}]], with two brackets, not [{name}]");
        }
        "map" => "a table".into(),
        "sequence" => "a list".into(),
        other => other.replace("length", "a list of").replace("floating point ", "").replace("integer ", ""),
    };
    let hint = match wanted {
        "fewer elements in array" => WRITE_A_POINT,
        "f64" => comma_hint(&found),
        _ => "",
    };
    let wanted = match wanted {
        "f64" => "a number".into(),
        "i64" => "a whole number".into(),
        "u32" => "a whole number, 0 or more".into(),
        "a boolean" => "true or false".into(),
        "a string" => "text in quotes".into(),
        "a sequence" => "a list, in [brackets]".into(),
        "fewer elements in array" => "a shorter list".into(),
        other => other.strip_prefix("an array of length ").map_or(other.into(), |n| format!("a list of {n} numbers")),
    };
    format!("`{name}` must be {wanted}, not {found}{hint}")
}
