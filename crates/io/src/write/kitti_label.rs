//! SemanticKITTI's `.label`: for each point a little-endian `u32`, with the class below and the instance above.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::Label;

pub(super) fn write(out: &mut dyn Write, labels: &[Label]) -> io::Result<()> {
    let refuse = |cause: String| io::Error::new(io::ErrorKind::InvalidInput, cause);
    let [classes, instances] = labels else { return Err(refuse("a .label file holds labels, and no points".into())) };
    let (mut numbers, mut bytes) = (FxHashMap::from_iter([(0, 0)]), Vec::with_capacity(4 * classes.values.len()));
    for (&class, &instance) in classes.values.iter().zip(instances.values) {
        let next = numbers.len();
        let number = u16::try_from(*numbers.entry(instance).or_insert(next));
        let number =
            number.map_err(|_| refuse("a .label file holds 65535 instances at most; split the cloud".into()))?;
        let class =
            u16::try_from(class).map_err(|_| refuse(format!("a .label file cannot hold the class id {class}")))?;
        bytes.extend([class, number].map(u16::to_le_bytes).as_flattened());
    }
    out.write_all(&bytes)
}
