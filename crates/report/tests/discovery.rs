//! What the page says, for usual and for awkward results.

use nalgebra::Point3;
use scanlore_report::{ClassRow, CloudView, DiscoveryReport, Error, ObjectRow};

const POINTS: [Point3<f32>; 2] = [Point3::new(0.0, 0.0, 0.0), Point3::new(100.0, 20.0, 1.0)];
const CLOUD: CloudView = CloudView {
    name: "a.ply",
    points: &POINTS,
    classes: &[0, 1],
    instances: &[0, 7],
    levels: &[],
    origin: [0.0; 3],
    total: 0,
    skipped: 0,
};

fn class(rank: u32) -> ClassRow {
    ClassRow { rank, name: None, instances: 1234, points: 1, plausibility: 0.5, size: [1.0; 3] }
}

fn page(clouds: Vec<CloudView>, classes: Vec<ClassRow>) -> Result<String, Error> {
    DiscoveryReport { method: "a method", clouds, classes, ..DiscoveryReport::default() }.to_html()
}

#[test]
fn shows_counts_and_shares_and_needs_no_network() {
    let html = page(vec![CLOUD], vec![class(1)]).unwrap();
    for text in ["1,234 instances", "(50.0%)", "plausibility 0.50", "1.0 × 1.0 × 1.0"] {
        assert!(html.contains(text), "{text}");
    }
    for text in ["Showing the first", "http:", "https:"] {
        assert!(!html.contains(text), "{text}");
    }
}

#[test]
fn names_stay_text() {
    let name = "\"></script><em>a & b</em>";
    let report = DiscoveryReport {
        method: name,
        clouds: vec![CloudView { name, ..CLOUD }],
        classes: vec![ClassRow { name: Some(name.into()), ..class(1) }],
        catalogue: name,
        ..DiscoveryReport::default()
    };
    assert!(!report.to_html().unwrap().contains("<em>"));
}

#[test]
fn long_lists_are_cut_and_the_page_says_so() {
    let html = page(vec![CLOUD; 2000], (1..=3000).map(class).collect()).unwrap();
    assert_eq!((html.matches("class=\"points\"").count(), html.matches("<article").count()), (12, 300));
    assert!(html.contains("12 of 2,000 clouds") && html.contains("first 300 of 3,000 classes"));
}

#[test]
fn tiles_are_one_map_that_fits_the_page_at_any_size() {
    let count = 60_000;
    let points: Vec<_> =
        (0..count).map(|at| Point3::new((at % 245) as f32, (at / 245) as f32, (at % 7) as f32)).collect();
    let (classes, instances): (Vec<u32>, Vec<u32>) = (0..count).map(|at| (1 + at / 200, 1 + at / 2)).unzip();
    let levels = vec![vec![1; count as usize]; 6];
    let tile = CloudView { points: &points, classes: &classes, instances: &instances, levels: &levels, ..CLOUD };
    let object =
        |instance| ObjectRow { instance, foot: [5_412_345.678; 3], size: [123.45; 3], points: 1 << 30, fit: 0.55 };
    let report = DiscoveryReport {
        method: "",
        clouds: (0..40).map(|index| CloudView { origin: [245.0 * f64::from(index), 0.0, 0.0], ..tile }).collect(),
        classes: (1..=300).map(class).collect(),
        objects: (1..=count).map(object).collect(),
        catalogue: &" ".repeat(9_000_000),
    };
    let html = report.to_html().unwrap();
    assert!(html.contains("\"name\":\"40 tiles\"") && (20_000_000..25_000_000).contains(&html.len()), "{}", html.len());
}

#[test]
fn empty_results_give_a_page() {
    assert!(page(vec![], vec![]).unwrap().contains("No classes were found"));
    let lost = [Point3::new(f32::NAN, f32::NAN, f32::NAN); 2];
    let empty = CloudView { points: &[], classes: &[], instances: &[], ..CLOUD };
    for cloud in [empty, CloudView { points: &lost, skipped: 2, ..CLOUD }] {
        let html = page(vec![cloud], vec![class(1)]).unwrap();
        assert!(html.contains("No points to draw"));
    }
}

#[test]
fn extreme_values_give_a_page() {
    let (min, max) = (f32::MIN, f32::MAX);
    for points in [[[min; 3], [max; 3]], [[max; 3]; 2], [[0.0; 3], [0.0, 1e-40, f32::INFINITY]]] {
        let points = points.map(Point3::from);
        let cloud = CloudView { name: "", points: &points, classes: &[u32::MAX; 2], skipped: 9, ..CLOUD };
        page(vec![cloud], vec![ClassRow { points: usize::MAX, ..class(u32::MAX) }; 2]).unwrap();
    }
}

#[test]
fn mismatched_lengths_are_an_error_even_in_a_cloud_that_is_not_drawn() {
    let mut clouds = vec![CLOUD; 20];
    clouds.push(CloudView { name: "b.ply", classes: &[1], ..CLOUD });
    let error = page(clouds, vec![]).unwrap_err();
    assert_eq!(error, Error::Length { cloud: "b.ply".into(), points: 2, classes: 1 });
}

#[test]
fn the_thread_count_changes_nothing() {
    let labels: Vec<_> = (0..12).map(|rank| [rank, rank + 1]).collect();
    let html = |threads| {
        let clouds = labels.iter().map(|classes| CloudView { classes, ..CLOUD }).collect();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| page(clouds, vec![class(1)]).unwrap())
    };
    assert!(html(1) == html(4));
}
