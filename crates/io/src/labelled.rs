//! Working on with a labelled file: its labels, some of its points, and LAS's own classification.

use crate::{CloudFile, Error};

impl CloudFile {
    /// The `class` and the `instance` of each point. Fails on a file without them.
    pub fn labels(&self) -> Result<[Vec<u32>; 2], Error> {
        let column = |name| {
            let field = self.layout.field(name);
            let field = field.ok_or_else(|| Error::malformed(&self.path)(format!("it has no field {name}")))?;
            Ok(self.rows().map(|record| field.value(record) as u32).collect())
        };
        Ok([column("class")?, column("instance")?])
    }

    /// The points at these places, with all their attributes. Places past the end are passed over.
    pub fn select(&self, places: &[u32]) -> Self {
        let stride = self.layout.stride;
        let records = places.iter().filter_map(|&place| self.records.get(place as usize * stride..)?.get(..stride));
        Self {
            path: self.path.clone(),
            layout: self.layout.clone(),
            records: records.collect::<Vec<_>>().concat().into(),
            crs: self.crs.clone(),
            sensors: Vec::new(),
            height: 1,
            comments: self.comments.clone(),
            #[cfg(feature = "las")]
            las: self.las.clone(),
            topics: Vec::new(),
            ..*self
        }
    }

    /// The file as LAS, with the standard classification set for each point that has a code.
    ///
    /// Fails on a code that its point format cannot hold: over 31 in formats 0 to 5, and otherwise over 255.
    #[cfg(feature = "las")]
    pub fn with_classification(self, codes: impl Iterator<Item = Option<u32>>) -> Result<Self, Error> {
        self.check_format(crate::Format::Las)?;
        let path = self.path.clone();
        let mut file = match self.las {
            Some(_) => self,
            None => crate::write::las::convert::to_las(&self).map_err(Error::malformed(&path))?,
        };
        let field = file.layout.field("classification");
        let field = field.ok_or_else(|| Error::malformed(&path)("it has no classification"))?;
        for (record, code) in file.records.chunks_exact_mut(file.layout.stride).zip(codes) {
            if let Some(code) = code.filter(|&code| !field.range().contains(&code.into())) {
                let most = field.range().end - 1;
                return Err(Error::malformed(&path)(format!(
                    "its LAS point format holds ids up to {most}, and not {code}"
                )));
            }
            code.into_iter().for_each(|code| field.store(code.into(), record));
        }
        Ok(Self { path, ..file })
    }
}
