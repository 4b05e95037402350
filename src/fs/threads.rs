//! An executor on operating system threads, for the layers that cannot spawn any.

use std::thread;

use crate::render::cpu::{Executor, Job};

/// An executor with one thread per core, spawned for each batch of jobs.
pub fn create_parallel_executor() -> Executor {
    Executor { thread_count: thread::available_parallelism().map_or(1, usize::from), run: run_jobs }
}

fn run_jobs(mut jobs: Vec<Job>) {
    let own = jobs.pop();
    thread::scope(|scope| {
        jobs.into_iter().for_each(|job| drop(scope.spawn(job)));
        own.into_iter().for_each(|job| job());
    });
}
