//! The thread pool for parallel rasterisation.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::render::cpu::{Executor, Job};

/// Each thread has its own caches, and further threads would wait on the frame's serial part.
const MAX_THREADS: usize = 4;

static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().ok().filter(|cores| cores.get() > 1)?;
    ThreadPoolBuilder::new().num_threads(cores.get().min(MAX_THREADS) - 1).build().ok()
});

/// An executor that uses the calling thread and the pool.
pub fn create_executor() -> Executor {
    let size = |pool: &ThreadPool| 1 + pool.current_num_threads();
    Executor { thread_count: POOL.as_ref().map_or(1, size), run: run_jobs }
}

fn run_jobs(mut jobs: Vec<Job>) {
    let Some(pool) = &*POOL else { return (Executor::SEQUENTIAL.run)(jobs) };
    pool.in_place_scope(|scope| {
        let own = jobs.pop();
        jobs.into_iter().for_each(|job| scope.spawn(|_| job()));
        own.into_iter().for_each(|job| job());
    });
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::render::cpu::CpuRenderer;
    use crate::render::tests::cpu::{any_item, proptest_config};
    use crate::render::tests::display_list;

    proptest! {
        #![proptest_config(proptest_config())]

        #[test]
        fn parallel_rendering_equals_serial_rendering(
            frames in prop::collection::vec(prop::collection::vec(any_item(), 20..40), 2),
        ) {
            let (mut parallel, mut serial) = (
                CpuRenderer::with_executor(500, 500, create_executor()),
                CpuRenderer::new(500, 500),
            );
            for scene in frames.into_iter().map(|items| display_list(80, items)) {
                prop_assert_eq!(parallel.draw(&scene), serial.draw(&scene));
                prop_assert!(parallel.pixels() == serial.pixels());
            }
        }
    }
}
