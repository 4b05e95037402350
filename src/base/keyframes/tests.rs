use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DVec2, dvec2, dvec3};
use proptest::prelude::*;

use super::*;
use crate::base::affine::tests::assert_near;
use crate::base::ease::Ease;
use crate::base::seeded_config;

const ORIGIN: DVec2 = dvec2(200.0, 0.0);

fn slide(at: f64, x: f64) -> Key {
    Key::parts(at, DVec2::ONE, 0.0, dvec2(x, 0.0))
}

fn orbit(angle: f64) -> Key {
    Key::parts(1.0, DVec2::ONE, angle, DVec2::ZERO).about(DVec2::ZERO)
}

fn animation(keys: &[Key]) -> KeyframeAnimation {
    KeyframeAnimation::new(2.0, keys.to_vec()).unwrap()
}

fn position_at(animation: &KeyframeAnimation, seconds: f64) -> DVec2 {
    animation.pose(seconds).about(ORIGIN).apply(ORIGIN)
}

#[test]
fn keys_add_up_and_the_last_pose_holds() {
    let drive = animation(&[slide(0.0, 1.0), slide(0.25, 10.0), slide(0.5, 10.0)]);
    let moved =
        [-1.0, 0.0, 0.25, 0.75, 1.5, 9.0].map(|time| position_at(&drive, time).x - ORIGIN.x);
    assert_eq!(moved, [0.0, 1.0, 6.0, 16.0, 21.0, 21.0]);
}

#[test]
fn a_key_scales_then_turns_about_the_moved_origin_then_translates() {
    let key = Key::parts(1.0, dvec2(2.0, 1.0), FRAC_PI_2, dvec2(0.0, 20.0));
    let end = animation(&[slide(0.5, 10.0), key]).pose(2.0).about(ORIGIN);
    assert_eq!(end.apply(ORIGIN + DVec2::X), dvec2(210.0, 22.0));
}

#[test]
fn parts_cuts_the_corner_and_matrix_keeps_to_the_orbit() {
    let straight = animation(&[Key { blend: Some(Blend::Parts), ..orbit(PI) }]);
    assert_eq!(straight.pose(1.0).about(ORIGIN).apply(ORIGIN + DVec2::X), DVec2::Y);
    let twice = animation(&[orbit(2.0 * TAU)]);
    for step in 0..=50 {
        let time = f64::from(step) / 25.0;
        assert!(
            position_at(&twice, time).abs_diff_eq(DVec2::from_angle(time * TAU) * 200.0, 1e-11)
        );
    }
}

#[test]
fn repeats_accumulate_or_restart() {
    let hop = animation(&[slide(1.0, 10.0)]);
    let moved = |repeat, restart, time| {
        position_at(&hop.clone().repeated(repeat, restart), time).x - ORIGIN.x
    };
    assert_eq!(moved(Repeat::Forever, false, 2e9 + 1.0), 1e10 + 5.0);
    assert_eq!(
        [2.0, 3.0, 6.0, 7.0].map(|t| moved(Repeat::Times(3.0), true, t)),
        [0.0, 5.0, 10.0, 10.0]
    );
    assert_eq!(moved(Repeat::Times(2.5), false, 99.0), 25.0);
    assert_eq!(hop.clone().repeated(Repeat::Times(2.5), false).length(), Some(5.0));
    assert_eq!(hop.repeated(Repeat::Forever, false).length(), None);
}

#[test]
fn eases_apply_to_each_key_and_its_lift() {
    let rise = Change::Parts { scale: DVec2::ONE, angle: 0.0, translation: dvec3(0.0, 0.0, 8.0) };
    let jump = animation(&[slide(0.5, 0.0), Key::new(1.0, rise).eased(Ease::SpeedUp)]);
    assert_eq!(jump.pose(1.5).lift(), 2.0);
    assert_eq!(jump.pose_with(1.5, |key, u| key as f64 + u).lift(), 12.0);
}

#[test]
fn errors_identify_the_invalid_key() {
    let mirror = AffineTransformation::scaling(-1.0, 1.0);
    let unmoved = Key::matrix(1.0, AffineTransformation::IDENTITY);
    for (key, expected) in [
        (slide(0.25, 1.0), "earlier"),
        (slide(1.5, 1.0), "outside"),
        (slide(1.0, f64::NAN), "not finite"),
        (Key::matrix(1.0, mirror), "mirror"),
        (Key { blend: Some(Blend::Parts), ..unmoved }, "cannot blend"),
        (Key::parts(1.0, dvec2(0.0, 1.0), 0.0, DVec2::ZERO).about(ORIGIN), "positive"),
    ] {
        let error = KeyframeAnimation::new(1.0, vec![slide(0.5, 1.0), key]).unwrap_err();
        assert!(error.key == 1 && error.message.contains(expected), "{error}");
    }
}

prop_compose! {
    fn any_key()(x in 0.7..1.4, angle in -2.0..2.0, by in -9.0..9.0, form in 0..6) -> Key {
        let (scale, translation) = (dvec2(x, 1.1), dvec2(by, 1.0));
        let key = match form / 2 {
            0 => Key { blend: Some(Blend::Parts), ..Key::parts(0.0, scale, angle, translation) },
            1 => Key { blend: Some(Blend::Matrix), ..Key::parts(0.0, scale, angle, translation) },
            _ => Key::matrix(0.0, AffineTransformation::new(scale, angle, translation)),
        };
        if form % 2 == 0 { key.about(dvec2(3.0, by)) } else { key }
    }
}

proptest! {
    #![proptest_config(seeded_config())]

    #[test]
    fn poses_match_applying_each_key_in_turn_and_never_jump(a in any_key(), b in any_key()) {
        let keys = [Key { at: 0.5, ..a }, Key { at: 1.0, ..b }];
        let looped = animation(&keys).repeated(Repeat::Forever, false);
        let mut expected = AffineTransformation::IDENTITY;
        for (second, key) in (1..8).zip(keys.iter().cycle()) {
            let change = match key.change {
                Change::Matrix(matrix) => matrix,
                Change::Parts { scale, angle, translation } => {
                    AffineTransformation::new(scale, angle, translation.truncate())
                }
            };
            expected = change.about(key.pivot.unwrap_or(expected.apply(ORIGIN))) * expected;
            for offset in [-1e-9, 0.0, 1e-9] {
                assert_near(looped.pose(f64::from(second) + offset).about(ORIGIN), expected, 1e-4);
            }
        }
    }
}
