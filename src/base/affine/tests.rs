use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DVec2, dvec2};
use proptest::prelude::*;

use super::trigonometry::sin_cos;
use super::{AffineTransformation as Affine, NoLogarithm};
use crate::base::seeded_config;

#[track_caller]
pub fn assert_near(actual: Affine, expected: Affine, tolerance: f64) {
    assert!(actual.0.abs_diff_eq(expected.0, tolerance), "{actual:?} is not {expected:?}");
}

fn shear(by: f64) -> Affine {
    Affine::from_coefficients([1.0, 0.0, by, 1.0, 0.0, 0.0])
}

prop_compose! {
    fn invertible()(x in 0.2..5.0, y in 0.2..5.0, angle in -PI..PI, by in -2.0..2.0, e in -9.0..9.0) -> Affine {
        Affine::new(dvec2(x, y), angle, dvec2(e, 3.0)) * shear(by)
    }
}

proptest! {
    #![proptest_config(seeded_config())]

    #[test]
    fn sine_and_cosine_agree_with_libm(unit in -1.0..1.0, magnitude in -9..7) {
        let angle = unit * 10f64.powi(magnitude);
        let (sin, cos) = sin_cos(angle);
        prop_assert!((sin - libm::sin(angle)).abs() <= 2.0 * f64::EPSILON * sin.abs());
        prop_assert!((cos - libm::cos(angle)).abs() <= 2.0 * f64::EPSILON * cos.abs());
    }

    #[test]
    fn a_root_applied_n_times_gives_the_matrix(half in invertible(), n in 2..40u32) {
        // A square always has a real logarithm.
        let whole = half * half;
        let root = whole.root(n).unwrap();
        assert_near((0..n).fold(Affine::IDENTITY, |sum, _| sum * root), whole, 1e-7);
    }

    #[test]
    fn a_power_of_a_turn_about_a_point_is_a_smaller_turn(angle in -3.1..3.1, u in -2.0..2.0) {
        let turn = |angle| Affine::rotation(angle).about(dvec2(30.0, -7.0));
        assert_near(turn(angle).pow(u).unwrap(), turn(angle * u), 1e-12);
    }

    #[test]
    fn a_blend_starts_and_ends_at_its_terms(a in invertible(), b in invertible(), flip: bool) {
        let b = b * Affine::scaling(if flip { -1.0 } else { 1.0 }, 1.0);
        assert_near(Affine::blend(&[(1.0, a), (0.0, b)]), a, 1e-13);
        assert_near(Affine::blend(&[(1.0, b), (-1.0, a), (1.0, a)]), b, 1e-12);
    }
}

#[test]
fn quarter_turns_are_exact() {
    for quarters in -40..40 {
        let expected = [(0.0, 1.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 0.0)][quarters as usize & 3];
        assert_eq!(sin_cos(f64::from(quarters) * FRAC_PI_2), expected);
        assert_eq!(sin_cos(f64::from(quarters * 90).to_radians()), expected);
    }
}

#[test]
fn roots_are_accurate_where_eigenvalues_meet() {
    assert_eq!(shear(1e6).root(4), Ok(shear(2.5e5)));
    assert_eq!(Affine::translation(8.0, -4.0).root(4), Ok(Affine::translation(2.0, -1.0)));
    let stretched = Affine::from_coefficients([4.0, 0.0, 4.0, 4.0, 3.0, 0.0]);
    let root = Affine::from_coefficients([2.0, 0.0, 1.0, 2.0, 1.0, 0.0]);
    assert_near(stretched.root(2).unwrap(), root, 1e-15);
    let [_, sin, _, _, e, f] =
        Affine::new(DVec2::ONE, 1e-12, dvec2(100.0, 0.0)).root(2).unwrap().coefficients();
    assert!(
        (sin - 5e-13).abs() < 1e-27 && (e - 50.0).abs() < 1e-13 && (f + 1.25e-11).abs() < 1e-24
    );
}

#[test]
fn a_half_turn_goes_anticlockwise_however_it_was_made() {
    let sevenths = Affine::rotation(-PI / 7.0).pow(7.0).unwrap();
    for half in [Affine::rotation(PI), Affine::rotation(-PI), Affine::scaling(-1.0, -1.0), sevenths]
    {
        let quarter = Affine::rotation(FRAC_PI_2).about(DVec2::X);
        assert_near(half.about(DVec2::X).root(2).unwrap(), quarter, 1e-14);
    }
}

#[test]
fn without_a_logarithm_only_whole_powers_exist() {
    let (mirror, flat) = (Affine::scaling(-2.0, 1.0), Affine::scaling(0.0, 3.0));
    assert_eq!(mirror.pow(0.5), Err(NoLogarithm::Mirror));
    assert_eq!(mirror.pow(-3.0), Ok(Affine::scaling(-0.125, 1.0)));
    assert_eq!(flat.pow(2.0), Ok(Affine::scaling(0.0, 9.0)));
    assert_eq!((flat.pow(-1.0), flat.root(2)), (Err(NoLogarithm::Flat), Err(NoLogarithm::Flat)));
    assert_eq!(Affine::scaling(-2.0, -1.0).root(2), Err(NoLogarithm::UnevenHalfTurn));
}

#[test]
fn a_blend_turns_at_full_size_and_flips_without_turning() {
    let (rest, half) = (Affine::IDENTITY, Affine::rotation(PI));
    let quarter = Affine::rotation(FRAC_PI_2);
    assert_near(Affine::blend(&[(0.5, rest), (0.5, half)]), quarter, 1e-15);
    assert_near(Affine::blend(&[(1.0, half), (0.5, rest), (-0.5, half)]), quarter, 1e-15);
    let towards = |x, y| Affine::blend(&[(0.75, rest), (0.25, Affine::scaling(x, y))]);
    assert_near(towards(-1.0, 1.0), Affine::scaling(0.5, 1.0), 1e-15);
    assert_near(towards(1.0, -1.0), Affine::scaling(1.0, 0.5), 1e-15);
    let grown = Affine::blend(&[(0.5, Affine::scaling(0.0, 0.0)), (0.5, quarter)]);
    assert_near(grown, quarter * Affine::scaling(0.5, 0.5), 1e-15);
}
