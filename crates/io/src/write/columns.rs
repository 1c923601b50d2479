//! The order, names and types of the columns of an output.

use std::collections::HashSet;

use super::Label;
use crate::CloudFile;
use crate::table::{Coding, Field, Scalar};

/// Open3D gives up on names of 256 bytes.
const MAX_NAME: usize = 200;

/// x, y and z, and then what `adapt` makes of each attribute, with names that are unique.
pub(super) fn columns(file: &CloudFile, labels: &[Label], adapt: impl Fn(Field) -> Vec<Field>) -> Vec<Field> {
    let mut attributes: Vec<Field> = attributes(file).cloned().flat_map(adapt).collect();
    let reserved: Vec<_> = ["x", "y", "z"].into_iter().chain(labels.iter().map(|label| label.name)).collect();
    for (index, name) in unclash(attributes.iter().map(|field| field.name.clone()), &reserved, MAX_NAME + 20) {
        (attributes[index].name, attributes[index].element) = (name, None);
    }
    let named = |(field, name): (&Field, &&str)| Field { name: (*name).into(), ..field.clone() };
    file.coordinate_fields().into_iter().zip(&reserved).map(named).chain(attributes).collect()
}

pub(super) fn attributes(file: &CloudFile) -> impl Iterator<Item = &Field> {
    file.layout.fields.iter().enumerate().filter(|(index, _)| !file.xyz.contains(index)).map(|(_, field)| field)
}

/// The field under a name that is one word of ASCII.
pub(super) fn in_ascii(field: Field) -> Field {
    let legal = |letter: char| if letter.is_ascii_graphic() && letter != '#' { letter } else { '_' };
    let element = field.element.filter(|_| field.name.len() <= MAX_NAME);
    Field { name: field.name.chars().take(MAX_NAME).map(legal).collect(), element, ..field }
}

/// The place and a new name of at most `longest` letters for each name that is reserved or came earlier.
pub(super) fn unclash(names: impl Iterator<Item = String>, reserved: &[&str], longest: usize) -> Vec<(usize, String)> {
    let mut taken: HashSet<_> = reserved.iter().map(|&name| name.to_owned()).collect();
    let clashes: Vec<_> = names.enumerate().filter(|(_, name)| !taken.insert(name.clone())).collect();
    let mut number = 1;
    let rename = |(index, name): (usize, String)| {
        let cut = |length| format!("input_{name}").chars().take(length).collect::<String>();
        let mut free = cut(longest);
        while !taken.insert(free.clone()) {
            number += 1;
            free = format!("{}_{number}", cut(longest - 6));
        }
        (index, free)
    };
    clashes.into_iter().map(rename).collect()
}

/// The type of a field's values once their coding is undone.
pub(super) fn written_as(field: &Field) -> Scalar {
    if matches!(field.coding, Coding::Scaled { .. }) { Scalar::F64 } else { field.scalar }
}
