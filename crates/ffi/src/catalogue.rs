//! Catalogues: their classes, names and files.

use std::ffi::{CString, c_char};

use scanlore::inference::Entry;
use scanlore::{Catalogue, files};

use crate::arguments::{self, changeable, check, create, free, given, text};
use crate::status::{Failure, ScanloreStatus, c_text, guard};

/// Classes, with all that is needed to find them again.
pub struct ScanloreCatalogue {
    pub(crate) inner: Catalogue,
    names: Vec<CString>,
}

/// One class of a catalogue.
#[repr(C)]
pub struct ScanloreClass {
    /// Its place in the ranking, from 1, which is its label in discovery.
    pub rank: u32,
    /// Its label from a classifier: the rank of the first class of its name, or 0 if it is hidden.
    pub id: u32,
    /// Its name, which may be empty. It lasts until the class is named again or the catalogue is freed.
    pub name: *const c_char,
    /// The number of objects that had a part in it.
    pub instances: usize,
    /// The number of points that it had.
    pub points: usize,
    /// From 0 to 1.
    pub plausibility: f32,
    /// A typical member's length, width and height.
    pub size: [f32; 3],
}

impl ScanloreCatalogue {
    pub(crate) fn new(inner: Catalogue) -> Self {
        Self { names: inner.classes.iter().map(|entry| c_text(&entry.name)).collect(), inner }
    }

    fn check_index(&self, index: usize) -> Result<(), Failure> {
        let count = self.names.len();
        if index < count { Ok(()) } else { Err(Failure::argument(format!("there is no class {index} among {count}"))) }
    }
}

/// Reads a `catalogue.json`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_catalogue_load(
    path: *const c_char,
    out: *mut *mut ScanloreCatalogue,
) -> ScanloreStatus {
    guard(|| unsafe { create(out, || Ok(ScanloreCatalogue::new(files::read_catalogue(arguments::path(path)?)?))) })
}

/// Writes it whole or not at all, in the place of any file of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_catalogue_save(
    catalogue: *const ScanloreCatalogue,
    path: *const c_char,
) -> ScanloreStatus {
    guard(|| unsafe {
        Ok(files::write_whole(arguments::path(path)?, given(catalogue, "catalogue")?.inner.to_json()?.as_bytes())?)
    })
}

/// The number of its classes, or 0 for null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_catalogue_count(catalogue: *const ScanloreCatalogue) -> usize {
    unsafe { given(catalogue, "catalogue") }.map_or(0, |catalogue| catalogue.names.len())
}

/// Describes the class at `index`, from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_catalogue_class(
    catalogue: *const ScanloreCatalogue,
    index: usize,
    out: *mut ScanloreClass,
) -> ScanloreStatus {
    guard(|| unsafe {
        let catalogue = given(catalogue, "catalogue")?;
        catalogue.check_index(index).and(check(out, "out"))?;
        let Entry { rank, instances, points, plausibility, size, .. } = catalogue.inner.classes[index];
        let (id, name) = (catalogue.inner.ids()[index], catalogue.names[index].as_ptr());
        out.write(ScanloreClass { rank, id, name, instances, points, plausibility, size });
        Ok(())
    })
}

/// Names the class at `index`, and hides it or not. Classes with one name merge.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_catalogue_name(
    catalogue: *mut ScanloreCatalogue,
    index: usize,
    name: *const c_char,
    hidden: bool,
) -> ScanloreStatus {
    guard(|| unsafe {
        let (name, catalogue) = (text(name, "name")?.to_owned(), changeable(catalogue, "catalogue")?);
        catalogue.check_index(index)?;
        catalogue.names[index] = c_text(&name);
        let entry = &mut catalogue.inner.classes[index];
        (entry.name, entry.hidden) = (name, hidden);
        Ok(())
    })
}

/// Frees it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_catalogue_free(catalogue: *mut ScanloreCatalogue) {
    unsafe { free(catalogue) }
}
