//! Operation and memory budgets, and cancellation.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::diagnostic::{Diagnostic, DiagnosticCode, Result};
use super::{limits, memory};

/// Lets another thread cancel a computation.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(cancellation_error()) } else { Ok(()) }
    }
}

pub fn cancellation_error() -> Diagnostic {
    Diagnostic::error(DiagnosticCode::Cancelled, "the work was cancelled")
}

/// The operations and memory spent on one script or one frame.
#[derive(Debug)]
pub struct Budget {
    spent: u64,
    reserved: u64,
    /// The most that `spent` may reach.
    limit: u64,
    next_check: u64,
    allocated_at_start: isize,
    cancel: CancelToken,
}

/// The operations that a [`Budget`] has charged and may charge.
#[derive(Clone, Copy, Debug)]
pub struct BudgetProgress {
    pub spent: u64,
    reserved: u64,
    limit: u64,
}

impl Budget {
    const CHECK_INTERVAL: u64 = 1 << 16;

    pub fn new(cancel: &CancelToken) -> Self {
        let (next_check, allocated_at_start) = (Self::CHECK_INTERVAL, memory::allocated_bytes());
        let limit = limits::OPERATIONS;
        Self {
            spent: 0,
            reserved: 0,
            limit,
            next_check,
            allocated_at_start,
            cancel: cancel.clone(),
        }
    }

    pub fn cancel_token(&self) -> &CancelToken {
        &self.cancel
    }

    /// Operations charged, excluding reserved ones.
    pub fn spent(&self) -> u64 {
        self.spent - self.reserved
    }

    pub fn get_progress(&self) -> BudgetProgress {
        BudgetProgress { spent: self.spent(), reserved: self.reserved, limit: self.limit }
    }

    /// Continues a computation that was saved with `progress`.
    pub fn set_progress(&mut self, BudgetProgress { spent, reserved, limit }: BudgetProgress) {
        (self.spent, self.reserved, self.limit) = (spent + reserved, reserved, limit);
    }

    pub fn get_remaining(&self) -> u64 {
        self.limit.saturating_sub(self.spent)
    }

    /// Raises the limit for a script that has produced `seconds` of timeline. No more than the
    /// initial limit is ever unspent, so a loop that produces no time fails as soon as at the start.
    pub fn extend_for_timeline(&mut self, seconds: f64) {
        let earned = (seconds * limits::OPERATIONS_PER_TIMELINE_SECOND as f64) as u64;
        let max_limit = (self.spent + limits::OPERATIONS).min(limits::SCRIPT_OPERATIONS);
        self.limit = self.limit.saturating_add(earned).min(max_limit);
    }

    /// Charges for `operations`, of about 5 ns each.
    #[inline]
    pub fn charge(&mut self, operations: usize) -> Result<()> {
        self.spent += operations as u64;
        if self.spent < self.next_check { Ok(()) } else { self.check_limits() }
    }

    /// Charges an estimated cost that is paid elsewhere: later by the renderer, or once for a
    /// cached result.
    #[inline]
    pub fn reserve(&mut self, nanoseconds: f64) -> Result<()> {
        const PER_NANOSECOND: f64 = limits::OPERATIONS as f64 / limits::NANOSECONDS;
        let operations = ((nanoseconds * PER_NANOSECOND) as u32).min(limits::OPERATIONS as u32 + 1);
        self.reserved += u64::from(operations);
        self.charge(operations as usize)
    }

    /// Charges for a list, map or text of length `items`, before it is allocated.
    pub fn charge_allocation(&mut self, items: usize) -> Result<()> {
        check_length(items)?;
        self.charge(items)
    }

    fn create_work_error(&self) -> Diagnostic {
        let [base, rate, total] =
            [limits::OPERATIONS, limits::OPERATIONS_PER_TIMELINE_SECOND, limits::SCRIPT_OPERATIONS]
                .map(|operations| operations / 1_000_000);
        let limit = match self.limit {
            limits::OPERATIONS => format!("{base} million operations in one script or frame"),
            limits::SCRIPT_OPERATIONS => format!("{total} million operations in one script"),
            _ => format!(
                "{base} million operations, and {rate} million more for each second that passes"
            ),
        };
        Diagnostic::error(
            DiagnosticCode::BudgetExhausted,
            format!("this passes the limit on work: {limit}"),
        )
        .help("look for a loop that never ends, or use a smaller input")
    }

    /// Tests cancellation, work and memory at once, which [`Self::charge`] does only periodically.
    #[cold]
    pub fn check_limits(&mut self) -> Result<()> {
        self.cancel.check()?;
        if self.spent > self.limit {
            return Err(self.create_work_error());
        }
        if memory::allocated_bytes().wrapping_sub(self.allocated_at_start)
            > limits::MEMORY_BYTES as isize
        {
            let mebibytes = limits::MEMORY_BYTES >> 20;
            return Err(Diagnostic::error(
                DiagnosticCode::OutOfMemory,
                format!("this passes the limit on memory: {mebibytes} MiB in one script or frame"),
            )
            .help("look for a loop that never ends, or keep fewer or shorter lists"));
        }
        self.next_check = self.spent + Self::CHECK_INTERVAL;
        Ok(())
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(&CancelToken::default())
    }
}

pub fn check_length(items: usize) -> Result<()> {
    if items <= limits::ITEMS {
        return Ok(());
    }
    let millions = limits::ITEMS / 1_000_000;
    Err(Diagnostic::error(
        DiagnosticCode::Limit,
        format!("this passes the limit of {millions} million items in a list or text"),
    )
    .help("look for a loop that never ends, or use a smaller input"))
}
