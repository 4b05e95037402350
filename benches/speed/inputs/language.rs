//! Continuations, statements, libraries, translations and styled text.

use super::{Input, format_attachment, hash_below, join_items, join_lines};

pub const INPUTS: &[Input] = &[
    ("continuations of one picture", 200, |n| {
        let scenes = join_lines(n, |i| {
            format!(
                "scene s{} continues s{i} {{ script {{ tween d.at.x to {}; tween r to 5 + {i} mod 9; play turn on d }} }}",
                i + 1,
                hash_below(i, 500)
            )
        });
        format!(
            "motion turn {{ at 100% {{ rotate: 9deg }} }}\nscene s0 {{ var r = 5; rect d {{ size: r }} }}\n{scenes}"
        )
    }),
    // Scene `i` draws `i` elements, so `check` and a PDF, which draw every scene, are quadratic.
    ("continuations that add an element", 100, |n| {
        let scenes = join_lines(n, |i| {
            format!(
                "scene s{} continues s{i} {{ var x{i} = 0; dot d{i} {{ at: (x{i}, {}) }}; script {{ show d{i}; tween x{i} to 300 }} }}",
                i + 1,
                hash_below(i, 300)
            )
        });
        format!("scene s0 {{ dot {{}} }}\n{scenes}")
    }),
    ("scenes with file variables", 200, |n| {
        join_lines(n, |i| {
            format!(
                "var v{i} = {i}\nscene s{i} {{ dot {{ at: (v{i} mod 500, 0) }}; script {{ v{i} += 9; step }} }}"
            )
        })
    }),
    ("tweens in sequence", 2_000, |n| {
        format!(
            "scene s {{ dot d {{}}; script {{ for i in 0..{n} {{ tween d.at.x to 500 * random(i), d.radius to 5 + i mod 9 over 50ms }} }} }}"
        )
    }),
    ("arcs and resets", 500, |n| {
        format!(
            "motion turn {{ at 100% {{ rotate: 9deg }} }}\nscene s {{ rect r {{}}; script {{ for i in 0..{n} {{ tween r.at to polar(200, i * 1rad) via arc(90deg) over 0.1s; play turn on r; if i mod 7 == 0 {{ reset r }} }} }} }}"
        )
    }),
    ("tweened elements", 500, |n| {
        format!(
            "scene s {{ for i in 0..{n} {{ dot d {{}} }}; script {{ together {{ for i in 0..{n} {{ tween d[i].at to polar(300 * random(i), i * 1rad) via arc(60deg) }} }} }} }}"
        )
    }),
    ("staggered children", 300, |n| {
        format!(
            "scene s {{ group g {{ for i in 0..{n} {{ rect {{ size: 8, at: polar(300 * random(i), i * 1rad) }} }} }}; script {{ show g by slide((0, -40)) stagger 1s / {n}; indicate g by wiggle stagger 1s / {n}; hide g by grow((0, 0)) stagger 1s / {n} }} }}"
        )
    }),
    ("staggered statements", 200, |n| {
        format!(
            "scene s {{ row r {{ for i in 0..5 {{ circle {{}} }} }}; script {{ for i in 0..{n} {{ show r stagger 0.1s; indicate r by flash; hide r stagger 0.1s }} }} }}"
        )
    }),
    ("indicated elements", 200, |n| {
        format!(
            "scene s {{ for i in 0..{n} {{ rect r {{ size: 8, at: polar(300 * random(i), i * 1rad) }} }}; script {{ together {{ for i in 0..{n} {{ indicate r[i] by circumscribe }} }} }} }}"
        )
    }),
    ("copies shown from a source", 100, |n| {
        format!(
            "scene s {{ star a {{}}; for i in 0..{n} {{ ring b {{ radius: 9, at: polar(300 * random(i), i * 1rad) }} }}; script {{ together {{ for i in 0..{n} {{ show b[i] from a }} }} }} }}"
        )
    }),
    ("slides", 20, |n| {
        join_lines(n, |i| {
            format!(
                "scene s{i} {{ title: \"Topic {i}\"; slide {{ bullets b {{ items: [\"Claim {i}\", [\"Because `x^{i}`\"], \"Result {}\"] }} }}; script {{ note \"Ask about {i}.\"; show b.item[0]; pause; show b.item[2]; pause }} }}",
                i * 7
            )
        })
    }),
    ("pauses with notes", 50, |n| {
        format!(
            "scene s {{ var k = 0; text {{ content: \"Stop {{k}}\" }}; script {{ for i in 0..{n} {{ note \"Note {{i}}\"; k = i; step; pause }} }} }}"
        )
    }),
    ("used files", 50, |n| {
        let uses = join_lines(n, |i| format!("use \"lib{i}.scene\" as lib{i}"));
        let picture =
            join_lines(n, |i| format!("lib{i}.Card {{ at: polar(300, {i}rad); dot {{}} }}"));
        let library = |i| {
            let text = format!(
                "private let side = {}\ncomponent Card() {{ rect {{ size: side }}; children {{}} }}",
                9 + i % 20
            );
            format_attachment(&format!("lib{i}.scene"), &text)
        };
        format!("{uses}scene s {{ {picture} }}{}", join_items(n, "", library))
    }),
    ("library declarations", 1_000, |n| {
        let library =
            join_lines(n, |i| format!("private fn g{i}(x) = x + {i}\nfn f{i}(x) = g{i}(x) mod 9"));
        let definitions = join_lines(n, |i| format!("let c{i} = lib.f{i}(1)"));
        format!(
            "use \"lib.scene\" as lib\n{definitions}scene s {{ dot {{ radius: c1 }} }}{}",
            format_attachment("lib.scene", &library)
        )
    }),
    ("PO entries", 300, |n| {
        let script =
            join_lines(n, |i| format!("say \"Sentence {i} has the value {{x}}.\"; wait 2s"));
        let entries = join_lines(n, |i| {
            format!(
                "msgid \"Sentence {i} has the value {{x}}.\"\nmsgstr \"{{x}} est la valeur de la phrase {i}.\"\n"
            )
        });
        format!(
            "languages en, fr\nscene s {{ var x = 1; dot {{}}; script {{ {script} }} }}{}",
            format_attachment("main.fr.po", &entries)
        )
    }),
    ("outdated PO entries", 200, |n| {
        let script = join_lines(n, |i| {
            format!("say \"Sentence {i} is about case {}.\"; wait 2s", hash_below(i, 9999))
        });
        let entries = join_lines(n, |i| {
            format!(
                "msgid \"Sentence {i} was about case {}.\"\nmsgstr \"La phrase {i}.\"\n",
                hash_below(i, 9999)
            )
        });
        format!(
            "scene s {{ dot {{}}; script {{ {script} }} }}{}",
            format_attachment("main.fr.po", &entries)
        )
    }),
    ("styled spans", 200, |n| {
        let commands =
            ["textbf", "emph", "underline", "textcolor{crimson}", "texttt", "textsubscript"];
        let words = join_items(n, " ", |i| format!("\\{}{{w{i}}} and", commands[hash_below(i, 6)]));
        format!(
            "scene s {{ text t {{ content: \"{words}\", wrap: 1200, font_size: 6, halo: white }}; script {{ show t by write }} }}"
        )
    }),
    ("named parts", 100, |n| {
        let words = join_items(n, " ", |i| format!("\\part{{p{i}}}{{word {i}}}"));
        let script = join_lines(n, |i| format!("tween t.p{i}.fill to crimson"));
        format!(
            "scene s {{ text t {{ content: \"{words}\", wrap: 1200, font_size: 9 }}; script {{ together {{ {script} }} }} }}"
        )
    }),
    ("macros", 50, |n| {
        let format_name = |i: usize| {
            String::from_iter(format!("{i:03}").bytes().map(|digit| (digit + 49) as char))
        };
        let macros = join_items(n, " ", |i| {
            format!("\\newcommand{{\\m{}}}[1]{{#1_{{{i}}}}}", format_name(i))
        });
        let picture = join_lines(n, |i| {
            format!(
                "math {{ content: `\\m{}{{x}}`, font_size: 14, at: polar(300 * random({i}), {i}rad) }}",
                format_name(i)
            )
        });
        format!("macros `{macros}`\nscene s {{ {picture} }}")
    }),
    ("formatted numbers", 300, |n| {
        super::scatter_elements(
            n,
            "text { content: \"{exp(i mod 60 + time):+,.2e} {random(i):.1%}\", font_size: 12, at: p }",
        )
    }),
    ("labels in a grid", 200, |n| {
        format!(
            "scene s {{ var k = 0; grid {{ fit: (1200, 650); for i in 0..{n} {{ group {{ rect {{ size: 60, fill: theme.palette[i + k] }}; text {{ content: \"{{i}}\" }} }} }} }}; script {{ say \"Each label is checked against its neighbours.\"; k = 1; step; wait 3s }} }}"
        )
    }),
];
