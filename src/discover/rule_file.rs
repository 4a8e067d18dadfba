//! The rules that are worth keeping, as a file that says what each saves.

use std::fmt::Write;
use std::io;

use rustc_hash::FxHashSet;

use super::bench::Bench;
use super::equation::Equation;
use crate::cost::from_thousandths;
use crate::explain::story::plain;
use crate::optimise::Optimiser;
use crate::rules::Rules;

/// A rule, and what each DAG would lose without it.
type Worth = (Equation, Vec<(usize, i64)>);

/// Drops the rules that the others make needless, the oldest first.
fn needed_rules(bench: &mut Bench) -> Vec<Worth> {
    loop {
        let (count, mut needed) = (bench.equations.len(), Vec::new());
        while let Some(equation) = bench.equations.get(needed.len()).cloned() {
            match bench.without(needed.len()) {
                Some(trial) if trial.saved() >= 0 => bench.adopt(trial),
                trial => {
                    let savings = trial.into_iter().flat_map(|trial| trial.savings);
                    needed.push((equation, savings.map(|(dag, saved)| (dag, -saved)).collect()));
                }
            }
        }
        if needed.len() == count {
            return needed;
        }
    }
}

/// `before` is the score of the batch without any discovered rule.
pub fn rule_file(bench: &mut Bench, before: i64, optimiser: &Optimiser) -> io::Result<String> {
    let mut rules = needed_rules(bench);
    let total = |losses: &[(usize, i64)]| losses.iter().map(|(_, lost)| lost).sum::<i64>();
    rules.sort_by_key(|(_, losses)| -total(losses));
    // The order of rules can change what they do, so the total is that of the file as it stands.
    let trial = bench.with_only(rules.iter().map(|(equation, _)| equation.clone()).collect());
    bench.adopt(trial.ok_or_else(|| io::Error::other("with the discovered rules, some DAG gets no code"))?);
    let ([before, after], model) =
        ([before, bench.score()].map(from_thousandths), plain(&optimiser.options().cost.name));
    let mut text = "; Found by `gcnsat rules discover`. Every rule is proved.\n".to_owned();
    let _ = writeln!(text, "; Cost ({model}) of the DAGs: {before} without these rules, and {after} with them.");
    // An added rule would take the place of a built-in one of its name, even of one that is switched off here.
    let built_in = Rules::built_in();
    let mut taken: FxHashSet<String> =
        built_in.names().chain(optimiser.rules().names()).map(|[name, _]| name.to_owned()).collect();
    for (equation, losses) in &rules {
        let stem = equation.name();
        let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
        let name = names.find(|name| taken.insert(name.clone())).expect("the names never end");
        let example = losses.iter().max_by_key(|&&(dag, lost)| (lost, std::cmp::Reverse(dag)));
        let example = example.map_or(String::new(), |&(dag, _)| plain(&bench.subjects[dag].dag.name));
        let cheaper = losses.iter().filter(|(_, lost)| *lost > 0).count();
        let _ = writeln!(
            text,
            "\n; Saves {}. DAGs made cheaper: {cheaper}, most of all {example}.",
            from_thousandths(total(losses))
        );
        text += &equation.text(&name);
    }
    Ok(text)
}
