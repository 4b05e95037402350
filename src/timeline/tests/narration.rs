//! The timing of `narrate` and `sound`, with clip durations that the tests supply.

use serde_json::json;

use crate::base::budget::CancelToken;
use crate::base::sound::{ClipId, ClipInfo, ClipTable, SoundRole};
use crate::base::ticks::Ticks;
use crate::test_support::*;

/// Loads `source` with 0.1 s per character for each utterance, and `files` as (path, seconds).
fn load_with_clips(source: &str, files: &[(&str, f64)]) -> Presentation {
    let estimated = load_source(source);
    let mut clips = ClipTable::default();
    let mut insert = |clip, seconds| {
        clips
            .insert(clip, ClipInfo { duration: Ticks::from_seconds(seconds), ..Default::default() })
    };
    for take in estimated.narrated_lines().flat_map(|line| &line.takes) {
        for utterance in &take.utterances {
            insert(ClipId::Speech(utterance.clone()), 0.1 * utterance.text.len() as f64);
        }
    }
    files.iter().for_each(|&(path, seconds)| insert(ClipId::File(path.into()), seconds));
    replace_clips(estimated, clips)
}

fn replace_clips(presentation: Presentation, clips: ClipTable) -> Presentation {
    let (resources, cancel) = (presentation.resources.with_clips(clips), CancelToken::default());
    Presentation::new(presentation.program, resources, &Selection::default(), &cancel).unwrap()
}

/// Each cue's start in seconds, and its path or text.
fn list_cues(presentation: &Presentation, language: usize) -> Json {
    let cues = presentation.collect_sound_cues(language).into_iter();
    Json::from_iter(cues.map(|cue| match cue.clip {
        ClipId::File(path) => json!([cue.start.seconds(), &*path]),
        ClipId::Speech(utterance) => json!([cue.start.seconds(), utterance.text]),
    }))
}

#[test]
fn a_line_without_audio_lasts_its_reading_time_and_the_gap() {
    let presentation =
        load_scene(r#"script { wait 1s; narrate "Thirty characters, to be exact"; narrate "Hi" }"#);
    let expected = json!({
        "text": "Thirty characters, to be exact", "start": 1.0, "duration": 2.0, "source": "estimate"
    });
    assert_eq!(inspect_at(&presentation, 2.9)["narration"], expected);
    assert_eq!(inspect_at(&presentation, 0.5)["narration"], Json::Null);
    assert_eq!(inspect_at(&presentation, 3.2)["caption"], "Thirty characters, to be exact");
    assert_near(&inspect_end(&presentation)["duration"], &[1.0 + 2.3 + 1.3]);
    assert_eq!(list_cues(&presentation, 0), json!([]));
}

#[test]
fn the_statement_lasts_until_both_the_line_and_the_block_end() {
    let presentation = load_with_clips(
        r#"stage { narration_gap: 0.5s }
        scene s {
          var x = 0
          proc sweep() { tween x to 8 over narration.duration ease linear }
          script {
            var runs = 0
            narrate "a" audio "a.wav" { sweep(); runs += 1 }
            narrate "b" audio "a.wav" { wait 10s * runs }
          }
        }"#,
        &[("a.wav", 4.0)],
    );
    assert_near(&inspect_at(&presentation, 1.0)["vars"]["x"], &[2.0]);
    assert_eq!(list_cues(&presentation, 0), json!([[0.0, "a.wav"], [4.5, "a.wav"]]));
    assert_eq!(inspect_end(&presentation)["duration"], 14.5);
}

#[test]
fn synthesised_speech_waits_at_a_mark_for_the_slowest_language() {
    let presentation = load_with_clips(
        r#"stage { voice: "espeak-ng" }; languages en, de
        scene s { var reached = 0; script {
          narrate { en "Now the gate \mark{gate}opens." de "Jetzt \mark{gate}geht das Tor auf." } {
            wait until gate
            reached = time
          }
        } }"#,
        &[],
    );
    assert_eq!(list_cues(&presentation, 0), json!([[0.0, "Now the gate,"], [1.3, "opens."]]));
    assert_eq!(list_cues(&presentation, 1), json!([[0.0, "Jetzt,"], [1.3, "geht das Tor auf."]]));
    let state = inspect_end(&presentation);
    assert_near(&state["vars"]["reached"], &[1.3]);
    assert_near(&state["duration"], &[1.3 + 1.7 + 0.3]);
    assert_eq!(state["caption"], "Now the gate opens.");
}

#[test]
fn a_translation_may_reorder_its_marks() {
    let presentation = load_with_clips(
        r#"stage { voice: "espeak-ng" }; languages en, de
        scene s { script {
          narrate { en "one \mark{a}two \mark{b}six" de "eins \mark{b}zwei \mark{a}elf" }
        } }"#,
        &[],
    );
    assert_eq!(list_cues(&presentation, 0), json!([[0.0, "one,"], [1.0, "two,"], [1.4, "six"]]));
    assert_eq!(list_cues(&presentation, 1), json!([[0.0, "eins,"], [0.5, "zwei,"], [1.0, "elf"]]));
}

#[test]
fn marks_in_a_file_are_written_or_interpolated_by_character_count() {
    let presentation = load_with_clips(
        r#"scene s { var times = []; script {
          narrate "aaaa\mark{a = 1s}bb\mark{b}cccccc" audio "a.wav" {
            wait until a; push(times, time); wait until b; push(times, time)
            wait until a; push(times, time)
          }
        } }"#,
        &[("a.wav", 9.0)],
    );
    assert_near(&inspect_end(&presentation)["vars"]["times"], &[1.0, 3.0, 3.0]);
    assert_eq!(list_cues(&presentation, 0), json!([[0.0, "a.wav"]]));
}

