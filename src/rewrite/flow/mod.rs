//! What a whole function says about each of its blocks: what is live after it, and what is known before it.

mod blocks;
mod halves;
mod lanes;
mod liveness;
mod loops;
mod state;

pub use blocks::{Blocks, Obstacle, branch_targets};
pub use halves::{Halves, Live};
pub use lanes::lane_use;
pub use loops::innermost_loops;
pub use state::{Follower, WaveState, computes_floats, is_exact};

use super::descriptor::Descriptor;
use crate::target::Processor;

#[derive(Debug)]
pub struct DataFlow {
    /// By block.
    pub live_out: Vec<Live>,
    /// By block. `None` if nothing leads there.
    pub entry: Vec<Option<WaveState>>,
}

impl DataFlow {
    pub fn of(blocks: &Blocks, descriptor: &Descriptor, processor: &'static Processor) -> Self {
        let pauses = lanes::pauses(blocks, processor);
        let (live_in, live_out) = liveness::solve(blocks, &pauses, processor);
        let entry = state::solve(blocks, &pauses, &live_in, descriptor, processor);
        Self { live_out, entry }
    }
}
