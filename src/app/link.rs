//! A scene and its changes as the end of a web address: `?scene=flag#set=time.substeps=10`.
//!
//! Changes are written after the `#`, which a browser does not send to the server, so no server limits their length.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use toml::{Table, Value};

use crate::error::{Error, Result};
use crate::io::scene::{DEFAULT, Override, Scale, Scene, built_in};
use crate::solver::BackendKind;
use crate::text::{grouped, suggest};

/// The most characters of a link, after the page's own address.
pub const LONGEST: usize = 100_000;
/// No key of a scene has nearly this many parts, and thousands would overflow the stack.
const DEEPEST_KEY: usize = 16;
/// Brackets are escaped too, since chat programs end a link at one.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'_').remove(b'-').remove(b'=').remove(b',');

/// What a link asks for.
pub struct Link {
    pub scene: Scene,
    pub backend: BackendKind,
    pub scale: Scale,
    /// The names that mean nothing to Muslin. Other sites add their own to the links that they pass on.
    pub ignored: Vec<String>,
}

fn require_short(link: &str) -> Result<()> {
    if link.len() <= LONGEST {
        return Ok(());
    }
    let [length, most] = [link.len(), LONGEST].map(|count| grouped(count as u64));
    Err(Error::Input(format!("the link has {length} characters, and the most is {most}; share a file instead")))
}

/// The start of a text, which is enough for a message to name it by.
fn excerpt(text: &str) -> String {
    text.chars().take(60).collect()
}

fn refuse(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::input(format!("the link's `{}`", excerpt(name)), cause)
}

impl Link {
    /// Reads the part of an address from its `?` or its `#` on. An empty one gives the default scene.
    pub fn read(link: &str) -> Result<Self> {
        require_short(link)?;
        let mut source = None;
        let mut overrides = Vec::new();
        let mut backend = BackendKind::Auto;
        let mut scale = Scale::AS_WRITTEN;
        let mut ignored = Vec::new();
        for pair in link.trim_start_matches('?').split(['&', '#']).filter(|pair| !pair.is_empty()) {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            let value = percent_decode_str(value).decode_utf8().map_err(|_| refuse(name, "this is not UTF-8"))?;
            match name {
                "scene" | "text" if source.is_some() => return Err(refuse(name, "the link already has a scene")),
                "scene" => {
                    let name = excerpt(&value).to_lowercase();
                    source = Some((built_in(&name)?.to_owned(), name))
                }
                "text" => source = Some((value.into_owned(), "untitled".into())),
                "set" => {
                    let (key, value) = value.split_once('=').ok_or_else(|| refuse(name, "write `set=KEY=VALUE`"))?;
                    overrides.push(read_override(key, Some(value))?);
                }
                "unset" => overrides.push(read_override(&value, None)?),
                "backend" => backend = read_backend(&value)?,
                "scale" => scale = read_scale(&value)?,
                _ => ignored.push(excerpt(name)),
            }
        }
        let (text, name) = source.map_or_else(|| built_in(DEFAULT).map(|text| (text.into(), DEFAULT.into())), Ok)?;
        Ok(Self { scene: Scene::named(&name, &text, &overrides)?, backend, scale, ignored })
    }

    /// The text that [`Link::read`] takes. A built-in scene goes as its name and its changes, and any other as its text.
    pub fn write(&self) -> Result<String> {
        let scene = self.scene.edited(&[])?;
        // The scene remembers each file that it has read, even one that an edit has since removed.
        let names_file = |name: &&String| scene.source.text.contains(name.as_str());
        if let Some(name) = scene.files().contents().keys().find(names_file) {
            let cause = format!("a link cannot carry the file `{name}`; use “Save everything”, and share that file");
            return Err(Error::Input(cause));
        }
        let name = scene.source.origin.as_ref().map_or(scene.name(), |origin| &origin.scene);
        let mut pairs = Vec::new();
        let query = if let Ok(text) = built_in(name) {
            differences("", &Scene::named(name, text, &[])?.table()?, &scene.table()?, &mut pairs);
            format!("?scene={name}")
        } else {
            pairs.push(("text", scene.source.text.to_string()));
            String::new()
        };
        pairs.extend((self.backend != BackendKind::Auto).then(|| ("backend", self.backend.name().into())));
        let Scale { particles, cloth } = self.scale;
        pairs.extend((self.scale != Scale::AS_WRITTEN).then(|| ("scale", format!("{particles},{cloth}"))));

        let pairs = pairs.iter().map(|(name, value)| format!("{name}={}", utf8_percent_encode(value, ESCAPED)));
        let fragment = Vec::from_iter(pairs).join("&");
        let link = if fragment.is_empty() { query } else { format!("{query}#{fragment}") };
        require_short(&link).map(|()| link)
    }
}

fn read_override(key: &str, value: Option<&str>) -> Result<Override> {
    if key.split('.').count() > DEEPEST_KEY {
        return Err(refuse(key, format!("a key has at most {DEEPEST_KEY} parts")));
    }
    let set = Override::new(format!("the link's `{}`", excerpt(key)), key, value.unwrap_or_default());
    Ok(Override { value: value.and(set.value), ..set })
}

