//! The LZF decoder behind PCD's `binary_compressed`; pcd-rs keeps its own private.

/// The most that LZF can expand: three bytes repeat 264.
pub(super) const MAX_RATIO: usize = 88;

/// Fills `out` exactly, or fails.
pub(super) fn decompress(mut packed: &[u8], out: &mut [u8]) -> Option<()> {
    let mut at = 0;
    while let Some(&control) = packed.split_off_first() {
        let (mut length, low) = (usize::from(control >> 5), usize::from(control & 31));
        if length == 0 {
            match (out.get_mut(at..at + 32), packed.get(..32)) {
                // Copying the longest literal is a plain move, and the surplus is overwritten.
                (Some(place), Some(literal)) => place.copy_from_slice(literal),
                _ => out.get_mut(at..=at + low)?.copy_from_slice(packed.get(..=low)?),
            }
            packed = &packed[low + 1..];
            at += low + 1;
            continue;
        }
        if length == 7 {
            length += usize::from(*packed.split_off_first()?);
        }
        let distance = (low << 8) + usize::from(*packed.split_off_first()?) + 1;
        let end = at + length + 2;
        let source = at.checked_sub(distance)?;
        if end - at <= distance.min(16) && at + 16 <= out.len() {
            out.copy_within(source..source + 16, at);
        } else {
            // Byte by byte, because a run may overlap its own source.
            let window = out.get_mut(source..end)?;
            (distance..window.len()).for_each(|index| window[index] = window[index - distance]);
        }
        at = end;
    }
    (at == out.len()).then_some(())
}
