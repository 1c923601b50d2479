//! How a call ends, and the library as a whole.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use scanlore::{Error, io, threads};

/// How a call ended. Unless it is OK, `scanlore_last_error` says why.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum ScanloreStatus {
    /// It worked.
    Ok,
    /// A pointer is null or misaligned, or a size, index or constant is out of range.
    Argument,
    /// The system could not open, read or write a file.
    File,
    /// The data or the settings cannot be used.
    Input,
    /// A fault in the library. Free the handles that the call was given.
    Internal,
}

pub(crate) struct Failure(ScanloreStatus, String);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub(crate) fn argument(cause: impl Into<String>) -> Self {
        Self(ScanloreStatus::Argument, cause.into())
    }
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        let is_file = matches!(error, Error::Io(io::Error::Io { .. } | io::Error::Target { .. }));
        Self(if is_file { ScanloreStatus::File } else { ScanloreStatus::Input }, error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The body of every function that can fail. No panic gets past it.
pub(crate) fn guard(body: impl FnOnce() -> Outcome) -> ScanloreStatus {
    let Failure(status, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return ScanloreStatus::Ok,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Failure(ScanloreStatus::Internal, format!("internal fault: {}", cause.unwrap_or("unknown")))
        }
    };
    // A call from a destructor may outlive the thread's storage.
    let _ = LAST_ERROR.try_with(|last| last.replace(c_text(&message)));
    status
}

/// Runs work on the library's threads.
pub(crate) fn parallel<T: Send, E: Into<Error> + Send>(work: impl FnOnce() -> Result<T, E> + Send) -> Outcome<T> {
    Ok(threads::run(work)??)
}

pub(crate) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// Why this thread's last failed call failed, in UTF-8. It is never null, and lasts until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn scanlore_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn scanlore_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Sets the number of threads for later calls, with 0 for one a core, and ends the present ones.
/// So call it last, too, before unloading the library or checking for leaks.
#[unsafe(no_mangle)]
pub extern "C" fn scanlore_set_threads(count: usize) -> ScanloreStatus {
    guard(|| Ok(threads::set(count)?))
}
