//! The protocol as the page's script sees it: its TypeScript declarations and its JSON.

use serde_json::{Value as Json, json};
use ts_rs::{Config, TS};

use super::WebPlayer;
use super::editor::protocol::*;
use super::page_contents::*;
use super::protocol::*;
use crate::ide::highlight::HighlightKind;
use crate::player::PlaybackAction;

fn declare<T: TS>() -> String {
    let declaration = T::docs().unwrap_or_default() + &T::decl(&Config::default());
    declaration.lines().map(|line| format!("\n{}", line.trim_end())).collect()
}

#[test]
fn golden_typescript_declarations_match_the_rust_types() {
    let expected = [
        "// Generated from src/wasm by scripts/update-golden. Do not edit.".into(),
        declare::<PageContents>(),
        declare::<EmbeddedFile>(),
        declare::<EmbeddedFont>(),
        declare::<EmbeddedClip>(),
        declare::<FontRole>(),
        declare::<RequestMessage>(),
        declare::<PlayerRequest>(),
        declare::<PlayerResponse>(),
        declare::<PointerPhase>(),
        declare::<PointerPosition>(),
        declare::<TargetKind>(),
        declare::<ControlOperation>(),
        declare::<FrameDescription>(),
        declare::<PictureControl>(),
        declare::<Viewport>(),
        declare::<Metadata>(),
        declare::<CaptionStyle>(),
        declare::<SceneMetadata>(),
        declare::<EventButton>(),
        declare::<TextRun>(),
        declare::<Formula>(),
        declare::<FrameState>(),
        declare::<PlaybackAction>(),
        declare::<SoundState>(),
        declare::<PageVoice>(),
        declare::<WebRuntime>(),
        declare::<PlayerPatch>(),
        declare::<GrammarSet>(),
        declare::<EditorMessage>(),
        declare::<EditorRequest>(),
        declare::<EditorResponse>(),
        declare::<LoadOutcome>(),
        declare::<EditorDiagnostic>(),
        declare::<EditorFix>(),
        declare::<HighlightKind>(),
        declare::<EditorCompletions>(),
        declare::<EditorCompletion>(),
        declare::<EditorHover>(),
        declare::<PreparedPage>(),
    ];
    let expected = expected.join("\n") + "\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/web/protocol.d.ts");
    if std::env::var("INSTA_UPDATE").is_ok_and(|value| value == "always") {
        std::fs::write(path, &expected).unwrap();
    }
    let actual = std::fs::read_to_string(path).unwrap();
    assert!(actual == expected, "web/protocol.d.ts is stale; run scripts/update-golden");
}

fn send(player: &mut WebPlayer, request: Json, payload: &str) -> Json {
    let message = json!({ "now": 0, "request": request }).to_string();
    serde_json::from_slice(&player.handle_json(message.as_bytes(), payload.as_bytes())).unwrap()
}

fn open_scene(source: &str) -> WebPlayer {
    let mut player = WebPlayer::default();
    assert_eq!(send(&mut player, json!({ "addFile": "a.scene" }), source)["Ok"], "empty");
    let response = send(
        &mut player,
        json!({ "open": { "main": "a.scene", "scene": null, "languages": [] } }),
        "",
    );
    assert!(response["Ok"]["open"].is_object(), "{response}");
    player
}

#[test]
fn a_response_has_the_tag_of_its_request() {
    let player = &mut open_scene("scene s { script { wait 1s; say \"Area `x^2`\"; wait 1s } }");
    send(player, json!({ "seek": 1.5 }), "");
    let viewport = json!({ "width": 64, "height": 36, "pixelRatio": 1, "isFullscreen": false, "drawsRejection": true });
    let state = send(player, json!({ "render": viewport }), "")["Ok"]["render"].take();
    assert_eq!(state["dirtyRect"], json!([0, 0, 64, 36]));
    assert_eq!(state["caption"][0], "Area ");
    assert_eq!(state["caption"][1]["text"], "x²");
    assert_eq!(send(player, json!({ "inspect": null }), "")["Ok"]["inspect"]["time"], 1.5);
    assert_eq!(send(player, json!({ "keyDown": "Q" }), "")["Ok"]["keyDown"], false);
    let request = json!({ "findTarget": { "x": 1, "y": 1, "minTargetSize": 44 } });
    assert_eq!(send(player, request, "")["Ok"], json!({ "findTarget": null }));
}

#[test]
fn an_invalid_request_returns_an_error() {
    assert_eq!(send(&mut WebPlayer::default(), json!({ "seek": 1 }), "")["Err"], "no file is open");
    let player = &mut open_scene("scene s {}");
    for (request, expected) in [
        (json!({ "seek": null }), "`seek` needs a number as its time"),
        (json!({ "press": "jump" }), "has no key or event `jump`"),
        (json!({ "setLanguage": "de" }), "invalid request"),
        (json!({ "rewind": null }), "unknown variant `rewind`"),
    ] {
        let response = send(player, request, "");
        assert!(response["Err"].as_str().unwrap().contains(expected), "{response}");
    }
}
