//! The pages of the manual that are built into `canal`.

pub struct Page {
    /// Its path under `docs/`, without `.md`.
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! include_pages {
    ($($name:literal)*) => {
        &[$(Page { name: $name, text: include_str!(concat!("../../../docs/", $name, ".md")) }),*]
    };
}

pub const REFERENCE: &str = "reference";

/// What `canal docs` prints, in order.
pub const LANGUAGE_PAGES: &[Page] = include_pages! {
    "guide/values" "guide/files" "guide/picture" "guide/text" "guide/themes" "guide/paint"
    "guide/scripts" "guide/keyframes" "guide/plots" "guide/data" "guide/numerics" "guide/maths"
    "guide/layouts" "guide/graphs" "guide/annotations" "guide/sprites" "guide/space"
    "guide/languages" "guide/narration" "guide/interaction" "machines" "automata" "protocols"
    "checks" "reference"
};

/// What it prints only by name.
pub const OTHER_PAGES: &[Page] =
    include_pages! { "tutorial" "commands" "window" "export" "web" "limits" "from-manim" };

pub fn iterate_pages() -> impl Iterator<Item = &'static Page> + Clone {
    LANGUAGE_PAGES.iter().chain(OTHER_PAGES)
}
