//! An array that may be too long for one binding. It lies in several buffers, and a shader binds them all.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;

use super::shader::Resources;
use super::{Gpu, Pending};
use crate::error::Result;

/// How a shader knows a long array: it calls `load_NAME(index)` and `store_NAME(index, value)`.
#[derive(Clone, Copy)]
pub struct Declaration {
    pub name: &'static str,
    /// The WGSL type of an element.
    pub element: &'static str,
    /// The parts take the bindings from this one on.
    pub first_binding: usize,
}

pub struct LongArray<T> {
    declaration: Declaration,
    /// Each part's name in the shader, and its buffer.
    parts: Vec<(String, wgpu::Buffer)>,
    /// The elements in each part but the last.
    part_length: usize,
    element: PhantomData<T>,
}

impl Declaration {
    /// The bindings and the two functions.
    pub fn wgsl(self, parts: usize, part_length: usize) -> String {
        let Self { name, element, first_binding } = self;
        let mut bindings = String::new();
        let mut loads = String::new();
        let mut stores = String::new();
        for part in 0..parts {
            let binding = first_binding + part;
            bindings +=
                &format!("@group(0) @binding({binding}) var<storage, read_write> {name}_{part}: array<{element}>;\n");
            let place = format!("{name}_{part}[index - {}u]", part * part_length);
            let guard =
                if part + 1 < parts { format!("if index < {}u", (part + 1) * part_length) } else { String::new() };
            loads += &format!("{guard} {{ return {place}; }}\n");
            stores += &format!("{guard} {{ {place} = value; return; }}\n");
        }
        format!(
            "{bindings}
            fn load_{name}(index: u32) -> {element} {{ {loads} }}
            fn store_{name}(index: u32, value: {element}) {{ {stores} }}\n"
        )
    }
}

impl<T: Pod + Send> LongArray<T> {
    pub fn new(gpu: &Gpu, label: &str, declaration: Declaration, length: usize) -> Result<Self> {
        let part_length = gpu.most_in_a_binding::<T>();
        let part = |(number, first): (usize, usize)| {
            Ok((format!("{}_{number}", declaration.name), gpu.storage::<T>(label, part_length.min(length - first))?))
        };
        let parts = (0..length.max(1)).step_by(part_length).enumerate().map(part).collect::<Result<_>>()?;
        Ok(Self { declaration, parts, part_length, element: PhantomData })
    }

    pub fn wgsl(&self) -> String {
        self.declaration.wgsl(self.parts.len(), self.part_length)
    }

    pub fn resources(&self) -> Resources<'_> {
        self.parts.iter().map(|(name, buffer)| (name.as_str(), buffer.as_entire_binding())).collect()
    }

    pub fn read(&self, gpu: &Gpu, elements: Range<usize>) -> Pending<Vec<T>> {
        Pending::concat(self.pieces(elements).map(|(buffer, own)| gpu.read(buffer, own.start, own.len())))
    }

    pub fn write(&self, gpu: &Gpu, first: usize, mut values: &[T]) {
        for (buffer, own) in self.pieces(first..first + values.len()) {
            gpu.write(buffer, own.start, &values[..own.len()]);
            values = &values[own.len()..];
        }
    }

    /// Sets every byte to zero.
    pub fn clear(&self, gpu: &Gpu) {
        let mut encoder = gpu.encoder();
        self.parts.iter().for_each(|(_, buffer)| encoder.clear_buffer(buffer, 0, None));
        gpu.submit(encoder);
    }

    /// Each buffer that holds some of these elements, and where in it they are.
    fn pieces(&self, elements: Range<usize>) -> impl Iterator<Item = (&wgpu::Buffer, Range<usize>)> {
        let each = (0..).step_by(self.part_length).zip(&self.parts).map(move |(first, (_, buffer))| {
            let [start, end] = [elements.start, elements.end].map(|at| at.saturating_sub(first).min(self.part_length));
            (buffer, start..end)
        });
        each.filter(|(_, own)| !own.is_empty())
    }
}
