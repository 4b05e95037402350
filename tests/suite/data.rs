//! `read_csv`, `read_spreadsheet`, `read_json`, `read_text` and `decimal_year`.

use serde_json::{Value, json};

use crate::support::{MAIN, ProcessOutput, TempProject, run_canal_on};

fn evaluate_in(project: &TempProject, expression: &str) -> ProcessOutput {
    project.write(MAIN, format!("scene s {{ var result = {expression} }}"));
    project.run_canal(&["inspect", MAIN])
}

fn evaluate_with_file(contents: impl AsRef<[u8]>, expression: &str) -> ProcessOutput {
    let project = TempProject::new();
    project.write("data", contents);
    evaluate_in(&project, expression)
}

fn get_result(output: ProcessOutput) -> Value {
    output.expect_json()["vars"]["result"].take()
}

fn read_csv(contents: impl AsRef<[u8]>) -> ProcessOutput {
    evaluate_with_file(contents, r#"read_csv("data")"#)
}

fn create_expected_rows() -> Value {
    json!([
        { "name": "Zoë", "Body mass": 1234.5, "day": "2024-01-15" },
        { "name": "Li, Wei", "Body mass": null, "day": "2024-02-03" },
        { "name": "Max", "Body mass": -2, "day": "2024-12-01" },
    ])
}

#[test]
fn a_table_reads_the_same_however_it_is_saved() {
    let clean =
        "name,Body mass,day\nZoë,1234.5,2024-01-15\n\"Li, Wei\",,2024-02-03\nMax,-2,2024-12-01\n";
    let utf16 = [0xfeff].into_iter().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes);
    assert_eq!(get_result(read_csv(Vec::from_iter(utf16))), create_expected_rows());
    for contents in [
        clean,
        &format!("\u{feff}{}", clean.replace('\n', "\r\n").replace('ë', "e\u{308}")),
        &format!("Weights,,\n\n{clean},,\nTotal,1232.5,\n\nSource: the school,,\n"),
        &format!("# Exported, at last, on a, Monday\n{clean}"),
        "name;Body mass;day\nZoë;1.234,5;15.01.2024\nLi, Wei;NA;03.02.2024\n;;\nMax;−2;01.12.2024",
        "sep=;\nname;Body mass;day;\nZoë;1 234,5;15/1/2024;\nLi, Wei;;3/2/2024;\nMax;(2);1/12/2024;",
        "name\tBody mass \tday\rZoë\t1,234.5\t1/15/2024\rLi, Wei\t\t2/3/2024\rMax\t-2.0\tDec 1, 2024",
    ] {
        assert_eq!(get_result(read_csv(contents)), create_expected_rows(), "{contents}");
    }
}

#[test]
fn columns_keep_what_is_not_a_number() {
    let rows = get_result(read_csv(
        "code,house,done,share\n01234,1a,TRUE,7%\n20095,2b,false,12.5%\n10115,3,,\n",
    ));
    assert_eq!(rows[0], json!({ "code": "01234", "house": "1a", "done": true, "share": 0.07 }));
    assert_eq!(rows[2], json!({ "code": "10115", "house": "3", "done": null, "share": null }));
    assert_eq!(
        get_result(read_csv("mass\n1,5\n2,25\n")),
        json!([{ "mass": 1.5 }, { "mass": 2.25 }])
    );
    assert_eq!(get_result(read_csv("a,b\n")), json!([]));
}

#[test]
fn what_is_ambiguous_or_broken_names_the_file_row_and_cause() {
    for (contents, message) in [
        (
            &b"a,b\r\n\r\n1,2\r\n3,ill\r\n5,6"[..],
            "`data`: row 4, column `b`: `ill` is not a number",
        ),
        (b"a,b\nx,\"1,234\"\n", "row 2, column `b`: `1,234` is ambiguous"),
        (b"a;b\nx;1.234\n", "row 2, column `b`: `1.234` is ambiguous"),
        (b"a,b\nx,01/02/2024\n", "`01/02/2024` is ambiguous"),
        (b"a,b\nx,2024-01-31\ny,2024-02-31\n", "row 3, column `b`: `2024-02-31` is not a date"),
        (b"a,b\nx,1\ny,2,5\nz,3\n", "row 3 has 3 cells"),
        (b"a,b\nx,1,2\ny,2,5\n", "row 2 has 3 cells"),
        (b"a,b\nx,1\ny,\"2\nz,3\n", "row 3 has a quote"),
        (b"a,a\n1,2\n", "two columns `a`"),
        (b"1,2\n3,4\n", "no header"),
        (b"a,b\nZo\xeb,1\n", "line 2 is not UTF-8"),
        (b"", "no table"),
    ] {
        read_csv(contents).assert_failure(1, message);
    }
}

