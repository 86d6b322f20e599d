//! What a cloth is made of: its stiffnesses along each thread, and the preset fabrics.

use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::Cloth;
use super::keys::{Described, Form, table};
use super::values::words;

/// A property of cloth that may differ between its threads, such as a stiffness.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Directional<T> {
    /// The same in every direction.
    Same(f64),
    /// One value for each direction of the weave.
    Woven(T),
}

table!(
    /// The stretch stiffnesses of woven cloth, with no Poisson effect. One that is left out is the material's.
    WovenStretch {
        /// The modulus along the warp.
        warp: Option<f64> = None => positive(5.0..=5000.0).unit("N/m"),
        /// The modulus along the weft.
        weft: Option<f64> = None => positive(5.0..=5000.0).unit("N/m"),
        /// The shear modulus. A strip that is cut on the bias has about four times this.
        shear: Option<f64> = None => positive(5.0..=500.0).unit("N/m"),
    }
);

table!(
    /// The bending rigidities of woven cloth. One that is left out is the material's.
    WovenBend {
        /// The rigidity against curving the warp.
        warp: Option<f64> = None => positive(1e-7..=1e-2).unit("N m"),
        /// The rigidity against curving the weft.
        weft: Option<f64> = None => positive(1e-7..=1e-2).unit("N m"),
    }
);

table!(
    /// The fractions of their lengths that the threads of woven cloth lose.
    WovenShrink {
        /// The fraction that the warp loses.
        warp: f64 = 0.0 => fraction(),
        /// The fraction that the weft loses.
        weft: f64 = 0.0 => fraction(),
    }
);

words!(
    /// A preset fabric.
    Material { Silk = "silk", Cotton = "cotton", Wool = "wool", Denim = "denim", Leather = "leather", Rubber = "rubber" }
);

/// A cloth's physical parameters, after its material has supplied those that its keys leave out.
#[derive(Clone, Copy, Debug)]
pub struct Fabric {
    pub density: f64,
    /// For the warp and the weft. Both are zero, or neither.
    pub bend: [f64; 2],
    /// For the warp, the weft and shear.
    pub stretch: Option<[f64; 3]>,
    pub damping: f64,
}

/// The moduli that are the same in every direction.
fn isotropic(modulus: f64) -> [f64; 3] {
    [modulus, modulus, modulus / 2.0]
}

impl Material {
    /// `docs/cloth.md` cites the measurements.
    fn fabric(self) -> Fabric {
        let (density, bend, stretch, damping) = match self {
            Self::Silk => (0.034, [6e-7; 2], [4340.0, 4340.0, 21.0], 5.0),
            Self::Cotton => (0.175, [1e-5; 2], [5360.0, 5360.0, 158.0], 10.0),
            Self::Wool => (0.162, [7.6e-6, 3.9e-6], [7000.0, 2000.0, 33.0], 20.0),
            Self::Denim => (0.324, [9.7e-5, 6.4e-5], [8890.0, 8890.0, 50.0], 30.0),
            Self::Leather => (0.9, [5e-4; 2], isotropic(86_000.0), 50.0),
            Self::Rubber => (0.475, [1.8e-5; 2], isotropic(634.0), 10.0),
        };
        Fabric { density, bend, stretch: Some(stretch), damping }
    }
}

impl Cloth {
    /// The cloth's parameters. The error is a key and the cause.
    pub(crate) fn fabric(&self) -> Result<Fabric, (&'static str, String)> {
        let preset = self.material.map(Material::fabric);
        let plain = preset.unwrap_or(Fabric { density: 0.2, bend: [1e-5; 2], stretch: None, damping: 0.0 });
        let bend = match &self.bend {
            None => plain.bend,
            Some(Directional::Same(rigidity)) => [*rigidity; 2],
            Some(Directional::Woven(own)) => complete("bend", [own.warp, own.weft], preset.map(|preset| preset.bend))?,
        };
        let stretch = match &self.stretch {
            None => plain.stretch,
            Some(Directional::Same(modulus)) => Some(isotropic(*modulus)),
            Some(Directional::Woven(own)) => Some(complete("stretch", [own.warp, own.weft, own.shear], plain.stretch)?),
        };
        Ok(Fabric {
            density: self.density.unwrap_or(plain.density),
            bend,
            stretch,
            damping: self.damping.unwrap_or(plain.damping),
        })
    }
}

/// Fills the gaps in a woven stiffness from the material's.
fn complete<const N: usize>(
    key: &'static str,
    given: [Option<f64>; N],
    preset: Option<[f64; N]>,
) -> Result<[f64; N], (&'static str, String)> {
    let mut all = [0.0; N];
    for (nth, name) in ["warp", "weft", "shear"].into_iter().enumerate().take(N) {
        let missing = || (key, format!("`{key}` lacks `{name}`; give it, or a `material` to take it from"));
        all[nth] = given[nth].or(preset.map(|preset| preset[nth])).ok_or_else(missing)?;
    }
    Ok(all)
}

impl<T> From<f64> for Directional<T> {
    fn from(value: f64) -> Self {
        Self::Same(value)
    }
}

impl<T: Described> Described for Directional<T> {
    fn form() -> Form {
        Form::Either(vec![Form::Number, T::form()])
    }
}

/// Serde's untagged enums would hide which key of the table is wrong.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Directional<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct NumberOrTable<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for NumberOrTable<T> {
            type Value = Directional<T>;

            fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str("a number, or a table with `warp` and `weft`")
            }

            fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
                Ok(number.into())
            }

            fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
                Ok((number as f64).into())
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(table)).map(Directional::Woven)
            }
        }
        input.deserialize_any(NumberOrTable(PhantomData))
    }
}
