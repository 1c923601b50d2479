//! Building and checking the interfaces for C and Python.

use std::env::consts::DLL_SUFFIX;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::shell::{cargo, command, output, root, run, target_dir};
use crate::{TOOLS, setup};

const PYTHON_TESTS: [&str; 6] = ["-B", "-m", "pytest", "-q", "-rs", "crates/python/tests"];

/// Installs the release libraries under `prefix`.
pub(crate) fn c_library(prefix: &Path) -> Result<()> {
    run(&mut cargo("build --locked --release -p scanlore-ffi"))?;
    lay_out(&target_dir().join("release"), prefix)
}

/// Runs the C and C++ examples under valgrind, and the Python tests, on builds without OpenCV.
pub(crate) fn check(python: &Path) -> Result<()> {
    setup::packages(&["cmake", "g++", "make", "pkg-config", "valgrind"])?;
    run(&mut cargo("build --locked -p scanlore-ffi -p scanlore-python"))?;
    let (built, folder) = (target_dir().join("debug"), target_dir().join("bindings"));
    lay_out(&built, &folder)?;
    c_examples(&folder)?;

    let package = folder.join("python/scanlore");
    fs::create_dir_all(&package)?;
    for file in ["__init__.py", "_native.pyi"] {
        fs::copy(root().join("crates/python/scanlore").join(file), package.join(file))?;
    }
    fs::copy(built.join(format!("libscanlore_python{DLL_SUFFIX}")), package.join("_native.abi3.so"))?;
    run(command(python).env("PYTHONPATH", folder.join("python")).args(PYTHON_TESTS))
}

/// Installs the Python package as a user does, with the image cues, and tests it beside `cv2`.
pub(crate) fn check_pip_install() -> Result<()> {
    let python = setup::python("pip", &[TOOLS, "crates/python/tests/requirements-slow.txt"])?;
    let mut pip = command(&python);
    pip.env("MATURIN_PEP517_ARGS", "--features vision").env("CARGO_TARGET_DIR", target_dir());
    run(pip.args(["-m", "pip", "install", "--quiet", "--force-reinstall", "--no-deps", "./crates/python"]))?;
    run(command(&python).args(PYTHON_TESTS))
}

fn lay_out(built: &Path, prefix: &Path) -> Result<()> {
    let source = root().join("crates/ffi");
    for (file, folder) in [
        (built.join(format!("libscanlore_c{DLL_SUFFIX}")), "lib"),
        (built.join("libscanlore_c.a"), "lib"),
        (source.join("include/scanlore.h"), "include"),
        (source.join("package/scanloreConfig.cmake"), "lib/cmake/scanlore"),
    ] {
        fs::create_dir_all(prefix.join(folder))?;
        fs::copy(&file, prefix.join(folder).join(file.file_name().unwrap_or_default()))?;
    }
    let text = fs::read_to_string(source.join("package/scanlore.pc"))?.replace("@VERSION@", env!("CARGO_PKG_VERSION"));
    fs::create_dir_all(prefix.join("lib/pkgconfig"))?;
    Ok(fs::write(prefix.join("lib/pkgconfig/scanlore.pc"), text)?)
}

/// One through pkg-config on the shared library, and one through CMake on the static one.
fn c_examples(prefix: &Path) -> Result<()> {
    let (examples, build) = (root().join("crates/ffi/examples"), prefix.join("build"));
    let mut cmake = command("cmake");
    cmake.env("CMAKE_PREFIX_PATH", prefix).env("CXXFLAGS", "-Wall -Wextra -Werror");
    run(cmake.arg("-S").arg(&examples).arg("-B").arg(&build))?;
    run(command("cmake").arg("--build").arg(&build))?;

    let mut ask = command("pkg-config");
    let flags =
        output(ask.env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")).args(["--cflags", "--libs", "scanlore"]));
    let mut compile = command("cc");
    compile
        .args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-o"])
        .arg(build.join("discover"))
        .arg(examples.join("discover.c"));
    run(compile.args(flags.context("pkg-config does not find scanlore")?.split_whitespace()).arg("-lm"))?;

    for example in ["./discover", "./recognise"] {
        let mut valgrind = command("valgrind");
        valgrind.current_dir(&build).env("LD_LIBRARY_PATH", prefix.join("lib"));
        valgrind.arg(format!("--suppressions={}", examples.join("valgrind.supp").display()));
        run(valgrind.args(["--quiet", "--error-exitcode=1", "--leak-check=full", example]))?;
    }
    Ok(())
}
