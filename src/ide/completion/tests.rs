use super::complete;
use crate::base::files::MemoryFiles;
use crate::ide::Analysis;
use crate::scene_graph::elements::LIBRARY;

const PARTS: &str = "
machine lock {
  var water: high | low = high
  var shut: bool = true
  let full = water == high
  event drain { water = low }
}
machine light { states red, green; red -> green on go; green -> red after 2s }
component Boat(colour, mast = 1) { polygon hull { points: [] } }
motion orbit { at 100% { rotate: 1turn } }
private let secret = 1
let config = { lo: 0, hi: 5 }
";

/// What is offered at the `¦`.
fn completion_names(marked: &str) -> Vec<String> {
    let marked = format!("use \"parts.scene\"\n{marked}");
    let (offset, text) = (marked.find('¦').unwrap(), marked.replace('¦', ""));
    let files = MemoryFiles::default().with("main.scene", &text).with("parts.scene", PARTS);
    let found = complete(&Analysis::new(&files, "main.scene", &LIBRARY), &text, offset).items;
    found.into_iter().map(|completion| completion.name).collect()
}

/// `expected` has names that must be offered, and after a `-` those that must not.
#[track_caller]
fn assert_completions(marked: &str, expected: &str) {
    let found = completion_names(marked);
    for name in expected.split(' ') {
        let is_offered = found.iter().any(|completion| completion == name.trim_start_matches('-'));
        assert_eq!(is_offered, !name.starts_with('-'), "{name} in `{marked}`: {found:?}");
    }
}

fn script(statement: &str) -> String {
    format!(
        "scene s {{\n  var x = 0\n  Boat tug {{ colour: red }}\n  script {{\n    {statement}\n  }}\n}}"
    )
}

#[test]
fn an_entry_starts_with_what_its_block_takes() {
    assert_completions("¦", "scene stage machine -circle -script");
    assert_completions("scene s {\n  ci¦\n}", "circle Boat script var title -radius -tween");
    assert_completions("scene s { circle { at: (1, 2), ¦ } }", "radius fill -at -corner -script");
    assert_completions("scene s { for i in 0..3 { ¦ } }", "circle if -at");
    assert_completions("scene s {\n  Boat b\n  {\n    mast: 2\n    ¦", "colour at -mast");
    assert_completions("stage { ¦ }", "size fps -radius");
    assert_completions("stage { captions: { ¦ } }", "font_size -fps");
    assert_completions("motion m { ¦ }", "duration at -pivot");
    assert_completions("motion m { at 50% { ¦ } }", "pivot -duration");
    assert_completions("machine m { ¦ }", "event always -require");
    assert_completions("machine m { var n: 0..3; event e { ¦ } }", "key takes require n -tween");
    assert_completions(&script("if x > 1 { } else { ¦ }"), "tween say x push -circle -require");
    assert_completions("fn f(a) { ¦ }", "return a -tween");
}

#[test]
fn statecharts_and_constructed_machines_are_completed() {
    let create_chart =
        |entry: &str| format!("machine m {{ states a, b {{ c }}; a -> b on go; {entry} }}");
    assert_completions(&create_chart("¦"), "internal final state nondeterministic");
    assert_completions(&create_chart("a -> history(¦"), "b c");
    assert_completions(&create_chart("internal ¦"), "go -c");
    assert_completions(&create_chart("state c { ¦ }"), "label -takes");
    assert_completions(&create_chart("c -> a on back { ¦ }"), "send require -tween");
    assert_completions("machine m = ¦", "regex minimize lock");
    let machines = "machine p = regex(\"ab*\")\nmachine q = minimize(determinize(p))\nmachine r = minimize(lock)\n";
    assert_completions(&(machines.to_owned() + &script("send q.¦")), "a b -state");
    assert_completions(&(machines.to_owned() + &script("x = r.¦")), "water full");
}

#[test]
fn a_property_gets_the_values_that_it_takes() {
    assert_completions("scene s { rect { anchor: ¦ } }", "top_left center -tomato -sin");
    assert_completions("scene s { rect { fill: to¦ } }", "tomato -center -sin");
    assert_completions("scene s { rect { fill: if a then red else ¦ } }", "tomato rgb none -sin");
    assert_completions("scene s { rect { motion: ¦ } }", "orbit -lock");
    assert_completions("scene s { controls { machine: ¦ } }", "lock -orbit");
    assert_completions("scene s { diagram { without: [¦] } }", "drain go -water");
    assert_completions("machine m { event e { key: [A, ¦] } }", "Space F24 Q -sin");
    assert_completions("scene s { rect { at: (1, ¦", "sin pi config -radius");
}

#[test]
fn a_dot_leads_to_members_children_and_anchors() {
    assert_eq!(completion_names(&script("if lock.¦")), ["water", "shut", "full", "drain"]);
    assert_eq!(completion_names(&script("send lock.d¦")), ["drain"]);
    assert_eq!(completion_names(&script("send light.¦")), ["go", "leave_green"]);
    assert_eq!(completion_names(&script("show tug.¦")), ["hull"]);
    assert_eq!(completion_names(&script("x = config.¦")), ["lo", "hi"]);
    assert_completions(&script("tween tug.¦"), "hull at opacity mast -top");
    assert_completions(&script("tween tug.hull.¦ to 1"), "points -mast");
    assert_completions(
        "scene s { for i in 0..3 { dot d {} }; dot { at: d[1 + 1].¦ } }",
        "top size",
    );
    assert_completions("scene s { dot { at: stage.¦ } }", "top_left size");
    assert_completions(&script("say \"It is {lock.¦"), "water");
}

