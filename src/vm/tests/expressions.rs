use serde_json::json;

use crate::test_support::*;

#[track_caller]
fn assert_values(declarations: &str, cases: &[(&str, Json)]) {
    for (expression, expected) in cases {
        let presentation =
            load_source(&format!("{declarations}\nscene s {{ var v = {expression} }}"));
        assert_eq!(&inspect_end(&presentation)["vars"]["v"], expected, "{expression}");
    }
}

#[test]
fn arithmetic_and_logic() {
    assert_values(
        "",
        &[
            ("[-2^2, 2^3^2, 1 + 2 * 3, 2^-1]", json!([-4, 512, 7, 0.5])),
            ("[-7 mod 3, 7 mod -3, -7 div 2, 5.5 mod 2, 1 div 0.1]", json!([2, -2, -4, 1.5, 9])),
            ("[250ms, 50%, 0.5turn == pi, 1 / 0, -inf]", json!([0.25, 0.5, true, "inf", "-inf"])),
            ("[false and [][0], true or [][0], not 1 == 2]", json!([false, true, true])),
            (
                "[3 in 0..3, 3 in 0..=3, 2 in [1, 2], \"b\" in \"abc\"]",
                json!([false, true, true, true]),
            ),
            ("[(1, 2) * 2 - (1, 1), (2, 4, 6) / 2, -(1, 2).y]", json!([[1, 3], [1, 2, 3], -2])),
            ("match 2 { 1: \"a\", 2: \"b\", _: \"c\" }", json!("b")),
            (
                "[[1, [2]] == [1, [2]], { a: 1, b: 2 } == { b: 2, a: 1 }, none == 0]",
                json!([true, true, false]),
            ),
        ],
    );
}

#[test]
fn collections() {
    assert_values(
        "let xs = [3, 1, 2]\nlet m = [\"B\": 0, \"A\": inf]",
        &[
            (
                "[xs[-1], xs[1..3], xs[0..=0], xs[2..1], xs + [4]]",
                json!([2, [1, 2], [3], [], [3, 1, 2, 4]]),
            ),
            ("[i * j for i in 1..3 for j in 1..=2 if i != j]", json!([2, 2])),
            (
                "[keys(m), [k for k in m], \"A\" in m, m[\"A\"]]",
                json!([["B", "A"], ["B", "A"], true, "inf"]),
            ),
            ("[k: k * k for k in xs]", json!({"3": 9, "1": 1, "2": 4})),
            (
                "[sort(xs), sort(0..6, i => i mod 2), reverse(0..3)]",
                json!([[1, 2, 3], [0, 2, 4, 1, 3, 5], [2, 1, 0]]),
            ),
            (
                "[sum(xs), sum([]), sum([(1, 2), (3, 4)]), min(xs), max(1, 5, 2)]",
                json!([6, 0, [4, 6], 1, 5]),
            ),
            (
                "[index_of(xs, 2), index_of(xs, 9), any([false, true]), all([])]",
                json!([2, null, true, true]),
            ),
            (
                "[join(xs, \"-\"), chars(\"hé\"), number(\"1.5\"), len(\"hé\")]",
                json!(["3-1-2", ["h", "é"], 1.5, 2]),
            ),
            ("[len(steps_of(0, 1, 0.1)), steps_of(1, 0, -0.5)]", json!([10, [1, 0.5]])),
            (
                "sort(shuffle(0..50, 7)) == [i for i in 0..50] and shuffle(0..50, 7) != shuffle(0..50, 8)",
                json!(true),
            ),
            ("abs(sum([random(i) for i in 0..2000]) / 2000 - 0.5) < 0.03", json!(true)),
        ],
    );
}

