//! What the register machine must preserve: evaluation order, value semantics and in-place writes.

use serde_json::json;

use crate::base::budget::Budget;
use crate::base::hash;
use crate::test_support::*;

/// The scenes in which `script` runs with the `declarations` as variables, as variables that the
/// host hides during a tween, as locals, and as cells. It assigns to `result`.
fn create_variants(declarations: &str, script: &str) -> [String; 4] {
    [
        format!("{declarations}\nscript {{\n{script}\n}}"),
        format!(
            "{declarations}\nvar t = 0\n\
             script {{ together {{ tween t to 1 over 1s; sequence {{\n{script}\n}} }} }}"
        ),
        format!("script {{\n{declarations}\n{script}\n}}"),
        format!("script {{\n{declarations}\ntogether {{ sequence {{\n{script}\n}} }} }}"),
    ]
    .map(|body| format!("var result = none\n{body}"))
}

#[track_caller]
fn assert_result(declarations: &str, script: &str, expected: Json) {
    for body in create_variants(declarations, script) {
        assert_eq!(inspect_end(&load_scene(&body))["vars"]["result"], expected, "{body}");
    }
}

fn count_operations(body: &str) -> u64 {
    let mut budget = Budget::default();
    load_scene(body).replay(0, Vec::new(), &mut budget).unwrap();
    budget.spent()
}

#[test]
fn an_operand_is_read_before_a_later_one_changes_it() {
    let xs = "var xs = [1, 2, 3]";
    assert_result(xs, "result = xs + [pop(xs)]", json!([1, 2, 3, 3]));
    assert_result(xs, "xs += [pop(xs)]; result = xs", json!([1, 2, 3, 3]));
    assert_result(xs, "xs = xs + [pop(xs)]; result = xs", json!([1, 2, 3, 3]));
    assert_result(xs, "xs[0] += pop(xs); result = xs", json!([4, 2]));
    assert_result(xs, "result = [1 == push(xs, 4), xs]", json!([false, [1, 2, 3, 4]]));
    let body = "var n = 1; var result = 0; proc bump() { n += 10; return 100 }
        script { result = [n + bump(), (n, bump()).x]; n += bump() }";
    let variables = &inspect_end(&load_scene(body))["vars"];
    assert_eq!((&variables["result"], &variables["n"]), (&json!([101, 11]), &json!(121)));
}

#[test]
fn a_write_may_read_its_own_variable() {
    let xs = "var xs = [1, 0]; var i = 0";
    assert_result(xs, "xs[1] = 5; xs[0] = xs; result = xs", json!([[1, 5], 5]));
    assert_result(xs, "push(xs, 2); push(xs, xs); result = xs", json!([1, 0, 2, [1, 0, 2]]));
    assert_result(xs, "xs += xs; xs += xs; result = len(xs)", json!(8));
    assert_result(xs, "swap(i, xs[i]); result = [i, xs]", json!([1, [0, 0]]));
    assert_result(xs, "swap(xs[0], xs[xs[0]]); result = xs", json!([0, 1]));
    assert_result(xs, "xs = [[7]]; xs = xs[0]; xs = xs[0]; result = xs", json!(7));
    assert_result(
        xs,
        "i = if i == 0 then i + 1 else i; xs = [x + len(xs) + i for x in xs]; result = xs",
        json!([4, 3]),
    );
}

#[test]
fn a_write_in_place_changes_no_copy() {
    let declarations = "var grid = [[0, 0], [0, 0]]; var text = \"a\"; var m = [1: { n: 0 }]";
    let script = "var copies = []
        for i in 0..40 {
          copies = [grid, grid[1], text, m]
          grid[1][0] = i; text += \"b\"; m[1].n += 1
        }
        result = [copies[0], copies[1], len(copies[2]), copies[3][1].n, grid[1][0], m[1].n]";
    assert_result(declarations, script, json!([[[0, 0], [38, 0]], [38, 0], 40, 39, 39, 40]));
    let script = "for i in 0..2 { var xs = [1, 2]; push(xs, i); xs[0] += 1; result = xs }";
    assert_result("", script, json!([2, 2, 1]));
}

#[test]
fn a_function_writes_in_place_to_the_argument_that_it_replaces() {
    let body = "var result = 0; fn append(xs, x) { push(xs, x); return xs }
        script {
          var xs = []; let empty = xs
          for i in 0..3000 { xs = append(xs, len(xs)) }
          result = [sum(xs), len(empty)]
        }";
    assert_eq!(inspect_end(&load_scene(body))["vars"]["result"], json!([2999 * 1500, 0]));
    assert!(count_operations(body) < 3000 * 30);
}

#[test]
fn a_3d_vector_that_is_reused_changes_no_copy() {
    let script = "var history = []
        for i in 0..3 { push(history, p); p = p + v * 2 - v / 2; p += 0.5 * v; v = v + v }
        result = [history, p.z, dot(v, (1, 1, 1)), length(v - (8, 12, 21))]";
    let expected = json!([[[0, 0, 0], [2, 4, 6], [6, 12, 18]], 42, 48, 5]);
    assert_result("var p = (0, 0, 0); var v = (1, 2, 3)", script, expected);
}

