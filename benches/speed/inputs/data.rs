//! Data files and numerics.

use super::{Input, format_attachment, hash_below, join_items, join_lines};

pub const INPUTS: &[Input] = &[
    ("CSV rows", 100_000, |n| {
        let rows = join_lines(n, |i| {
            format!(
                "site {},{}.5,{}-03-{:02}",
                hash_below(i, 5_000),
                hash_below(i, 900),
                1900 + i % 120,
                1 + i % 28
            )
        });
        "let rows = read_csv(\"a.csv\")\nlet masses = [row.mass for row in rows]
        let fit = linear_regression([decimal_year(row.date) for row in rows], masses)
        scene s { plot { x: auto, y: auto; bars { values: histogram(masses, 0..900, 30) } }; text { content: \"{median(masses)} {stddev(masses):.1} {fit.r:.2}\" } }".to_owned()
            + &format_attachment("a.csv", &format!("site,mass,date\n{rows}"))
    }),
    ("CSV columns", 200, |n| {
        let header = join_items(n, ",", |i| format!("c{i}"));
        let rows =
            join_lines(50, |row| join_items(n, ",", |i| hash_below(row * n + i, 99).to_string()));
        "let rows = read_csv(\"a.csv\")\nlet total = sum([mean([row[name] for row in rows]) for name in keys(rows[0])])\nscene s { text { content: \"{total}\" } }".to_owned()
            + &format_attachment("a.csv", &format!("{header}\n{rows}"))
    }),
    ("CSV rows in a table", 100, |n| {
        let rows = join_lines(n, |i| format!("site {i},{}.5", hash_below(i, 900)));
        "scene s { table t { rows: read_csv(\"a.csv\"), anchor: top, at: (0, 300) }; script { tween t.at.y to 900 } }".to_owned()
            + &format_attachment("a.csv", &format!("site,mass\n{rows}"))
    }),
    ("JSON keys", 5_000, |n| {
        let entries = join_items(n, ",", |i| {
            format!("\"k{i}\": {{\"size\": {}, \"tags\": [\"a\", \"b\"]}}", hash_below(i, 99))
        });
        "let data = read_json(\"a.json\")\nlet total = sum([data[name].size for name in keys(data)])\nscene s { text { content: \"{total}\" } }".to_owned()
            + &format_attachment("a.json", &format!("{{{entries}}}"))
    }),
    ("words in a text file", 20_000, |n| {
        "let words = split(to_upper(read_text(\"a.txt\")), \" \")\nscene s { var counts = [:]; text { content: \"{len(counts)}\" }; script { for word in words { counts[word] = if word in counts then counts[word] + 1 else 1 }; step } }".to_owned()
            + &format_attachment("a.txt", &join_items(n, " ", |i| format!("wé{}", hash_below(i, n / 4))))
    }),
    ("seconds of an ODE", 200, |n| {
        format!(
            "let path = solve_ode((t, y) => (y.y, (1 - y.x^2) * y.y - y.x), (1, 0), 0..{n})\nscene s {{ duration: 1s; dot {{ at: 99 * path(time / 2 * {n}) }} }}"
        )
    }),
    ("integrals and roots", 200, |n| {
        format!(
            "scene s {{ duration: 1s; polyline {{ points: [(find_root(x => sinh(x) - i - time, -1, 20) * 50, 200 * integral(normal_pdf, -inf, i / {n})) for i in 0..{n}] }} }}"
        )
    }),
    ("linear systems", 500, |n| {
        format!(
            "scene s {{ duration: 1s; polyline {{ points: [solve_linear(matmul(inverse([[2, random(i)], [time, 3]]), transpose([[1, 2], [0, 1]])), (i / {n} * 99, abs(exp(complex(1, i))))) for i in 0..{n}] }} }}"
        )
    }),
];
