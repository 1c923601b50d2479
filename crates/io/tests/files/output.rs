use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use scanlore_io::{Error, OutputDir, output_stems};

fn put(output: &OutputDir, name: &str, text: &str) -> Result<(), Error> {
    output.write(name.as_ref(), |out| out.write_all(text.as_bytes()))
}

/// Everything under `folder`, as `name/` and `name=text`.
fn contents(folder: &Path) -> Vec<String> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        match fs::read_to_string(entry.path()) {
            Ok(text) => found.push(format!("{name}={text}")),
            Err(_) => found.push(format!("{name}/{}", contents(&entry.path()).join(","))),
        }
    }
    found.sort();
    found
}

#[test]
fn a_commit_replaces_its_own_names_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path();
    ["a", "notes"].iter().for_each(|name| fs::write(dir.join(name), "old").unwrap());
    let output = OutputDir::stage(dir, &[]).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| put(&output, "a", "new").unwrap());
        scope.spawn(|| put(&output, "clouds/b", "new").unwrap());
    });
    assert!(put(&output, "a", "again").is_err());
    output.commit().unwrap();
    assert_eq!(contents(dir), ["a=new", "clouds/b=new", "notes=old"]);
    let permissions = |name| fs::metadata(dir.join(name)).unwrap().permissions();
    assert_eq!(permissions("a"), permissions("notes"));
}

#[test]
fn a_failure_at_any_step_leaves_things_as_they_were() {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path();
    fs::write(dir.join("a"), "old").unwrap();
    let staged = |dir: &Path| {
        let output = OutputDir::stage(dir, &[]).unwrap();
        ["a", "b/c", "z"].iter().for_each(|name| put(&output, name, "new").unwrap());
        output
    };
    drop((staged(dir), staged(&dir.join("new/deep"))));

    let output = staged(dir);
    assert!(output.write("full".as_ref(), |_| Err(io::ErrorKind::StorageFull.into())).is_err());
    assert!(output.commit().is_err());

    let output = staged(dir);
    fs::create_dir(dir.join("z")).unwrap();
    assert!(output.commit().is_err());
    assert_eq!(contents(dir), ["a=old", "z/"]);
}

#[test]
fn inputs_and_folders_are_not_targets() {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path();
    fs::create_dir(dir.join("clouds")).unwrap();
    fs::write(dir.join("a.ply"), "input").unwrap();
    let output = OutputDir::stage(dir, &[dir.join("clouds/../a.ply")]).unwrap();
    for (name, cause) in [("a.ply", "inputs"), ("clouds", "a folder"), ("../b", "outside"), ("a.ply/b", "a file")] {
        assert!(output.check(name.as_ref()).unwrap_err().to_string().contains(cause));
        assert!(put(&output, name, "new").is_err());
    }
    assert!(OutputDir::stage(&dir.join("a.ply"), &[]).is_err());
}

#[test]
fn stems_tell_inputs_apart() {
    let paths = |list: &str| list.split(' ').map(PathBuf::from).collect::<Vec<_>>();
    for (inputs, stems) in [
        ("d/a.bin e/b.1.laz", "a b.1"),
        ("s/00/v/0.bin s/01/v/0.bin s/01/v/1.bin", "00/v/0 01/v/0 1"),
        ("d/a.bin ../e/A.pcd", "d/a e/A"),
        ("a.bin a.pcd", "a.bin a.pcd"),
        ("a.bin A.bin a.bin.pcd", "a.bin A.bin-2 a.bin-3"),
    ] {
        assert_eq!(output_stems(&paths(inputs)).unwrap(), paths(stems));
    }
    assert!(output_stems(&paths("d/a.bin ./d/a.bin")).unwrap_err().to_string().contains("same file"));
}

#[test]
fn a_removal_happens_with_the_commit() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.prj"), "old").unwrap();
    let staged = || {
        let output = OutputDir::stage(folder.path(), &[]).unwrap();
        ["a.prj", "b.prj"].iter().for_each(|name| output.remove(name.as_ref()).unwrap());
        output
    };
    drop(staged());
    assert_eq!(contents(folder.path()), ["a.prj=old"]);
    let (running, output) = (staged(), staged());
    output.commit().unwrap();
    // The folder of a run that is still alive is not taken for abandoned.
    put(&running, "c", "new").and_then(|()| running.commit()).unwrap();
    assert_eq!(contents(folder.path()), ["c=new"]);
}
