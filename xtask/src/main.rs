//! `cargo xtask`: the demo, the checks and the benchmarks, each with the set-up that it needs.

#![allow(clippy::print_stderr, reason = "it says what it is about to do")]

mod bindings;
mod setup;
mod shell;

use std::path::Path;

use anyhow::{Result, bail};

use shell::{cargo, run, target_dir};

const USAGE: &str = "usage:
  cargo xtask demo [OPTIONS]     discover a generated street, track objects on a table, and search a room
  cargo xtask test [--all]       lints and tests; --all adds the slow ones
  cargo xtask c-library DIR      the libraries, header, pkg-config and CMake files for C; see docs/c.md
  cargo xtask bench [TABLE]...   quality and speed beside the peers; see docs/benchmarks.md";

const PEERS: &str = "benches/peers/requirements.txt";
const TOOLS: &str = "crates/cli/tests/tools/requirements.txt";
const SLOW_TOOLS: &str = "crates/cli/tests/tools/requirements-slow.txt";

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    if args.first().is_some_and(|task| ["demo", "test", "bench"].contains(&task.as_str())) {
        setup::opencv()?;
    }
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["demo", ref options @ ..] => run(cargo("run --locked --release -p scanlore-cli -- demo").args(options)),
        ["test"] => test(),
        ["test", "--all"] => test().and_then(|()| slow_checks()),
        ["c-library", folder] => bindings::c_library(&std::path::absolute(folder)?),
        ["bench", "kernels", ref filter @ ..] => {
            run(cargo("bench --locked -p scanlore-bench --bench kernels --").args(filter))
        }
        ["bench", ref options @ ..] => bench(options),
        _ => bail!(USAGE),
    }
}

fn test() -> Result<()> {
    setup::rust_component("fmt", "rustfmt")?;
    setup::rust_component("clippy", "clippy")?;
    let python = setup::python("lint", &["xtask/requirements.txt"])?;
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo("fmt --manifest-path crates/io/fuzz/Cargo.toml --check"))?;
    for tool in [
        "ruff check .",
        "ruff format --check .",
        "mypy --strict --ignore-missing-imports --allow-untyped-calls benches/peers crates/python/scanlore",
    ] {
        run(shell::command(&python).arg("-m").args(tool.split(' ')))?;
    }
    run(&mut cargo("clippy --locked --workspace --all-targets -- -D warnings"))?;
    run(&mut cargo("clippy --locked -p scanlore --no-default-features -- -D warnings"))?;
    run(&mut cargo("clippy --locked -p scanlore-cli --no-default-features -- -D warnings"))?;
    let has_data = std::env::var_os("SCANLORE_DATA").is_some();
    run(cargo("test --locked --workspace --").args(has_data.then_some("--include-ignored")))?;
    setup::packages(&["chromium", "gdal-bin"])?;
    let tools = setup::python("tools", &[TOOLS])?;
    beside_other_tools(&tools, "not slow")?;
    bindings::check(&tools)
}

/// The tests in Python, on the command that `cargo test` has built.
fn beside_other_tools(python: &Path, marks: &str) -> Result<()> {
    let mut pytest = shell::command(python);
    pytest.env("SCANLORE", target_dir().join("debug/scanlore"));
    run(pytest.args(["-B", "-m", "pytest", "-q", "-rs", "crates/cli/tests/tools", "-m", marks]))
}

fn slow_checks() -> Result<()> {
    setup::open3d_libraries().and_then(|()| setup::packages(&["pcl-tools"]))?;
    beside_other_tools(&setup::python("slow-tools", &[TOOLS, SLOW_TOOLS])?, "slow")?;
    for feature in ["", "e57", "exports", "kitti", "las", "mcap", "pcd", "ply", "rgbd", "text"] {
        run(cargo("clippy --locked -p scanlore-io --no-default-features --features")
            .args([feature, "--", "-D", "warnings"]))?;
    }
    bindings::check_pip_install()?;
    for feature in ["files", "sim"] {
        run(cargo("clippy --locked -p scanlore --no-default-features --features")
            .args([feature, "--", "-D", "warnings"]))?;
    }
    run(cargo("doc --locked --workspace --no-deps").env("RUSTDOCFLAGS", "-D warnings"))?;
    run(&mut cargo("test --locked -p scanlore-bench --bench kernels"))?;
    run(cargo("run --locked --release -p scanlore-cli -- demo --out").arg(target_dir().join("demo")))
}

fn bench(options: &[&str]) -> Result<()> {
    run(&mut cargo("build --locked --release -p scanlore-cli -p scanlore-bench"))?;
    let programs = target_dir().join("release");
    let mut bench = shell::command(programs.join("scanlore-bench"));
    bench.arg("--command").arg(programs.join("scanlore"));
    let is_asked = |table| options.contains(&table) || options.first().is_none_or(|first| first.starts_with('-'));
    if is_asked("poses") || is_asked("files") {
        setup::open3d_libraries()?;
    }
    if is_asked("quality") || is_asked("speed") || is_asked("poses") || is_asked("files") {
        bench.arg("--python").arg(setup::python("peers", &[PEERS])?);
    }
    if is_asked("speed") {
        bench.arg("--pcl").arg(setup::pcl_peer("pcl")?);
    }
    if is_asked("files") {
        bench.arg("--pcl-read").arg(setup::pcl_peer("pcl_read")?);
    }
    run(bench.args(options))
}
