//! Operators and built-in functions of numbers and 2D vectors.

use std::hint::cold_path;

use glam::DVec2;

use super::FastPath;
use crate::syntax::tree::BinaryOp;
use crate::value::Value::{self, Bool, Number, Range, Vec2};
use crate::value::operators;
use crate::vm::instruction::{Binary, Operand, Unary};

impl<const IS_LEAF: bool> FastPath<'_, '_, '_, IS_LEAF> {
    #[inline(always)]
    pub(super) fn get_numbers(&self, left: Operand, right: Operand) -> Option<(f64, f64)> {
        if let (&Number(a), &Number(b)) = (self.get(left), self.get(right)) {
            return Some((a, b));
        }
        cold_path();
        None
    }

    #[inline(always)]
    pub fn try_number(&mut self, operands: &Unary, function: impl Fn(f64) -> f64) -> Option<()> {
        let &Number(number) = self.get(operands.source) else { return None };
        self.set(operands.destination, function(number))
    }

    #[inline(always)]
    pub fn try_numbers<T: Into<Value>>(
        &mut self,
        operands: &Binary,
        function: impl Fn(f64, f64) -> T,
    ) -> Option<()> {
        let (a, b) = self.get_numbers(operands.left, operands.right)?;
        self.set(operands.destination, function(a, b))
    }

    /// `select` takes the quotient and the remainder. It equals `function` of the operands.
    #[inline(always)]
    pub fn try_division(
        &mut self,
        operands: &Binary,
        select: impl Fn(f64, f64) -> f64,
        function: impl Fn(f64, f64) -> f64,
    ) -> Option<()> {
        let (a, b) = self.get_numbers(operands.left, operands.right)?;
        let result = match IS_LEAF {
            true => operators::divide_integers(a, b).map(|(whole, rest)| select(whole, rest))?,
            false => function(a, b),
        };
        self.set(operands.destination, result)
    }

    #[inline(always)]
    pub fn try_operator(&mut self, operator: BinaryOp, operands: &Binary) -> Option<()> {
        let (a, b) = self.get_numbers(operands.left, operands.right)?;
        match operators::apply_to_numbers(operator, a, b)? {
            Bool(boolean) => self.set(operands.destination, boolean),
            Range(start, end, is_inclusive) => {
                self.set(operands.destination, Range(start, end, is_inclusive))
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub fn try_negate(&mut self, &Unary { destination, source }: &Unary) -> Option<()> {
        match *self.get(source) {
            Number(number) => self.set(destination, -number),
            Vec2(vector) => self.set(destination, -vector),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn try_not(&mut self, operands: &Unary) -> Option<()> {
        self.set(operands.destination, !self.get_bool(operands.source)?)
    }

    #[inline(always)]
    pub fn try_additive(&mut self, operands: &Binary, add: impl Fn(f64, f64) -> f64) -> Option<()> {
        if let Some((a, b)) = self.get_numbers(operands.left, operands.right) {
            return self.set(operands.destination, add(a, b));
        }
        let Some((a, b)) = self.get_vectors(operands) else {
            return self.try_add_vec3(operands, add);
        };
        self.set(operands.destination, DVec2::new(add(a.x, b.x), add(a.y, b.y)))
    }

    #[inline(always)]
    fn get_vectors(&self, operands: &Binary) -> Option<(DVec2, DVec2)> {
        match (self.get(operands.left), self.get(operands.right)) {
            (&Vec2(a), &Vec2(b)) => Some((a, b)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn try_multiply(&mut self, &Binary { destination, left, right }: &Binary) -> Option<()> {
        if let Some((a, b)) = self.get_numbers(left, right) {
            return self.set(destination, a * b);
        }
        match (self.get(left), self.get(right)) {
            (&Vec2(v), &Number(n)) | (&Number(n), &Vec2(v)) => self.set(destination, v * n),
            (Number(_), _) => self.try_scale_vec3(destination, (right, left), |v, n| v * n),
            _ => self.try_scale_vec3(destination, (left, right), |v, n| v * n),
        }
    }

    #[inline(always)]
    pub fn try_divide(&mut self, &Binary { destination, left, right }: &Binary) -> Option<()> {
        if let Some((a, b)) = self.get_numbers(left, right) {
            return self.set(destination, a / b);
        }
        let (&Vec2(v), &Number(n)) = (self.get(left), self.get(right)) else {
            return self.try_scale_vec3(destination, (left, right), |v, n| v / n);
        };
        self.set(destination, v / n)
    }

    /// Selects the right operand if `is_better`. Neither may be NaN.
    #[inline(always)]
    pub fn try_extremum(
        &mut self,
        operands: &Binary,
        is_better: impl Fn(f64, f64) -> bool,
    ) -> Option<()> {
        let (a, b) = self.get_numbers(operands.left, operands.right)?;
        (!a.is_nan() && !b.is_nan()).then_some(())?;
        self.set(operands.destination, if is_better(a, b) { b } else { a })
    }

    #[inline(always)]
    pub fn try_dot(&mut self, operands: &Binary) -> Option<()> {
        let (a, b) = match self.get_vectors(operands) {
            Some((a, b)) => (a.extend(0.0), b.extend(0.0)),
            None => (self.get_vec3(operands.left)?, self.get_vec3(operands.right)?),
        };
        self.set(operands.destination, a.dot(b))
    }

    #[inline(always)]
    pub fn try_length(&mut self, &Unary { destination, source }: &Unary) -> Option<()> {
        let squared = match self.get(source) {
            Vec2(vector) => vector.length_squared(),
            _ => self.get_vec3(source)?.length_squared(),
        };
        self.set(destination, squared.sqrt())
    }
}
