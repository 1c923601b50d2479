//! A pool of threads for front ends that live in another program's process, and so cannot own rayon's global one.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Error;

const MAX_THREADS: usize = 1024;

/// The number of threads that is wanted, or 0 for one a core, and the pool once it has started.
static STATE: Mutex<(usize, Option<Arc<Pool>>)> = Mutex::new((0, None));

struct Pool {
    process: u32,
    // Fields drop in order: the pool tells its threads to end, and then they are waited for.
    pool: ThreadPool,
    _threads: Threads,
}

struct Threads(Vec<JoinHandle<()>>);

impl Drop for Threads {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| drop(thread.join()));
    }
}

/// Runs `work` on the pool, which starts on first use, and again in a process that was forked.
pub fn run<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    let pool = {
        let mut state = state();
        match &state.1 {
            Some(pool) => pool.clone(),
            None => {
                let pool = Arc::new(start(state.0)?);
                state.1.insert(pool).clone()
            }
        }
    };
    Ok(pool.pool.install(work))
}

/// Sets the number of threads for later work, with 0 for one a core. The present ones end with the work that they have.
pub fn set(count: usize) -> Result<(), Error> {
    if count > MAX_THREADS {
        return Err(Error::Setting("the number of threads must be from 0 to 1024"));
    }
    let earlier = std::mem::replace(&mut *state(), (count, None));
    drop(earlier);
    Ok(())
}

fn state() -> MutexGuard<'static, (usize, Option<Arc<Pool>>)> {
    let mut state = STATE.lock().unwrap_or_else(PoisonError::into_inner);
    // A forked child has none of the threads, so it would wait for them for ever.
    std::mem::forget(state.1.take_if(|pool| pool.process != std::process::id()));
    state
}

fn start(count: usize) -> Result<Pool, Error> {
    let mut threads = Vec::new();
    let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|thread| {
        threads.push(std::thread::Builder::new().name("scanlore".into()).spawn(|| thread.run())?);
        Ok(())
    });
    let pool = builder.build().map_err(|error| Error::Threads(error.to_string()))?;
    Ok(Pool { process: std::process::id(), pool, _threads: Threads(threads) })
}
