//! Tries unproved candidates in the DAGs that they came from, so that only those that pay there are proved.

use indexmap::IndexMap;
use rayon::prelude::*;

use super::bench::{Bench, BenchDag, BenchRun, Matches};
use super::equation::Equation;
use super::generalise::provisional;
use super::search::RuleCandidate;

/// In how many DAGs one candidate is tried, and how many are tried in one DAG.
const DAGS_FOR_EACH: usize = 16;
const MAX_IN_ONE_DAG: usize = 100;

/// Sets of candidates that pay, the best and the simplest first. Most sets have one member.
///
/// Each candidate comes with the numbers of the DAGs that have its piece.
pub fn paying<'c>(bench: &Bench, candidates: &'c [(RuleCandidate, &[usize])]) -> Vec<Vec<&'c RuleCandidate>> {
    let equations: Vec<Equation> = candidates.par_iter().map(|(candidate, _)| provisional(candidate)).collect();
    let mut by_dag = vec![Vec::new(); bench.subjects.len()];
    for (number, ((_, dags), equation)) in candidates.iter().zip(&equations).enumerate() {
        let Some(rule) = equation.rule() else { continue };
        let is_new = |&&dag: &&usize| bench.subjects[dag].run.has(Matches::New, &rule);
        dags.iter().take(DAGS_FOR_EACH).filter(is_new).for_each(|&dag| by_dag[dag].push(number));
    }
    let in_one_dag = |(subject, mut numbers): (&BenchDag, Vec<usize>)| {
        numbers.sort_by_key(|&number| !candidates[number].0.is_cheaper);
        numbers.truncate(MAX_IN_ONE_DAG);
        savings(bench, subject, &numbers, &equations, |number| candidates[number].0.is_cheaper)
    };
    let found: Vec<_> = bench.subjects.par_iter().zip(by_dag).flat_map_iter(in_one_dag).collect();
    let mut sets = IndexMap::<Vec<usize>, i64>::new();
    found.into_iter().for_each(|(set, saved)| *sets.entry(set).or_default() += saved);
    sets.retain(|_, saved| *saved > 0);
    let size = |&number: &usize| equations[number].left.operations().count() + equations[number].conditions.len();
    sets.sort_by_cached_key(|set, saved| (-saved, set.iter().map(size).sum::<usize>()));
    sets.keys().map(|set| set.iter().map(|&number| &candidates[number].0).collect()).collect()
}

/// What each of the numbered rules saves in one DAG, and any set of them that saves only as a whole.
fn savings(
    bench: &Bench,
    subject: &BenchDag,
    numbers: &[usize],
    equations: &[Equation],
    is_cheaper: impl Fn(usize) -> bool,
) -> Vec<(Vec<usize>, i64)> {
    if numbers.is_empty() {
        return Vec::new();
    }
    let optimiser = bench.optimiser(bench.equations.iter().chain(numbers.iter().map(|&number| &equations[number])));
    let first = optimiser.rules().iter().len() - numbers.len();
    let saved_by = |set: &[usize]| {
        let others = (first..).zip(numbers).filter(|(_, number)| !set.contains(number));
        let skipped: Vec<usize> = others.map(|(rule, _)| rule).collect();
        BenchRun::of(&optimiser, &subject.dag, &skipped).map_or(0, |run| subject.run.score - run.score)
    };
    let mut savings: Vec<_> = numbers.iter().map(|&number| (vec![number], saved_by(&[number]))).collect();
    // An operation that several pieces share goes only when all of them do without it.
    let idle = savings.iter().filter(|(set, saved)| *saved == 0 && is_cheaper(set[0]));
    let mut set: Vec<usize> = idle.map(|(set, _)| set[0]).collect();
    let saved = if set.len() > 1 { saved_by(&set) } else { 0 };
    if saved > 0 {
        for number in set.clone().into_iter().rev() {
            let others: Vec<usize> = set.iter().copied().filter(|&other| other != number).collect();
            if saved_by(&others) >= saved {
                set = others;
            }
        }
        savings.push((set, saved));
    }
    savings
}