#[test]
fn geometry_and_colours() {
    assert_values(
        "let turn = affine(2, 90deg, (10, 0))",
        &[
            ("[normalize((0, 0)), length((3, 4)), cross((1, 0), (0, 2))]", json!([[0, 0], 5, 2])),
            (
                "[turn * (1, 0), (turn * turn) * (1, 0), turn^0 * (1, 0)]",
                json!([[10, 2], [6, 20], [1, 0]]),
            ),
            ("affine([[1, 2, 3], [4, 5, 6]]) * (1, 10)", json!([24, 60])),
            (
                "[rgb(255, 136, 0), hsl(120deg, 100%, 50%), alpha(tan, 0), #f808]",
                json!(["#ff8800", "#00ff00", "#d2b48c00", "#ff880088"]),
            ),
            (
                "[mix(0, 10, 0.25), mix((0, 0), (2, 4), 0.5), mix(black, white, 0.5)]",
                json!([2.5, [1, 2], "#636363"]),
            ),
        ],
    );
    let slopes = "var v = [derivative(sin, 1), derivative(x => 1 / x, 0.01), derivative(sqrt, 0.0001), derivative(t => (t, t^2), 3)]";
    assert_near(
        &inspect_end(&load_scene(slopes))["vars"]["v"],
        &[1f64.cos(), -10_000.0, 50.0, 1.0, 6.0],
    );
}

#[test]
fn texts() {
    assert_values(
        "let n = 2 / 3",
        &[
            (
                r#""{n} {n:.2} [{n:6.1}] {-0} {{x}} {(1, n)} {["a", 1]}""#,
                json!(r#"0.666667 0.67 [   0.7] 0 {x} (1, 0.666667) ["a", 1]"#),
            ),
            (r#""area `x^{2} = \val{n:.1}`" + "!""#, json!("area `x^{2} = 0.7`!")),
            (r"`\val{n} {n}`", json!(r"\val{n} {n}")),
        ],
    );
}

#[test]
fn functions_capture_copies_and_recurse() {
    let declarations = "
        fn fib(n) = if n < 2 then n else fib(n - 1) + fib(n - 2)
        fn gcd(a, b) { while b != 0 { let r = a mod b; a = b; b = r }; return a }
        fn adder(n) = x => y => x + y + n
        fn changed(xs) { var ys = xs; ys[0] = 9; push(ys, 1); return [xs, ys] }
        fn scaled(x, by = x * 2) = x * by
        fn odd_sum() { var s = 0; for i in 0..99 { if i > 5 { break }; if i mod 2 == 0 { continue }; s += i }; return s }
        fn depth(n) = if n == 0 then 0 else 1 + depth(n - 1)
        let early = late + 1
        let late = 1";
    assert_values(
        declarations,
        &[
            ("[fib(10), gcd(12, 18), adder(1)(2)(3), odd_sum(), early]", json!([55, 6, 6, 9, 2])),
            (
                "[changed([1]), scaled(3), scaled(3, 1), depth(4900)]",
                json!([[[1], [9, 1]], 18, 3, 4900]),
            ),
        ],
    );
}

#[test]
fn variables_may_stand_in_any_order() {
    let presentation = load_scene("var a = twice + 1\nlet twice = b * 2\nvar b = 3");
    assert_eq!(inspect_end(&presentation)["vars"], json!({"a": 7, "b": 3}));
}

#[test]
fn use_imports_declarations_but_not_scenes() {
    let files = MemoryFiles::default()
        .with(MAIN, "use \"parts/a.scene\"\nlet own = 1\nscene s { var v = own + half; Ball b {} }")
        .with("parts/a.scene", "use \"b.scene\"\nlet own = 100\nlet half = whole / 2\nscene t {}")
        .with(
            "parts/b.scene",
            "use \"a.scene\"\nlet whole = own\ncomponent Ball { circle c { radius: whole } }",
        );
    let presentation =
        Presentation::load(Arc::new(files), MAIN, &Selection::default(), &CancelToken::default())
            .presentation
            .unwrap();
    assert_eq!(
        (presentation.scenes.len(), &inspect_end(&presentation)["vars"]["v"]),
        (1, &json!(51))
    );
    assert_near(&get_field(&presentation, 0.0, "b.c", "bounds"), &[-100.0, -100.0, 100.0, 100.0]);
}
