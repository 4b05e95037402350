//! Builds the site, and types in its playground.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::json;

use super::browser::Browser;

/// The site's `file:` URL, without a final slash. It is built once, with a silent gallery.
pub static SITE_URL: LazyLock<String> = LazyLock::new(|| {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("site");
    let output = Command::new("node")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/site/build/main.ts"))
        .args([env!("CARGO_BIN_EXE_canal"), "--silent-gallery"])
        .arg(&directory)
        .output()
        .expect("the site needs Node.js");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    format!("file://{}", directory.display())
});

/// The window of the page's first preview, once that plays.
pub const PREVIEW: &str = "document.querySelector('iframe.ready')?.contentWindow";

/// Loads the playground with `fragment` after its URL, and waits until it has checked its source.
#[track_caller]
pub fn open_playground(browser: &mut Browser, fragment: &str) {
    browser.navigate(&format!("{}/playground.html{fragment}", *SITE_URL));
    browser.wait_until("/ok|warning|error/.test(document.getElementById('status').dataset.state)");
}

/// Types `text` at the cursor, as a paste does.
pub fn insert_text(browser: &mut Browser, text: &str) {
    browser.send_command("Input.insertText", json!({ "text": text }));
}

pub fn replace_source(browser: &mut Browser, source: &str) {
    browser.evaluate("document.querySelector('.cm-content').focus()");
    for phase in ["keyDown", "keyUp"] {
        let control_a =
            json!({ "type": phase, "key": "a", "modifiers": 2, "windowsVirtualKeyCode": 65 });
        browser.send_command("Input.dispatchKeyEvent", control_a);
    }
    insert_text(browser, source);
}
