//! Labels in the formats of annotation and survey tools, under the user's own ids.

use std::path::PathBuf;

use scanlore_features::UprightBox;
use scanlore_geometry::Point;
use scanlore_io::exports::{Cuboid, CuboidFrame, write_cuboids};
use scanlore_io::{CloudFile, Format};

use super::{Context, ExportJob, Labelled, Product};
use crate::Error;
use crate::files::naming::{IdLimit, Ids, LABEL_IDS, Naming};

const LAS_IDS: IdLimit = (255, "the LAS classification");
/// CVAT holds coordinates as floats, so a cloud that lies further out than this many metres is moved to the origin.
const NEAR: f64 = 1000.0;
/// A flat thing still gets a box that can be seen and grabbed, in metres.
const THINNEST: f32 = 0.05;

pub(super) struct Prelabels {
    labels: Option<Ids>,
    las: Option<Ids>,
    /// The places in the naming of the cuboids' labels, in the order of their ids.
    cuboids: Option<Vec<usize>>,
    pub(super) frames: Vec<CuboidFrame>,
}

impl Prelabels {
    pub(super) fn new(job: &ExportJob, naming: &Naming) -> Result<Self, Error> {
        let ids = |product, limit| job.products.contains(&product).then(|| naming.ids(&job.ids, limit)).transpose();
        if job.products.contains(&Product::Las) && job.ids.is_empty() {
            return Err(Error::Export("the LAS classification needs --ids, such as ground=2,tree=5,building=6".into()));
        }
        let in_order = |ids: Ids| {
            let mut labels: Vec<_> =
                naming.classes.iter().zip(0..).filter_map(|((rank, _), place)| Some((ids.of(*rank)?, place))).collect();
            labels.sort_unstable();
            labels.into_iter().map(|(_, place)| place).collect()
        };
        let cuboids = ids(Product::Cuboids, (u32::MAX, ""))?.map(in_order);
        let this = Self {
            labels: ids(Product::Labels, LABEL_IDS)?,
            las: ids(Product::Las, LAS_IDS)?,
            cuboids,
            frames: Vec::new(),
        };
        if !job.ids.is_empty() && this.labels.is_none() && this.las.is_none() && this.cuboids.is_none() {
            return Err(Error::Export("--ids is for pre-labels; add --to labels, cuboids or las".into()));
        }
        Ok(this)
    }

    /// Writes a cloud's own files, and gives its cuboids.
    pub(super) fn write(&self, context: &Context, cloud: Labelled) -> Result<Option<CuboidFrame>, Error> {
        let (output, stem) = (&context.output, &cloud.stem);
        let frame = self.cuboids.as_deref().map(|labels| cuboids(context, &cloud, labels)).transpose()?;
        if let Some(ids) = &self.labels {
            let mut labels = cloud.labels.clone();
            ids.apply(&mut labels);
            let path = format!("labels/{stem}.label");
            output.write(path.as_ref(), |out| {
                cloud.file.write_labelled(Format::Label, out, &labels.classes, &labels.instances)
            })?;
        }
        if let Some(ids) = &self.las {
            let format =
                if Format::for_input(cloud.record.file.as_ref()) == Format::Las { Format::Las } else { Format::Laz };
            let file = cloud.file.with_classification(cloud.labels.classes.iter().map(|&class| ids.of(class)))?;
            output.write(format!("las/{stem}.{format}").as_ref(), |out| file.write(format, out))?;
        }
        Ok(frame)
    }

    pub(super) fn finish(self, context: &Context) -> Result<Vec<PathBuf>, Error> {
        if let Some(labels) = &self.cuboids {
            let names: Vec<&str> = labels.iter().map(|&place| context.naming.classes[place].1.as_str()).collect();
            context
                .output
                .write("cuboids/annotations/default.json".as_ref(), |out| write_cuboids(out, &names, &self.frames))?;
        }
        let folders =
            [("labels", self.labels.is_some()), ("cuboids", self.cuboids.is_some()), ("las", self.las.is_some())];
        Ok(folders.into_iter().filter(|&(_, is_there)| is_there).map(|(name, _)| name.into()).collect())
    }
}

/// Writes the cloud as CVAT takes it, and boxes what it holds of each instance.
fn cuboids(context: &Context, labelled: &Labelled, labels: &[usize]) -> Result<CuboidFrame, Error> {
    let cloud = labelled.file.to_cloud(&context.axes)?;
    let (origin, shift) = match cloud.origin().coords {
        near if near.amax() <= NEAR => ([0.0; 3], near.cast::<f32>()),
        far => (far.into(), Default::default()),
    };
    let points: Vec<Point> = cloud.points().iter().map(|point| point + shift).collect();
    let usable = || (0..points.len()).filter(|&index| points[index].x.is_finite());
    let positions: Vec<[f64; 3]> = usable().map(|index| points[index].cast().into()).collect();
    let intensity: Vec<f32> = usable().map(|index| cloud.intensity().map_or(0.0, |values| values[index])).collect();
    let (file, path) =
        (CloudFile::from_scan(&positions, &intensity)?, format!("cuboids/point_clouds/default/{}.pcd", labelled.stem));
    context.output.write(path.as_ref(), |out| file.write(Format::Pcd, out))?;

    let cuboid = |(id, places): (u32, Vec<u32>)| {
        let label = labels.iter().position(|&place| place == context.chosen[&id].0)?;
        let own: Vec<Point> = places.iter().map(|&place| points[place as usize]).collect();
        let UprightBox { centre, size, heading } = UprightBox::around(&own);
        Some(Cuboid {
            id,
            label,
            centre: centre.cast().into(),
            size: size.map(|side| side.max(THINNEST).into()),
            heading: heading.into(),
        })
    };
    let cuboids = labelled.instances(context).into_iter().filter_map(cuboid).collect();
    Ok(CuboidFrame { name: labelled.stem.clone(), origin, cuboids })
}
