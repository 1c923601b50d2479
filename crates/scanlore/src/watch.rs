//! Progress, cancelling, and the time that each stage takes.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::Serialize;

use crate::Error;

/// A step of a run, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Stage {
    Read,
    Voxels,
    Ground,
    Normals,
    Tree,
    Features,
    Clustering,
    Inference,
    Learn,
    Recognise,
    Search,
    Write,
    Report,
}

/// Hears which share of a stage's current batch is done, from 0 to 1, and may cancel the run.
type Listener<'a> = &'a (dyn Fn(Stage, f32) -> ControlFlow<()> + Sync);

/// Follows a run. The default only keeps the times.
#[derive(Default)]
pub struct Watch<'a> {
    listener: Option<Listener<'a>>,
    times: BTreeMap<Stage, Duration>,
}

impl<'a> Watch<'a> {
    /// Tells `listener`, from any thread, which share of a stage is done. Many clouds go through
    /// the stages in several batches. When it breaks, the run ends with [`Error::Cancelled`].
    pub fn new(listener: Listener<'a>) -> Self {
        Self { listener: Some(listener), times: BTreeMap::new() }
    }

    /// The wall time of each stage so far.
    pub fn times(&self) -> &BTreeMap<Stage, Duration> {
        &self.times
    }

    /// Runs one piece of work, which reports its own progress.
    pub(crate) fn run<T, E: Into<Error>>(
        &mut self,
        stage: Stage,
        work: impl FnOnce(scanlore_clustering::Progress) -> Result<T, E>,
    ) -> Result<T, Error> {
        let (start, listener) = (Instant::now(), self.listener);
        let progress = |share| listener.map_or(ControlFlow::Continue(()), |listener| listener(stage, share));
        let result = go_on(progress(0.0)).and_then(|()| work(&progress).map_err(Into::into));
        *self.times.entry(stage).or_default() += start.elapsed();
        result
    }

    /// Runs one of many short pieces of work, of which this share is done.
    #[cfg(feature = "files")]
    pub(crate) fn step<T>(
        &mut self,
        stage: Stage,
        share: f32,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.listener.map_or(Ok(()), |listener| go_on(listener(stage, share)))?;
        self.unheard(|watch| watch.run(stage, |_| work()))
    }

    /// Keeps the time of work between the steps, whose progress would only make a bar flicker.
    #[cfg(feature = "files")]
    pub(crate) fn unheard<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let listener = self.listener.take();
        let result = work(self);
        self.listener = listener;
        result
    }

    /// Runs `work` on all items in parallel. Of several errors it gives the first item's.
    pub(crate) fn each<I, T>(
        &mut self,
        stage: Stage,
        items: impl IntoParallelIterator<Iter: IndexedParallelIterator<Item = I>>,
        work: impl Fn(I) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error>
    where
        T: Send,
    {
        let items = items.into_par_iter().with_max_len(1);
        let (count, done) = (items.len() as f32, AtomicUsize::new(0));
        self.run(stage, |progress| {
            let counted = |item| {
                go_on(progress(done.load(Ordering::Relaxed) as f32 / count))?;
                let result = work(item);
                done.fetch_add(1, Ordering::Relaxed);
                result
            };
            items.map(counted).collect::<Vec<_>>().into_iter().collect()
        })
    }
}

fn go_on(flow: ControlFlow<()>) -> Result<(), Error> {
    if flow.is_break() { Err(Error::Cancelled) } else { Ok(()) }
}
