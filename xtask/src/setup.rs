//! Installing what a task lacks, after saying so.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::shell::{cargo, command, output, root, run, target_dir};

pub(crate) fn rust_component(subcommand: &str, component: &str) -> Result<()> {
    if output(cargo(subcommand).arg("--version")).is_some() {
        return Ok(());
    }
    eprintln!("Installing the Rust component {component}.");
    run(command("rustup").args(["component", "add", component]))
}

/// The Python of an environment under `target/` that holds these files of `requirements`.
pub(crate) fn python(name: &str, requirements: &[&str]) -> Result<PathBuf> {
    let folder = target_dir().join(format!("python-{name}"));
    let (python, stamp) = (folder.join("bin/python"), folder.join("requirements.txt"));
    let wanted =
        requirements.iter().map(|file| fs::read_to_string(root().join(file))).collect::<Result<String, _>>()?;
    if python.exists() && fs::read_to_string(&stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(python);
    }
    if output(command("python3").args(["-c", "import venv, ensurepip"])).is_none() {
        system_packages(&["python3", "python3-venv"])?;
    }
    eprintln!("Installing {} into {}.", requirements.join(" and "), folder.display());
    run(command("python3").args(["-m", "venv", "--clear"]).arg(&folder))?;
    run(command(&python)
        .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"])
        .args(requirements.iter().flat_map(|file| ["-r", file])))?;
    fs::write(stamp, wanted)?;
    Ok(python)
}

/// What the `opencv` crate needs to build.
pub(crate) fn opencv() -> Result<()> {
    let has_library =
        ["opencv4", "opencv5"].iter().any(|name| output(command("pkg-config").args(["--exists", name])).is_some());
    if has_library && has_package("libclang-dev") && has("clang") {
        return Ok(());
    }
    system_packages(&["clang", "libclang-dev", "libopencv-dev", "pkg-config"])
}

/// What Open3D's wheel loads from the system.
pub(crate) fn open3d_libraries() -> Result<()> {
    packages(&["libegl1", "libgl1", "libgomp1", "libusb-1.0-0"])
}

pub(crate) fn packages(names: &[&str]) -> Result<()> {
    if names.iter().copied().all(has_package) { Ok(()) } else { system_packages(names) }
}

/// Only a system with dpkg can say, so on any other the package is taken to be there.
fn has_package(name: &str) -> bool {
    let status = || output(command("dpkg-query").args(["--show", "--showformat=${db:Status-Status}", name]));
    !has("dpkg-query") || status().is_some_and(|status| status == "installed")
}

fn has(program: &str) -> bool {
    output(command(program).arg("--version")).is_some()
}

/// A PCL peer, built for this machine.
pub(crate) fn pcl_peer(name: &str) -> Result<PathBuf> {
    let flags = || {
        output(command("pkg-config").args([
            "--cflags",
            "--libs",
            "pcl_segmentation",
            "pcl_features",
            "pcl_io",
            "liblz4",
        ]))
    };
    if flags().is_none() || !has("g++") || !has("time") {
        system_packages(&["g++", "libpcl-dev", "liblz4-dev", "pkg-config", "time"])?;
    }
    let (source, program) =
        (root().join(format!("benches/peers/{name}.cpp")), target_dir().join(format!("peer-{name}")));
    let changed = |path: &PathBuf| path.metadata().and_then(|data| data.modified()).ok();
    if changed(&program) < changed(&source) {
        let flags = flags().context("pkg-config does not find PCL")?;
        let mut compile = command("g++");
        compile.args(["-O3", "-march=native", "-fopenmp"]).arg(source).arg("-o").arg(&program);
        run(compile.args(flags.split_whitespace()))?;
    }
    Ok(program)
}

fn system_packages(packages: &[&str]) -> Result<()> {
    let list = packages.join(" ");
    ensure!(output(command("apt-get").arg("--version")).is_some(), "please install what Debian calls: {list}");
    eprintln!("Installing these system packages with apt-get: {list}");
    let is_root = output(command("id").arg("-u")).is_some_and(|user| user == "0");
    let apt = |words: &[&str]| {
        let mut apt = command(if is_root { "env" } else { "sudo" });
        run(apt.args(["DEBIAN_FRONTEND=noninteractive", "apt-get"]).args(words))
    };
    apt(&["update"])?;
    apt(&[&["install", "--yes", "--no-install-recommends"], packages].concat())
}
