//! The progress bar, and stopping cleanly on Ctrl-C.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use scanlore::Stage;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// The shell's code for a process that Ctrl-C ended.
pub(crate) const INTERRUPTED_CODE: u8 = 130;

/// A bar on stderr. It shows only on a terminal, and clears itself when dropped.
pub(crate) struct Progress(ProgressBar);

impl Progress {
    pub(crate) fn start(quiet: bool) -> Result<Self> {
        ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(INTERRUPTED_CODE.into());
            }
        })?;
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(100) };
        if !bar.is_hidden() {
            bar.set_style(ProgressStyle::with_template("{spinner} {msg:10} {bar:40} {elapsed}")?);
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Ok(Self(bar.with_finish(ProgressFinish::AndClear)))
    }

    pub(crate) fn show(&self, stage: Stage, share: f32) -> ControlFlow<()> {
        if !self.0.is_hidden() {
            self.0.set_message(format!("{stage:?}"));
            self.0.set_position((share * 100.0) as u64);
        }
        if INTERRUPTED.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
