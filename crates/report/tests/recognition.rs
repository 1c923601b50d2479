//! The page of locating and tracking.

use scanlore_report::{Moment, RecognitionReport, Sighting, Standing, WatchedObject};

#[test]
fn a_long_run_with_noisy_pictures_fits_the_page_and_names_stay_text() {
    let sighting = |object| Sighting {
        object,
        standing: if object % 2 == 0 { Standing::Found } else { Standing::Lost },
        probability: 0.5,
        conditions: [0.25, 0.5, f32::NAN],
        cues: vec![(0.125, true); 4],
    };
    let moment =
        |frame| Moment { scene: 0, frame, sightings: (0..120).map(sighting).collect(), jpeg: Some(vec![0; 300_000]) };
    let report = RecognitionReport {
        input: "<em>",
        method: "<em>",
        frames: 5000,
        cues: &vec!["<em>".to_owned(); 4],
        objects: vec![WatchedObject { name: "<em>", wanted: 5000, found: 1 }; 120],
        moments: (0..100).map(moment).collect(),
    };
    let html = report.to_html().unwrap();
    assert!(html.len() < 25_000_000, "{}", html.len());
    assert!(html.contains("the slider has 36 of the 5,000 frames") && !html.contains("<em>") && !html.contains("NaN"));
    assert!(RecognitionReport { moments: Vec::new(), ..report }.to_html().is_ok());
}
