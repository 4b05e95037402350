//! The names of the keyboard keys that an event can be bound to.

use crate::base::symbol::Symbol;

/// A keyboard key, in canonical spelling: `A`, `7`, `F1`, `Space`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KeyName(pub Symbol);

impl KeyName {
    pub const NAMED: [&str; 7] = ["Space", "Enter", "Tab", "Up", "Down", "Left", "Right"];

    /// The key with this name in any case, or that types this one character.
    pub fn parse(name: &str) -> Option<Self> {
        let function = name
            .strip_prefix(['F', 'f'])
            .and_then(|decode_combination| decode_combination.parse::<u8>().ok());
        let spelling = match (function, name.chars().count()) {
            (Some(number @ 1..=24), _) => format!("F{number}"),
            _ if name == " " => "Space".into(),
            (_, 1) if name.to_uppercase().chars().count() == 1 => name.to_uppercase(),
            (_, 1) => name.into(),
            _ => Self::NAMED.into_iter().find(|known| known.eq_ignore_ascii_case(name))?.into(),
        };
        Some(Self(Symbol::new(&spelling)))
    }
}

impl std::fmt::Display for KeyName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
