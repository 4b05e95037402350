use crate::test_support::*;

#[test]
fn each_language_has_its_text_and_its_decimal_mark() {
    let presentation = load_source(
        "languages en, de, pt-br
        let name = { en \"slope\" de \"Steigung\" PT-BR \"declive\" }
        scene s {
          var length = len(name)
          text plain { content: \"{name} {0.5}\" }
          script { say { en \"{name}: {0.58}\" de \"{name}: {0.58}\" } }
        }",
    );
    let texts = |language| {
        let state = inspect_in_language(&presentation, 0.0, language);
        format!(
            "{} {} {}",
            state["caption"], state["elements"]["plain"]["content"], state["vars"]["length"]
        )
    };
    assert_eq!(
        [0, 1, 2].map(texts),
        [
            r#""slope: 0.58" "slope 0.5" 5"#,
            r#""Steigung: 0,58" "Steigung 0.5" 5"#,
            r#""slope: 0.58" "declive 0.5" 5"#
        ]
    );
}

#[test]
fn a_missing_language_is_a_warning_and_an_undeclared_one_an_error() {
    assert_reports("languages en, de\nlet a = { en \"A\" }", "{ en \"A\" }", "no `de`");
    assert_reports("let a = { en \"A\" fr \"B\" }", "fr", "languages en, fr");
}

#[test]
fn a_long_caption_wraps_inside_the_stage() {
    for message_part in ["a long caption ", "这是一个很长的字幕"] {
        let presentation = load_scene(&format!("script {{ say \"{}\" }}", message_part.repeat(20)));
        let options = FrameOptions { captions: true, ..Default::default() };
        let frame = presentation
            .build_frame(
                &mut SceneTreeCache::default(),
                presentation.playhead_at(Ticks::ZERO),
                options,
            )
            .unwrap();
        let Some(Item::Text { block, transform, .. }) = frame.list.overlay.last() else { panic!() };
        let ink = transform.transform_rect_bbox(block.ink_bounds);
        assert!(
            ink.x0 > -640.0 && ink.x1 < 640.0 && ink.y0 > -360.0 && ink.height() > 56.0,
            "{ink:?}"
        );
    }
}

#[test]
fn all_stands_for_each_language_without_its_own_text() {
    let text = r#"languages en, de, it
        scene s { script { say { all "x = {0.5}" it "x vale {0.5}" }; wait 1s } }"#;
    assert_eq!(collect_diagnostics(text), [""; 0]);
    let texts = [0, 1, 2]
        .map(|language| inspect_in_language(&load_source(text), 0.0, language)["caption"].take());
    assert_eq!(texts, ["x = 0.5", "x = 0,5", "x vale 0,5"]);
}
