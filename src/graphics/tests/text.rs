use super::*;
use crate::base::rich_text::RichText;
use crate::graphics::text::{Align, LINE_HEIGHT, TextBlock};

fn shape_wrapped(content: &str, language: &str, wrap: f64) -> Arc<TextBlock> {
    shape(content, &TextStyle { wrap: Some(wrap), ..TextStyle::new(Symbol::new(language)) })
}

fn glyph_x_positions(block: &TextBlock) -> Vec<f64> {
    block.glyphs.iter().map(|glyph| glyph.transform.translation().x).collect()
}

fn monospace() -> TextStyle {
    TextStyle { font: Some("monospace".into()), ..english_style() }
}

#[test]
fn a_block_is_centred_in_em_units_and_shaped_once() {
    // JetBrains Mono advances 0.6 em.
    let block = shape("ab\n\t!=", &monospace());
    assert_near(block.size.width, 3.6, 1e-4);
    assert_near(block.size.height, 2.0 * LINE_HEIGHT, 1e-4);
    for (actual, expected) in glyph_x_positions(&block).into_iter().zip([-1.8, -1.2, 0.6, 1.2]) {
        assert_near(actual, expected, 1e-4);
    }
    assert_eq!(block.glyphs.len(), 4);
    assert!(
        block.glyphs[0].bounds().y0 > 0.0
            && block.fonts.is_empty()
            && block.missing_characters.is_empty()
    );
    assert!(Arc::ptr_eq(&block, &shape("ab\n\t!=", &monospace())));
    assert_eq!(shape("", &english_style()).size, Size::new(0.0, LINE_HEIGHT));
}

#[test]
fn lines_align_within_the_longest() {
    for (align, left) in [(Align::Start, -0.9), (Align::Centre, -0.3), (Align::Right, 0.3)] {
        let block = shape("a bcd", &TextStyle { align, wrap: Some(2.5), ..monospace() });
        assert_near(glyph_x_positions(&block)[0], left, 1e-4);
    }
}

#[test]
fn every_script_wraps_inside_its_width() {
    for (language, content) in [
        ("en", "a long caption that goes on and on"),
        ("de", "Donaudampfschifffahrtsgesellschaft"),
        ("zh", "船进入闸室以后水位慢慢下降然后闸门打开"),
        ("th", "เรือแล่นเข้าสู่ประตูน้ำแล้วระดับน้ำก็ลดลง"),
        ("ar", "يدخل القارب إلى الهويس ثم ينخفض الماء"),
        ("hi", "नाव अंदर आती है और पानी नीचे जाता है"),
    ] {
        let block = shape_wrapped(content, language, 6.0);
        assert!(block.size.width <= 6.0 && block.size.height > 2.0, "{language}: {:?}", block.size);
        assert!(
            block.ink_bounds.x0 > -3.2 && block.ink_bounds.x1 < 3.2,
            "{language}: {:?}",
            block.ink_bounds
        );
        assert!(block.missing_characters.is_empty(), "{language}");
    }
}

#[test]
fn hebrew_runs_leftwards_and_its_digits_rightwards() {
    let [a, b, one, two] = glyph_x_positions(&shape_wrapped("אב 12", "he", 99.0))[..] else {
        panic!()
    };
    assert!(one < two && two < b && b < a);
    let [latin, hebrew] = glyph_x_positions(&shape_wrapped("x א", "he", 99.0))[..] else {
        panic!()
    };
    assert!(hebrew < latin);
}

#[test]
fn arabic_letters_join() {
    let (alone, joined) = (shape("ع", &english_style()), shape("ععع", &english_style()));
    assert!(joined.glyphs.iter().all(|glyph| glyph.glyph.outline != alone.glyphs[0].glyph.outline));
}

/// The characters that the glyphs stand for, from left to right.
fn visual_order(content: &str, language: &str) -> String {
    let mut glyphs = shape_wrapped(content, language, 99.0).glyphs.clone();
    glyphs.sort_by(|a, b| a.bounds().center().x.total_cmp(&b.bounds().center().x));
    glyphs.dedup_by_key(|glyph| glyph.offset);
    glyphs.iter().filter_map(|glyph| content[glyph.offset..].chars().next()).collect()
}

