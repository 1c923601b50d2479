//! Items listed by the group that each is in.

/// The members of numbered groups, side by side in one allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Groups<T = u32> {
    starts: Vec<usize>,
    members: Vec<T>,
}

impl<T: Copy + Default> Groups<T> {
    /// Sorts `(group, member)` pairs into `count` groups, keeping their order within each.
    ///
    /// # Panics
    /// If a group is `count` or more.
    pub fn new(count: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        pairs.clone().for_each(|(group, _)| starts[group + 1] += 1);
        for group in 0..count {
            starts[group + 1] += starts[group];
        }
        let (mut next, mut members) = (starts.clone(), vec![T::default(); starts[count]]);
        pairs.for_each(|(group, member)| {
            members[next[group]] = member;
            next[group] += 1;
        });
        Self { starts, members }
    }

    /// The members of one group.
    #[inline]
    pub fn of(&self, group: usize) -> &[T] {
        &self.members[self.starts[group]..self.starts[group + 1]]
    }

    /// The members of each group in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> {
        self.starts.windows(2).map(|span| &self.members[span[0]..span[1]])
    }
}

impl Groups {
    /// For each label up to the highest, the places in `labels` that hold it.
    pub fn by_label(labels: &[u32]) -> Self {
        let count = labels.iter().max().map_or(0, |&highest| highest as usize + 1);
        Self::new(count, labels.iter().zip(0..).map(|(&label, place)| (label as usize, place)))
    }
}
