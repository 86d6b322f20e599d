//! Rules for single values. Each message goes on from the key's name: "`dt` must be …".

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::file::Mass;
use crate::text::{grouped, suggest};

/// A value made of numbers, so that one rule serves a number, a vector and a list.
pub trait Numbers {
    fn numbers(&self) -> &[f64];
}

impl Numbers for f64 {
    fn numbers(&self) -> &[f64] {
        std::slice::from_ref(self)
    }
}

impl<const N: usize> Numbers for [f64; N] {
    fn numbers(&self) -> &[f64] {
        self
    }
}

impl<T: Numbers> Numbers for Option<T> {
    fn numbers(&self) -> &[f64] {
        self.as_ref().map_or(&[], T::numbers)
    }
}

impl Numbers for Mass {
    fn numbers(&self) -> &[f64] {
        match self {
            Self::Same(mass) => mass.numbers(),
            Self::Each(masses) => masses,
        }
    }
}

fn require<T: Numbers, E: Error>(value: T, rule: &str, holds: impl Fn(f64) -> bool) -> Result<T, E> {
    match value.numbers().iter().find(|&&number| !holds(number)) {
        Some(wrong) => Err(E::custom(format!("must be {rule}, not {wrong}"))),
        None => Ok(value),
    }
}

pub fn positive<'de, D: Deserializer<'de>, T: Deserialize<'de> + Numbers>(input: D) -> Result<T, D::Error> {
    require(T::deserialize(input)?, "more than 0", |number| number > 0.0)
}

pub fn non_negative<'de, D: Deserializer<'de>, T: Deserialize<'de> + Numbers>(input: D) -> Result<T, D::Error> {
    require(T::deserialize(input)?, "0 or more", |number| number >= 0.0)
}

pub fn fraction<'de, D: Deserializer<'de>, T: Deserialize<'de> + Numbers>(input: D) -> Result<T, D::Error> {
    require(T::deserialize(input)?, "from 0 to 1", |number| (0.0..=1.0).contains(&number))
}

/// Counts are read as floats, so that `1e6` will do for a million.
pub trait Counts: Sized {
    type Read: Numbers + for<'de> Deserialize<'de>;
    fn narrow(read: Self::Read) -> Self;
}

impl Counts for u32 {
    type Read = f64;
    fn narrow(read: f64) -> Self {
        read as u32
    }
}

impl<const N: usize> Counts for [u32; N]
where
    [f64; N]: for<'de> Deserialize<'de>,
{
    type Read = [f64; N];
    fn narrow(read: [f64; N]) -> Self {
        read.map(u32::narrow)
    }
}

pub fn whole<'de, const LEAST: u32, const MOST: u32, D: Deserializer<'de>, T: Counts>(input: D) -> Result<T, D::Error> {
    let rule = format!("a whole number from {LEAST} to {}", grouped(MOST.into()));
    let holds = |number: f64| number.fract() == 0.0 && (f64::from(LEAST)..=f64::from(MOST)).contains(&number);
    require(T::Read::deserialize(input)?, &rule, holds).map(T::narrow)
}

pub fn duration<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    let value = toml::Value::deserialize(input)?;
    let seconds = match &value {
        toml::Value::String(text) => parse_duration(text),
        number => parse_duration(&number.to_string()),
    };
    let rule = "must be from 1e-9 to 1e9 seconds, written like 0.02, \"1/50\", \"20 ms\" or \"50 Hz\"";
    seconds.ok_or_else(|| D::Error::custom(format!("{rule}, not {value}")))
}

/// Seconds, from `0.02`, `1/50`, `20 ms` or `50 Hz`.
pub fn parse_duration(text: &str) -> Option<f64> {
    let text = text.trim().to_lowercase();
    let amount = text.trim_end_matches(char::is_alphabetic);
    let (above, below) = amount.split_once('/').unwrap_or((amount, "1"));
    let number = above.trim().parse::<f64>().ok()? / below.trim().parse::<f64>().ok()?;
    let seconds = match &text[amount.len()..] {
        "" | "s" => number,
        "ms" => number / 1e3,
        "µs" | "us" => number / 1e6,
        "hz" => 1.0 / number,
        _ => return None,
    };
    (1e-9..=1e9).contains(&seconds).then_some(seconds)
}

/// `1000`, `1e3`, `1k` or `2.5M`.
pub fn parse_count(text: &str) -> Option<u64> {
    let scaled = text.trim().replace(['k', 'K'], "e3").replace(['m', 'M'], "e6").replace(['g', 'G'], "e9");
    scaled
        .parse::<f64>()
        .ok()
        .filter(|count| (0.0..1e18).contains(count) && count.fract() == 0.0)
        .map(|count| count as u64)
}

/// One of a few words.
pub trait Named: Copy + PartialEq {
    fn choices() -> Vec<(&'static str, Self)>;

    fn word(self) -> &'static str {
        Self::choices().into_iter().find(|&(_, choice)| choice == self).expect("every choice has a word").0
    }

    /// Letter case, and `_` for `-`, make no difference.
    fn from_word(word: &str) -> Result<Self, String> {
        let (choices, plain) = (Self::choices(), word.to_lowercase().replace('_', "-"));
        choices.iter().find(|(name, _)| name.replace('_', "-") == plain).map(|&(_, choice)| choice).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            format!("cannot be `{word}`; {}", suggest(&plain, &names))
        })
    }
}

/// An enum whose variants are each written as a word.
macro_rules! words {
    ($name:ident { $($variant:ident = $word:literal),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name {
            $($variant,)*
        }

        impl $crate::scene::values::Named for $name {
            fn choices() -> Vec<(&'static str, Self)> {
                vec![$(($word, Self::$variant),)*]
            }
        }
    };
}
pub(super) use words;

impl<T: Named> Named for Option<T> {
    fn choices() -> Vec<(&'static str, Self)> {
        T::choices().into_iter().map(|(name, choice)| (name, Some(choice))).collect()
    }
}

pub fn by_name<'de, D: Deserializer<'de>, T: Named>(input: D) -> Result<T, D::Error> {
    T::from_word(&String::deserialize(input)?).map_err(D::Error::custom)
}

pub fn by_names<'de, D: Deserializer<'de>, T: Named>(input: D) -> Result<Vec<T>, D::Error> {
    Vec::<String>::deserialize(input)?.iter().map(|word| T::from_word(word).map_err(D::Error::custom)).collect()
}

/// sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Color(pub [u8; 3]);

impl Color {
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue])
    }
}

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
        (digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(Self::hex))
            .ok_or_else(|| format!("must be written \"#rrggbb\", as in \"#e07a5f\", not {text:?}"))
    }
}
