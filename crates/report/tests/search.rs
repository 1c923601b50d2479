//! The page of a search.

use scanlore_camera::Image;
use scanlore_report::{SearchReport, SearchView};

#[test]
fn the_path_is_drawn_with_ahead_up_and_names_stay_text() {
    let view = |path: Vec<[f32; 2]>, collects_evidence| SearchView {
        path,
        yaw: 0.0,
        purpose: "<b>",
        collects_evidence,
        lead: collects_evidence.then_some(([2.0, 0.5], 0.75)),
        cues: vec![(0.5, true)],
        jpeg: Some(vec![1, 2, 3]),
    };
    let report = SearchReport {
        object: "<script>\"",
        method: "<script>",
        verdict: "<script>",
        path_length: 1.5,
        collisions: 0,
        map: Image::from_fn([3, 2], |[x, y]| (y == 0).then_some(x < 2)),
        origin: [0.0; 2],
        cell: 1.0,
        sector: [4.0, 0.8],
        grid: Vec::new(),
        truth: None,
        cues: &["<script>"],
        views: vec![view(vec![[0.0; 2]], false), view(vec![[1.0, -0.5], [1.5, 0.25]], true)],
    };
    let html = report.to_html().unwrap();
    // To the left is to the left, and the solid cell is the farthest ahead.
    for text in [
        "50,-100 -25,-150 \" fill=\"none\" stroke=\"#e0a800\"",
        "translate(-50 -200)",
        "\"#4a525c\" d=\"M1.5 0v1\"",
        "200,80 600,80",
    ] {
        assert!(html.contains(text), "{text}");
    }
    assert!(!html.contains("<script") && !html.contains("://"));
    assert!(SearchReport { views: Vec::new(), ..report }.to_html().is_ok());
}
