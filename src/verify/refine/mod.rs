//! The refinement query: does one DAG give only results that another allows?

mod fusion;
mod pair;
mod shrink;
mod verdict;

pub use fusion::Fusions;
pub use verdict::{Counterexample, Observable, Verdict};

use std::time::{Duration, Instant};

use super::Semantics;
use crate::ir::float::Flushing;
use crate::ir::{Dag, Flags, FloatMode, Op, library_function};
use pair::DagPair;

/// The most ways of fusing the source, and the target, that are tried one by one.
const SOURCE_FUSIONS: usize = 256;
const TARGET_FUSIONS: usize = 64;

/// How often the source's fusions are guessed afresh, each time with one more failing input to go by.
const GUESSES: usize = 16;

/// A DAG, and how it is to be read.
#[derive(Debug, Clone, Copy)]
pub struct Side<'d> {
    pub dag: &'d Dag,
    pub semantics: Semantics,
}

/// Whether the target gives, for every input, a result that the source allows. Each has its own float mode.
///
/// The target's first inputs are the source's. It may have more, such as the garbage in registers, and must be right
/// for all their values. A result of the target may be wider than the source's, which is then extended as its
/// `zeroext` or `signext` says. Both must make the same accesses to memory, in the same order.
#[derive(Debug, Clone, Copy)]
pub struct Query<'d> {
    pub source: Side<'d>,
    pub target: Side<'d>,
}

#[derive(Debug, Clone, Copy)]
struct CheckBudget {
    batches: u64,
    /// Without one, nothing is proved.
    deadline: Option<Instant>,
}

impl Query<'_> {
    /// Enough batches to find all but rare faults, in about a millisecond.
    pub const BATCHES: u64 = 64;

    /// Runs both sides on so many batches of 32 vectors. The verdict is never `Proved`.
    pub fn test(&self, batches: u64) -> Verdict {
        self.decide(CheckBudget { batches, deadline: None })
    }

    /// Tests, and then tries to prove. If the time runs out, the verdict is that of the tests.
    pub fn prove(&self, time: Duration) -> Verdict {
        self.decide(CheckBudget { batches: Self::BATCHES, deadline: Some(super::sat::deadline_after(time)) })
    }

    /// A dynamic denormal mode may be in any state, which is the same for both sides.
    fn decide(&self, effort: CheckBudget) -> Verdict {
        if let Err(reason) = pair::require_alike(self.source.dag, self.target.dag) {
            return Verdict::Undecided(reason);
        }
        let sides = [self.source, self.target];
        if !sides.iter().any(|side| side.dag.mode.is_dynamic()) {
            return self.for_every_fusion(effort);
        }
        let is_dynamic = |side: &Side, width: u8| side.dag.mode.flushing(width) == Flushing::Dynamic;
        let open = [32, 64].into_iter().filter(|&width| sides.iter().any(|side| is_dynamic(side, width)));
        let states = open.fold(FloatMode::default(), |mode, width| mode.with_flushing(width, Flushing::Dynamic));
        Verdict::of_all(states.possibilities().map(|state| {
            let [source, target] = sides.map(|side| {
                let open = [32, 64].into_iter().filter(|&width| is_dynamic(&side, width));
                let mode = open.fold(side.dag.mode, |mode, width| mode.with_flushing(width, state.flushing(width)));
                Dag { mode, ..side.dag.clone() }
            });
            Query { source: Side { dag: &source, ..self.source }, target: Side { dag: &target, ..self.target } }
                .for_every_fusion(effort)
        }))
    }

    /// The target must be right however it is fused.
    fn for_every_fusion(&self, effort: CheckBudget) -> Verdict {
        let fusions = Fusions::of(self.target);
        let (choices, effort) = match fusions.all(TARGET_FUSIONS) {
            Some(all) => (all, effort),
            None => (fusions.extremes(), CheckBudget { deadline: None, ..effort }),
        };
        let verdict = Verdict::of_all(choices.iter().map(|choice| {
            let dag = fusions.applied(choice);
            Query { target: Side { dag: &dag, ..self.target }, ..*self }.for_some_fusion(effort)
        }));
        if let Verdict::Wrong(example) = verdict { self.unless_inexact(example) } else { verdict }
    }

    /// The source may be fused in any one way, for all inputs.
    fn for_some_fusion(&self, effort: CheckBudget) -> Verdict {
        let fusions = Fusions::of(self.source);
        let against = |dag: &Dag| DagPair::new(Side { dag, ..self.source }, self.target).decide(effort);
        if fusions.is_empty() {
            return against(self.source.dag);
        }

        let (mut tried, mut failures) = (Vec::new(), Vec::<Counterexample>::new());
        while tried.len() < GUESSES {
            let guess = fusions.likeliest(self.target.dag, &failures);
            if tried.contains(&guess) {
                break;
            }
            match against(&fusions.applied(&guess)) {
                Verdict::Wrong(example) => failures.push(example),
                verdict => return verdict,
            }
            tried.push(guess);
        }
        if let wrong @ Verdict::Wrong(_) = against(&fusions.where_all_agree()) {
            return wrong;
        }
        let Some(all) = fusions.all(SOURCE_FUSIONS) else {
            return Verdict::Undecided("it differs in rounding, and there are too many ways to fuse to try all".into());
        };
        let mut verdicts = all.iter().map(|choice| against(&fusions.applied(choice)));
        let right = verdicts.find(|verdict| !matches!(verdict, Verdict::Wrong(_)));
        right.unwrap_or_else(|| Verdict::Wrong(failures.swap_remove(0)))
    }

    /// A difference proves nothing where flags, or a library function, allow another value and do not say which.
    fn unless_inexact(&self, example: Counterexample) -> Verdict {
        let dag = self.source.dag;
        let uses = match example.place {
            Observable::Result { result, lane, .. } => dag.use_counts_from(dag.outputs[result].lanes[lane].into_iter()),
            Observable::Address(_) | Observable::Data(_) => dag.use_counts(),
        };
        let mut read = (0..dag.nodes.len()).filter(|&index| uses[index] > 0).map(|index| dag.nodes[index].op);
        if let Some(op) = read.find(|&op| library_function(op).is_some()) {
            return Verdict::Undecided(format!("`{}` has no one right value: {example}", op.name()));
        }
        if let Some(promise) = dag.dropped_promise.filter(|_| self.source.semantics == Semantics::Llvm) {
            return Verdict::Undecided(format!("{promise} is not followed, and may allow this: {example}"));
        }
        let inexact = (0..dag.nodes.len()).filter(|&index| uses[index] > 0).find_map(|index| {
            let op = dag.nodes[index].op;
            let allowing = match op {
                Op::FDiv | Op::Sqrt => Flags::REASSOC | Flags::ARCP | Flags::AFN | Flags::CONTRACT | Flags::FPMATH,
                Op::RoundBf16 => Flags::CONTRACT,
                _ => Flags::REASSOC,
            };
            Some((op, (dag.flags[index] & allowing).words().next()?))
        });
        match inexact.filter(|_| self.source.semantics == Semantics::Llvm) {
            Some((op, flag)) => {
                Verdict::Undecided(format!("`{flag}` on `{}` allows other values: {example}", op.name()))
            }
            None => Verdict::Wrong(example),
        }
    }
}
