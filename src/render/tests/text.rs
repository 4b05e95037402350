use super::*;

#[test]
fn emoji_have_their_own_colours() {
    for emoji in ["🍅", "❤\u{fe0f}"] {
        let [red, green, _, alpha] =
            pixel(&render(&display_list(40, vec![text_item(emoji, Affine::scale(30.0))])), 20, 22);
        assert!(red > 200 && green < 120 && alpha == 255, "{emoji}");
    }
}

#[test]
fn coverage_grows_with_size_squared_and_weight() {
    let at = |size| {
        covered_area(&render(&display_list(400, vec![text_item("#Ħ&", Affine::scale(size))])))
    };
    assert_near(at(120.0) / at(12.0), 100.0, 6.0);
    let area = |weight| {
        kurbo::Shape::area(&shape("l", &TextStyle { weight, ..english_style() }).outline())
    };
    assert!(area(700.0) / area(400.0) > 1.4);
}

#[test]
fn overlapping_contours_leave_no_hole() {
    let block = shape("+", &english_style());
    assert_eq!(kurbo::Shape::winding(&block.outline(), block.ink_bounds.center()).abs(), 2);
    let centre = Affine::scale(100.0).pre_translate(-block.ink_bounds.center().to_vec2());
    assert_eq!(pixel(&render(&display_list(20, vec![text_item("+", centre)])), 10, 10)[3], 255);
}
