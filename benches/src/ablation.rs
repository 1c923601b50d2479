//! The default preset, with one idea taken out at a time.

use scanlore::clustering::{KMeans, MeanShift};
use scanlore::features::PaperFeatures;
use scanlore::geometry::LowestSurface;
use scanlore::inference::BestFit;
use scanlore::segtree::StandingObjects;
use scanlore::{DefaultSettings, Discovery, Settings};

/// Each variant's name and stages.
pub fn variants() -> Vec<(&'static str, Discovery)> {
    let preset = Discovery::default;
    let ground = |ground: LowestSurface| Discovery { ground: Some(Box::new(ground)), ..preset() };
    let segmenter = |segmenter: StandingObjects| Discovery { segmenter: Box::new(segmenter), ..preset() };
    let strategy = |strategy: BestFit| Discovery { strategy: Box::new(strategy), ..preset() };
    vec![
        ("The default", preset()),
        ("No ground stage", Discovery { ground: None, ..preset() }),
        ("Ground keeps the feet", ground(LowestSurface { foot_radius: 0.0, ..Default::default() })),
        ("No stems", segmenter(StandingObjects { stems: false, ..Default::default() })),
        ("No parts by texture", segmenter(StandingObjects { part_cohesion: 1e9, ..Default::default() })),
        ("No intensity", Discovery::new(Settings::Default(DefaultSettings { intensity: false, ..Default::default() }))),
        ("The paper's features", Discovery { descriptor: Box::new(PaperFeatures::default()), ..preset() }),
        ("The paper's mean shift", Discovery { clusterer: Box::new(MeanShift { diameter: 8.0 }), ..preset() }),
        (
            "Near duplicates stay",
            Discovery { clusterer: Box::new(KMeans { separation: 0.0, ..KMeans::new(19) }), ..preset() },
        ),
        ("A flat cut", strategy(BestFit { caution: f32::INFINITY, ..Default::default() })),
        ("No extra weight for stems", strategy(BestFit { stem_weight: 1.0, ..Default::default() })),
    ]
}
