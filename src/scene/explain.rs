//! Puts serde's messages, which speak of Rust's types, in the words of a scene file.

use crate::text::suggest;

fn words(key: &str) -> impl DoubleEndedIterator<Item = &str> {
    key.split('.').filter(|segment| segment.parse::<usize>().is_err())
}

pub fn last_word(key: &str) -> &str {
    words(key).next_back().unwrap_or(key)
}

pub fn explain(key: &str, message: &str) -> String {
    let (name, at_top) = (last_word(key), !key.contains('.'));
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    if let ([wrong, known @ ..], true) = (quoted.as_slice(), message.starts_with("unknown field")) {
        let table = match key.split('.').collect::<Vec<_>>().as_slice() {
            [_] => String::new(),
            [table, _] => format!(" in [{table}]"),
            [table, _, _] => format!(" in [[{table}]]"),
            _ => format!(" in `{}`", words(key).nth_back(1).unwrap_or(key)),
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
    format!("`{name}` must be {wanted}, not {found}")
}
