//! Machines to check, and scenes that draw machines.

use super::{Input, hash_below, join_items, join_lines};

/// Each declares the equivalent machines `m` and `twin`.
pub const MODELS: &[Input] = &[
    ("states in a grid", 30_000, |n| {
        let machine = format!("{{ var x: 0..{} = 0; var y: 0..100 = 0
            event right {{ x = (x + 1) mod {0} }}; event up {{ require y < 99; y += 1 }}; event drop {{ require x == 0; y = y div 2 }}
            always low: y < 100 }}", n / 100);
        format!("machine m {machine}\nmachine twin {machine}")
    }),
    ("named states", 300, |n| {
        let states = Vec::from_iter((0..n).map(|i| format!("q{i}"))).join(", ");
        let arrows = join_lines(n, |i| {
            format!("q{i} -> q{} on a; q{i} -> q{} on b", (i + 1) % n, i * 2 % n)
        });
        let machine = format!("{{ states {states}\naccept q1\n{arrows} }}");
        format!("machine m {machine}\nmachine twin {machine}")
    }),
    ("NFA states", 100, |n| {
        let states = join_items(n, ", ", |i| format!("q{i}"));
        let arrows = join_lines(n - 1, |i| {
            let event = ["a", "b", "\"\"", "c"][hash_below(i, 4)];
            format!("q{i} -> q{} on {event}; q{i} -> q{} on a; q{i} -> q0 on d", i + 1, i / 4 * 4)
        });
        let machine =
            format!("{{ nondeterministic; states {states}\naccept q{}\n{arrows} }}", n - 1);
        format!("machine m {machine}\nmachine twin = determinize(m)")
    }),
    ("words in a regex", 30, |n| {
        let format_word =
            |i| join_items(5, "", |k| ["a", "b", "c", "d"][hash_below(i * 5 + k, 4)].into());
        let pattern = join_items(n, "|", format_word);
        format!("machine m = regex(\"{pattern}\")\nmachine twin = minimize(determinize(m))")
    }),
    ("nested states", 100, |n| {
        let states = join_items(n, ", ", |i| format!("p{i} {{ a{i}, b{i} }}"));
        let arrows =
            join_lines(n, |i| format!("a{i} -> b{i} on go; p{i} -> p{} on next", (i + 1) % n));
        let machine = format!("{{ states {states}\n{arrows} b1 -> history(p0) on go }}");
        format!("machine m {machine}\nmachine twin {machine}")
    }),
    ("linked machines", 15, |n| {
        let format_ring = |name: &str| {
            let format_name = |i| if i % n == 0 { name.to_owned() } else { format!("{name}{i}") };
            join_lines(n, |i| {
                format!(
                    "machine {} {{ var has: bool = {}; event take {{ has = true }}; internal take; event pass{i} {{ require has; has = false; send {}.take }} }}",
                    format_name(i),
                    i == 0,
                    format_name(i + 1)
                )
            })
        };
        format_ring("m") + &format_ring("twin")
    }),
    ("states under liveness rules", 10_000, |n| {
        let machine = format!("{{ var x: 0..{0} = 0; var queue: [syn | ack; ..=3] = []
            event tick {{ x = (x + 1) mod {0} }}; event put(packet: syn | ack) {{ require len(queue) < 3; push(queue, packet) }}
            event lose {{ require len(queue) > 0; remove(queue, 0) }}
            always possible recover: x == 0; always wraps: x == 1 leads to x == 0 }}", n / 15);
        format!("machine m {machine}\nmachine twin {machine}")
    }),
];

pub const DRAWINGS: &[Input] = &[
    ("states in a diagram", 15, |n| {
        let states = join_items(n, ", ", |i| format!("p{i} {{ a{i}, b{i} }}"));
        let arrows =
            join_lines(n, |i| format!("a{i} -> b{i} on go; p{i} -> p{} on next", (i + 1) % n));
        format!(
            "machine m {{ states {states}\n{arrows} }}\nscene s {{ diagram {{ machine: m, size: (1200, 650) }}; script {{ send m.go; send m.next }} }}"
        )
    }),
    ("states in a drawn regex", 20, |n| {
        let pattern = join_items(n / 2, "", |i| ["a", "b*", "(a|b)", "c?"][i % 4].into());
        format!(
            "machine m = regex(\"{pattern}\")\nscene s {{ diagram {{ machine: m, size: (1200, 650) }}; script {{ send m.a; send m.b }} }}"
        )
    }),
    ("messages in a sequence diagram", 200, |n| {
        format!(
            "machine a {{ var is_odd: bool = false; event call {{ is_odd = not is_odd; send b.ring }} }}\nmachine b {{ var count: 0..3 = 0; event ring {{ count = (count + 1) mod 3 }}; internal ring }}\nscene s {{ sequence_diagram {{ machines: [a, b] }}; script {{ for i in 0..{n} {{ send a.call }} }} }}"
        )
    }),
];
