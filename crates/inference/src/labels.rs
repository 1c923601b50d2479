//! From ranked classes to a label for each point.

use scanlore_segtree::SegmentTree;

use crate::{Class, Error};

/// What a point belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Label {
    /// The rank of its class, from 1; 0 for none.
    pub class: u32,
    /// Its instance, numbered from 1 over all clouds; 0 for none.
    pub instance: u32,
}

/// The label of each point under each tree. A point in several classes takes the best ranked.
pub fn label_points(trees: &[SegmentTree], classes: &[Class]) -> Result<Vec<Vec<Label>>, Error> {
    let mut labels: Vec<_> = trees.iter().map(|tree| vec![Label::default(); tree.order().len()]).collect();
    let ranked =
        classes.iter().zip(1..).flat_map(|(class, rank)| class.instances.iter().map(move |segment| (rank, segment)));
    for ((class, segment), instance) in ranked.zip(1..) {
        let Some(tree) = trees.get(segment.tree).filter(|tree| segment.node < tree.len()) else {
            return Err(Error::Mismatch(format!("class {class} holds {segment:?}, which is in no tree")));
        };
        for &point in tree.members(segment.node) {
            let label = &mut labels[segment.tree][point as usize];
            if label.class == 0 {
                *label = Label { class, instance };
            }
        }
    }
    Ok(labels)
}
