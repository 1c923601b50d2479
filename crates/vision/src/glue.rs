//! Between our types and OpenCV's.

use opencv::boxed_ref::BoxedRef;
use opencv::core::{DataType, Mat};
use rayon::prelude::*;
use scanlore_camera::{Image, Level, Window};
use scanlore_object::{Model, Section};

pub(crate) fn as_mat<T: DataType>(image: &Image<T>) -> opencv::Result<BoxedRef<'_, Mat>> {
    Mat::new_rows_cols_with_data(image.size()[1] as i32, image.size()[0] as i32, image.pixels())
}

/// The intensities in a window.
pub(crate) fn grey(level: &Level, window: &Window) -> Image<u8> {
    Image::from_fn(window.size(), |[x, y]| level.texels[[window.x.start + x, window.y.start + y]].intensity)
}

pub(crate) fn sections<T: Section + Send>(models: &[Model]) -> Result<Vec<T>, scanlore_object::Error> {
    models.par_iter().map(Model::section).collect()
}

pub(crate) fn in_section<T: Section>(cause: opencv::Error) -> scanlore_object::Error {
    scanlore_object::Error::Section { name: T::NAME, cause: cause.message }
}

pub(crate) fn in_cue<T: Section>(cause: opencv::Error) -> scanlore_perception::Error {
    scanlore_perception::Error::Cue { name: T::NAME.into(), cause: cause.message }
}
