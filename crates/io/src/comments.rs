//! The header comments in which PLY and PCD files carry units, a CRS and the words of text columns.

use crate::CloudFile;
use crate::table::Field;
use crate::units::Stated;

const UNITS: &str = "scanlore units ";
const CRS: &str = "crs ";
pub(crate) const VIEWPOINT: &str = "viewpoint ";

/// Open3D gives up on header lines of 1,024 bytes.
const MAX_LINE: usize = 900;

impl CloudFile {
    /// The inverse of [`CloudFile::comment_lines`].
    pub(crate) fn adopt_comments(&mut self, lines: impl IntoIterator<Item = String>) {
        let mut crs = String::new();
        for line in lines {
            match (line.strip_prefix(UNITS).and_then(Stated::parse), line.strip_prefix(CRS)) {
                (Some(units), _) => self.units = units,
                (_, Some(part)) => crs += part,
                _ => self.comments.push(("", line)),
            }
        }
        if !crs.is_empty() {
            self.set_crs(&crs);
        }
    }

    /// Lines of ASCII, for a header with these columns.
    pub(crate) fn comment_lines(&self, columns: &[Field]) -> Vec<String> {
        let mut lines = Vec::from_iter((self.units != Stated::Nothing).then(|| format!("{UNITS}{}", self.units)));
        push(&mut lines, CRS, self.crs.as_deref().unwrap_or_default());
        self.comments.iter().for_each(|(keyword, text)| push(&mut lines, keyword, text));
        lines.extend(legend(columns));
        lines
    }
}

/// For each word of a text column, a line `word COLUMN NUMBER TEXT`.
pub(crate) fn legend(columns: &[Field]) -> Vec<String> {
    let mut lines = Vec::new();
    for column in columns {
        for (number, word) in column.words.iter().flat_map(|words| words.iter().enumerate()) {
            push(&mut lines, &format!("word {} {number} ", column.name), word);
        }
    }
    lines
}

/// Adds `text` as lines that each start with `keyword`, and give the text again when joined.
fn push(lines: &mut Vec<String>, keyword: &str, text: &str) {
    let escape = |letter: char| match letter {
        ' '..='~' => letter.to_string(),
        _ if letter.is_whitespace() => " ".into(),
        _ => letter.escape_unicode().to_string(),
    };
    let text: String = text.trim().chars().map(escape).collect();
    let mut rest = text.as_str();
    while !rest.is_empty() {
        // Readers trim lines, so a cut beside a space would lose it.
        let clean = |&cut: &usize| rest.len() == cut || !rest[cut - 1..=cut].contains(' ');
        let longest = rest.len().min(MAX_LINE - keyword.len());
        let (line, later) = rest.split_at((1..=longest).rev().find(clean).unwrap_or(longest));
        lines.push(format!("{keyword}{line}"));
        rest = later;
    }
}
