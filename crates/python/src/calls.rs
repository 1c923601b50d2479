//! Running Rust's work for Python: without the GIL, stopping on Ctrl-C, and with errors as exceptions.

use std::ops::ControlFlow;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use scanlore::{Error, Watch, features, io, threads};
use serde::de::DeserializeOwned;

/// How often a long call looks for Ctrl-C.
const POLL: Duration = Duration::from_millis(40);

pub(crate) fn exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = error.to_string();
    match error {
        // What a descriptor in Python raised.
        Error::Features(features::Error::Other(cause)) => {
            cause.downcast().map_or(PyValueError::new_err(message), |own| *own)
        }
        // With a number, Python picks the subclass.
        Error::Io(io::Error::Io { cause, .. }) => PyOSError::new_err((cause.raw_os_error(), message)),
        Error::Io(io::Error::Target { .. }) | Error::Threads(_) => PyOSError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

/// Runs work of a fraction of a second, which may borrow.
pub(crate) fn briefly<T: Send>(py: Python, work: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
    py.detach(|| threads::run(work)?).map_err(exception)
}

/// Runs long work. On Ctrl-C this returns at once, and the work ends by itself at its next stage.
pub(crate) fn at_length<T: Send + 'static>(
    py: Python,
    work: impl FnOnce(&mut Watch) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    with_shared(py, Arc::new(Mutex::new(())), |(), watch| work(watch))
}

/// The same on a value that calls take turns with. It is locked outside the pool, whose threads must never wait.
pub(crate) fn with_shared<S: Send + 'static, T: Send + 'static>(
    py: Python,
    shared: Arc<Mutex<S>>,
    work: impl FnOnce(&mut S, &mut Watch) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let (is_cancelled, (sender, mut receiver)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
    let flag = is_cancelled.clone();
    let thread = std::thread::Builder::new().spawn(move || {
        let listener =
            |_, _| if flag.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        let value = &mut *lock(&shared);
        drop(sender.send(threads::run(|| work(value, &mut Watch::new(&listener))).and_then(|result| result)));
    })?;
    loop {
        let waiting = &mut receiver;
        match py.detach(move || waiting.recv_timeout(POLL)) {
            Ok(result) => return result.map_err(exception),
            Err(RecvTimeoutError::Timeout) => {
                py.check_signals().inspect_err(|_| is_cancelled.store(true, Ordering::Relaxed))?
            }
            Err(RecvTimeoutError::Disconnected) => resume_unwind(thread.join().err().unwrap_or(Box::new("no result"))),
        }
    }
}

/// Runs brief work on a value that Python's threads take turns with.
pub(crate) fn briefly_with<S: Send, T: Send>(
    py: Python,
    shared: &Mutex<S>,
    work: impl FnOnce(&mut S) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let locked = || {
        let value = &mut *lock(shared);
        threads::run(|| work(value))?
    };
    py.detach(locked).map_err(exception)
}

fn lock<S>(shared: &Mutex<S>) -> MutexGuard<'_, S> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keyword arguments as the keys of a settings file.
pub(crate) fn keys<T: DeserializeOwned + Default>(keywords: Option<&Bound<PyDict>>) -> PyResult<T> {
    let read = keywords.map(|keywords| pythonize::depythonize(keywords.as_any()));
    read.unwrap_or_else(|| Ok(T::default())).map_err(|error| PyValueError::new_err(format!("in the settings: {error}")))
}

/// Sets the number of threads for later calls, with 0 for one a core.
#[pyfunction]
pub(crate) fn set_threads(py: Python, count: usize) -> PyResult<()> {
    py.detach(|| threads::set(count)).map_err(exception)
}
