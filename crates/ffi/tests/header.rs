//! The header is that of the code. Run with `SCANLORE_WRITE_HEADER=1` to make it so.

use std::path::Path;

#[test]
fn the_header_is_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (config, path) = (cbindgen::Config::from_root_or_default(folder), folder.join("include/scanlore.h"));
    let mut text = Vec::new();
    cbindgen::Builder::new()
        .with_src(folder.join("src/lib.rs"))
        .with_config(config)
        .generate()
        .unwrap()
        .write(&mut text);
    if std::env::var_os("SCANLORE_WRITE_HEADER").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    assert!(std::fs::read(path).unwrap() == text, "run this test with SCANLORE_WRITE_HEADER=1");
}
