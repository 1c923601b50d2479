//! From ranked classes to a label for each point.

use rustc_hash::FxHashMap;
use scanlore_segtree::SegmentTree;

use crate::{Error, Member, Segment};

/// What a point belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Label {
    /// The rank of its class, from 1; 0 for none.
    pub class: u32,
    /// Its instance, numbered from 1 over all clouds; 0 for none.
    pub instance: u32,
}

/// The label of each point under each tree, from each class's id and members. A point in several
/// classes takes the first.
pub fn label_points<'a>(
    trees: &[SegmentTree],
    classes: impl IntoIterator<Item = (u32, &'a [Member])>,
) -> Result<Vec<Vec<Label>>, Error> {
    let mut labels: Vec<_> = trees.iter().map(|tree| vec![Label::default(); tree.order().len()]).collect();
    let mut instances = FxHashMap::default();
    for (class, members) in classes {
        for &Member { segment: segment @ Segment { tree, node }, object } in members {
            let Some(nodes) = trees.get(tree).filter(|nodes| node < nodes.len()) else {
                return Err(Error::Mismatch(format!("class {class} holds {segment:?}, which is in no tree")));
            };
            let next = instances.len() as u32 + 1;
            let instance = object.map_or(0, |object| *instances.entry((tree, object)).or_insert(next));
            for &point in nodes.members(node) {
                let label = &mut labels[tree][point as usize];
                if label.class == 0 {
                    *label = Label { class, instance };
                }
            }
        }
    }
    Ok(labels)
}
