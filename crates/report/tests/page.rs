//! What the page says, for usual and for awkward results.

use nalgebra::Point3;
use scanlore_report::{ClassRow, CloudView, DiscoveryReport, Error};

const POINTS: [Point3<f32>; 2] = [Point3::new(0.0, 0.0, 0.0), Point3::new(100.0, 20.0, 1.0)];
const CLOUD: CloudView = CloudView { name: "a.ply", points: &POINTS, classes: &[0, 1], skipped: 0 };

fn class(rank: u32) -> ClassRow {
    ClassRow { rank, name: None, instances: 1234, points: 1, plausibility: 0.5, size: [1.0; 3] }
}

fn page(clouds: Vec<CloudView>, classes: Vec<ClassRow>) -> Result<String, Error> {
    DiscoveryReport { method: "a method", clouds, classes }.to_html()
}

#[test]
fn shows_totals_shares_and_a_true_scale_bar() {
    let html = page(vec![CLOUD], vec![class(1)]).unwrap();
    // The picture is 108 m wide with its margin, of which 20 m is 18.52%.
    for text in ["<td>1,234</td>", "<td>50.0%</td>", "<td>0.500</td>", "width:18.52%\">20 m<"] {
        assert!(html.contains(text), "{text}");
    }
    for text in ["Showing the first", "<script", "http:", "https:"] {
        assert!(!html.contains(text), "{text}");
    }
}

#[test]
fn names_stay_text() {
    let name = "\"><em>a & b</em>";
    let report = DiscoveryReport {
        method: name,
        clouds: vec![CloudView { name, ..CLOUD }],
        classes: vec![ClassRow { name: Some(name.into()), ..class(1) }],
    };
    let html = report.to_html().unwrap();
    assert!(!html.contains("<em>"));
    assert_eq!(html.matches("&#34;&#62;&#60;em&#62;a &#38; b").count(), 4);
}

#[test]
fn long_lists_are_cut_and_the_page_says_so() {
    let html = page(vec![CLOUD; 2000], (1..=3000).map(class).collect()).unwrap();
    assert_eq!((html.matches("<img").count(), html.matches("<tr>").count()), (12, 101));
    assert!(html.contains("first 12 of 2,000 clouds"));
    assert!(html.contains("first 100 of 3,000 classes"));
    assert!(html.contains("<dd>3,000</dd>"));
}

#[test]
fn empty_results_give_a_page() {
    assert!(page(vec![], vec![]).unwrap().contains("No classes were found"));
    let lost = [Point3::new(f32::NAN, f32::NAN, f32::NAN); 2];
    let empty = CloudView { points: &[], classes: &[], ..CLOUD };
    for cloud in [empty, CloudView { points: &lost, skipped: 2, ..CLOUD }] {
        let html = page(vec![cloud], vec![class(1)]).unwrap();
        assert!(html.contains("No points to draw") && !html.contains("NaN"));
    }
}

#[test]
fn extreme_values_give_a_page() {
    let (min, max) = (f32::MIN, f32::MAX);
    for points in [[[min; 3], [max; 3]], [[max; 3]; 2], [[0.0; 3], [0.0, 1e-40, f32::INFINITY]]] {
        let points = points.map(Point3::from);
        let cloud = CloudView { name: "", points: &points, classes: &[u32::MAX; 2], skipped: 9 };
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