#[test]
fn the_source_is_a_file_then_a_recording_then_a_voice_then_an_estimate() {
    let source = r#"stage { voice: { en "espeak-ng" de "espeak-ng" fr "espeak-ng" } }
        languages en, de, fr, it
        scene s { var reached = 0; script {
          narrate "Hello \mark{m}you" audio { en "en.wav" } { wait until m; reached = time }
        } }"#;
    let presentation = load_with_clips(source, &[("en.wav", 1.0)]);
    let mut clips = presentation.resources.clips().clone();
    let (duration, mark) = (Ticks::from_seconds(5.0), Ticks::from_seconds(4.5));
    for take in &presentation.timelines[0].narrations[0].takes[..2] {
        let info = ClipInfo { duration, marks: [("m".into(), mark)].into() };
        clips.insert(ClipId::File(take.recording_path.clone()), info);
    }
    let presentation = replace_clips(presentation, clips);
    let get_source = |it| inspect_in_language(&presentation, 0.0, it)["narration"]["source"].take();
    assert_eq!([0, 1, 2, 3].map(get_source), ["file", "recording", "synthesis", "estimate"]);
    assert_near(&inspect_end(&presentation)["vars"]["reached"], &[4.5]);
    assert_eq!(presentation.narrated_languages(), [0, 1, 2]);
}

#[test]
fn a_recording_is_keyed_by_what_is_said() {
    let get_path = |text: &str| {
        let presentation = load_scene(&format!("script {{ narrate \"{text}\" }}"));
        presentation.timelines[0].narrations[0].takes[0].recording_path.clone()
    };
    let path = get_path("It is two.");
    assert!(path.starts_with("main.recordings/en/it-is-two-"), "{path}");
    assert_eq!(get_path(r"It  \mark{a}is \spoken{`1+1`}{two}\mark{b}."), path);
    assert_ne!(get_path("It is two!"), path);
}