#[test]
fn a_variable_of_a_machine_is_compared_with_its_own_words() {
    assert_completions(&script("reach lock.water == ¦"), "high low -red -sin");
    assert_completions("machine m { var a: p | q; event e { a = ¦ } }", "p q -high");
    assert_eq!(completion_names(&script("x = match light.state { ¦ }")), ["red", "green"]);
    assert_eq!(completion_names("machine m {\n  states a, b\n  a -> ¦\n}"), ["a", "b"]);
    assert_eq!(completion_names("machine m { var a: p | q = ¦ }"), ["p", "q"]);
}

#[test]
fn statements_lead_from_word_to_word() {
    assert_eq!(completion_names(&script("tween x ¦")), ["to", "over", "ease", "via"]);
    assert_eq!(completion_names(&script("tween x to 1 over 2s ¦")), ["ease", "via"]);
    assert_eq!(completion_names(&script("show tug, ¦")), ["tug"]);
    assert_eq!(completion_names(&script("play orbit on ¦")), ["tug"]);
    assert_completions(&script("step ease ¦"), "smooth bezier -tomato");
    assert_completions(&script("show tug by ¦"), "draw -smooth");
    assert_completions(&script("try send ¦"), "lock -sin");
    assert_completions(&script("tween x to ¦"), "x sin");
    assert_eq!(completion_names("scene a {}\nscene b continues ¦\nscene c {}"), ["a"]);
}

#[test]
fn only_names_in_scope_are_offered() {
    assert_completions(
        &script("if true { let gone = 1 }; let kept = 2; x = ¦; let later = 3"),
        "kept -gone -later",
    );
    assert_completions("fn f(a, b = (c, d)) = a + ¦", "a b f -d");
    assert_completions("let g = [n for i, n in xs if ¦]", "i n -xs");
    assert_completions("let g = (p, q) => ¦", "p q");
    assert_completions(
        "scene a { var one = 1 }\nscene b { var two = 1; dot { at: ¦ } }",
        "two -one",
    );
    assert_completions("scene a { var one = 1 }\nscene b continues a { dot { at: ¦ } }", "one");
    assert_completions(
        "scene a { var own = 1 }\ncomponent C(w) { group { dot p {}; dot { at: ¦ } } }",
        "w p -own",
    );
    assert_completions("scene a { dot { at: (1, \ncomponent C(w) { ¦ }", "circle -radius");
}

#[test]
fn a_long_list_is_filtered_by_the_typed_prefix() {
    let many = String::from_iter((0..1000).map(|n| format!("let name_{n} = 0\n")));
    assert_completions(&format!("{many}let a = n999¦"), "name_999 -name_998");
    assert!(completion_names(&format!("{many}let a = ¦")).len() < 500);
}

#[test]
fn nothing_is_offered_without_a_known_context() {
    let cursors = [
        "// ci¦",
        "let a = \"ci¦",
        "let a = #f¦",
        "let a = 2¦",
        "let ¦",
        "scene s { dot ¦",
        "fn f(¦",
    ];
    for marked in cursors {
        assert_eq!(completion_names(marked), [""; 0], "{marked}");
    }
}

#[test]
fn completion_does_not_panic_at_the_end_of_any_prefix() {
    let text = include_str!("../../../tests/golden/fails/half_written.scene").to_owned()
        + include_str!("../../../tests/golden/parses/texts.scene")
        + PARTS;
    let analysis = Analysis::new(&MemoryFiles::default().with("a", &text), "a", &LIBRARY);
    let cursors = text.char_indices().map(|(offset, _)| offset);
    let answered = cursors.filter(|&offset| {
        let found = complete(&analysis, &text[..offset], offset).items;
        analysis.hover(offset).is_some() || !found.is_empty()
    });
    assert!(answered.count() > text.len() / 4);
}

#[test]
fn aliases_private_names_slots_and_library_elements_are_completed() {
    let aliased = |entry: &str| format!("use \"parts.scene\" as parts\nscene s {{ {entry} }}");
    assert_completions(&aliased("¦"), "parts star ring -children -check_length");
    assert_completions(&aliased("let a = ¦"), "parts config -secret");
    assert_completions(&aliased("let a = parts.¦"), "config lock orbit Boat -secret -x");
    assert_completions(&aliased("let a = parts.lock.¦"), "water full");
    assert_completions(&aliased("parts.Boat { ¦ }"), "colour mast at");
    assert_completions("scene s { star { ¦ } }", "points inner_radius fill -clip");
    assert_completions("use \"parts.scene\" ¦", "as");
    assert_completions("private ¦", "fn component");
    assert_completions("private component C(n) { row { ¦ } }", "children gap");
    assert_completions("private fn f(a) { ¦ }", "return a");
}
