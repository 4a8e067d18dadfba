//! gfx11's partial forwarding in waves of 64, as LLVM's `GCNHazardRecognizer` has it.
//!
//! Two vector instructions *straddle* a scalar write to `exec` if it comes between them. If they are close, a third
//! must not read both results too soon. That concerns two registers, where a [`Rule`](super::rule::Rule) has one.

use smallvec::SmallVec;

use super::Kinds;
use super::event::{Event, Ports, Span};

pub(super) const FAULT: &str = "reads two VGPRs too soon after they were written on either side of a write to exec";

/// The most vector instructions between the two writers, and between the second and the reader.
const MOST_BETWEEN: u8 = 2;
const MOST_AFTER: u8 = 4;

/// These wait until every vector instruction has written its VGPRs.
const ENDED_BY: Kinds = Kinds::VECTOR_WAIT.union(Kinds::VECTOR_MEMORY).union(Kinds::LDS).union(Kinds::EXPORT);

/// The latest write of the sequence that has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stage {
    First,
    ExecChanged,
    Second(Span),
}

#[derive(Debug, Clone)]
struct Straddle {
    first: Span,
    stage: Stage,
    /// The vector instructions since the last of its writers.
    passed: u8,
    /// What other instructions have written since that writer, and between the two writers.
    newer: Written,
    between: Written,
}

type Written = SmallVec<[Span; 4]>;

fn touches(written: &Written, source: Span) -> bool {
    written.iter().any(|span| span.overlaps(source))
}

impl Straddle {
    fn new(first: Span) -> Self {
        Self { first, stage: Stage::First, passed: 0, newer: Written::new(), between: Written::new() }
    }

    /// Only the last write to each source counts, and the second writer must be the last of those.
    fn stops(&self, event: &Event) -> bool {
        let Stage::Second(second) = self.stage else { return false };
        let sources = || event.spans(Ports::SOURCE);
        let is_first =
            |source: Span| source.overlaps(self.first) && !source.overlaps(second) && !touches(&self.between, source);
        sources().any(is_first)
            && sources().any(|source| source.overlaps(second))
            && !sources().any(|source| touches(&self.newer, source))
    }

    fn with_second(&self, second: Span) -> Self {
        Self { stage: Stage::Second(second), between: self.newer.clone(), ..Self::new(self.first) }
    }

    fn has_run_out(&self) -> bool {
        self.passed > if let Stage::Second(_) = self.stage { MOST_AFTER } else { MOST_BETWEEN }
    }
}

/// The sequences that are under way at one point of a function.
#[derive(Debug, Clone, Default)]
pub(super) struct Straddles(Vec<Straddle>);

impl Straddles {
    /// Adds those of another path. Returns whether anything was new.
    pub fn join(&mut self, other: &Self) -> bool {
        let mut has_grown = false;
        for new in &other.0 {
            let is_alike = |it: &&mut Straddle| (it.first, it.stage, it.passed) == (new.first, new.stage, new.passed);
            let Some(known) = self.0.iter_mut().find(is_alike) else {
                self.0.push(new.clone());
                has_grown = true;
                continue;
            };
            // A write spares a reader only if it is on both paths.
            for (kept, theirs) in [(&mut known.newer, &new.newer), (&mut known.between, &new.between)] {
                has_grown |= kept.iter().any(|span| !theirs.contains(span));
                kept.retain(|span| theirs.contains(span));
            }
        }
        has_grown
    }

    /// Whether the event must wait for every vector instruction before it.
    pub fn stop(&self, event: &Event) -> bool {
        event.kinds.contains(Kinds::VECTOR) && self.0.iter().any(|straddle| straddle.stops(event))
    }

    /// Moves past an event.
    pub fn advance(&mut self, event: &Event) {
        if event.kinds.intersects(ENDED_BY) {
            self.0.clear();
        } else if event.kinds.contains(Kinds::VECTOR) {
            self.pass_vector(event.spans(Ports::RESULT).filter(|span| span.overlaps(Span::VGPRS)).collect());
        } else if event.spans(Ports::RESULT).any(|span| span.overlaps(Span::EXEC)) {
            for straddle in self.0.iter_mut().filter(|straddle| straddle.stage == Stage::First) {
                straddle.stage = Stage::ExecChanged;
            }
        }
    }

    fn pass_vector(&mut self, results: Written) {
        let mut started: Vec<Straddle> = results.iter().copied().map(Straddle::new).collect();
        for straddle in &mut self.0 {
            if straddle.stage == Stage::ExecChanged {
                started.extend(results.iter().map(|&second| straddle.with_second(second)));
            }
            straddle.passed += 1;
            straddle.newer.extend_from_slice(&results);
        }
        self.0.retain(|straddle| !straddle.has_run_out());
        self.0.extend(started);
    }
}
