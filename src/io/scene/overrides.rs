//! Overrides of a scene's keys, such as `--set`. They apply before the keys are checked, so they obey the same rules.

use toml::{Table, Value};

use crate::error::{Error, Result};
use crate::text::{find_name, suggest};

/// A new value for one dotted key of a scene.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Override {
    /// The option as it was typed, for messages.
    pub option: String,
    pub key: String,
    /// `None` removes the key.
    pub value: Option<Value>,
}

impl Override {
    /// Parses `value` as TOML. If it is not TOML, it is taken as a string.
    pub fn new(option: String, key: &str, value: &str) -> Self {
        let value = value.trim();
        // A shell's calculator writes `.5`, which TOML does not take.
        let decimal = || value.parse::<f64>().ok().filter(|_| value.contains('.')).map(Value::from);
        Self { option, key: key.trim().into(), value: value.parse().ok().or_else(decimal).or(Some(value.into())) }
    }

    /// Whether the override sets this dotted key, or a key inside it.
    pub fn is_within(&self, key: &str) -> bool {
        format!("{}.", self.key).starts_with(&format!("{key}."))
    }

    /// Makes one override for each value in a table, with the keys of nested tables joined by dots.
    pub fn from_table(option: &str, table: &Table) -> Vec<Self> {
        let each = |(key, value): (&String, &Value)| match value {
            Value::Table(inner) => Self::from_table(option, inner)
                .into_iter()
                .map(|rest| Self { key: format!("{key}.{}", rest.key), ..rest })
                .collect(),
            _ => vec![Self { option: option.into(), key: key.clone(), value: Some(value.clone()) }],
        };
        table.iter().flat_map(each).collect()
    }

    /// Sets the key, and returns it with each body's name replaced by its number.
    pub fn apply(&self, root: &mut Value) -> Result<String> {
        let refuse = |cause: String| Error::input(&self.option, cause);
        let mut node = root;
        let mut path = Vec::<String>::new();
        let mut segments = self.key.split('.').peekable();
        while let Some(segment) = segments.next() {
            if let (None, None, Value::Table(table)) = (&self.value, segments.peek(), &mut *node) {
                table.remove(segment);
                path.push(segment.into());
                break;
            }
            let parent = path.last().map_or("", String::as_str);
            let (child, name) = match node {
                Value::Table(table) if table.contains_key(segment) || segment.parse::<usize>().is_err() => {
                    (table.entry(segment).or_insert_with(|| Table::new().into()), segment.into())
                }
                Value::Array(items) => {
                    // A whole table, one past the end of a list, is added to it.
                    let is_whole = segments.peek().is_none() && self.value.as_ref().is_some_and(Value::is_table);
                    if is_whole && segment.parse() == Ok(items.len()) {
                        items.push(Table::new().into());
                    }
                    let index = find(items, parent, segment).map_err(refuse)?;
                    (&mut items[index], index.to_string())
                }
                Value::Table(_) => return Err(refuse(format!("the scene has no list `{parent}` to pick from"))),
                _ => return Err(refuse(format!("`{parent}` is a single value, and has no `{segment}`"))),
            };
            node = child;
            path.push(name);
        }
        self.value.iter().for_each(|value| node.clone_from(value));
        Ok(path.join("."))
    }
}

fn find(items: &[Value], kind: &str, wanted: &str) -> Result<usize, String> {
    if let Ok(index) = wanted.parse::<usize>() {
        let missing = || format!("there is no `{kind}.{index}`: the scene has {}, counted from 0", items.len());
        return (index < items.len()).then_some(index).ok_or_else(missing);
    }
    let name_of = |(index, item): (usize, &Value)| {
        item.get("name").and_then(Value::as_str).map_or_else(|| format!("{kind}{index}"), String::from)
    };
    let names: Vec<String> = items.iter().enumerate().map(name_of).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    find_name(wanted, &names).ok_or_else(|| {
        format!("`{kind}` is followed by a number or a name, and none is `{wanted}`; {}", suggest(wanted, &names))
    })
}
