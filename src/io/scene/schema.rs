//! A JSON Schema for scene files, for editors to complete and check them with.

use serde_json::{Map, Value, json};

use crate::scene::Description;
use crate::scene::keys::{Described, Form, Key, Rule};

pub fn schema() -> Value {
    let mut schema = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": "Muslin scene" });
    merge(&mut schema, of_form(&Description::form(), Rule::None));
    schema
}

fn merge(into: &mut Value, more: Value) {
    if let (Value::Object(into), Value::Object(more)) = (into, more) {
        into.extend(more);
    }
}

fn of_key(key: &Key) -> Value {
    let unit = if key.unit.is_empty() { String::new() } else { format!(" In {}.", key.unit) };
    let mut schema = json!({ "description": format!("{}{unit}", key.help) });
    merge(&mut schema, of_form(&key.form, key.rule));
    key.default.iter().for_each(|default| schema["default"] = json!(default));
    schema
}

/// The schema of a value of this form. `rule` applies to every number inside it.
fn of_form(form: &Form, rule: Rule) -> Value {
    let each = |forms: &[Form]| Vec::from_iter(forms.iter().map(|form| of_form(form, rule)));
    match (form, rule) {
        (Form::Number, Rule::Duration) => json!({ "type": ["number", "string"], "exclusiveMinimum": 0 }),
        (Form::Number, Rule::Positive) => json!({ "type": "number", "exclusiveMinimum": 0 }),
        (Form::Number, Rule::NonNegative) => json!({ "type": "number", "minimum": 0 }),
        (Form::Number, Rule::Fraction) => json!({ "type": "number", "minimum": 0, "maximum": 1 }),
        (Form::Number, _) => json!({ "type": "number" }),
        (Form::Whole, Rule::Count(least, most)) => json!({ "type": "integer", "minimum": least, "maximum": most }),
        (Form::Whole, _) => json!({ "type": "integer" }),
        (Form::Flag, _) => json!({ "type": "boolean" }),
        (Form::Text, _) => json!({ "type": "string" }),
        (Form::Color, _) => json!({ "type": "string", "pattern": "^#[0-9a-fA-F]{6}$" }),
        (Form::Word(words), _) => json!({ "enum": words }),
        (Form::List(item, None), _) => json!({ "type": "array", "items": of_form(item, rule) }),
        (Form::List(item, Some(count)), _) => {
            json!({ "type": "array", "items": of_form(item, rule), "minItems": count, "maxItems": count })
        }
        (Form::Tuple(forms), _) => {
            json!({ "type": "array", "items": each(forms), "minItems": forms.len(), "maxItems": forms.len() })
        }
        (Form::Either(forms), _) => json!({ "anyOf": each(forms) }),
        (Form::Table(keys), _) => {
            let properties: Map<_, _> = keys().iter().map(|key| (key.name.into(), of_key(key))).collect();
            json!({ "type": "object", "properties": properties, "additionalProperties": false })
        }
        (Form::Anything, _) => json!({ "type": "object" }),
    }
}
