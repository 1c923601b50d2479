//! Running the peers and our own command.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use nalgebra::{Matrix3x4, Rotation3, UnitQuaternion};
use scanlore::Labels;
use scanlore::camera::Pose;
use scanlore_bench::Set;

type FramePoses = Vec<(usize, Pose)>;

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
    /// The program built from peers/pcl_read.cpp
    #[arg(long, default_value = "peer-pcl_read")]
    pcl_read: PathBuf,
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

    /// The milliseconds that PCL takes to read a file.
    pub(crate) fn pcl_reading(&self, file: &Path) -> Result<f64> {
        Ok(last_numbers(Command::new(&self.pcl_read).arg(file))?[0])
    }

    /// Fills `folder` with the points in each format. Gives each file's name with a reader and its milliseconds.
    pub(crate) fn readers(&self, points: &Path, folder: &Path) -> Result<Vec<(String, String, f64)>> {
        let row = |line: &str| {
            let [file, reader, time] = line.split('\t').collect::<Vec<_>>()[..] else { return None };
            Some((file.into(), reader.into(), time.parse().ok()?))
        };
        Ok(run(self.python("read.py").arg(points).arg(folder))?.lines().filter_map(row).collect())
    }

    /// The pose script's results for each of a BOP set's frames, and its milliseconds for each target.
    pub(crate) fn pose(&self, method: &str, set: &Path, frames: usize) -> Result<(Vec<FramePoses>, Vec<f64>)> {
        let (mut poses, mut times) = (vec![Vec::new(); frames], Vec::new());
        for row in rows_of_numbers(self.python("pose.py").arg(method).arg(set))?.iter().filter(|row| row.len() >= 3) {
            times.push(row[2]);
            if row.len() == 15 {
                let matrix = Matrix3x4::from_row_slice(&row[3..]).cast::<f32>();
                let rotation =
                    UnitQuaternion::from(Rotation3::from_matrix_unchecked(matrix.fixed_columns::<3>(0).into()));
                poses[row[0] as usize]
                    .push((row[1] as usize, Pose::from_parts(matrix.column(3).xyz().into(), rotation)));
            }
        }
        Ok((poses, times))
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

fn last_numbers(command: &mut Command) -> Result<Vec<f64>> {
    rows_of_numbers(command)?.pop().with_context(|| format!("{command:?} printed no time"))
}

/// The lines of numbers alone, since the peers' libraries print their own messages.
fn rows_of_numbers(command: &mut Command) -> Result<Vec<Vec<f64>>> {
    Ok(run(command)?.lines().filter_map(|line| line.split(' ').map(|word| word.parse().ok()).collect()).collect())
}
