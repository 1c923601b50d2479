//! Names for the outputs of several inputs, such that none overwrites another.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use crate::Error;

/// For each input, a relative path to which the caller appends an extension.
///
/// It is the input's stem. Inputs that share a stem, in any letter case, keep as many of their folders as
/// tell them apart; those in one folder keep their extensions. Fails if a file is given twice.
pub fn output_stems(inputs: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut seen = HashMap::new();
    let mut groups: HashMap<String, Vec<(usize, PathBuf)>> = HashMap::new();
    for (index, input) in inputs.iter().enumerate() {
        let path = from_root(input)?;
        if let Some(first) = seen.insert(input.canonicalize().unwrap_or_else(|_| path.clone()), input) {
            return Err(Error::Repeated { path: input.clone(), first: first.clone() });
        }
        groups.entry(folded(path.file_stem().unwrap_or_default())).or_default().push((index, path));
    }

    let mut stems = vec![PathBuf::new(); inputs.len()];
    for group in groups.values() {
        let distinct = |depth| group.iter().map(|(_, path)| folded(folders(path, depth))).collect::<HashSet<_>>().len();
        let all = distinct(usize::MAX);
        let depth = (0..usize::MAX).find(|&depth| distinct(depth) == all).unwrap_or_default();
        let mut sharers: HashMap<String, usize> = HashMap::new();
        group.iter().for_each(|(_, path)| *sharers.entry(folded(folders(path, depth))).or_default() += 1);
        for (index, path) in group {
            let folders = folders(path, depth);
            let name = if sharers[&folded(&folders)] > 1 { path.file_name() } else { path.file_stem() };
            stems[*index] = folders.join(name.unwrap_or("cloud".as_ref()));
        }
    }
    number_clashes(&mut stems);
    Ok(stems)
}

/// Names can still differ by letter case alone, which many file systems ignore.
fn number_clashes(stems: &mut [PathBuf]) {
    let mut taken = HashSet::new();
    let clashes: Vec<_> = stems.iter_mut().filter(|stem| !taken.insert(folded(&**stem))).collect();
    for stem in clashes {
        let free = (2usize..).map(|number| format!("-{number}")).find(|end| taken.insert(folded(&*stem) + end));
        stem.as_mut_os_string().push(free.unwrap_or_default());
    }
}

/// The names that lead from the root to `input`. Links keep the names that the user gave.
fn from_root(input: &Path) -> Result<PathBuf, Error> {
    let mut path = PathBuf::new();
    for part in std::path::absolute(input).map_err(Error::io(input))?.components() {
        match part {
            Component::Normal(name) => path.push(name),
            Component::ParentDir => _ = path.pop(),
            _ => {}
        }
    }
    Ok(path)
}

/// The innermost `depth` folders of `path`.
fn folders(path: &Path, depth: usize) -> PathBuf {
    let parent = path.parent().unwrap_or(path);
    parent.iter().skip(parent.iter().count().saturating_sub(depth)).collect()
}

fn folded(name: impl AsRef<OsStr>) -> String {
    name.as_ref().to_string_lossy().to_lowercase()
}
