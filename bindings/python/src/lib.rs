//! The native half of the Python package. The other half, in `muslin/`, checks arrays and is what users call.

mod scene;
mod simulation;

use numpy::PyReadonlyArrayDyn;
use pyo3::prelude::*;

pyo3::import_exception!(muslin._errors, InputError);
pyo3::import_exception!(muslin._errors, DeviceError);
pyo3::import_exception!(muslin._errors, BlowUpError);
pyo3::import_exception!(muslin._errors, Error);

fn raise(error: muslin::Error) -> PyErr {
    let message = error.to_string();
    match error {
        muslin::Error::Input(_) | muslin::Error::Key(_) => InputError::new_err(message),
        muslin::Error::Device(_) => DeviceError::new_err(message),
        muslin::Error::BlowUp { .. } => BlowUpError::new_err(message),
        _ => Error::new_err(message),
    }
}

type Array<'py, T> = PyReadonlyArrayDyn<'py, T>;

fn values<T: numpy::Element + Copy>(array: &Array<T>) -> Vec<T> {
    array.as_array().iter().copied().collect()
}

/// Values in groups of `N`. The Python half has checked the array's shape.
fn rows<T: Copy, const N: usize>(values: Vec<T>) -> Vec<[T; N]> {
    values.as_chunks().0.to_vec()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::scene::{Mesh, Scene};
    #[pymodule_export]
    use super::simulation::{Simulation, Snapshot};
}
