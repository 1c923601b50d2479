//! Running the peers and our own command.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use scanlore::Labels;
use scanlore_bench::Set;

#[derive(Debug, clap::Args)]
pub(crate) struct Programs {
    /// The scanlore command
    #[arg(long, default_value = "scanlore")]
    pub(crate) command: PathBuf,
    /// A Python that has peers/requirements.txt
    #[arg(long, default_value = "python3")]
    python: PathBuf,
    /// The program built from peers/pcl.cpp
    #[arg(long, default_value = "peer-pcl")]
    pcl: PathBuf,
}

impl Programs {
    /// The script's labels, and its compute time in milliseconds.
    pub(crate) fn script(&self, set: &Set) -> Result<(Vec<Labels>, f64)> {
        let out = tempfile::tempdir()?;
        let time = last_numbers(self.python("discover.py").arg(out.path()).args(set.files()))?[0];
        let read = |number: usize| {
            let bytes = std::fs::read(out.path().join(number.to_string()))?;
            let values = bytes.as_chunks().0.iter().map(|&value| u32::from_le_bytes(value));
            Ok(Labels { classes: values.clone().step_by(2).collect(), instances: values.skip(1).step_by(2).collect() })
        };
        Ok(((0..set.samples.len()).map(read).collect::<Result<_>>()?, time))
    }

    /// The milliseconds that small_gicp takes for a scan's normals.
    pub(crate) fn small_gicp(&self, scan: &Path, threads: usize) -> Result<f64> {
        Ok(last_numbers(self.python("normals.py").arg(scan).arg(threads.to_string()))?[0])
    }

    /// The milliseconds that PCL takes for a scan's normals and one region growing.
    pub(crate) fn pcl(&self, scan: &Path, threads: usize) -> Result<f64> {
        Ok(last_numbers(Command::new(&self.pcl).arg(scan).arg(threads.to_string()))?.iter().sum())
    }

    fn python(&self, script: &str) -> Command {
        let mut python = Command::new(&self.python);
        python.arg("-B").arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("peers").join(script));
        python
    }
}

/// What the command prints.
pub(crate) fn run(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// The last line of numbers alone, since the peers' libraries print their own messages.
fn last_numbers(command: &mut Command) -> Result<Vec<f64>> {
    let numbers = |line: &str| line.split(' ').map(|word| word.parse().ok()).collect();
    run(command)?.lines().rev().find_map(numbers).with_context(|| format!("{command:?} printed no time"))
}
