//! Opening a page from disk in headless Chromium.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use crate::support::{ProcessOutput, TempProject};

const OPTIONS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --no-proxy-server \
    --allow-file-access-from-files --enable-logging=stderr --remote-debugging-port=0";

/// Waits for the first console message that starts with `prefix`, and returns the rest of it.
pub fn wait_for_console_line(project: &TempProject, page: &str, prefix: &str) -> String {
    let mut chromium = project.command("chromium", &Vec::from_iter(OPTIONS.split_whitespace()));
    chromium.arg("--host-resolver-rules=MAP * ~NOTFOUND");
    chromium.arg(format!("--user-data-dir={}", project.path("profile").display()));
    // Chromium's sandbox refuses to start for root.
    if ProcessOutput::capture(&mut project.command("id", &["-u"])).expect_success().trim() == "0" {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(project.path(page)).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut chromium = chromium.spawn().expect("scripts/setup installs chromium");

    let log = BufReader::new(chromium.stderr.take().unwrap());
    let (sender, receiver) = mpsc::channel();
    let quoted_prefix = format!("\"{prefix}");
    std::thread::spawn(move || {
        for line in log.lines().map_while(Result::ok) {
            let message = line
                .split_once(&quoted_prefix)
                .and_then(|(_, rest)| rest.rsplit_once("\", source:"));
            if let Some((message, _)) = message {
                let _ = sender.send(message.trim().to_owned());
            }
        }
    });
    let line = receiver.recv_timeout(Duration::from_secs(120));
    // SIGTERM, unlike SIGKILL, lets Chromium close its profile before the directory is removed.
    ProcessOutput::capture(&mut project.command("kill", &[&chromium.id().to_string()]));
    chromium.wait().unwrap();
    line.unwrap_or_else(|_| panic!("the page never logged `{prefix}`"))
}
