//! Worker threads.

use std::io;

/// The stack of a main thread, in bytes.
const STACK: usize = 8 << 20;

/// A pool whose threads have the stack of a main thread, so that nothing works on one and fails on the other.
pub fn thread_pool(threads: usize) -> io::Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK).build();
    pool.map_err(|cause| io::Error::other(format!("cannot start threads: {cause}")))
}
