//! The colours of classes.

/// How many classes have a colour of their own.
pub(crate) const DISTINCT: u32 = 20;

/// Unlabelled points, then each distinct class, then all later classes.
const COLOURS: [u32; DISTINCT as usize + 2] = [
    0xd2d4d7, 0x5b9be6, 0xf28518, 0x239a3b, 0xdc2626, 0x7d3fc9, 0xe8cb1c, 0x17c3c9, 0xf26cc0, 0x7d4a1e, 0x1c3587,
    0x93d13a, 0xa3125f, 0x0b7078, 0xf7a493, 0x8f8512, 0xbda0f5, 0x1f4d1c, 0xd422dc, 0x62e0a4, 0x2456f5, 0x968f8c,
];

/// The sRGB colour of the class with this rank.
///
/// Ranks 1 to 20 each have their own, later ones share a muted one, and 0 (no class) is light grey.
pub fn class_colour(rank: u32) -> [u8; 3] {
    let [_, red, green, blue] = COLOURS[rank.min(DISTINCT + 1) as usize].to_be_bytes();
    [red, green, blue]
}

/// The rank whose colour the object at this place gets, in overlays and on pages.
pub fn object_rank(object: usize) -> u32 {
    object as u32 % DISTINCT + 1
}

/// A class's colour for a page.
pub(crate) fn css_colour(rank: u32) -> String {
    let [red, green, blue] = class_colour(rank);
    format!("#{red:02x}{green:02x}{blue:02x}")
}
