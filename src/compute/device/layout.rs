//! Declares Rust structs that shaders read, and checks their layouts against WGSL in tests.

/// Declares plain structs, and a `LAYOUTS` for tests to compare with the WGSL structs of the same names. A field whose
/// name starts with `padding` has no WGSL counterpart.
macro_rules! shader_structs {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $kind:ty),* $(,)? })*) => {
        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
            pub struct $name {
                $(pub $field: $kind,)*
            }
        )*

        #[cfg(test)]
        pub const LAYOUTS: &[$crate::compute::device::layout::Layout] = &[$($crate::compute::device::layout::Layout {
            name: stringify!($name),
            size: size_of::<$name>(),
            offsets: &[$((stringify!($field), std::mem::offset_of!($name, $field))),*],
        }),*];
    };
}
pub(crate) use shader_structs;

/// The size and field offsets of a Rust struct, in bytes.
#[cfg(test)]
pub struct Layout {
    pub name: &'static str,
    pub size: usize,
    pub offsets: &'static [(&'static str, usize)],
}

#[cfg(test)]
impl Layout {
    pub fn assert_matches(&self, modules: &[naga::Module]) {
        let mut types = modules.iter().flat_map(|module| module.types.iter());
        let twin = types.find(|(_, twin)| twin.name.as_deref() == Some(self.name)).map(|(_, twin)| &twin.inner);
        let Some(naga::TypeInner::Struct { members, span }) = twin else { panic!("no shader has a {}", self.name) };
        let theirs: Vec<_> =
            members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
        let ours: Vec<_> = self.offsets.iter().copied().filter(|(name, _)| !name.starts_with("padding")).collect();
        assert_eq!((ours, self.size), (theirs, *span as usize), "{}", self.name);
    }
}

/// The value of a WGSL `const`, which must be one number of a stated type.
#[cfg(test)]
pub fn constant(modules: &[naga::Module], name: &str) -> f32 {
    let value = |module: &naga::Module| {
        let (_, constant) = module.constants.iter().find(|(_, constant)| constant.name.as_deref() == Some(name))?;
        match module.global_expressions[constant.init] {
            naga::Expression::Literal(naga::Literal::U32(value)) => Some(value as f32),
            naga::Expression::Literal(naga::Literal::F32(value)) => Some(value),
            _ => None,
        }
    };
    modules.iter().find_map(value).unwrap_or_else(|| panic!("no shader has a {name}"))
}
