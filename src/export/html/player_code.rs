//! The parts of the web player, as `build.rs` has packed them.

use crate::wasm::PlayerPatch;

/// The output of `web/split`: a line for the core, then `FEATURE_SETS PATCH` lines.
const PLAYER: &str = include_str!(concat!(env!("OUT_DIR"), "/player.txt"));
pub const UNPACKER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/unpack.wasm"));

pub fn get_core() -> &'static str {
    PLAYER.lines().next().expect("the first line is the core")
}

pub fn list_patches() -> impl Iterator<Item = PlayerPatch<'static>> {
    PLAYER.lines().skip(1).filter_map(|line| {
        let (bits, code) = line.split_once(' ')?;
        let bits: u64 = bits.parse().ok()?;
        Some(PlayerPatch {
            feature_sets: (0..64).filter(|set| bits >> set & 1 == 1).collect(),
            code,
        })
    })
}

/// The core, followed by the patches for the bit mask `features`.
pub fn select_player_code(features: usize) -> Vec<&'static str> {
    let patches = list_patches().filter(|patch| patch.feature_sets.contains(&features));
    [get_core()].into_iter().chain(patches.map(|patch| patch.code)).collect()
}
