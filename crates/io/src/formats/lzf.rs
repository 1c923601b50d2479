//! The LZF decoder behind PCD's `binary_compressed`; pcd-rs keeps its own private.

/// The most that LZF can expand: three bytes repeat 264.
pub(super) const MAX_RATIO: usize = 88;

/// Fills `out` exactly, or fails.
pub(super) fn decompress(mut packed: &[u8], out: &mut [u8]) -> Option<()> {
    let mut at = 0;
    while let Some(&control) = packed.split_off_first() {
        let (mut length, low) = (usize::from(control >> 5), usize::from(control & 31));
        if length == 0 {
            out.get_mut(at..=at + low)?.copy_from_slice(packed.split_off(..=low)?);
            at += low + 1;
            continue;
        }
        if length == 7 {
            length += usize::from(*packed.split_off_first()?);
        }
        let distance = (low << 8) + usize::from(*packed.split_off_first()?) + 1;
        let end = at + length + 2;
        let window = out.get_mut(at.checked_sub(distance)?..end)?;
        // Byte by byte, because a run may overlap its own source.
        (distance..window.len()).for_each(|index| window[index] = window[index - distance]);
        at = end;
    }
    (at == out.len()).then_some(())
}
