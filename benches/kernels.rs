//! The kernels of discovery, on a generated scan: `cargo xtask bench kernels [FILTER]`.

#![allow(missing_docs, reason = "criterion's macro makes a public function")]

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use rand::{RngExt, SeedableRng};
use scanlore::clustering::{Clusterer, KMeans, MeanShift, Vectors};
use scanlore::features::{Descriptor, MetricFeatures, PaperFeatures};
use scanlore::geometry::{self, BlendedCost, Ground, LowestSurface, Neighbours, Surface, Voxels};
use scanlore::segtree::{RegionGrowing, Segmenter, StandingObjects};
use scanlore_bench::Set;

fn stages(criterion: &mut Criterion) {
    let cloud = Set::generated_scans(0..1).expect("a scan").samples.remove(0).cloud;
    criterion.bench_function("neighbours", |b| b.iter(|| Neighbours::find(cloud.points(), 16)));
    criterion.bench_function("normals", |b| b.iter(|| geometry::normals(cloud.points(), 16)));
    criterion.bench_function("voxels", |b| b.iter(|| Voxels::new(cloud.points(), 0.1)));

    let points = Voxels::new(cloud.points(), 0.1).expect("voxels").centroids().to_vec();
    criterion.bench_function("ground", |b| b.iter(|| LowestSurface::default().find(&points)));
    let terrain = LowestSurface::default().find(&points).expect("a terrain");
    let standing = (0..points.len()).filter(|&index| !terrain.is_ground[index]);
    let (points, heights) = standing.map(|index| (points[index], terrain.heights[index])).unzip();
    let surface = Surface::new(points, 16, None).and_then(|surface| surface.with_heights(heights)).expect("a surface");

    let mut preset = |name: &str, segmenter: &dyn Segmenter, descriptor: &dyn Descriptor| {
        let tree = segmenter.segment(&surface).expect("a tree");
        criterion.bench_function(&format!("tree/{name}"), |b| b.iter(|| segmenter.segment(&surface)));
        criterion.bench_function(&format!("features/{name}"), |b| b.iter(|| descriptor.describe(&surface, &tree)));
    };
    preset("default", &StandingObjects::default(), &MetricFeatures);
    preset("paper", &RegionGrowing::new(BlendedCost), &PaperFeatures::default());
}

/// Two sizes of the same density, whose times show how the work grows.
fn clustering(criterion: &mut Criterion) {
    for count in [10_000, 100_000] {
        let rng = &mut rand_pcg::Pcg64::seed_from_u64(0);
        let kinds = Vectors::from_fn(21, count / 20, |_, _| rng.random());
        let vectors = Vectors::from_fn(21, count, |row, column| kinds[(row, column / 20)] + 0.05 * rng.random::<f32>());
        let clusterers: [(&str, &dyn Clusterer); 2] =
            [("mean shift", &MeanShift { diameter: 1.0 }), ("k-means", &KMeans::new(19))];
        for (name, clusterer) in clusterers {
            criterion.bench_with_input(BenchmarkId::new(name, count), &vectors, |b, vectors| {
                b.iter(|| clusterer.cluster(vectors))
            });
        }
    }
}

criterion_group!(name = kernels; config = Criterion::default().sample_size(10); targets = stages, clustering);
criterion_main!(kernels);
