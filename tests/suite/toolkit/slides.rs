//! `slide` and `bullets`.

use super::*;

const SLIDE: &str = r#"
languages en, de
scene s {
  title: { en "Rivers" de "Flüsse" }
  slide page {
    bullets list {
      items: [
        { en "They flow \textbf{downhill}" de "Sie fließen \textbf{bergab}" },
        { en "They carry \textcolor{sienna}{sand}" de "Sie tragen \textcolor{sienna}{Sand}" },
        { en "They bend" de "Sie winden sich in weiten Schleifen durch das flache Land, bis eine Flut die Schleife abschneidet" },
        { en "They flood" de "Sie treten über die Ufer" },
        { en "They reach the sea" de "Sie erreichen das Meer" },
      ]
    }
  }
  script {
    say { en "Five facts" de "Fünf Tatsachen" }
    for i in 0..5 { show page.list.item[i] over 0.5s; wait 0.5s }
  }
}"#;

#[test]
fn a_slide_reveals_five_bullets_in_two_languages_without_coordinates() {
    let check = run_canal_on(SLIDE, "check", &["--format", "json"]);
    assert_eq!(check.expect_success().trim(), "[]");
    for (language, title, first) in
        [("en", "Rivers", "They flow downhill"), ("de", "Flüsse", "Sie fließen bergab")]
    {
        let end = inspect_file(SLIDE, &["--at", "5s", "--lang", language]);
        let early = inspect_file(SLIDE, &["--at", "1.75s", "--lang", language]);
        assert_eq!(end["page.heading"]["content"], title);
        assert_eq!(end["page.list.item[0]"]["content"], first);
        let mut previous_bottom = get_bounds(&end["page.heading"])[1];
        for index in 0..5 {
            let name = format!("page.list.item[{index}]");
            assert_eq!(early[&name], if index < 2 { end[&name].clone() } else { Json::Null });
            let [left, bottom, right, top] = get_bounds(&end[&name]);
            assert!(
                top < previous_bottom && -560.0 < left && right <= 560.0,
                "{name} in {language}"
            );
            previous_bottom = bottom;
        }
        // A caption of two lines ends 100 above the bottom of the stage.
        assert!(previous_bottom > -260.0);
    }
}

#[test]
fn a_slide_shrinks_its_children_to_the_room_that_a_long_caption_leaves() {
    let measure = |caption: &str| {
        let body = format!(
            "slide p {{ title: \"T\"; rect a {{ size: (900, 600) }}; rect b {{ size: 300 }} }}
            script {{ say \"{caption}\"; wait 20s }}"
        );
        let elements = inspect_scene(&body, "1s");
        ["p.heading", "p.a", "p.b"].map(|name| get_bounds(&elements[name]))
    };
    let [heading, a, b] = measure("Short");
    assert!(heading[1] > a[3] && a[1] > b[3] && b[1] > -260.0);
    assert!(((a[2] - a[0]) / (b[3] - b[1]) - 3.0).abs() < 1e-6 && (a[0] + a[2]).abs() < 1e-6);
    assert!(measure(&"word ".repeat(55))[2][1] > b[1] + 60.0);
}

#[test]
fn a_row_with_a_list_starts_at_the_margin_and_a_formula_is_centred() {
    let body = "slide { row r { bullets { items: [1] }; circle {} }; math m { content: `x` } }";
    let elements = inspect_scene(body, "0s");
    let (row, formula) = (get_bounds(&elements["r"]), get_bounds(&elements["m"]));
    assert!((row[0] + 560.0).abs() < 1e-6 && (formula[0] + formula[2]).abs() < 1e-6);
}

#[test]
fn nested_items_are_indented_and_counted_in_reading_order() {
    let elements = inspect_scene(
        "bullets b { items: [\"a\", [\"b\", \"c\"], 4], anchor: top_left, font_size: 20, gap: 10 }
        bullets hebrew { items: [\"שלום\"], anchor: right, font_size: 20 }",
        "0s",
    );
    // Lines are 1.25 em high, nested items are at 85% with half the gap, and a level is 1.1 em.
    for (index, content, corner) in [
        (0, "a", [22.0, 0.0]),
        (1, "b", [44.0, -30.0]),
        (2, "c", [44.0, -56.25]),
        (3, "4", [22.0, -87.5]),
    ] {
        let item = &elements[format!("b.item[{index}]")];
        assert_eq!(item["content"], content);
        assert_near(&item["at"], &corner);
    }
    assert!((get_bounds(&elements["hebrew.item[0]"])[2] + 22.0).abs() < 1e-6);
}

#[test]
fn the_parts_of_an_unnamed_element_have_no_names() {
    let elements = inspect_scene(
        "text heading { content: \"mine\" }; slide { bullets { items: [1] } }
        brace { target: heading, label: \"a\" }",
        "0s",
    );
    assert_eq!(Vec::from_iter(elements.as_object().unwrap().keys()), ["heading"]);
}

#[test]
fn the_labels_of_a_plot_take_room_in_a_slide() {
    let plot = r#"plot chart { size: (400, 300), axes: edge, x_label: "Distance", y_label: "y" }"#;
    let content = format!(
        "column {{ gap: 0; rect above {{ size: 20 }}; {plot}; rect below {{ size: 20 }} }}"
    );
    let measure_gaps = |body: &str| {
        let elements = inspect_scene(body, "0s");
        let [above, chart, below] = ["above", "chart", "below"].map(|it| get_bounds(&elements[it]));
        (above[1] - chart[3], chart[1] - below[3])
    };
    assert_eq!(measure_gaps(&content), (0.0, 0.0));
    // Above are the arrow's tip and one line of text, and below two lines.
    let (top_gap, bottom_gap) = measure_gaps(&format!("slide {{ {content} }}"));
    assert!((40.0..70.0).contains(&top_gap), "{top_gap}");
    assert!((45.0..80.0).contains(&bottom_gap), "{bottom_gap}");
}

#[test]
fn a_warning_names_the_item_of_a_list_that_has_the_fault() {
    let list = r#"bullets list { items: ["Dark", "\textcolor{yellow}{Faint}"] }"#;
    let findings = run_canal_on(&wrap_in_scene(list), "check", &["--format", "json"]).expect_json();
    assert!(findings[0]["message"].as_str().unwrap().contains("\"Faint\""), "{findings}");
    assert_eq!(findings[0]["elements"][0], "list.item[1]");
}
