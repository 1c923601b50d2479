//! What the names in a header say: which columns are the coordinates, and in which units.

use crate::Unit;
use crate::crs::Claim;
use crate::units::Stated;

/// For each axis its names, the plainest first.
const AXES: [&[&str]; 3] = [
    &["x", "easting", "east", "e", "0", "x1", "longitude", "lon", "long", "lng"],
    &["y", "northing", "north", "n", "1", "y1", "latitude", "lat"],
    &["z", "elevation", "elev", "2", "z1", "height", "altitude", "alt", "h"],
];
/// Words that stand beside an axis, as in `x_coord`, ParaView's `Points:0` and ROS's `field.position.x`.
const FILLERS: [&str; 13] =
    ["coord", "coordinate", "deg", "degrees", "field", "in", "point", "points", "pos", "position", "us", "utm", "xyz"];
/// A table with one of these lists poses or objects, and not points.
const TURNS: [&str; 5] = ["qw", "yaw", "heading", "orientation", "kappa"];

/// The columns of x, y and z, if the names have all three.
pub(super) fn coordinates(names: &[String]) -> Option<([usize; 3], Stated)> {
    let parsed: Vec<_> = names.iter().map(|name| axis_and_unit(name)).collect();
    let column = |aliases: &[&'static str]| {
        aliases.iter().find_map(|&alias| Some((parsed.iter().position(|name| name.0 == alias)?, alias)))
    };
    let [(x, name), (y, _), (z, _)] = [column(AXES[0])?, column(AXES[1])?, column(AXES[2])?];
    let level = if name.starts_with('l') { Some(Stated::Degrees) } else { parsed[x].1.map(Stated::uniform) };
    Some(([x, y, z], Claim { xy: level, z: parsed[z].1 }.units()))
}

pub(super) fn has_turns(names: &[String]) -> bool {
    names.iter().flat_map(|name| words(name)).any(|word| TURNS.contains(&&*word))
}

/// `Easting (ft)` is `easting`, in units of 0.3048 m.
fn axis_and_unit(name: &str) -> (String, Option<f64>) {
    let all = words(name);
    let unit = all.iter().find_map(|word| unit(word));
    let unit =
        if unit == Some(Unit::Foot) && all.iter().any(|word| word == "us") { Some(Unit::UsSurveyFoot) } else { unit };
    let own: Vec<&str> =
        all.iter().map(String::as_str).filter(|word| !FILLERS.contains(word) && self::unit(word).is_none()).collect();
    // A bare number names nothing.
    let is_number = all.len() == 1 && all[0].parse::<u8>().is_ok();
    (if is_number { String::new() } else { own.join(" ") }, unit.map(Unit::metres))
}

fn words(name: &str) -> Vec<String> {
    name.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn unit(word: &str) -> Option<Unit> {
    match word {
        "metre" | "metres" | "meter" | "meters" => Some(Unit::Metre),
        "foot" | "feet" => Some(Unit::Foot),
        "usft" | "ftus" => Some(Unit::UsSurveyFoot),
        _ => word.parse().ok(),
    }
}
