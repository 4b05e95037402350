use super::{iterate_array, run_lecture};

#[test]
fn the_example_has_the_roots_of_its_factors() {
    let cases: [(&str, &[f64]); 4] = [
        ("{ a: 1, b: -5, c: 6 }", &[2.0, 3.0]),
        ("{ a: -2, b: -5, c: 3 }", &[-3.0, 0.5]),
        ("{ a: 4, b: 4, c: 1 }", &[-0.5]),
        ("{ a: 1, b: 0, c: 1 }", &[]),
    ];
    for (input, roots) in cases {
        let vars = run_lecture("derivation", input);
        let actual: Vec<_> = iterate_array(&vars["found"]).map(|x| x.as_f64().unwrap()).collect();
        assert_eq!(actual, roots, "{input}");
    }
}
