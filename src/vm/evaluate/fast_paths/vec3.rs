//! Arithmetic on 3D vectors, which reuses the allocation in the destination.
//!
//! It does not release its temporaries, so that the next result can reuse theirs. A stale
//! reference to a vector costs at most one small copy.

use glam::DVec3;

use super::FastPath;
use crate::value::Value::{Number, Vec3};
use crate::value::get_unique;
use crate::vm::instruction::{Binary, Operand, Register};

impl<const IS_LEAF: bool> FastPath<'_, '_, '_, IS_LEAF> {
    /// `None` also if `IS_LEAF`.
    #[inline(always)]
    pub(super) fn get_vec3(&self, operand: Operand) -> Option<DVec3> {
        Self::require_calls()?;
        if let Vec3(vector) = self.get(operand) { Some(**vector) } else { None }
    }

    #[inline(always)]
    fn set_vec3(&mut self, register: Register, vector: DVec3) -> Option<()> {
        let target = self.0.memory.get_register_mut(register);
        if let Vec3(old) = target
            && let Some(old) = get_unique(old)
        {
            *old = vector;
        } else {
            target.set(vector.into());
        }
        Some(())
    }

    #[inline(always)]
    pub(super) fn try_add_vec3(
        &mut self,
        operands: &Binary,
        add: impl Fn(f64, f64) -> f64,
    ) -> Option<()> {
        let (a, b) = (self.get_vec3(operands.left)?, self.get_vec3(operands.right)?);
        self.set_vec3(operands.destination, DVec3::new(add(a.x, b.x), add(a.y, b.y), add(a.z, b.z)))
    }

    #[inline(always)]
    pub(super) fn try_scale_vec3(
        &mut self,
        destination: Register,
        (vector, scalar): (Operand, Operand),
        scale: impl Fn(DVec3, f64) -> DVec3,
    ) -> Option<()> {
        let (vector, &Number(scalar)) = (self.get_vec3(vector)?, self.get(scalar)) else {
            return None;
        };
        self.set_vec3(destination, scale(vector, scalar))
    }
}