fn read_backend(name: &str) -> Result<BackendKind> {
    let kinds = BackendKind::CONCRETE.into_iter().chain([BackendKind::Auto]);
    let names = Vec::from_iter(kinds.clone().map(BackendKind::name));
    let unknown = || refuse("backend", format!("there is no `{}`; {}", excerpt(name), suggest(&excerpt(name), &names)));
    kinds.clone().find(|kind| kind.name() == name).ok_or_else(unknown)
}

fn read_scale(text: &str) -> Result<Scale> {
    let factor = |text: &str| text.parse().ok().filter(|factor: &f64| factor.is_finite() && *factor > 0.0);
    let scale = text.split_once(',').and_then(|(first, second)| factor(first).zip(factor(second)));
    let wrong = || refuse("scale", "write two positive factors, for particles and for cloth, as in `scale=1,4`");
    scale.map(|(particles, cloth)| Scale { particles, cloth }).ok_or_else(wrong)
}

/// Adds the `set` and `unset` pairs that turn one table into another. `prefix` is their dotted key, with its last dot.
fn differences(prefix: &str, old: &Table, new: &Table, pairs: &mut Vec<(&'static str, String)>) {
    pairs.extend(old.keys().filter(|key| !new.contains_key(*key)).map(|key| ("unset", format!("{prefix}{key}"))));
    for (key, value) in new {
        difference(&format!("{prefix}{key}"), old.get(key), value, pairs);
    }
}

fn difference(key: &str, old: Option<&Value>, new: &Value, pairs: &mut Vec<(&'static str, String)>) {
    // A key that the user named, such as that of a group, may not be fit for a dotted path.
    let is_plain = |table: &Table| {
        table
            .keys()
            .all(|key| key.chars().all(|letter| letter.is_ascii_lowercase() || letter == '_') && !key.is_empty())
    };
    match (old, new) {
        (Some(old), _) if old == new => {}
        (Some(Value::Table(old)), Value::Table(new)) if is_plain(old) && is_plain(new) => {
            differences(&format!("{key}."), old, new, pairs)
        }
        (Some(Value::Array(old)), Value::Array(new)) if old.len() == new.len() && new.iter().all(Value::is_table) => {
            for (nth, (old, new)) in old.iter().zip(new).enumerate() {
                difference(&format!("{key}.{nth}"), Some(old), new, pairs);
            }
        }
        _ => pairs.push(("set", format!("{key}={new}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::scene::BUILT_IN;
    use crate::io::scene::edit::Edit;

    fn written(scene: Scene) -> Result<String> {
        Link { scene, backend: BackendKind::Auto, scale: Scale::AS_WRITTEN, ignored: Vec::new() }.write()
    }

    fn refusal(link: &str) -> String {
        Link::read(link).err().unwrap().to_string()
    }

    #[test]
    fn a_built_in_scene_goes_as_its_name_and_the_keys_that_changed() {
        assert_eq!(written(Scene::load("flag").unwrap()).unwrap(), "?scene=flag");
        let link = "?scene=flag#set=cloth.0.friction=0.125&backend=cpu&scale=1,4";
        assert_eq!(Link::read(link).unwrap().write().unwrap(), link);
    }

    #[test]
    fn every_edited_scene_comes_back_from_its_link() {
        let edits = [
            Edit::Set("title".into(), Some("<b>&amp; #1 = 100% + \"é\"\n?".into())),
            Edit::Set("about".into(), None),
            Edit::Add("collider", "shape = 'sphere'\nradius = 0.5".into()),
        ];
        let own = Scene::from_toml("# Mine & only mine\n[[cloth]]\ngrid = { vertices = [3, 3] }").unwrap();
        for scene in BUILT_IN.iter().map(|(name, _)| Scene::load(name).unwrap()).chain([own]) {
            let scene = scene.edited(&edits).unwrap();
            let back = Link::read(&written(scene.clone()).unwrap()).unwrap();
            assert_eq!(format!("{:?}", back.scene.description), format!("{:?}", scene.description));
            assert!(back.ignored.is_empty());
        }
    }

    #[test]
    fn a_wrong_link_is_refused_with_the_place_and_the_cause() {
        assert!(refusal("?scene=flga").contains("did you mean `flag`"));
        assert!(refusal("?scene=flag#set=cloth.0.densty=1").starts_with("the link's `cloth.0.densty`: unknown key"));
        assert!(refusal("?scene=flag&text=").contains("already has a scene"));
        assert!(refusal("#text=%ff").contains("not UTF-8"));
        assert!(refusal("#scale=1,NaN").contains("two positive factors"));
        assert!(refusal("#backend=gup").starts_with("the link's `backend`"));
        assert!(refusal(&format!("#set={}b=1", "a.".repeat(40_000))).contains("at most 16 parts"));
        assert_eq!(Link::read("?scene=flag&from=chat").unwrap().ignored, ["from"]);
    }

    #[test]
    fn a_link_past_the_limit_is_neither_read_nor_written() {
        let comment = |length: usize| format!("#text=%23{}", "x".repeat(length - 9));
        assert!(Link::read(&comment(LONGEST)).is_ok());
        assert!(refusal(&comment(LONGEST + 1)).contains("100,001 characters, and the most is 100,000"));
        assert!(written(Scene::from_toml(&format!("#{}", "x".repeat(LONGEST))).unwrap()).is_err());
    }

    #[test]
    fn a_scene_that_names_a_file_has_no_link() {
        let scene = Scene::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/pennant.obj")).unwrap();
        assert!(written(scene).unwrap_err().to_string().contains("cannot carry the file"));
    }
}