#[test]
fn a_long_line_is_captioned_a_sentence_at_a_time_until_a_say() {
    let first = "Dr. Smith wrote `a. B` on the board, in large letters.";
    let (second, third) = ("Nobody in the last row could read it!", "She wrote it again.");
    let line = format!("narrate \"{first} {second} {third}\"");
    let list_captions = |block: &str| {
        let presentation = load_scene(&format!("script {{ {line} {block} }}"));
        let cues = presentation.collect_cues(0, Ticks::SECOND).unwrap();
        Vec::from_iter(cues.into_iter().map(|cue| cue.text))
    };
    assert_eq!(list_captions("")[1..], [second, third]);
    assert_eq!(list_captions("{ wait 4s; say \"Stop\" }")[1..], [second, "Stop"]);
    let short = load_scene(r#"script { narrate "One. Two." }"#);
    assert_eq!(inspect_end(&short)["caption"], "One. Two.");
}

#[test]
fn spoken_text_and_marks_survive_variables_and_concatenation() {
    let presentation = load_with_clips(
        r#"stage { voice: "espeak-ng" }
        fn power(n) = "\spoken{`x^\val{n}`}{x to the {n}}"
        scene s { script { narrate "For `\alpha`: \mark{m}" + "take {power(3)}." } }"#,
        &[],
    );
    assert_eq!(inspect_end(&presentation)["caption"], r"For `\alpha`: take `x^3`.");
    assert_eq!(
        list_cues(&presentation, 0),
        json!([[0.0, "For alpha:"], [1.15, "take x to the 3."]])
    );
}

#[test]
fn a_formula_that_a_voice_would_read_has_a_quick_fix() {
    let source = r#"stage { voice: { de "espeak-ng" } }; languages en, de
        scene s { script { narrate { en "So `x^2`" de "Also `x`, `2.5` und `x^2`" } } }"#;
    let (_, diagnostics) = check_files(create_files(source));
    let [error] = &diagnostics[..] else { panic!("{diagnostics:#?}") };
    let (fix, mut fixed) = (error.fix.as_ref().unwrap(), source.to_owned());
    fixed.replace_range(fix.span.bytes(), &fix.replacement);
    assert!(fixed.contains(r"und \spoken{`x^2`}{"), "{fixed}");
    assert_eq!(collect_diagnostics(&fixed), [""; 0]);
}

#[test]
fn effects_take_no_time_and_are_offset_by_their_scene() {
    let presentation = load_source(
        r#"machine m { var on: bool = false; event go { sound: "go.wav", takes: 1s; on = true } }
        scene a { script { wait 2s } }
        scene b { script { sound "fx/../a.wav" volume 50%; wait 1s; send m.go } }"#,
    );
    assert_eq!(list_cues(&presentation, 0), json!([[2.0, "a.wav"], [3.0, "go.wav"]]));
    let cue = &presentation.collect_sound_cues(0)[0];
    assert_eq!((cue.gain, cue.role), (0.5, SoundRole::Effect));
    assert_eq!(inspect_end(&presentation)["duration"], 4.0);
}

#[test]
fn the_new_keywords_remain_usable_as_names() {
    let presentation = load_scene(
        "var until = 1; var volume = 0; let narration = { duration: 2 }
        proc narrate(x) { volume = x }
        dot a {}; dot sound {}
        script { wait until; narrate(3); hide a, sound over 1s; wait narration.duration }",
    );
    assert_eq!(inspect_end(&presentation)["vars"]["volume"], 3);
    assert_eq!(inspect_end(&presentation)["duration"], 4.0);
}

#[test]
fn misuse_is_reported_at_its_location() {
    for (statement, span_text, message) in [
        (r#"narrate "a \mark{gate}b" { wait until gat }"#, "gat", "no mark `gat`"),
        (r#"narrate "a"; wait until gate"#, "gate", "not inside a `narrate`"),
        ("wait narration.duration", "narration", "not inside a `narrate`"),
        (r#"narrate "\mark{a}\mark{a}""#, r#""\mark{a}\mark{a}""#, "twice"),
        (r#"narrate "\mark{1}""#, r"\mark{1}", "a mark has a name"),
        (r#"narrate "\spoken{a} b""#, r"\spoken{a", "two texts"),
        (r#"narrate "a" { return }"#, "return", "cannot leave a `narrate`"),
        (r#"sound "a.wav" volume 50"#, r#""a.wav" volume 50"#, "a volume is from"),
    ] {
        assert_reports(&format!("scene s {{ script {{ {statement} }} }}"), span_text, message);
    }
    for (voice, message) in [
        (r#""festival""#, "no speech engine"),
        (r#""espeak-ng:--stdout""#, "not a voice name"),
        (r#""piper:../model""#, "not a voice name"),
    ] {
        assert_reports(&format!("stage {{ voice: {voice} }}\nscene s {{}}"), voice, message);
    }
}
