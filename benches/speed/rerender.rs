//! Rendering a lecture of twenty scenes again, after an edit to its second scene.

use std::fs;

use crate::measure::{
    create_canal_command, generate_audio, measure_command, print_header, print_row,
};

/// Scene N of the lecture. The picture moves for half of each line.
const SCENE: &str = r#"
scene part_N {
  enter: fade
  var x = -1
  let power = 2 + N mod 3
  text { content: "Part N: the slope of a tangent", at: (0, 310), font_size: 40 }
  math { content: `f(x) = x^{\val{power}}`, at: (470, 80), font_size: 44 }
  text { content: "slope = {power * x^(power - 1):.2}", at: (470, 0) }
  plot axes {
    x: -1.3..1.3, y: -1.3..1.3, size: (760, 520), at: (-150, -20)
    curve { y: t => t^power, over: -1..1, stroke: steelblue, thickness: 4 }
    dot { at: (x, x^power), fill: crimson }
  }
  script { SCRIPT }
}"#;
const SILENT_SCRIPT: &str = r#"say "In part N, the point moves."; x = 1; step 2.51s; wait 2.5s"#;
const NARRATED_SCRIPT: &str = r#"
    narrate "In part N, the point moves along the curve, and the slope changes with it." {
      x = 1
      step narration.duration / 2
    }"#;
const VOICE: &str = r#"voice: "espeak-ng:en""#;
const VOICE_AND_MUSIC: &str = r#"voice: "espeak-ng:en", music: "music.ogg""#;
const CORRECTED_WORD: (&str, &str) = ("point", "little dot");

/// A name, the stage's properties, the text to replace and its replacement, and the output's size.
const CASES: [(&str, &str, (&str, &str), &str); 5] = [
    ("colour", "", ("steelblue", "teal"), "1920x1080"),
    ("length", "", ("step 2.51s", "step 2.61s"), "1920x1080"),
    ("word", VOICE, CORRECTED_WORD, "1920x1080"),
    ("music", VOICE_AND_MUSIC, CORRECTED_WORD, "1920x1080"),
    ("720p", VOICE, CORRECTED_WORD, "1280x720"),
];

pub fn run(filter: &str) {
    print_header(&[
        "Edit",
        "First render",
        "`--no-cache`",
        "Cached",
        "Times as fast",
        "In CPU time",
    ]);
    for (name, stage, (old, new), size) in CASES.into_iter().filter(|it| it.0.contains(filter)) {
        let directory = tempfile::tempdir().unwrap();
        let directory = directory.path();
        generate_audio(directory, "anoisesrc=d=60:c=pink:r=44100:seed=1", "music.ogg");
        let script = if stage.is_empty() { SILENT_SCRIPT } else { NARRATED_SCRIPT };
        let create_scene =
            |number: u32| SCENE.replace("SCRIPT", script).replace('N', &number.to_string());
        let mut scenes = Vec::from_iter((1..=20).map(create_scene));
        let measure_render = |scenes: &[String], options: &str| {
            let source = format!("stage {{ {stage} }}{}", scenes.concat());
            fs::write(directory.join("main.scene"), source).unwrap();
            let mut command = create_canal_command();
            command.env("XDG_CACHE_HOME", directory).env_remove("CANAL_CACHE_MIB");
            command.args(["render", "main.scene", "--size", size]).args(options.split(' '));
            measure_command(command.current_dir(directory))
        };
        let first = measure_render(&scenes, "-o first.mp4");
        scenes[1] = scenes[1].replace(old, new);
        // Only this render pays for synthesising the corrected line.
        let cached = measure_render(&scenes, "-o cached.mp4");
        let fresh = measure_render(&scenes, "-o fresh.mp4 --no-cache");
        let [first_bytes, cached_bytes, fresh_bytes] = ["first.mp4", "cached.mp4", "fresh.mp4"]
            .map(|it| fs::read(directory.join(it)).unwrap());
        assert!(cached_bytes == fresh_bytes, "{name}: the cache changed the movie");
        assert!(first_bytes != fresh_bytes, "{name}: the edit did not change the movie");
        print_row(&[
            &name,
            &first,
            &fresh,
            &cached,
            &format!("{:.1}", fresh.seconds / cached.seconds),
            &format!("{:.1}", fresh.cpu_seconds / cached.cpu_seconds),
        ]);
    }
}
