//! The H.264 level of a stream. OpenH264 derives it from a frame rate that it clamps to 60.

use crate::export::frame_rate::FrameRate;

/// `level_idc`, macroblocks per second and macroblocks per frame, from table A-1 of H.264. A level
/// that raises only the bit rate is omitted.
const LEVELS: [(u8, u32, u32); 17] = [
    (10, 1_485, 99),
    (11, 3_000, 396),
    (12, 6_000, 396),
    (13, 11_880, 396),
    (21, 19_800, 792),
    (22, 20_250, 1_620),
    (30, 40_500, 1_620),
    (31, 108_000, 3_600),
    (32, 216_000, 5_120),
    (40, 245_760, 8_192),
    (42, 522_240, 8_704),
    (50, 589_824, 22_080),
    (51, 983_040, 36_864),
    (52, 2_073_600, 36_864),
    (60, 4_177_920, 139_264),
    (61, 8_355_840, 139_264),
    (62, 16_711_680, 139_264),
];

/// Raises `level_idc` in the sequence parameter set to cover the frame size and `rate`.
pub fn raise_level(sequence: &mut [u8], (width, height): (u32, u32), rate: FrameRate) {
    const CONSTRAINT_SET_3: u8 = 0x10;
    let (columns, rows) = (width.div_ceil(16), height.div_ceil(16));
    let is_sufficient = |&(_, per_second, per_frame): &(u8, u32, u32)| {
        columns * rows <= per_frame
            && columns.max(rows).pow(2) <= 8 * per_frame
            && f64::from(columns * rows) * rate.fps() <= per_second.into()
    };
    let (required, ..) = LEVELS.into_iter().find(is_sufficient).unwrap_or(LEVELS[LEVELS.len() - 1]);
    if let [_header, _profile, constraints, level, ..] = sequence
        && required > *level
    {
        // This flag would turn level 1.1 into level 1b.
        *constraints &= !CONSTRAINT_SET_3;
        *level = required;
    }
}
