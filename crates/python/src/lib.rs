//! Scanlore for Python: arrays in, arrays out. `scanlore/_native.pyi` has the types, and docs/python.md the manual.

mod arrays;
mod calls;
mod catalogue;
mod discovery;
mod frame;
mod recognition;
mod search;
mod tree;

use pyo3::prelude::*;
use pyo3::types::PyTuple;

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    let cues = &["depth", "sift", "lines", "colour"][..if cfg!(feature = "vision") { 4 } else { 1 }];
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("CUES", PyTuple::new(module.py(), cues)?)?;
    module.add_function(wrap_pyfunction!(calls::set_threads, module)?)?;
    module.add_function(wrap_pyfunction!(tree::normals, module)?)?;
    module.add_function(wrap_pyfunction!(tree::tree, module)?)?;
    module.add_function(wrap_pyfunction!(tree::describe, module)?)?;
    module.add_function(wrap_pyfunction!(discovery::discover, module)?)?;
    module.add_function(wrap_pyfunction!(discovery::classify, module)?)?;
    module.add_class::<tree::Tree>()?;
    module.add_class::<discovery::Labels>()?;
    module.add_class::<discovery::Discovered>()?;
    module.add_class::<discovery::Classifier>()?;
    module.add_class::<catalogue::Catalogue>()?;
    module.add_class::<frame::Frame>()?;
    module.add_class::<recognition::Model>()?;
    module.add_class::<recognition::Estimate>()?;
    module.add_class::<recognition::Tracker>()?;
    module.add_class::<search::Action>()?;
    module.add_class::<search::Search>()
}
