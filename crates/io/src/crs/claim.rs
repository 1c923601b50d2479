//! The units of a CRS in well-known text: version 1, version 2 and ESRI's dialect.

use crate::Unit;
use crate::units::{Stated, nearest_unit};

/// What one source says of x and y, and of z in metres per unit.
#[derive(Clone, Copy, Default)]
pub(crate) struct Claim {
    pub(crate) xy: Option<Stated>,
    pub(crate) z: Option<f64>,
}

impl Claim {
    /// Where only one unit is stated, the other is nearly always the same.
    pub(crate) fn units(self) -> Stated {
        match (self.xy, self.z) {
            (Some(Stated::Lengths { xy, .. }), Some(z)) => Stated::Lengths { xy, z },
            (xy, z) => xy.or(z.map(Stated::uniform)).unwrap_or(Stated::Nothing),
        }
    }
}

/// A usable length of a unit, made exact if it is a common one.
pub(crate) fn exact(metres: f64) -> Option<f64> {
    (metres.is_normal() && metres > 0.0).then(|| nearest_unit(metres).map_or(metres, Unit::metres))
}

/// `KEYWORD[values...]`, without the nodes nested in it.
struct Node<'a> {
    keyword: String,
    values: Vec<&'a str>,
    parent: Option<usize>,
}

pub(crate) fn claim(text: &str) -> Claim {
    let nodes = nodes(text);
    let parent = |node: &Node| node.parent.map(|index| &nodes[index]);
    // The base of a projection and the target of a datum shift do not describe the coordinates.
    let is_own = |node: &Node| {
        parent(node).is_none_or(|parent| matches!(&*parent.keyword, "COMPD_CS" | "COMPOUNDCRS" | "SOURCECRS"))
    };
    let mut claim = Claim::default();
    for node in &nodes {
        match &*node.keyword {
            "GEOGCS" | "GEOGCRS" | "GEOGRAPHICCRS" | "GEODCRS" | "GEODETICCRS" if is_own(node) => {
                claim.xy = claim.xy.or(Some(Stated::Degrees));
            }
            "GEOCCS" if is_own(node) => claim.xy = Some(Stated::EarthCentred),
            "CS" if node.values.first().is_some_and(|kind| kind.eq_ignore_ascii_case("Cartesian"))
                && parent(node).is_some_and(|crs| crs.keyword.starts_with("GEOD") && is_own(crs)) =>
            {
                claim.xy = Some(Stated::EarthCentred);
            }
            "UNIT" | "LENGTHUNIT" => {
                let axis = parent(node).filter(|parent| parent.keyword == "AXIS");
                let is_up = axis.and_then(|axis| axis.values.get(1)).is_some_and(|way| way.eq_ignore_ascii_case("up"));
                match parent(axis.unwrap_or(node)).map_or("", |crs| &crs.keyword) {
                    crs if is_up || matches!(crs, "VERT_CS" | "VERTCS" | "VERTCRS" | "VERTICALCRS") => {
                        claim.z = claim.z.or(metres(node));
                    }
                    "PROJCS" | "PROJCRS" | "PROJECTEDCRS" | "LOCAL_CS" | "ENGCRS" | "ENGINEERINGCRS" => {
                        claim.xy = claim.xy.or(metres(node).map(Stated::uniform));
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
    claim
}

fn metres(unit: &Node) -> Option<f64> {
    let name = unit.values.first()?.to_ascii_lowercase();
    let metres = exact(unit.values.get(1)?.parse().ok()?)?;
    // Some writers give a foot the length 1.
    if metres == 1.0 && (name.contains("foot") || name.contains("feet")) {
        return Some(if name.contains("us") { Unit::UsSurveyFoot } else { Unit::Foot }.metres());
    }
    Some(metres)
}

/// A flat list, so that deep nesting cannot overflow the stack.
fn nodes(text: &str) -> Vec<Node<'_>> {
    let mut nodes: Vec<Node> = Vec::new();
    let (mut open, mut start, mut is_quoted) = (None, 0, false);
    for (at, byte) in text.bytes().enumerate() {
        is_quoted ^= byte == b'"';
        if is_quoted || !b"[](),".contains(&byte) {
            continue;
        }
        let word = text[start..at].trim();
        start = at + 1;
        if matches!(byte, b'[' | b'(') {
            nodes.push(Node { keyword: word.to_ascii_uppercase(), values: Vec::new(), parent: open });
            open = Some(nodes.len() - 1);
        } else if let Some(index) = open {
            nodes[index].values.extend(Some(word).filter(|word| !word.is_empty()));
            open = if byte == b',' { open } else { nodes[index].parent };
        }
    }
    nodes
}
