//! Runs a frame's painting on threads that the host provides.

use std::sync::{Mutex, PoisonError};

pub type Job<'a> = Box<dyn FnOnce() + Send + 'a>;

/// `run` executes up to `thread_count` jobs in parallel, and returns when all have finished.
#[derive(Clone, Copy)]
pub struct Executor {
    pub thread_count: usize,
    pub run: fn(Vec<Job>),
}

impl Executor {
    pub const SEQUENTIAL: Self =
        Self { thread_count: 1, run: |jobs| jobs.into_iter().for_each(|job| job()) };

    /// Calls `run_task` for each of `tasks`, with whichever of `workers` is idle.
    pub fn for_each_task<Worker: Send, Task>(
        self,
        workers: &mut [Worker],
        tasks: impl Iterator<Item = Task> + Send,
        run_task: impl Fn(&mut Worker, Task) + Sync,
    ) {
        let tasks = Mutex::new(tasks);
        let next = || tasks.lock().unwrap_or_else(PoisonError::into_inner).next();
        let run_worker =
            &|worker: &mut Worker| std::iter::from_fn(next).for_each(|task| run_task(worker, task));
        (self.run)(
            workers.iter_mut().map(|worker| Box::new(move || run_worker(worker)) as Job).collect(),
        );
    }
}
