use scanlore_io::{Axes, CloudFile, Format, Inputs};

use crate::{Written, assert_refused, first_point, read};

const CLEAN: &str =
    "x,y,z,intensity\n512345.125,5412345.25,300.5,7\n512346.5,5412346.75,-1.25,300\n512340.5,5412347.5,2.5,0\n";

pub(crate) fn samples() -> [Vec<u8>; 3] {
    let german = "Titel\r\n\"id\";X [m];Y [m];Z [m];Art\r\n1;1,5;2,5;3,5;\"a;b\"\r\n2;4,5;5,5;6,5;c\r\n;;;;\r\n";
    [CLEAN, german, "2\n1.5 2 3 -7 1 2 3\n4 5 6.5 9 4 5 6\n"].map(Into::into)
}

fn as_csv(file: &CloudFile) -> String {
    let mut bytes = Vec::new();
    file.write(Format::Csv, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn a_table_as_people_save_it_is_the_clean_one() {
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    let each_line = |edit: &dyn Fn(&str) -> String| CLEAN.lines().map(|line| edit(line) + "\n").collect::<String>();
    let quoted = each_line(&|line| format!("\"{}\"", line.replace(',', "\",\"")));
    let variants = [
        CLEAN.into(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n,,,\n"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', " ").replace('.', ","),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " ,  "),
        CLEAN.replace(',', "   "),
        CLEAN.replace(',', "|"),
        CLEAN.replace("x,y,z", "X,Y,Z"),
        CLEAN.replace("x,y,z", "Easting,Northing,Elevation"),
        CLEAN.replace("x,y,z", "Points:0,Points:1,Points:2"),
        quoted.replace('.', ","),
        quoted,
        each_line(&|line| format!(",{line},,")),
        format!("sep=,\nSurvey of 12 03 2024, in x y z\n\n{header}\nm,m,m,-\n{rows}"),
        format!("//{header}\n3\n{rows}"),
        format!("# {header}\n{}", rows.replace(',', " ")),
        format!("Survey 12 03 2024\n{}", rows.replace(',', " ")),
        format!("0,1,2,3\n{rows}"),
        rows.trim_end().into(),
        CLEAN.replacen(",7\n", &format!(",7\n{header}\n"), 1),
    ];
    for text in variants {
        assert_eq!(as_csv(&read("a.CSV", &text).unwrap_or_else(|error| panic!("{text}: {error}"))), CLEAN, "{text}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(as_csv(&read("a.txt", utf16).unwrap()), CLEAN);
}

#[test]
fn columns_keep_their_values_whatever_comes_late() {
    let mut text = String::from("id,Z,note,Y,stamp,X,gap\n");
    text.extend((0..60_000).map(|row| format!("{},3,1,2,5,1,4\n", row % 200)));
    text += "-70000,3,\"=1+1, \"\"oak\"\"\",2,1700000000123456789,1,\n";
    let written = as_csv(&read("a.csv", text).unwrap());
    let lines: Vec<&str> = written.lines().collect();
    assert_eq!(lines[..2], ["x,y,z,id,note,stamp,gap", "1.0,2.0,3.0,0,1,5,4.0"]);
    assert_eq!(lines[60_001..], ["1.0,2.0,3.0,-70000,\"'=1+1, \"\"oak\"\"\",1700000000123456789,nan"]);
}

#[test]
fn words_are_numbered_where_a_format_has_no_text() {
    let written = Written::of(&read("a.csv", "x,y,z,kind\n1,2,3,oak\n1,2,4,ash\n1,2,5,oak\n").unwrap());
    assert_eq!(written.column("uint kind"), [0.0, 1.0, 0.0]);
    assert!(written.header.contains("comment word kind 1 ash\n"));
    let names: String = (0..10_001).map(|row| format!("1,2,3,p{row}\n")).collect();
    let file = read("a.csv", names).unwrap();
    assert!(
        file.check_format(Format::Csv).is_ok()
            && file.check_format(Format::Laz).unwrap_err().to_string().contains("csv")
    );
}

#[test]
fn pts_has_counts_and_known_columns() {
    let scans = "1\n1 2 3 -900 10 20 30\n2\n4 5 6 0 1 2 3\n7 8 9 5 1 2 3\n";
    let summary = read("a.pts", scans).unwrap().summary();
    assert_eq!((summary.points, summary.fields.join(" ")), (3, "x y z intensity red green blue".into()));
    assert_refused("a.pts", &scans[..scans.len() - 14], "cut off");
    assert!(read("a.pts", "0\n").unwrap().is_empty() && read("a.csv", "x,y,z,450,550,650\n").unwrap().is_empty());
}

#[test]
fn a_cell_without_a_value_keeps_its_point() {
    let summary = read("a.csv", "x,y,z\n#REF!,2,3\n1,,3\n1,2,NA\n# 7,8,9\n1,2,3\n").unwrap().summary();
    assert_eq!((summary.points, summary.finite), (4, 1));
}

#[test]
fn a_header_can_state_units() {
    let file = read("a.csv", "Northing (ft),Easting (ft),Height (m)\n10,20,3\n").unwrap();
    let point = first_point(&file, Axes::default());
    assert!(point.iter().zip([6.096, 3.048, 3.0]).all(|(a, b)| (a - b).abs() < 1e-6));
    let degrees = read("a.csv", "lat,lon,alt\n48.1,11.5,500\n").unwrap().to_cloud(&Axes::default());
    assert!(degrees.unwrap_err().to_string().contains("degrees"));
}

#[test]
fn what_is_ambiguous_or_damaged_is_named() {
    for (text, cause) in [
        ("x,y,z\n1,5,2,5,3,5\n", "commas cannot both"),
        ("a,b,c\n1,2,3\n", "does not name x, y and z"),
        ("1,20.5,30.5,4.5\n2,21.5,30.1,4.5\n3,20.1,31.5,4.6\n", "number the points"),
        ("x;y;z\n1,5;2,5;3,5\n1.234,5;2,5;3,5\n", "line 3 has the coordinate \"1.234,5\""),
        ("1.5,oops,3\n1,2,3\n4,5,6\n", "line 1"),
        ("x,y,z\r\n1,2,3\r\n\r\n4,5", "line 4 has 2 values"),
        ("7,20.5,30.5,4.5\n2,21.5,30.1,4.5\n5,20.1,31.5,4.6\n", "number the points"),
        ("//X Y Z Return Number\n1 2 3 4\n", "5 columns"),
        ("1,2\n3,4\n", "three numbers"),
    ] {
        assert_refused("a.csv", text, cause);
    }
    assert_refused("a.csv", b"x;y;z;H\xf6he\n1;2;3;4\n", "UTF-8");
}

#[test]
fn a_folder_stands_for_its_clouds_and_not_for_the_notes_beside_them() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("a.csv", CLEAN),
        ("b.txt", "1 2 3\n4 5 6\n"),
        ("calib.txt", "Tr: 1 0 0 0 0 1 0 0 0 0 1 0\n"),
        ("path.csv", "time,x,y,z,yaw\n0,1,2,3,0\n"),
        ("poses.txt", "1 0 0 5 0 1 0 0 0 0 1 0\n"),
        ("readme.txt", "Scanned in 2024.\n"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let inputs = Inputs::find(&[folder.path().into()]).unwrap();
    assert_eq!(
        (inputs.files, inputs.passed_over.len()),
        (["a.csv", "b.txt"].map(|name| folder.path().join(name)).into(), 4)
    );
    std::fs::write(folder.path().join("c.laz"), "").unwrap();
    assert_eq!(Inputs::find(&[folder.path().into()]).unwrap().files, [folder.path().join("c.laz")]);
}
