//! Catalogues.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use scanlore::files;
use scanlore::inference::Entry;

use crate::arrays::Any;
use crate::calls::exception;

/// Classes, with all that is needed to find them again. `Catalogue(text)` reads its JSON.
#[pyclass(module = "scanlore")]
pub(crate) struct Catalogue(pub(crate) scanlore::Catalogue);

#[pymethods]
impl Catalogue {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        scanlore::Catalogue::from_json(json).map(Self).map_err(exception)
    }

    /// Reads a `catalogue.json`.
    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        files::read_catalogue(&path).map(Self).map_err(exception)
    }

    /// Writes it whole or not at all, in the place of any file of that name.
    fn save(&self, path: PathBuf) -> PyResult<()> {
        files::write_whole(&path, self.to_json()?.as_bytes()).map_err(exception)
    }

    /// The text of its file.
    fn to_json(&self) -> PyResult<String> {
        self.0.to_json().map_err(exception)
    }

    /// A copy of each class, with the keys of the file.
    #[getter]
    fn classes<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        Ok(pythonize::pythonize(py, &self.0.classes)?)
    }

    /// Names a class. Classes with one name merge.
    fn name(&mut self, rank: u32, name: String) -> PyResult<()> {
        self.entry(rank).map(|entry| entry.name = name)
    }

    /// Sets a class aside, so that its points get class 0.
    #[pyo3(signature = (rank, hidden = true))]
    fn hide(&mut self, rank: u32, hidden: bool) -> PyResult<()> {
        self.entry(rank).map(|entry| entry.hidden = hidden)
    }

    /// For pickling.
    fn __getnewargs__(&self) -> PyResult<(String,)> {
        Ok((self.to_json()?,))
    }
}

impl Catalogue {
    fn entry(&mut self, rank: u32) -> PyResult<&mut Entry> {
        let entry = self.0.classes.iter_mut().find(|entry| entry.rank == rank);
        entry.ok_or_else(|| PyValueError::new_err(format!("there is no class of rank {rank}")))
    }
}