#[test]
fn spreadsheets_read_like_csv() {
    let project = TempProject::new();
    let script = r#"
import datetime, openpyxl
from odf import opendocument, table, text
rows = [["Weights"], [], ["name", "Body mass", "day"], ["Zoë", 1234.5, datetime.date(2024, 1, 15)],
        ["Li, Wei", None, datetime.date(2024, 2, 3)], ["Max", -2, datetime.date(2024, 12, 1)]]
book = openpyxl.Workbook()
for row in rows:
    book.active.append([None] + row)
unsaved = book.create_sheet("Unsaved")
unsaved.append(["a"]); unsaved.append(["=1+1"])
book.save("data.xlsx")
document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Sheet")
for row in rows:
    line = table.TableRow()
    for value in row:
        if isinstance(value, str):
            cell = table.TableCell(valuetype="string"); cell.addElement(text.P(text=value))
        elif isinstance(value, datetime.date):
            cell = table.TableCell(valuetype="date", datevalue=value.isoformat())
        else:
            cell = table.TableCell() if value is None else table.TableCell(valuetype="float", value=value)
        line.addElement(cell)
    sheet.addElement(line)
document.spreadsheet.addElement(sheet)
document.save("data.ods")
"#;
    ProcessOutput::capture(&mut project.command("/usr/bin/python3", &["-c", script]))
        .expect_success();
    for arguments in [r#""data.xlsx""#, r#""data.ods""#, r#""data.xlsx", "Sheet""#] {
        let rows = get_result(evaluate_in(&project, &format!("read_spreadsheet({arguments})")));
        assert_eq!(rows, create_expected_rows(), "{arguments}");
    }
    for (expression, message) in [
        (r#"read_spreadsheet("data.xlsx", "Other")"#, "`Sheet` or `Unsaved`"),
        (r#"read_spreadsheet("data.xlsx", "Unsaved")"#, "without a saved result"),
        (r#"read_csv("data.xlsx")"#, "read_spreadsheet"),
    ] {
        evaluate_in(&project, expression).assert_failure(1, message);
    }
}

#[test]
fn json_objects_are_read_by_field_or_by_text() {
    let contents = "\u{feff}{\"site\": {\"a b\": null}, \"rows\": [{\"x\": 1, \"y z\": [true]}]}";
    let expression = r#"[[d.site["a b"], d["rows"][0].x, d.rows[0]["y z"], keys(d), keys(d.rows[0])] for d in [read_json("data")]]"#;
    let expected = json!([[null, 1, [true], ["site", "rows"], ["x", "y z"]]]);
    assert_eq!(get_result(evaluate_with_file(contents, expression)), expected);
    evaluate_with_file("[1,\n2,]", r#"read_json("data")"#).assert_failure(1, "line 2");
    evaluate_with_file(r#"{"a":1,"a":2}"#, r#"read_json("data")"#).assert_failure(1, "twice");
}

#[test]
fn a_path_starts_from_its_source_file_and_is_confined() {
    let project = TempProject::new();
    project.write("lesson/parts/poem.txt", "one\r\ntwo");
    project.write("lesson/parts/a.scene", r#"fn load(name) = read_text("{name}.txt")"#);
    project.write("secret.txt", "secret");
    let inspect = |name: &str| {
        let source = format!("use \"parts/a.scene\"\nscene s {{ var result = load(\"{name}\") }}");
        project.write("lesson/main.scene", source);
        project.run_canal(&["inspect", "lesson/main.scene"])
    };
    assert_eq!(get_result(inspect("poem")), "one\ntwo");
    inspect("../../secret").assert_failure(1, "--root");
}

#[test]
fn a_table_of_records_has_their_names_as_headings() {
    let source = "scene s { table t { rows: [{ a: 1, b: 2 }, { b: 4, a: 3 }] } }";
    let elements = &run_canal_on(source, "inspect", &[]).expect_json()["elements"];
    let contents =
        ["t.heading[1]", "t.cell[0][0]", "t.cell[1][0]"].map(|path| &elements[path]["content"]);
    assert_eq!(contents, ["b", "1", "3"]);
}

#[test]
fn decimal_year_counts_the_days_of_its_own_year() {
    let dates =
        r#"[decimal_year(d) for d in ["2023-07-02T12:00", "2024-07-02", "2024", "2024-01", none]]"#;
    let project = TempProject::new();
    assert_eq!(get_result(evaluate_in(&project, dates)), json!([2023.5, 2024.5, 2024, 2024, null]));
    evaluate_in(&project, r#"decimal_year("2023-02-29")"#).assert_failure(1, "is not a date");
}