#[test]
fn a_swap_changes_no_copy() {
    let script = "var before = xs
        for i in 0..41 { swap(xs[i mod 2], xs[2]); if i == 39 { before = xs } }
        swap(xs[-1], xs[1]); result = [before, xs]";
    assert_result("var xs = [1, 2, 3]", script, json!([[2, 3, 1], [1, 2, 3]]));
}

#[test]
fn characters_outlive_the_loops_that_share_them() {
    let script = "var kept = []
        for i in 0..300 { for c in text { push(kept, c) }; kept = kept[-2..len(kept)]; kept[0] += text[i mod 3] }
        result = [kept, text[1], [c for c in text + \"é\"]]";
    assert_result("var text = \"abc\"", script, json!([["bc", "c"], "b", ["a", "b", "c", "é"]]));
}

#[test]
fn a_map_keeps_its_order_through_removals() {
    let script = "for i in 0..100 { if i mod 10 != 3 { remove(m, i) } }
        let before = m; remove(m, 13); m[0] = 1; m[13] = 2
        result = [keys(m), len(m), 1 in m, m[93], before == [i: -i for i in steps_of(3, 100, 10)]]";
    let expected = json!([[3, 23, 33, 43, 53, 63, 73, 83, 93, 0, 13], 11, false, -93, true]);
    assert_result("var m = [i: -i for i in 0..100]", script, expected);
}

#[test]
fn a_let_follows_a_direct_write() {
    let body = "var n = 0; let twice = 2 * n; var seen = []
        script { for i in 0..3 { n += 1; push(seen, [twice, sort([0, 1], x => x * (3 - twice))[0]]) } }";
    assert_eq!(inspect_end(&load_scene(body))["vars"]["seen"], json!([[2, 0], [4, 1], [6, 1]]));
}

#[test]
fn integer_division_is_exact_beyond_32_bits() {
    let script = "result = [n mod 1000, n div 1000, -n mod 1000, -n div 1000, 2^70 mod 7]";
    let expected = json!([991, 9_007_199_254_740_i64, 9, -9_007_199_254_741_i64, 2]);
    assert_result("var n = 9007199254740991", script, expected);
}

#[test]
fn sorting_is_stable_for_each_kind_of_key() {
    let script = "result = [
        sort([3, -0, inf, -2, 0, -inf]),
        sort(0..6, i => -(i mod 2)),
        sort([\"a long common prefix 2\", \"b\", \"a long common prefix 1\", \"\", \"é\", \"a\"]),
        sort(0..4, i => \"a long common prefix {1 - i mod 2}\")]";
    let texts = ["", "a", "a long common prefix 1", "a long common prefix 2", "b", "é"];
    let expected = json!([["-inf", -2, 0, 0, 3, "inf"], [1, 3, 5, 0, 2, 4], texts, [1, 3, 0, 2]]);
    assert_result("", script, expected);
}

#[test]
fn no_stale_register_forces_a_copy() {
    let declarations =
        "var grid = [[0 for x in 0..2000] for y in 0..2]; var xs = []; var text = \"\"";
    let script = "let get_size = list => len(list)
        for i in 0..2000 {
          grid[1][i] = grid[1][i - 1] + len(grid[1]) + get_size(grid[1]) + [grid][0][0][0]
          if grid[1] != none and i in [i] { push(grid[1], max(grid[1][0..1])) }
          xs = xs + [i]
          text += \"sixty-four characters, which are appended without copying the rest\"
        }";
    let [variables, _, locals, _] = create_variants(declarations, script);
    for body in [variables, locals] {
        // One copy in each iteration would take 1,000 operations or more.
        assert!(count_operations(&body) < 2000 * 200, "{body}");
    }
}

/// Generates a random program, and evaluates it independently.
struct RandomProgram {
    seed: u64,
}

/// `a`, `b`, and the items of `grid`, which has two rows of two.
type Model = [i64; 6];
type Evaluate<T> = Box<dyn Fn(&mut Model) -> T>;

impl RandomProgram {
    fn choose(&mut self, count: u64) -> usize {
        self.seed = hash::combine(self.seed, 1);
        (self.seed % count) as usize
    }

    /// Evaluates to an index into the `Model`.
    fn create_place(&mut self, depth: usize) -> (String, Evaluate<usize>) {
        match self.choose(if depth == 0 { 2 } else { 3 }) {
            index @ (0 | 1) => (["a", "b"][index].into(), Box::new(move |_| index)),
            _ => {
                let [(row, y), (column, x)] = [(); 2].map(|()| self.create_number(depth - 1));
                let locate =
                    move |it: &mut Model| 2 + 2 * y(it).rem_euclid(2) + x(it).rem_euclid(2);
                (
                    format!("grid[{row} mod 2][{column} mod 2]"),
                    Box::new(move |it| locate(it) as usize),
                )
            }
        }
    }

    fn create_number(&mut self, depth: usize) -> (String, Evaluate<i64>) {
        let kind = self.choose(if depth == 0 { 2 } else { 8 });
        if kind == 0 {
            let number = self.choose(9) as i64 - 3;
            return (format!("({number})"), Box::new(move |_| number));
        } else if kind <= 2 {
            let (place, locate) = self.create_place(depth);
            return (place, Box::new(move |it| it[locate(it)]));
        }
        let [(left, a), (right, b)] = [(); 2].map(|()| self.create_number(depth - 1));
        match kind {
            3 => (format!("({left} - {right})"), Box::new(move |it| a(it) - b(it))),
            4 => (format!("min({left}, {right})"), Box::new(move |it| a(it).min(b(it)))),
            5 => (format!("((x, y) => x - y)({left}, {right})"), Box::new(move |it| a(it) - b(it))),
            6 => (
                format!("sum([{left} + k for k in [1, {right}]])"),
                Box::new(move |it| 2 * a(it) + 1 + b(it)),
            ),
            _ => {
                let (condition, test) = self.create_condition(depth - 1);
                let evaluate = move |it: &mut Model| if test(it) { a(it) } else { b(it) };
                (format!("(if {condition} then {left} else {right})"), Box::new(evaluate))
            }
        }
    }

    fn create_condition(&mut self, depth: usize) -> (String, Evaluate<bool>) {
        if depth == 0 || self.choose(3) == 0 {
            let [(left, a), (right, b)] = [(); 2].map(|()| self.create_number(depth.min(1)));
            let tests = [i64::lt, i64::le, i64::gt, i64::ge, i64::eq, i64::ne];
            let index = self.choose(6);
            let operator = ["<", "<=", ">", ">=", "==", "!="][index];
            return (
                format!("({left} {operator} {right})"),
                Box::new(move |it| tests[index](&a(it), &b(it))),
            );
        }
        let [(left, a), (right, b)] = [(); 2].map(|()| self.create_condition(depth - 1));
        match self.choose(4) {
            0 => (format!("({left} and {right})"), Box::new(move |it| a(it) && b(it))),
            1 => (format!("({left} or {right})"), Box::new(move |it| a(it) || b(it))),
            2 => (format!("(not {left})"), Box::new(move |it| !a(it))),
            _ => (
                format!("(if {left} then not {right} else {right})"),
                Box::new(move |it| a(it) != b(it)),
            ),
        }
    }

    fn create_statement(&mut self, depth: usize) -> (String, Evaluate<()>) {
        let ((place, locate), (value, evaluate)) = (self.create_place(2), self.create_number(3));
        let evaluate = move |it: &mut Model| evaluate(it).rem_euclid(7);
        match self.choose(if depth == 0 { 4 } else { 6 }) {
            0 => (
                format!("{place} = {value} mod 7"),
                Box::new(move |it| it[locate(it)] = evaluate(it)),
            ),
            1 => (
                format!("{place} += {value} mod 7"),
                Box::new(move |it| it[locate(it)] += evaluate(it)),
            ),
            2 => (
                format!("{place} -= {value} mod 7"),
                Box::new(move |it| it[locate(it)] -= evaluate(it)),
            ),
            3 => {
                let (other, locate_other) = self.create_place(2);
                let swap = move |it: &mut Model| {
                    let (first, second) = (locate(it), locate_other(it));
                    it.swap(first, second);
                };
                (format!("swap({place}, {other})"), Box::new(swap))
            }
            kind => {
                let (condition, test) = self.create_condition(2);
                let [(first, a), (second, b)] = [(); 2].map(|()| self.create_statement(depth - 1));
                let (keyword, is_break) =
                    if kind == 4 { ("break", true) } else { ("continue", false) };
                let run = move |it: &mut Model| {
                    for _ in 0..6 {
                        a(it);
                        match test(it) {
                            true if is_break => break,
                            true => {}
                            false => b(it),
                        }
                    }
                };
                (
                    format!(
                        "for i in 0..6 {{ {first}; if {condition} {{ {keyword} }}; {second} }}"
                    ),
                    Box::new(run),
                )
            }
        }
    }
}

#[test]
fn random_programs_match_a_model() {
    for seed in 0..25 {
        let (mut program, mut model) = (RandomProgram { seed }, [1, 2, 3, 4, 5, 6]);
        let mut script = String::new();
        for _ in 0..4 {
            let (statement, run) = program.create_statement(2);
            run(&mut model);
            script += &(statement + "\n");
        }
        script += "result = [a, b] + grid[0] + grid[1]";
        assert_result("var a = 1; var b = 2; var grid = [[3, 4], [5, 6]]", &script, json!(model));
    }
}
