//! No crate depends on a layer above its own, as docs/architecture.md lays them out.

use std::process::Command;

use serde_json::Value;

const STAGES: &[&str] = &["geometry", "segtree", "features", "clustering", "inference"];

/// The crates that each may use.
fn allowed(name: &str) -> Option<Vec<&'static str>> {
    Some(match name {
        "geometry" | "camera" | "clustering" | "xtask" => vec![],
        "segtree" => vec!["geometry"],
        "io" | "sim" => vec!["geometry", "camera"],
        "perception" | "report" => vec!["camera"],
        "object" => vec!["camera", "perception"],
        "vision" => vec!["camera", "perception", "object"],
        "features" => vec!["geometry", "segtree"],
        "inference" => vec!["geometry", "segtree", "features", "clustering"],
        "scanlore" => [STAGES, &["camera", "perception", "object", "vision", "io", "report", "sim"]].concat(),
        "cli" | "ffi" | "python" | "bench" => vec!["scanlore"],
        _ => return None,
    })
}

fn short_name(package: &Value) -> &str {
    package["name"].as_str().unwrap_or_default().trim_start_matches("scanlore-")
}

#[test]
fn layers_depend_only_downwards() {
    let metadata = Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    let metadata: Value = serde_json::from_slice(&metadata.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    assert!(packages.len() > STAGES.len());
    for package in packages {
        let name = short_name(package);
        let allowed = allowed(name).unwrap_or_else(|| panic!("{name} has no layer"));
        for dependency in package["dependencies"].as_array().unwrap() {
            let (used, is_ours) = (short_name(dependency), dependency["path"].is_string());
            // Any crate's tests may use generated scenes.
            let is_scenery = used == "sim" && dependency["kind"] == "dev";
            assert!(!is_ours || is_scenery || allowed.contains(&used), "{name} must not use {used}");
        }
    }
}
