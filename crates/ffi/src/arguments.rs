//! From C's pointers to references, with every check that can be made.

use std::ffi::{CStr, c_char};
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::status::{Failure, Outcome};

pub(crate) fn check<T>(pointer: *const T, name: &str) -> Outcome {
    match pointer {
        _ if pointer.is_null() => Err(Failure::argument(format!("{name} is null"))),
        _ if !pointer.is_aligned() => Err(Failure::argument(format!("{name} is not aligned"))),
        _ => Ok(()),
    }
}

pub(crate) unsafe fn given<'a, T>(pointer: *const T, name: &str) -> Outcome<&'a T> {
    check(pointer, name).map(|()| unsafe { &*pointer })
}

pub(crate) unsafe fn optional<'a, T>(pointer: *const T, name: &str) -> Outcome<Option<&'a T>> {
    (!pointer.is_null()).then(|| unsafe { given(pointer, name) }).transpose()
}

pub(crate) unsafe fn changeable<'a, T>(pointer: *mut T, name: &str) -> Outcome<&'a mut T> {
    check(pointer, name).map(|()| unsafe { &mut *pointer })
}

/// No items need no pointer.
pub(crate) unsafe fn slice<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    span(count, size_of::<T>(), size_of::<T>(), name)?;
    check(pointer, name).map(|()| unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// The bytes from the first of `count` items to the end of the last.
pub(crate) fn span(count: usize, stride: usize, size: usize, name: &str) -> Outcome<usize> {
    if stride < size {
        return Err(Failure::argument(format!("the stride of {name} is {stride} bytes, but must be at least {size}")));
    }
    let bytes = count.checked_sub(1).map_or(Some(0), |gaps| gaps.checked_mul(stride)?.checked_add(size));
    bytes
        .filter(|&bytes| isize::try_from(bytes).is_ok())
        .ok_or_else(|| Failure::argument(format!("{name} is larger than memory")))
}

/// A stride of 0 means that items follow each other.
pub(crate) fn stride_or_packed(stride: usize, size: usize) -> usize {
    if stride == 0 { size } else { stride }
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    check(pointer, name)?;
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| Failure::argument(format!("{name} is not UTF-8")))
}

pub(crate) unsafe fn path<'a>(pointer: *const c_char) -> Outcome<&'a Path> {
    unsafe { text(pointer, "path") }.map(Path::new)
}

/// Null stands for the defaults.
pub(crate) unsafe fn settings<T: DeserializeOwned + Default>(json: *const c_char, name: &str) -> Outcome<T> {
    if json.is_null() {
        return Ok(T::default());
    }
    Ok(serde_json::from_str(unsafe { text(json, name) }?)
        .map_err(|error| scanlore::Error::Keys(format!("{name}: {error}")))?)
}

/// Gives the caller a new handle, or null on failure.
pub(crate) unsafe fn create<T>(out: *mut *mut T, make: impl FnOnce() -> Outcome<T>) -> Outcome {
    check(out, "out")?;
    unsafe { out.write(std::ptr::null_mut()) };
    make().map(|value| unsafe { out.write(Box::into_raw(Box::new(value))) })
}

pub(crate) unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        drop(unsafe { Box::from_raw(handle) });
    }
}
