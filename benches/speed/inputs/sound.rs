//! Narration, sound effects and music. The benchmark supplies `clip.wav`, which lasts 0.2 seconds.

use super::{Input, join_items, join_lines};

pub const INPUTS: &[Input] = &[
    ("synthesised lines", 10, |n| {
        format!(
            "stage {{ voice: \"espeak-ng\" }}\nlanguages en, de\nscene s {{ var x = 0; dot {{ at: (x, 0) }}; script {{ for i in 0..{n} {{ narrate {{ en \"Step \\mark{{go}}{{i}}.\" de \"Schritt \\mark{{go}}{{i}}.\" }} {{ wait until go; tween x to i }} }} }} }}"
        )
    }),
    ("narrated scenes", 50, |n| {
        join_lines(n, |i| {
            format!(
                "scene s{i} {{ dot {{}}; script {{ narrate \"Line {i}.\" audio \"clip.wav\" }} }}"
            )
        })
    }),
    ("marks in a line", 30, |n| {
        let line = join_items(n, " ", |i| format!("Now \\mark{{m{i}}}\\spoken{{`x_{i}`}}{{x}}."));
        let block = join_lines(n, |i| format!("wait until m{i}; x = {i}"));
        format!(
            "scene s {{ var x = 0; dot {{ at: (x, 0) }}; script {{ narrate \"{line}\" {{ {block} }} }} }}"
        )
    }),
    ("sound effects", 200, |n| {
        format!(
            "machine m {{ var lit: bool = false; event flip {{ sound: \"clip.wav\"; takes: 50ms; lit = not lit }} }}\nscene s {{ dot {{}}; script {{ for i in 0..{n} {{ sound \"clip.wav\" volume random(i); send m.flip }} }} }}"
        )
    }),
    ("lines over music", 30, |n| {
        format!(
            "stage {{ music: \"clip.wav\" }}\nscene s {{ dot {{}}; script {{ for i in 0..{n} {{ narrate \"Line {{i}}.\" audio \"clip.wav\"; wait 0.5s }} }} }}"
        )
    }),
];
