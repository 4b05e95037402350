//! Headless Chromium with no network, driven through the DevTools protocol on a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

/// Only a hang takes this long, even on a busy machine.
const TIMEOUT: Duration = Duration::from_secs(240);

pub struct Browser {
    process: Child,
    messages: Receiver<Value>,
    session: Option<Value>,
    last_request_id: u64,
    /// Uncaught exceptions and logged errors, such as Content Security Policy violations.
    pub errors: Vec<String>,
    _profile: tempfile::TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        // SAFETY: it only reads the user's id.
        let is_root = unsafe { libc::geteuid() } == 0;
        let mut process = Command::new("sh")
            .args(["-c", r#"exec chromium "$@" 3<&0 4>&1 >/dev/null"#, "sh"])
            .args(["--headless", "--remote-debugging-pipe", "--disable-gpu", "--no-first-run"])
            .args(["--disable-background-networking", "--disable-component-update"])
            .args(["--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--mute-audio"])
            .args(["--no-startup-window", "--disable-extensions"])
            .args(is_root.then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (output, (sender, messages)) =
            (BufReader::new(process.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            let mut all =
                output.split(0).map_while(|bytes| serde_json::from_slice(&bytes.ok()?).ok());
            all.try_for_each(|message| sender.send(message))
        });
        let errors = Vec::new();
        let mut browser = Self {
            process,
            messages,
            session: None,
            last_request_id: 0,
            errors,
            _profile: profile,
        };
        let target = browser.send_command("Target.createTarget", json!({ "url": "about:blank" }));
        let attach = json!({ "targetId": target["targetId"], "flatten": true });
        browser.session =
            Some(browser.send_command("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Page", "Runtime", "Log"] {
            browser.send_command(&format!("{domain}.enable"), json!({}));
        }
        browser.send_command("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        browser.resize(1280, 900, 1.0);
        browser
    }

    #[track_caller]
    pub fn send_command(&mut self, method: &str, parameters: Value) -> Value {
        let mut reply = self.exchange_command(method, parameters);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    #[track_caller]
    fn exchange_command(&mut self, method: &str, parameters: Value) -> Value {
        let id = self.post_command(method, parameters);
        self.wait_for_message(|message| message["id"] == id)
    }

    fn post_command(&mut self, method: &str, parameters: Value) -> u64 {
        self.last_request_id += 1;
        let mut message =
            json!({ "id": self.last_request_id, "method": method, "params": parameters });
        self.session.iter().for_each(|session| message["sessionId"] = session.clone());
        // If the browser has exited, waiting for the reply reports it.
        let _ = self.process.stdin.as_mut().unwrap().write_all(format!("{message}\0").as_bytes());
        self.last_request_id
    }

    #[track_caller]
    fn wait_for_message(&mut self, predicate: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.messages.recv_timeout(TIMEOUT);
            let message = message.expect("no answer from chromium, which scripts/setup installs");
            if message["method"] == "Runtime.exceptionThrown"
                || message["params"]["entry"]["level"] == "error"
            {
                self.errors.push(message["params"].to_string());
            }
            if predicate(&message) {
                return message;
            }
        }
    }

    pub fn resize(&mut self, width: u32, height: u32, scale_factor: f64) {
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": scale_factor, "mobile": false });
        self.send_command("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// Runs a script in every page from now on, before the page's own.
    pub fn add_init_script(&mut self, script: &str) {
        self.send_command("Page.addScriptToEvaluateOnNewDocument", json!({ "source": script }));
    }

    /// Opens a page from the disk, and waits until it plays.
    #[track_caller]
    pub fn open(&mut self, page: &Path) {
        self.navigate(&format!("file://{}", page.display()));
        self.evaluate("canal.ready");
    }

    /// Loads a new document from `url`, which must differ from the current one before its `#`.
    #[track_caller]
    pub fn navigate(&mut self, url: &str) {
        self.post_command("Page.navigate", json!({ "url": url }));
        let name = url.split('#').next().unwrap().rsplit('/').next().unwrap();
        let frame_url =
            |message: &Value| message["params"]["frame"]["url"].as_str().map(String::from);
        self.wait_for_message(|message| frame_url(message).is_some_and(|url| url.ends_with(name)));
        self.wait_for_message(|message| message["method"] == "Page.loadEventFired");
    }

    /// The value of a script's last expression, once that has settled if it is a promise.
    #[track_caller]
    pub fn evaluate(&mut self, script: &str) -> Value {
        let expression = format!("{{ {script} }}");
        let call = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut response = self.send_command("Runtime.evaluate", call);
        let exception = &response["exceptionDetails"];
        assert!(exception.is_null(), "{script}: {}", exception["exception"]);
        response["result"]["value"].take()
    }

    /// Resizes the window and the canvas so that the canvas is `width` by `height` pixels.
    pub fn resize_canvas(&mut self, width: u32, height: u32) {
        self.resize(width.max(600), height + 600, 1.0);
        let style = format!("flex: none; width: {width}px; height: {height}px");
        self.evaluate(&format!("document.getElementById('view').style = '{style}'"));
        self.wait_until(&format!("picture.width == {width} && picture.height == {height}"));
    }

    /// Waits until a document that satisfies `condition` has loaded. A navigation that interrupts
    /// the evaluation is no error.
    #[track_caller]
    #[allow(dead_code, reason = "the benchmarks follow no link")]
    pub fn wait_for_document(&mut self, condition: &str) {
        let expression = format!("document.readyState == 'complete' && {condition}");
        let (call, start) = (json!({ "expression": expression }), std::time::Instant::now());
        while self.exchange_command("Runtime.evaluate", call.clone())["result"]["result"]["value"]
            != true
        {
            assert!(start.elapsed() < TIMEOUT / 4, "never {condition}: {:?}", self.errors);
            std::thread::sleep(Duration::from_millis(30));
        }
    }

    /// Waits until an expression is true.
    #[track_caller]
    pub fn wait_until(&mut self, condition: &str) {
        let start = std::time::Instant::now();
        while self.evaluate(condition) != true {
            assert!(start.elapsed() < TIMEOUT / 4, "never {condition}: {:?}", self.errors);
            std::thread::sleep(Duration::from_millis(30));
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium exits when its pipe is closed.
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
