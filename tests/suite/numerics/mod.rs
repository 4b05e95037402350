//! The numerical built-ins, compared with NumPy and SciPy through `oracle.py`.

use std::process::Command;

use serde_json::{Value as Json, json};

use crate::support::{ProcessOutput, run_canal_on};

/// Evaluates each expression as the initial value of a variable.
fn evaluate_all<'a>(expressions: impl Iterator<Item = &'a str>) -> Vec<Json> {
    let variables = expressions.enumerate().map(|(index, it)| format!("var v{index} = {it}\n"));
    let source = format!(
        "fn sample(f, ts) = [f(t) for t in ts]\nscene s {{\n{}}}",
        String::from_iter(variables)
    );
    let inspection = run_canal_on(&source, "inspect", &[]).expect_json();
    let get = |index| inspection["vars"].get(format!("v{index}")).cloned();
    (0..).map_while(get).collect()
}

fn flatten_numbers(json: &Json) -> Vec<f64> {
    match json {
        Json::Array(items) => items.iter().flat_map(flatten_numbers).collect(),
        _ => vec![json.as_f64().unwrap_or(f64::NAN)],
    }
}

fn compare_with_oracle(topic: &str) {
    let root = env!("CARGO_MANIFEST_DIR");
    let mut python = Command::new(format!("{root}/target/scipy/bin/python"));
    python.arg(format!("{root}/tests/suite/numerics/oracle.py")).arg(topic);
    let cases: Vec<(String, Vec<f64>, f64)> =
        serde_json::from_str(&ProcessOutput::capture(&mut python).expect_success()).unwrap();
    let results = evaluate_all(cases.iter().map(|case| case.0.as_str()));
    assert!(!cases.is_empty() && results.len() == cases.len());
    let mut failures = Vec::new();
    for ((source, expected, tolerance), result) in cases.iter().zip(&results) {
        let max_error = tolerance * expected.iter().fold(0.0, |max, x| x.abs().max(max));
        let actual = flatten_numbers(result);
        let is_near = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= max_error);
        if actual.len() != expected.len() || !is_near {
            failures.push(format!("{source:.120}\n  is {actual:?}\n  not {expected:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn statistics_match_numpy() {
    compare_with_oracle("statistics");
}

#[test]
fn special_functions_match_scipy() {
    compare_with_oracle("special_functions");
}

#[test]
fn complex_numbers_match_numpy() {
    compare_with_oracle("complex_numbers");
}

#[test]
fn matrices_match_numpy() {
    compare_with_oracle("matrices");
}

#[test]
fn integrals_and_roots_match_scipy() {
    compare_with_oracle("integrals_and_roots");
}

#[test]
fn differential_equations_match_scipy() {
    compare_with_oracle("differential_equations");
}

#[test]
fn invalid_inputs_and_failed_solvers_are_errors() {
    for (expression, message) in [
        ("mean([])", "at least 1 number,"),
        ("median([none])", "at least 1 number,"),
        ("variance([3])", "at least 2 numbers"),
        ("mean([1, \"a\"])", "at index 1"),
        ("mean([1: 2])", "values(map)"),
        ("quantile([1], 50)", "from 0 to 1"),
        ("histogram([1], 0..1, 0)", "at least 1"),
        ("histogram([1], 0..1, 1e12)", "limit"),
        ("linear_regression([], [])", "two points"),
        ("linear_regression([1, 1], [1, 2])", "different x"),
        ("linear_regression([1, 2], [1])", "`ys` has 1"),
        ("normal_pdf(0, 0, 0)", "above 0"),
        ("factorial(-1)", "negative"),
        ("zip([1], [])", "`ys` has 0"),
        ("colormap(\"jet\", 0)", "`viridis`"),
        ("inverse([[1, 2, 3], [4, 5, 6], [7, 8, 9]])", "singular"),
        ("inverse([[1 / (i + j + 1) for j in 0..14] for i in 0..14])", "ill-conditioned"),
        ("solve_linear([[0]], [1])", "singular"),
        ("determinant([[1, 2]])", "1 × 2"),
        ("transpose([[1, 2], [3]])", "row 1 has 1"),
        ("matmul([[1, 2]], [[1, 2]])", "cannot multiply"),
        ("integral(x => 1 / x, 0, 1)", "does not converge"),
        ("integral(x => 1 / x, -1, 1)", "does not converge"),
        ("integral(x => 1 / x, 1, inf)", "does not converge"),
        ("integral(x => 1 / (x - 0.3)^2, 0, 1)", "does not converge"),
        ("integral(sqrt, -1, 1)", "undefined"),
        ("find_root(x => x^2 + 1, -1, 1)", "same sign"),
        ("find_root(tan, 1, 2)", "without reaching 0"),
        ("find_root(x => 1 / x, -1, 2)", "without reaching 0"),
        ("find_root(x => floor(x) - 0.5, 0, 2)", "without reaching 0"),
        ("solve_ode((t, y) => y^2, 1, 0..2)", "beyond t = 1"),
        ("solve_ode((t, y) => -1e9 * (y - t), 0, 0..10)", "stiff"),
        ("solve_ode((t, y) => 1, (0, 0), 0..1)", "`initial` has 2"),
        ("solve_ode((t, y) => y, 1, 0..1)(2)", "solved for t in 0..1"),
    ] {
        let source = format!("scene s {{ var v = {expression} }}");
        let output = run_canal_on(&source, "check", &[]);
        assert!(output.stderr.contains(message), "{expression}: {}", output.stderr);
        assert_eq!(output.code, Some(1));
    }
}

#[test]
fn exact_results_stay_exact() {
    let cases = [
        ("determinant([[1, 2, 3], [4, 5, 6], [7, 8, 9]])", json!(0)),
        ("determinant([[1, 2], [3, 4]])", json!(-2)),
        ("integral(sin, -1, 1)", json!(0)),
        ("find_root(x => x^3, -1, 2)", json!(0)),
        ("mean([1e16, 1, -1e16, 3])", json!(1)),
        ("solve_ode((t, y) => y, [], 0..1)(1)", json!([])),
        ("solve_ode((t, y) => y, 5, 1..1)(1)", json!(5)),
        ("round(1e6 * derivative(solve_ode((t, y) => 2 * y, 1, 0..1), 0))", json!(2_000_000)),
        ("exp(complex(0, pi)) == -1", json!(true)),
        (r#""{complex(1, -2)^2}""#, json!("-3 - 4i")),
        ("mix(complex(0, 2), 4, 0.25)", json!([1, 1.5])),
        ("complex(1, 2) + (10, 20)", json!([11, 22])),
        (r#"values(["a": 1, "b": 2])"#, json!([1, 2])),
        (r#"zip(0..2, ["a", "b"])"#, json!([[0, "a"], [1, "b"]])),
        (r#"split("a, b, , c", ", ")"#, json!(["a", "b", "", "c"])),
        (r#"to_upper("straße `x` y")"#, json!("STRASSE `x` Y")),
        (r#"to_upper("ı\textbf{a}") == "I\textbf{A}""#, json!(true)),
        (r#"to_lower("ÄB")"#, json!("äb")),
        // The ends of viridis in Matplotlib.
        (r#"[colormap(viridis, -1), colormap("viridis", 1)]"#, json!(["#440154", "#fde725"])),
    ];
    let expected = Vec::from_iter(cases.iter().map(|case| case.1.clone()));
    assert_eq!(evaluate_all(cases.iter().map(|case| case.0)), expected);
}

#[test]
fn random_normal_passes_a_kolmogorov_smirnov_test() {
    let expression = "sort([normal_cdf(random_normal(i)) for i in 0..4000])";
    let fractions = flatten_numbers(&evaluate_all([expression].into_iter())[0]);
    let distances = fractions.iter().enumerate().map(|(i, p)| (p - i as f64 / 4000.0).abs());
    // The critical value at a significance of 1%.
    assert!(distances.fold(0.0, f64::max) < 1.63 / 4000_f64.sqrt());
}

#[test]
fn complex_numbers_and_pairs_serve_as_points() {
    let source = "scene s { dot d { at: complex(1, 2) * 10 }
        polyline p { points: zip([1, 2], [3, 4]) + [complex(5, 6)] } }";
    let elements = &run_canal_on(source, "inspect", &[]).expect_json()["elements"];
    assert_eq!(elements["d"]["at"], json!([10, 20]));
    assert_eq!(elements["p"]["points"], json!([[1, 3], [2, 4], [5, 6]]));
}

#[test]
fn a_declared_word_shadows_a_function() {
    let source = r#"choices split, joined
        scene s { var v = [split: 1][split]; var parts = split("a b", " ") }"#;
    let variables = &run_canal_on(source, "inspect", &[]).expect_json()["vars"];
    assert_eq!(*variables, json!({ "v": 1, "parts": ["a", "b"] }));
}
