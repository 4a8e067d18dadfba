//! Finds rules that make a batch cheaper, and for a rule, a DAG on which it fires.
//!
//! Each round cuts the code into pieces (`piece`), looks for cheaper equals (`search`), tries those where they came
//! from (`screen`), generalises and proves the ones that pay (`generalise`), and keeps what then pays on the whole batch
//! (`bench`). Every limit is a count, so the result does not depend on the clock or on the number of threads.

mod bench;
mod equation;
mod generalise;
mod idiom;
mod known;
mod piece;
mod rule_file;
mod screen;
mod search;
mod term;
mod vectors;
mod witness;
mod writer;

pub use bench::BenchDag;
pub use witness::{Idle, witness};

use std::io;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::compare::llc::Llc;
use crate::cost::from_thousandths;
use crate::explain::trace::Trace;
use crate::ir::Dag;
use crate::optimise::{Error, Optimiser};
use bench::{Bench, BenchRun, RuleTrial};
use equation::Equation;
use piece::TermPiece;
use search::{RuleCandidate, Searcher};
use term::RuleTerm;

/// New rules give new code, which is cut up in turn.
const MAX_ROUNDS: usize = 3;
/// How many pieces, the commonest, one round looks at, and how many of them `llc` is asked about.
const MAX_PIECES: usize = 40_000;
const MAX_PIECES_FOR_LLC: usize = 4000;

/// Pieces, each with the numbers of the DAGs that have it.
type Pieces = IndexMap<TermPiece, Vec<usize>, FxBuildHasher>;

impl BenchDag {
    pub fn new(optimiser: &Optimiser, dag: &Dag) -> Result<Self, Error> {
        Ok(Self { dag: dag.clone(), run: BenchRun::of(optimiser, dag, &[])? })
    }
}

/// A rule file that makes the DAGs cheaper than the optimiser does. `progress` is told of each round.
pub fn discover(
    optimiser: &Optimiser,
    subjects: Vec<BenchDag>,
    llc: Option<&Llc>,
    progress: impl Fn(String),
) -> io::Result<String> {
    let mut bench = Bench::new(optimiser, subjects);
    let (before, mut seen) = (bench.score(), FxHashSet::default());
    for round in 1..=MAX_ROUNDS {
        let current = bench.optimiser(&bench.equations);
        let pieces = new_pieces(&current, &bench.subjects, &seen);
        let offered =
            llc.map(|llc| offered_by(llc, &current, &bench.subjects, &pieces)).transpose()?.unwrap_or_default();
        let searcher = Searcher::new(&current);
        let candidate = |number: usize| {
            let (piece, dags) = pieces.get_index(number)?;
            Some((searcher.candidate(piece, offered.get(&number))?, dags.as_slice()))
        };
        let candidates: Vec<_> = (0..pieces.len()).into_par_iter().filter_map(candidate).collect();
        let rules = bench.equations.len();
        for set in screen::paying(&bench, &candidates) {
            if let Some(trial) = best_proved(&bench, &set) {
                bench.adopt(trial);
            }
        }
        let (added, saved) = (bench.equations.len() - rules, from_thousandths(before - bench.score()));
        let counts = format!("pieces {}, candidates {}, new rules {added}", pieces.len(), candidates.len());
        progress(format!("round {round}: {counts}, saved so far {saved}"));
        if added == 0 {
            break;
        }
        seen.extend(pieces.into_keys());
    }
    rule_file::rule_file(&mut bench, before, optimiser)
}

fn new_pieces(optimiser: &Optimiser, subjects: &[BenchDag], seen: &FxHashSet<TermPiece>) -> Pieces {
    /// So many DAGs' pieces are held at once, before those that repeat are dropped.
    const AT_ONCE: usize = 256;
    let mut pieces = Pieces::default();
    for (first, subjects) in (0..).step_by(AT_ONCE).zip(subjects.chunks(AT_ONCE)) {
        let cut = |subject: &BenchDag| Trace::record(optimiser, &subject.dag, |trace| piece::cut(trace));
        let all: Vec<_> = subjects.par_iter().map(|subject| cut(subject).unwrap_or_default()).collect();
        for (number, own) in (first..).zip(all) {
            own.into_iter().filter(|it| !seen.contains(it)).for_each(|it| pieces.entry(it).or_default().push(number));
        }
    }
    pieces.sort_by_cached_key(|piece, dags| (std::cmp::Reverse(dags.len()), piece.term.operations().count()));
    pieces.truncate(MAX_PIECES);
    pieces
}

/// The terms of `llc`'s code, by the number of the piece, for the pieces of DAGs on which it wins.
fn offered_by(
    llc: &Llc,
    optimiser: &Optimiser,
    subjects: &[BenchDag],
    pieces: &Pieces,
) -> io::Result<FxHashMap<usize, RuleTerm>> {
    let model = &optimiser.options().cost;
    let wins = search::where_llc_wins(llc, subjects, model)?;
    let lost = pieces.iter().enumerate().filter(|(_, (_, dags))| dags.iter().any(|&dag| wins[dag]));
    let mut lost: Vec<_> = lost.map(|(number, (piece, _))| (number, piece)).take(MAX_PIECES_FOR_LLC).collect();
    lost.sort_by_key(|(_, piece)| piece.processor);
    let (numbers, lost): (Vec<usize>, Vec<&TermPiece>) = lost.into_iter().unzip();
    let terms = search::lifted_terms(llc, &lost, model)?;
    Ok(numbers.into_iter().zip(terms).filter_map(|(number, term)| Some((number, term?))).collect())
}

/// The batch with the proved form of some candidates that saves most, and among those is the most general.
fn best_proved(bench: &Bench, set: &[&RuleCandidate]) -> Option<RuleTrial> {
    let paying = |equations: Vec<Equation>| bench.with(&equations).filter(|trial| trial.saved() > 0);
    // Rules that were adopted since the screening may do the same.
    paying(set.iter().copied().map(generalise::provisional).collect())?;
    let forms: Vec<Vec<Equation>> = set.par_iter().copied().map(generalise::proved_forms).collect();
    let at_level = |level: usize| forms.iter().map(|own| own.get(level).or(own.last()).cloned()).collect::<Option<_>>();
    let levels = forms.iter().map(Vec::len).max()?;
    (0..levels).filter_map(at_level).filter_map(paying).max_by_key(RuleTrial::saved)
}
