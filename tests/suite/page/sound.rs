//! The page's sound, measured by an analyser at the audio graph's destination.

use super::contents::render_page;
use super::viewer::{Device, Viewer};
use crate::support::{MAIN, TempProject};
use crate::virtual_device::{create_tone, write_wav};

/// Defines `isPlaying(frequency)`, where a frequency of 0 means silence.
const ANALYSER: &str = "{
    let analyser;
    const connect = AudioNode.prototype.connect;
    AudioNode.prototype.connect = function (target) {
        if (target instanceof AudioDestinationNode) {
            connect.call(this, analyser ??= new AnalyserNode(this.context, { smoothingTimeConstant: 0 }));
        }
        return connect.call(this, target);
    };
    window.isPlaying = frequency => {
        const levels = new Float32Array(analyser.frequencyBinCount);
        analyser.getFloatFrequencyData(levels);
        const peak = Math.max(...levels), binWidth = analyser.context.sampleRate / analyser.fftSize;
        return Math.abs((peak < -60 ? 0 : levels.indexOf(peak) * binWidth) - frequency) < 2 * binWidth;
    };
}";

const NARRATED: &str = r#"
languages en, de
machine m { var on: bool = false; event knock { key: K, sound: "knock.wav"; on = not on } }
scene a {
  if m.on { dot {} }
  script { narrate { en "Hello." de "Hallo." } audio { en "en.wav" de "de.wav" } }
}"#;

/// Each line changes its pitch after 20 of its 24 s.
fn create_project() -> TempProject {
    let project = TempProject::with_scene(NARRATED);
    for (name, first, second) in [("en.wav", 400.0, 700.0), ("de.wav", 1000.0, 1300.0)] {
        write_wav(&project, name, &[create_tone(first, 20.0), create_tone(second, 4.0)].concat());
    }
    write_wav(&project, "knock.wav", &create_tone(2000.0, 5.0));
    project
}

#[test]
fn the_sound_starts_after_a_gesture_and_follows_the_playhead() {
    let (project, viewer) = (create_project(), &mut Viewer::start(Device::Desktop));
    viewer.add_init_script(ANALYSER);
    viewer.open(&render_page(&project, MAIN, &["--lang", "en"]));
    viewer.wait_until("getComputedStyle(window['enable-sound']).visibility == 'visible'");
    assert_eq!(viewer.evaluate("!window['enable-sound'].hidden && isPlaying(0)"), true);
    viewer.click_button("Turn on the sound");
    viewer.evaluate("canal.seek(0)");
    viewer.wait_until("isPlaying(400) && window['enable-sound'].hidden");

    // The change of pitch is heard when the playhead reaches it.
    let measure_change = "canal.seek(19); new Promise(resolve => {
        const timer = setInterval(() => {
            if (isPlaying(700)) { clearInterval(timer); resolve(canal.inspect().time) }
        }, 5) })";
    let time = viewer.evaluate(measure_change).as_f64().unwrap();
    assert!((19.7..21.0).contains(&time), "the pitch changed at {time}s");

    viewer.evaluate("canal.seek(20); canal.press('L')");
    viewer.wait_until("isPlaying(1300)");
    viewer.evaluate("canal.seek(0)");
    viewer.wait_until("isPlaying(1000)");
    viewer.press_key("m");
    viewer.wait_until("isPlaying(0) && mute.ariaPressed == 'true'");
    viewer.click_button("Ton aus");
    viewer.wait_until("isPlaying(1000)");
    viewer.evaluate("canal.pause()");
    viewer.wait_until("isPlaying(0)");
    viewer.press_key("k");
    viewer.wait_until("isPlaying(2000)");
    assert_eq!(viewer.errors, [] as [String; 0]);
}

#[test]
fn no_audio_omits_the_clips_and_languages_restricts_the_page() {
    let (project, viewer) = (create_project(), &mut Viewer::start(Device::Desktop));
    viewer.open(&render_page(&project, MAIN, &["--no-audio", "--languages", "de"]));
    assert!(project.read("page.html").contains(r#""clips":[]"#));
    assert_eq!(viewer.evaluate("mute.hidden && window['enable-sound'].hidden"), true);
    assert_eq!(viewer.evaluate("canal.inspect().duration"), 24.3);
    assert_eq!(viewer.evaluate("[...language.options].map(option => option.value).join()"), "de");
}
