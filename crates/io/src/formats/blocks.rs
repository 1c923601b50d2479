//! Rows of text in blocks, which are counted and then parsed on all threads.

use rayon::prelude::*;

use crate::error::Parsed;
use crate::table::{within_limit, zeroed};

const BLOCK_BYTES: usize = 256 << 10;

/// The lines of a text that are not blank, whatever ends them. Tabs at their start are kept, as they may part cells.
pub(super) fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let next = move || {
        let end = memchr::memchr2(b'\n', b'\r', text).map_or(text.len(), |at| at + 1);
        let end = end + usize::from(text.get(end) == Some(&b'\n'));
        let line = text.split_off(..end).filter(|line| !line.is_empty())?;
        // Spaces, line ends, and the NULs and Ctrl-Z that pad some files.
        let length = line.iter().rposition(|&byte| byte > b' ').map_or(0, |last| last + 1);
        let length = length + line[length..].iter().take_while(|&&byte| byte == b'\t' && length > 0).count();
        Some(&line[line[..length].iter().take_while(|&&byte| byte == b' ').count()..length])
    };
    std::iter::from_fn(next).filter(|line| !line.is_empty())
}

/// The bytes of `text` before `part`, which lies in it.
pub(super) fn offset_in(text: &[u8], part: &[u8]) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// The number from 1 of the line that `part` is on.
pub(super) fn line_number(text: &[u8], part: &[u8]) -> usize {
    let count = |end| memchr::memchr_iter(end, &text[..offset_in(text, part)]).count();
    1 + count(b'\n').max(count(b'\r'))
}

pub(super) struct Blocks<'a, F> {
    text: &'a [u8],
    lines_above: usize,
    /// Each block with its number of rows.
    blocks: Vec<(&'a [u8], usize)>,
    is_row: F,
}

impl<'a, F: Fn(&[u8]) -> bool + Copy + Sync> Blocks<'a, F> {
    pub(super) fn new(text: &'a [u8], lines_above: usize, is_row: F) -> Self {
        let (mut rest, mut parts) = (text, Vec::new());
        while !rest.is_empty() {
            let end = rest.get(BLOCK_BYTES..).and_then(|later| memchr::memchr2(b'\n', b'\r', later));
            parts.extend(rest.split_off(..end.map_or(rest.len(), |end| BLOCK_BYTES + end)));
        }
        let blocks =
            parts.into_par_iter().map(|part| (part, lines(part).filter(|line| is_row(line)).count())).collect();
        Self { text, lines_above, blocks, is_row }
    }

    pub(super) fn count(&self) -> usize {
        self.blocks.iter().map(|(_, count)| count).sum()
    }

    /// The first `count` rows, and the text after them.
    pub(super) fn first(&self, mut count: usize) -> (Self, &'a [u8]) {
        let (mut blocks, mut end) = (Vec::new(), 0);
        for &(block, rows) in &self.blocks {
            let taken = rows.min(count);
            let last = || lines(block).filter(|line| (self.is_row)(line)).nth(taken.checked_sub(1)?);
            let length =
                if rows < count { block.len() } else { last().map_or(0, |last| offset_in(block, last) + last.len()) };
            blocks.push((&block[..length], taken));
            (end, count) = (end + length, count - taken);
            if count == 0 {
                break;
            }
        }
        (Self { blocks, ..*self }, &self.text[end..])
    }

    /// Lets `fill` make a record of each row. Each block has a state of its own, and the states come in order.
    ///
    /// An error of `fill` completes the sentence "line 7 ...".
    pub(super) fn parse<S: Send>(
        &self,
        stride: usize,
        fresh: impl Fn() -> S + Sync,
        fill: impl Fn(&mut S, &'a [u8], &mut [u8]) -> Parsed<()> + Sync,
    ) -> Parsed<(Vec<u8>, Vec<S>)> {
        let mut records = zeroed(within_limit(self.count() as u64)?.saturating_mul(stride))?;
        let mut rest = records.as_mut_slice();
        let share = |&(block, rows): &(&'a [u8], usize)| Some((block, rest.split_off_mut(..rows * stride)?));
        let parse = |(block, records): (&'a [u8], &mut [u8])| {
            let mut state = fresh();
            for (line, record) in lines(block).filter(|line| (self.is_row)(line)).zip(records.chunks_exact_mut(stride))
            {
                fill(&mut state, line, record).map_err(|cause| (line, cause))?;
            }
            Ok(state)
        };
        let shares: Vec<_> = self.blocks.iter().filter_map(share).collect();
        let states: Vec<Result<S, _>> = shares.into_par_iter().map(parse).collect();
        let explain = |(line, cause)| format!("line {} {cause}", self.lines_above + line_number(self.text, line));
        let states = states.into_iter().collect::<Result<_, _>>().map_err(explain)?;
        Ok((records, states))
    }
}
