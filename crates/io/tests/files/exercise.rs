//! All that must hold of any bytes. The seeded mutations and the fuzzer both call this.

use std::path::Path;

use scanlore_io::rgbd::{Layout, Recording};
use scanlore_io::{Axes, Format, Inputs, Topics};

/// The file is refused in one line that names it, or is read and comes back from `format` with all its points.
pub(crate) fn exercise(path: &Path, format: Format) {
    if path.extension().is_some_and(|extension| extension == "mcap") {
        let frames = Recording::open(path, &Layout::default()).into_iter().flat_map(|recording| recording.sequences);
        frames.flat_map(|sequence| sequence.frames).for_each(|frame| drop(frame.load()));
        let topics = Topics { frame: Some("odom".into()), ..Topics::default() };
        let scans = Inputs::find(&[path.into()]).and_then(|inputs| inputs.scans(&topics));
        scans.into_iter().flat_map(|(scans, _)| scans).for_each(|scan| drop(scan.read()));
    }
    let file = match scanlore_io::read(path) {
        Ok(file) => file,
        Err(error) => {
            let message = error.to_string();
            return assert!(message.starts_with(&*path.to_string_lossy()) && !message.contains('\n'), "{message}");
        }
    };
    if let Ok(cloud) = file.to_cloud(&Axes::default()) {
        drop((file.check_units(&cloud, &Axes::default()), scanlore_io::check_upright(&cloud, path), file.wkt()));
    }
    if file.check_format(format).is_ok() {
        let (mut bytes, copy, labels) =
            (Vec::new(), path.with_file_name(format!("copy.{format}")), vec![1; file.len()]);
        file.write_labelled(format, &mut bytes, &labels, &labels).unwrap();
        std::fs::write(&copy, bytes).unwrap();
        let (before, after) = (file.summary(), scanlore_io::read(&copy).unwrap().summary());
        assert_eq!(before.points, after.points);
        if !matches!(format, Format::Las | Format::Laz) {
            assert_eq!((before.min, before.max), (after.min, after.max));
        }
    }
}
