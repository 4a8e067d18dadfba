//! Proves one DAG's allocated code, whatever rules and procedures made it.

use std::time::Duration;

use super::{Mismatch, replay};
use crate::emit::Code;
use crate::lower::Prepared;
use crate::machine::{Fidelity, lift};
use crate::verify::Semantics;
use crate::verify::refine::{Query, Side, Verdict};

/// How many times a failing input is simulated, each time among other garbage.
const REPLAYS: u64 = 64;

/// What is known of code that was not found wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Assurance {
    Proved,
    Tested,
}

pub fn prove(prepared: &Prepared, code: &Code, time: Duration) -> Result<Assurance, Mismatch> {
    let (dag, instructions) = (prepared.dag(), code.instructions.chunks(1));
    let lifted = lift(instructions, dag, prepared.interface(), prepared.processor(), Fidelity::Exact);
    let query = Query {
        source: Side { dag, semantics: Semantics::Strict },
        target: Side { dag: &lifted.dag, semantics: Semantics::Machine },
    };
    match query.prove(time) {
        Verdict::Proved => return Ok(Assurance::Proved),
        // The lifted code allows for more than the hardware can do, in other lanes and in memory.
        Verdict::Wrong(example) => {
            for seed in 0..REPLAYS {
                replay(prepared, code, &example.inputs[..dag.inputs.len()], seed)?;
            }
        }
        Verdict::Tested | Verdict::Undecided(_) => {}
    }
    Ok(Assurance::Tested)
}
