//! Discovering classes, and labelling further clouds with them.

use std::ffi::c_char;

use scanlore::{Classifier, Discovered, Discovery, Labels, Settings};

use crate::arguments::{self, changeable, check, create, free, given, slice};
use crate::catalogue::ScanloreCatalogue;
use crate::points::{ScanlorePoints, expect_count};
use crate::status::{Failure, Outcome, ScanloreStatus, guard, parallel};

/// The result of discovery.
pub struct ScanloreDiscovery(Discovered);

/// Labels one cloud after another with the classes of a catalogue.
pub struct ScanloreClassifier(Classifier);

/// Finds the classes that `count` clouds share. `settings` is null, or JSON such as `{"classes": 30}`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_discover(
    clouds: *const ScanlorePoints,
    count: usize,
    settings: *const c_char,
    out: *mut *mut ScanloreDiscovery,
) -> ScanloreStatus {
    guard(|| unsafe {
        create(out, || {
            let stages = Discovery::new(Settings::from_keys(arguments::settings(settings, "settings")?)?);
            let clouds =
                slice(clouds, count, "clouds")?.iter().map(|points| points.cloud()).collect::<Outcome<Vec<_>>>()?;
            parallel(|| stages.discover(&clouds)).map(ScanloreDiscovery)
        })
    })
}

/// Copies the class and the instance of each of the `count` points of one cloud. 0 is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_discovery_labels(
    discovery: *const ScanloreDiscovery,
    cloud: usize,
    classes: *mut u32,
    instances: *mut u32,
    count: usize,
) -> ScanloreStatus {
    guard(|| unsafe {
        let all = &given(discovery, "discovery")?.0.labels;
        let labels = all
            .get(cloud)
            .ok_or_else(|| Failure::argument(format!("there is no cloud {cloud} among {}", all.len())))?;
        copy(labels, classes, instances, count)
    })
}

/// Makes a catalogue of the classes that were found. It outlives the discovery.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_discovery_catalogue(
    discovery: *const ScanloreDiscovery,
    out: *mut *mut ScanloreCatalogue,
) -> ScanloreStatus {
    guard(|| unsafe { create(out, || Ok(ScanloreCatalogue::new(given(discovery, "discovery")?.0.catalogue.clone()))) })
}

/// Frees it. Null is allowed, as for every handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_discovery_free(discovery: *mut ScanloreDiscovery) {
    unsafe { free(discovery) }
}

/// Makes a classifier with its own copy of a catalogue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_classifier_new(
    catalogue: *const ScanloreCatalogue,
    out: *mut *mut ScanloreClassifier,
) -> ScanloreStatus {
    guard(|| unsafe {
        create(out, || Ok(ScanloreClassifier(Classifier::new(given(catalogue, "catalogue")?.inner.clone())?)))
    })
}

/// Writes the class and the instance of each of the `count` points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_classify(
    classifier: *mut ScanloreClassifier,
    points: *const ScanlorePoints,
    classes: *mut u32,
    instances: *mut u32,
    count: usize,
) -> ScanloreStatus {
    guard(|| unsafe {
        let (classifier, cloud) = (changeable(classifier, "classifier")?, given(points, "points")?.cloud()?);
        copy(parallel(|| classifier.0.classify(&cloud))?, classes, instances, count)
    })
}

/// Frees it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scanlore_classifier_free(classifier: *mut ScanloreClassifier) {
    unsafe { free(classifier) }
}

unsafe fn copy(labels: &Labels, classes: *mut u32, instances: *mut u32, count: usize) -> Outcome {
    expect_count(count, labels.classes.len())?;
    if count > 0 {
        check(classes, "classes").and(check(instances, "instances"))?;
        unsafe {
            classes.copy_from_nonoverlapping(labels.classes.as_ptr(), count);
            instances.copy_from_nonoverlapping(labels.instances.as_ptr(), count);
        }
    }
    Ok(())
}
