//! Packets of NAL units.

use crate::fs::segment_cache::Packet;

/// Values of `nal_unit_type`.
pub const SLICE: u8 = 1;
pub const KEY_SLICE: u8 = 5;
pub const SEQUENCE_PARAMETERS: u8 = 7;
pub const PICTURE_PARAMETERS: u8 = 8;

/// A packet of NAL `units`, each preceded by its length as in an MP4 sample.
pub fn join_units(units: &[impl AsRef<[u8]>]) -> Packet {
    let mut packet = Vec::new();
    for unit in units.iter().map(AsRef::as_ref) {
        packet.extend((unit.len() as u32).to_be_bytes());
        packet.extend_from_slice(unit);
    }
    packet
}

/// The `nal_unit_type` of a packet's first unit, and the packet without that unit's length.
pub fn read_first_unit(packet: &[u8]) -> (u8, &[u8]) {
    let unit = &packet[size_of::<u32>()..];
    (unit.first().map_or(0, |header| header & 0x1f), unit)
}
