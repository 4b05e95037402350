//! The main paths in headless Firefox, driven through its Marionette protocol.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::contents::{render_gallery_page, render_page};
use super::controls::DISC;
use super::site_harness::{PREVIEW, SITE_URL};
use crate::support::{MAIN, TempProject};

/// Only a hang takes this long, even on a busy machine.
const TIMEOUT: Duration = Duration::from_secs(120);
/// Marionette chooses a free port, and Firefox resolves no host name.
const PREFERENCES: &str = r#"
user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("media.volume_scale", "0.0");
"#;
/// WebDriver's codes for keys.
const TAB: &str = "\u{e004}";
const RIGHT: &str = "\u{e014}";

struct Firefox {
    process: Child,
    stream: BufReader<TcpStream>,
}

#[track_caller]
pub fn poll_until_some<T>(description: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        match poll() {
            Some(value) => return value,
            None => assert!(start.elapsed() < TIMEOUT, "timeout waiting for {description}"),
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

impl Firefox {
    fn start(project: &TempProject) -> Self {
        project.write("profile/user.js", PREFERENCES);
        let arguments = ["--headless", "--marionette", "--no-remote", "--profile", "profile"];
        let mut command = project.command("firefox-esr", &arguments);
        command.env("HOME", project.path("profile")).stdout(Stdio::null()).stderr(Stdio::null());
        let process = command.spawn().expect("scripts/setup installs firefox-esr");
        let stream = poll_until_some("Marionette's port", || {
            let port =
                std::fs::read_to_string(project.path("profile/MarionetteActivePort")).ok()?;
            TcpStream::connect(("127.0.0.1", port.trim().parse().ok()?)).ok()
        });
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        let mut firefox = Self { process, stream: BufReader::new(stream) };
        firefox.read_message();
        firefox.send_command("NewSession", json!({}));
        firefox
    }

    /// A message is its length in decimal, a colon, and JSON.
    fn read_message(&mut self) -> Value {
        let mut prefix = Vec::new();
        self.stream.read_until(b':', &mut prefix).unwrap();
        let length = String::from_utf8(prefix).unwrap().trim_end_matches(':').parse().unwrap();
        serde_json::from_reader(self.stream.by_ref().take(length)).unwrap()
    }

    #[track_caller]
    fn send_command(&mut self, name: &str, parameters: Value) -> Value {
        let message = json!([0, 1, format!("WebDriver:{name}"), parameters]).to_string();
        write!(self.stream.get_mut(), "{}:{message}", message.len()).unwrap();
        let mut reply = self.read_message();
        assert!(reply[2].is_null(), "{message}: {}", reply[2]);
        reply[3]["value"].take()
    }

    #[track_caller]
    fn evaluate(&mut self, script: &str) -> Value {
        self.send_command(
            "ExecuteScript",
            json!({ "script": "return window.eval(arguments[0])", "args": [script] }),
        )
    }

    #[track_caller]
    fn wait_until(&mut self, condition: &str) {
        poll_until_some(condition, || (self.evaluate(condition) == true).then_some(()));
    }

    fn open(&mut self, page: &Path) {
        self.send_command("Navigate", json!({ "url": format!("file://{}", page.display()) }));
        self.evaluate("canal.ready");
    }

    fn press_keys(&mut self, keys: &[&str]) {
        let actions = keys.iter().flat_map(|key| {
            ["keyDown", "keyUp"].map(|phase| json!({ "type": phase, "value": key }))
        });
        let source = json!({ "type": "key", "id": "keyboard", "actions": Vec::from_iter(actions) });
        self.send_command("PerformActions", json!({ "actions": [source] }));
    }

    /// Presses the mouse at the centre of `element`, and releases it `distance` pixels to the right.
    fn drag(&mut self, element: &str, distance: i32) {
        let centre = self.evaluate(&format!(
            "{{ const {{ x, y, width, height }} = {element}.getBoundingClientRect();
                [x + width / 2, y + height / 2].map(Math.round) }}"
        ));
        let actions = json!([
            { "type": "pointerMove", "x": centre[0], "y": centre[1] },
            { "type": "pointerDown", "button": 0 },
            { "type": "pointerMove", "origin": "pointer", "x": distance, "y": 0 },
            { "type": "pointerUp", "button": 0 },
        ]);
        let source = json!({ "type": "pointer", "id": "mouse", "actions": actions });
        self.send_command("PerformActions", json!({ "actions": [source] }));
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn firefox_plays_a_lesson_and_operates_its_controls() {
    let project = TempProject::with_scene(DISC);
    let mut firefox = Firefox::start(&project);
    firefox.open(&render_gallery_page(&project, "lock"));
    firefox.wait_until("canal.inspect().time > 0");
    firefox.evaluate("canal.pause(); canal.seek(0.2); canal.press('F9')");
    firefox.wait_until("refusal.textContent == 'The gate is closed.'");
    firefox.drag("events.querySelector('[aria-disabled=false]')", 0);
    firefox.wait_until("!takeover.hidden");
    firefox.drag("resume", 0);
    firefox.wait_until("takeover.hidden && caption.textContent != ''");
    firefox.press_keys(&["l"]);
    firefox.wait_until("restart.title == 'Szene neu starten'");
    firefox.drag("scenes.lastChild", 0);
    firefox.wait_until("canal.inspect().scene == 'free_play' && error.textContent == ''");

    firefox.open(&render_page(&project, MAIN, &[]));
    let centre_pixel =
        "picture.getContext('2d').getImageData(picture.width / 2 + 30, picture.height / 2, 1, 1)";
    assert_eq!(firefox.evaluate(&format!("{centre_pixel}.data.join()")), "135,206,235,255");
    firefox.press_keys(&[TAB, RIGHT]);
    firefox.wait_until("texts.textContent == 'd = 2r is 250'");
    firefox.drag("picture", 100);
    firefox.wait_until("canal.inspect().vars.middle[0] > 50");
    firefox.drag("play", 0);
    firefox.wait_until("canal.inspect().vars.has_continued");
}

#[test]
fn firefox_runs_the_playground_from_the_disk() {
    let (project, url) = (TempProject::new(), format!("{}/playground.html", *SITE_URL));
    let mut firefox = Firefox::start(&project);
    // The site's content security policy forbids the `eval` of `Firefox::evaluate`.
    let wait_until = |firefox: &mut Firefox, condition: &str| {
        let call = json!({ "script": format!("return {condition}"), "args": [] });
        poll_until_some(condition, || {
            (firefox.send_command("ExecuteScript", call.clone()) == true).then_some(())
        });
    };
    let has_error = "document.getElementById('status').textContent == '1 error'";
    firefox.send_command("Navigate", json!({ "url": url }));
    wait_until(&mut firefox, &format!("{PREVIEW}?.document.getElementById('seek').value > 0"));
    let focus = json!({ "script": "document.querySelector('.cm-content').focus()", "args": [] });
    firefox.send_command("ExecuteScript", focus);
    firefox.press_keys(&["?"]);
    wait_until(&mut firefox, has_error);
    firefox.send_command("Refresh", json!({}));
    wait_until(&mut firefox, has_error);
}
