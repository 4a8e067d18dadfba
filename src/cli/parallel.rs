//! A parallel map that keeps order and reads only a little ahead.

use std::collections::VecDeque;
use std::io;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, sync_channel};

/// How many jobs a thread may run ahead of the oldest unfinished one, so that one slow job seldom stalls the rest.
const LOOKAHEAD: usize = 64;

const MAX_THREADS: usize = 256;

#[derive(clap::Args)]
pub struct Threads {
    /// The number of threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Threads {
    pub fn count(&self) -> usize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from).min(MAX_THREADS)
    }
}

/// Does each job on some thread, and consumes the results in order on this one. It stops at the first error.
///
/// No thread is started for one thread or one job.
pub fn map_in_order<J: Send, R: Send>(
    threads: usize,
    jobs: impl Iterator<Item = J>,
    work: impl Fn(J) -> R + Sync,
    mut consume: impl FnMut(R) -> io::Result<()>,
) -> io::Result<()> {
    let mut jobs = jobs.fuse();
    let first: Vec<_> = jobs.by_ref().take(threads).collect();
    let (threads, mut jobs) = (first.len(), first.into_iter().chain(jobs));
    if threads <= 1 {
        return jobs.try_for_each(|job| consume(work(job)));
    }
    let pool = gcnsat::thread_pool(threads)?;
    let (work, has_stopped) = (&work, &AtomicBool::new(false));
    pool.in_place_scope_fifo(|scope| {
        let mut pending = VecDeque::<Receiver<R>>::new();
        let outcome = loop {
            for job in jobs.by_ref().take(threads * LOOKAHEAD - pending.len()) {
                let (sender, receiver) = sync_channel(1);
                pending.push_back(receiver);
                scope.spawn_fifo(move |_| {
                    if !has_stopped.load(Ordering::Relaxed) {
                        let _ = sender.send(work(job));
                    }
                });
            }
            let Some(oldest) = pending.pop_front() else { break Ok(()) };
            if let Err(error) = oldest.recv().map_err(io::Error::other).and_then(&mut consume) {
                break Err(error);
            }
        };
        has_stopped.store(true, Ordering::Relaxed);
        outcome
    })
}