#[test]
fn scripts_mixed_with_latin_and_digits_follow_the_bidirectional_rules() {
    // Digits after right-to-left letters belong to their run, and read rightwards within it.
    assert_eq!(visual_order("ab \u{639}\u{62f} 12 cd", "en"), "ab12\u{62f}\u{639}cd");
    assert_eq!(visual_order("\u{639}\u{62f} 12 cd", "ar"), "cd12\u{62f}\u{639}");
    assert_eq!(visual_order("ab \u{5d0}\u{5d1} 12 cd", "en"), "ab12\u{5d1}\u{5d0}cd");
    assert_eq!(visual_order("ab कम 12", "hi"), "abकम12");
}

#[test]
fn devanagari_forms_conjuncts_and_puts_its_short_i_first() {
    let glyphs = |content| shape_wrapped(content, "hi", 99.0).glyphs.clone();
    // Ka, virama and ssa are one letter.
    assert_eq!(glyphs("a क्ष 1").len(), 3);
    let (ka, ki) = (glyphs("क"), glyphs("कि"));
    let (consonant, vowel): (Vec<_>, Vec<_>) =
        ki.iter().partition(|each| each.glyph.outline == ka[0].glyph.outline);
    assert!(vowel[0].bounds().x0 < consonant[0].bounds().x0);
}

#[test]
fn missing_characters_and_fallback_fonts_are_listed() {
    let block = shape("a\u{10fffd}水\u{10fffd}♞⨁", &english_style());
    assert_eq!(block.missing_characters, ['\u{10fffd}']);
    assert!(!block.fonts.is_empty());
    let named = |font: &str| shape("a", &TextStyle { font: Some(font.into()), ..english_style() });
    assert!(named("No Such Font").missing_font && named("No Such Font").glyphs.len() == 1);
    assert!(!named("Noto Serif").missing_font && named("Noto Serif").fonts.len() == 1);
}

#[test]
fn inline_maths_stands_on_the_baseline_and_its_errors_are_kept() {
    let mut content = RichText::from("a ");
    content.push_maths("x_1");
    content.push_str(" b");
    let block = shape(&content, &english_style());
    let [a, x, one, b] = [0, 1, 2, 3].map(|index| block.glyphs[index].transform.translation());
    assert_near(x.y, a.y, 1e-4);
    assert!(one.y < a.y && a.x < x.x && one.x < b.x && block.missing_characters.is_empty());
    let bad = shape(&RichText::from_maths(r"\nope"), &english_style());
    assert_eq!(
        (bad.errors[0].message.as_str(), bad.glyphs.len()),
        ("maths has no command `\\nope`", 5)
    );
}

#[test]
fn a_very_long_line_keeps_every_glyph() {
    assert_eq!(shape(&"ab".repeat(40_000), &english_style()).glyphs.len(), 80_000);
}

#[test]
fn invalid_font_file_is_rejected() {
    assert!(!crate::graphics::fonts::Fonts::default().register(b"not a font".to_vec()));
}

#[test]
fn a_line_that_wraps_at_a_soft_hyphen_ends_with_a_hyphen() {
    let wrap = |text: &str, width| shape(text, &TextStyle { wrap: Some(width), ..english_style() });
    let (soft, hard) = (wrap("Schleusen\u{ad}kammer", 6.0), wrap("Schleusen-\nkammer", 6.0));
    assert_eq!(soft.glyphs.len(), hard.glyphs.len());
    for (soft, hard) in soft.glyphs.iter().zip(&hard.glyphs) {
        assert_eq!(soft.glyph, hard.glyph);
        assert_near(
            (soft.transform.translation() - hard.transform.translation()).length(),
            0.0,
            0.02,
        );
    }
    assert_eq!(wrap("Schleusen\u{ad}kammer", 20.0).glyphs.len(), "Schleusenkammer".len());

    // The second syllable fits the first line, but not together with a hyphen.
    let width = shape("Schleusen", &english_style()).size.width + 0.1;
    let block = wrap("Schleu\u{ad}sen\u{ad}kam", width);
    assert!(block.size.width <= width);
    assert_eq!(block.glyphs["Schleu".len()].glyph, hard.glyphs["Schleusen".len()].glyph);
}

#[test]
fn fallback_prefers_a_sans_serif_family() {
    for text in ["שלום", "سلام", "ภาษา", "नमस्ते", "தமிழ்", "ქართული", "Հայերեն", "বাংলা", "አማርኛ", "汉字"]
    {
        let block = shape(text, &english_style());
        let names =
            Vec::from_iter(block.fonts.iter().filter_map(crate::graphics::fonts::read_family_name));
        assert!(matches!(&names[..], [name] if name.contains("Sans")), "{text}: {names:?}");
    }
}
