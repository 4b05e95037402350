//! `canal render -o page.html`, and the site, opened from the disk in a browser. They need the feature `web`.

#[cfg(feature = "web")]
mod browser;
#[cfg(feature = "web")]
mod contents;
#[cfg(feature = "web")]
mod controls;
#[cfg(feature = "web")]
mod firefox;
#[cfg(feature = "web")]
mod layout;
#[cfg(feature = "web")]
mod lessons;
#[cfg(feature = "web")]
mod notebook;
#[cfg(feature = "web")]
mod playground;
#[cfg(feature = "web")]
mod playing;
#[cfg(feature = "web")]
mod site;
#[cfg(feature = "web")]
mod site_harness;
#[cfg(feature = "web")]
mod sound;
#[cfg(feature = "web")]
mod viewer;

use crate::support::run_canal_on;

#[test]
fn inapplicable_option_is_rejected() {
    run_canal_on("scene a {}", "render", &["-o", "a.html", "--fps", "30"])
        .assert_failure(2, "does not apply");
}

#[cfg(not(feature = "web"))]
#[test]
fn without_the_web_player_it_says_how_to_get_it() {
    let run = run_canal_on("scene a {}", "render", &["-o", "a.html"]);
    assert!(run.stderr.contains("rustup target add wasm32-unknown-unknown"));
    run.assert_failure(1, "cargo install --locked --features web");
}
