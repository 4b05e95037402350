//! Inserts skip slices into OpenH264's output, and moves its slices. This relies on its parameter
//! sets: 15-bit frame numbers that also give the display order, CAVLC, and one reference frame.

use std::ops::Range;

const REFERENCE_SLICE: u8 = 0x61;
const NUMBER_BITS: u32 = 15;
/// It follows two zero bytes that would otherwise be followed by a byte below 4.
const ESCAPE_BYTE: u8 = 3;

/// A value and its width in bits.
type BitField = (u64, u32);

/// Where a P slice starts.
#[derive(Clone, Copy)]
pub struct SlicePosition {
    /// Counted from the key frame.
    pub frame_number: u16,
    pub first_macroblock: u32,
}

impl SlicePosition {
    /// `first_mb_in_slice`, `slice_type` (P), `pic_parameter_set_id` (0) and `frame_num`.
    fn encode_header(self) -> BitField {
        let (address, width) = encode_golomb(self.first_macroblock);
        (
            (address << 2 | 0b11) << NUMBER_BITS | u64::from(self.frame_number),
            width + 2 + NUMBER_BITS,
        )
    }
}

/// The unsigned exponential-Golomb code.
fn encode_golomb(value: u32) -> BitField {
    (u64::from(value) + 1, 2 * (value + 1).ilog2() + 1)
}

/// A slice that copies `macroblocks` from the previous frame.
pub fn create_skip_slice(frame_number: u16, macroblocks: Range<u32>) -> Vec<u8> {
    let fields = [
        SlicePosition { frame_number, first_macroblock: macroblocks.start }.encode_header(),
        (0b000, 3),                              // the one reference is the frame before
        (0b1, 1),                                // slice_qp_delta: 0
        (0b010, 3),                              // disable_deblocking_filter_idc: 1
        encode_golomb(macroblocks.len() as u32), // mb_skip_run
        (0b1, 1),                                // rbsp_stop_one_bit
    ];
    write_slice(fields.into_iter())
}

/// Rewrites the start of a P slice's header. `None` unless it has the assumed layout and `old`.
pub fn move_slice(slice: &[u8], old: SlicePosition, new: SlicePosition) -> Option<Vec<u8>> {
    let (&REFERENCE_SLICE, payload) = slice.split_first()? else { return None };
    let is_escape = |index: usize| payload[..=index].ends_with(&[0, 0, ESCAPE_BYTE]);
    let mut bytes = (0..payload.len()).filter(|&index| !is_escape(index)).map(|it| payload[it]);
    let (old_header, width) = old.encode_header();
    let byte_count = width.div_ceil(8);
    let start =
        (0..byte_count).try_fold(0, |bits, _| Some(bits << 8 | u64::from(bytes.next()?)))?;
    let rest_width = 8 * byte_count - width;
    let fields = [new.encode_header(), (start & ((1 << rest_width) - 1), rest_width)];
    (start >> rest_width == old_header)
        .then(|| write_slice(fields.into_iter().chain(bytes.map(|byte| (byte.into(), 8)))))
}

/// The last set bit of `fields` must be the stop bit. Each has at most 56 bits.
fn write_slice(fields: impl Iterator<Item = BitField>) -> Vec<u8> {
    let (mut slice, mut pending, mut pending_width) = (vec![REFERENCE_SLICE], 0u64, 0);
    for (value, width) in fields.chain([(0, 7)]) {
        (pending, pending_width) = (pending << width | value, pending_width + width);
        while pending_width >= 8 {
            pending_width -= 8;
            let byte = (pending >> pending_width) as u8;
            if byte <= ESCAPE_BYTE && slice.ends_with(&[0, 0]) {
                slice.push(ESCAPE_BYTE);
            }
            slice.push(byte);
        }
    }
    // The old padding and the new one can add up to a byte.
    slice.pop_if(|byte| *byte == 0);
    slice
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moved_slice_equals_one_that_was_written_there_and_has_no_start_code() {
        let old = SlicePosition { frame_number: 5, first_macroblock: 120 };
        for first_macroblock in [0, 1, 6, 255, 4095, 32_767] {
            for frame_number in [1, 4, 1024] {
                for count in [1, 99, 255, 4095] {
                    let new = SlicePosition { frame_number, first_macroblock };
                    let expected =
                        create_skip_slice(frame_number, first_macroblock..first_macroblock + count);
                    assert!(!expected.array_windows().any(|it| matches!(it, [0, 0, 0..3])));
                    let original = create_skip_slice(5, 120..120 + count);
                    assert_eq!(move_slice(&expected, new, old).as_ref(), Some(&original));
                    assert_eq!(move_slice(&original, old, new), Some(expected));
                    assert_eq!(move_slice(&original, new, old), None);
                }
            }
        }
        assert_eq!(move_slice(&[REFERENCE_SLICE], old, old), None);
    }

    #[test]
    fn escapes_are_removed_and_inserted() {
        let [old, new] = [0, 1].map(|it| SlicePosition { frame_number: 1, first_macroblock: it });
        // After the 18 or 20 bits of the header come 29 zeros and the stop bit.
        let original = [REFERENCE_SLICE, 0xe0, 0x00, 0x40, 0x00, 0x00, ESCAPE_BYTE, 0x01];
        let moved = [REFERENCE_SLICE, 0x58, 0x00, 0x10, 0x00, 0x00, ESCAPE_BYTE, 0x00, 0x40];
        assert_eq!(move_slice(&original, old, new).unwrap(), moved);
        assert_eq!(move_slice(&moved, new, old).unwrap(), original);
    }
}
