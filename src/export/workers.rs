//! A worker pool with ordered results and bounded memory.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};
use std::thread;

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};

/// The total number of framebuffer pixels across all threads. Each costs 20 to 45 bytes.
const PIXEL_BUDGET: usize = 64 << 20;

pub struct WorkerPool {
    thread_count: usize,
    is_cancelled: AtomicBool,
}

impl WorkerPool {
    /// One thread per core, or fewer if `pixels` per thread would exceed `PIXEL_BUDGET`.
    pub fn new(pixels: usize) -> Self {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        Self {
            thread_count: (PIXEL_BUDGET / pixels).clamp(1, cores),
            is_cancelled: AtomicBool::new(false),
        }
    }

    /// Fails once the run is cancelled, so that a long task can stop early.
    pub fn check_cancelled(&self) -> Result<()> {
        if self.is_cancelled.load(Ordering::Relaxed) { Err(cancelled_error()) } else { Ok(()) }
    }

    /// Runs `work` on each task, with per-thread state from `create_state`, and passes the results
    /// to `collect` in order on the calling thread. Returns the error of the earliest failed task.
    pub fn run<Task: Send, State, Output: Send>(
        &self,
        tasks: impl IntoIterator<Item = Task>,
        create_state: impl Fn() -> State + Sync,
        work: impl Fn(&mut State, Task) -> Result<Output> + Sync,
        mut collect: impl FnMut(Output) -> Result<()>,
    ) -> Result<()> {
        let (queue, receiver) = mpsc::channel::<(Task, mpsc::Sender<Result<Output>>)>();
        let receiver = Mutex::new(receiver);
        let run_worker = || {
            let mut state = None;
            while let Some((task, reply)) =
                receiver.lock().ok().and_then(|receiver| receiver.recv().ok())
            {
                let result = self
                    .check_cancelled()
                    .and_then(|()| work(state.get_or_insert_with(&create_state), task));
                // All queued tasks follow this one, so their results are not needed after a failure.
                let has_failed = result.is_err();
                if reply.send(result).is_err() || has_failed {
                    break;
                }
            }
        };
        thread::scope(|scope| {
            for _ in 0..self.thread_count {
                scope.spawn(run_worker);
            }
            let queue = queue;
            let (mut tasks, mut pending) = (tasks.into_iter(), VecDeque::new());
            loop {
                for task in tasks.by_ref().take(2 * self.thread_count - pending.len()) {
                    let (reply, result) = mpsc::channel();
                    pending.push_back(result);
                    let _ = queue.send((task, reply));
                }
                let Some(result) = pending.pop_front() else { return Ok(()) };
                let collected =
                    result.recv().unwrap_or(Err(cancelled_error())).and_then(&mut collect);
                collected.inspect_err(|_| self.is_cancelled.store(true, Ordering::Relaxed))?;
            }
        })
    }
}

fn cancelled_error() -> Diagnostic {
    Diagnostic::error(DiagnosticCode::Cancelled, "the export stopped")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_up_to_the_earliest_error() {
        let mut results = Vec::new();
        let work = |(): &mut (), task: u32| match task {
            0..50 => Ok(task),
            _ => Err(Diagnostic::error(DiagnosticCode::Cancelled, task.to_string())),
        };
        let collect = |result| {
            results.push(result);
            Ok(())
        };
        let outcome = WorkerPool::new(1).run(0.., || (), work, collect);
        assert_eq!(outcome.unwrap_err().message, "50");
        assert_eq!(results, Vec::from_iter(0..50));
    }
}
