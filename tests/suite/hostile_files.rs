//! Damaged and oversized data and audio files give a located error, and no panic or hang.

use std::io::{Cursor, Write};

use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{MAIN, ProcessOutput, TempProject};

fn read_file(function: &str, contents: &[u8]) -> ProcessOutput {
    let project = TempProject::with_scene(&format!("scene s {{\nvar rows = {function}(\"a\") }}"));
    project.write("a", contents);
    project.run_canal(&["inspect", MAIN])
}

#[track_caller]
fn assert_located_error(output: ProcessOutput, message: &str) {
    assert!(output.stderr.contains("main.scene:2:"), "{}", output.stderr);
    assert!(!output.stderr.contains("panicked"), "{}", output.stderr);
    output.assert_failure(1, message);
}

fn build_archive(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, contents) in entries {
        writer.start_file(*path, SimpleFileOptions::default()).unwrap();
        writer.write_all(contents.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// `content` abbreviates rows as `<r>`, cells as `<c>` and their repetition counts.
fn read_ods(content: &str) -> ProcessOutput {
    let content = [
        ("<r", "<table:table-row"),
        ("</r>", "</table:table-row>"),
        ("<c", "<table:table-cell"),
        ("</c>", "</table:table-cell>"),
        (" rows=", " table:number-rows-repeated="),
        (" columns=", " table:number-columns-repeated="),
    ]
    .iter()
    .fold(content.to_owned(), |content, (short, long)| content.replace(short, long));
    read_file("read_spreadsheet", &build_archive(&[("content.xml", &content)]))
}

fn read_xlsx(rows: &str) -> ProcessOutput {
    let relationship = |kind: &str, target: &str| {
        let prefix = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        format!(
            "<Relationships><Relationship Id='a' Type='{prefix}/{kind}' Target='{target}'/></Relationships>"
        )
    };
    let archive = build_archive(&[
        ("_rels/.rels", &relationship("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", &relationship("worksheet", "worksheets/a.xml")),
        ("xl/workbook.xml", "<workbook><sheets><sheet name='A' r:id='a'/></sheets></workbook>"),
        ("xl/worksheets/a.xml", &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ]);
    read_file("read_spreadsheet", &archive)
}

#[test]
fn an_ods_sheet_is_read_without_expanding_what_is_hidden_or_empty() {
    let content = "<style:style style:name='h'><style:table-properties table:display='false'/></style:style>
        <table:table table:name='Hidden' table:style-name='h'>
          <r rows='1000000'><c columns='90' office:value='1'/></r></table:table>
        <table:table table:name='Shown'>
          <r><c><text:p>a</text:p></c><c><text:p>b</text:p></c><c columns='4000000000'/></r>
          <r rows='2'><c columns='2' office:string-value='x &amp; y'/></r>
          <r><c><office:annotation><text:p>note</text:p></office:annotation>
            <text:p>1<text:s text:c='2'/><text:span>&lt;</text:span></text:p><text:p>&#233;</text:p></c></r>
          <r rows='4000000000'><c columns='16384'/></r></table:table>";
    let repeated = json!({ "a": "x & y", "b": "x & y" });
    let expected = json!([repeated, repeated, { "a": "1  <\né", "b": null }]);
    assert_eq!(read_ods(content).expect_json()["vars"]["rows"], expected);
}

#[test]
fn a_damaged_or_oversized_ods_sheet_is_an_error() {
    let long_text = "a".repeat(1 << 20);
    for (rows, message) in [
        (
            &format!("<r rows='99999'><c columns='999' office:string-value='{long_text}'/></r>")[..],
            "limit",
        ),
        ("<r><c><text:p><text:s text:c='4000000000'/></text:p></c></r>", "limit"),
        ("<r><c columns='4000000000'/><c office:value='1'/></r>", "100000 columns"),
        ("<r rows='-1'/>", "is `-1`"),
        ("<r><c/><c table:formula='of:=1'/></r>", "row 1, column 2 has a formula"),
        ("<r><c>", "not a readable spreadsheet"),
    ] {
        assert_located_error(read_ods(&format!("<table:table>{rows}</table:table>")), message);
    }
}

#[test]
fn an_archive_that_inflates_past_the_limit_is_not_inflated() {
    let mut archive = build_archive(&[("content.xml", "<a/>")]);
    let header = archive.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    // The entry's size in the central directory.
    archive[header + 24..][..4].copy_from_slice(&(3u32 << 30).to_le_bytes());
    assert_located_error(read_file("read_spreadsheet", &archive), "limit of 1024 MiB");
}

#[test]
fn xlsx_cells_that_are_out_of_order_are_not_dropped() {
    let rows = "<row><c r='B1'><v>1</v></c><c r='A1'><v>2</v></c></row>";
    assert_located_error(read_xlsx(rows), "row 1, column 1 is out of order");
}

#[test]
fn a_csv_row_has_a_limit_on_columns() {
    assert_located_error(read_file("read_csv", "a,".repeat(100_001).as_bytes()), "100000 columns");
}
