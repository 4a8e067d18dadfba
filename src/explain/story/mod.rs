//! The text of `gcnsat explain`.

mod amounts;
mod equality;
mod facts;
mod naming;
mod near_misses;
mod rivals;
mod steps;
mod why_not;

pub(super) use amounts::{amount, price};
pub use equality::{ComparisonError, compare};
pub(super) use facts::describe;
pub use naming::plain;
pub(super) use naming::{Naming, visible_length};
pub(super) use rivals::{rival_text, verdict};

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::trace::{Alternatives, Trace};
use crate::ir::{Id, Op};
use crate::saturate::Stop;
use crate::target::Guard;
use why_not::Misses;

/// How many of the rewrites that grew the graph most are named.
const GROWERS: usize = 3;

/// The input, the rewrites, what became of the rewrites that are asked about, the near misses, and the code.
pub fn explain(trace: &mut Trace, why_not: &[usize]) -> String {
    let misses: Vec<Misses> = why_not.iter().map(|&rewrite| Misses::find(trace, rewrite)).collect();
    let (trace, mut text) = (&*trace, format!("{} on {}\n\n", plain(&trace.dag.name), trace.optimised.processor.name));
    let mut naming = Naming::new(trace);
    text += &derivation(trace, &mut naming);
    // The code is named next, so that its names do not depend on what is asked, and are those of the explorer.
    let comments = comments(trace, &mut naming);
    if !misses.is_empty() {
        let alternatives = Alternatives::new(trace);
        misses.iter().for_each(|misses| misses.write(&mut text, trace, &alternatives, &mut naming));
    }
    write_stop(&mut text, trace);
    let near_misses = near_misses::near_misses(trace);
    if !near_misses.is_empty() {
        let _ = writeln!(text, "\nNear misses\n  {}", near_misses.join("\n  "));
    }
    write_code(&mut text, trace, comments);
    text
}

/// The input, and the numbered steps that the code rests on.
pub(super) fn derivation(trace: &Trace, naming: &mut Naming) -> String {
    let mut text = String::new();
    write_input(&mut text, trace, naming);
    text += if trace.used.is_empty() { "\nThe code rests on no rewrite.\n" } else { "\nRewrites\n" };
    steps::write_steps(&mut text, &trace.history, naming, &trace.used);
    text
}

fn write_input(text: &mut String, trace: &Trace, naming: &mut Naming) {
    let history = &trace.history;
    let results: Vec<_> =
        trace.saturated.imported.plain_roots.iter().map(|root| naming.name(history.term(root.class))).collect();
    *text += "Input\n";
    naming.definitions().iter().for_each(|definition| _ = writeln!(text, "  {definition}"));
    let _ = writeln!(text, "  out: {}", results.join(", "));
    let lowering = ranked(trace, trace.lowered.iter().filter_map(|&step| Some((history.steps[step].rewrite()?, 1))));
    if !lowering.is_empty() {
        let _ = writeln!(text, "  as lowered by {}", lowering.join(", "));
    }
}

/// Each rewrite with the sum of its counts, the greatest first.
fn ranked(trace: &Trace, counts: impl Iterator<Item = (usize, usize)>) -> Vec<String> {
    let mut sums = BTreeMap::<usize, usize>::new();
    counts.for_each(|(rewrite, count)| *sums.entry(rewrite).or_default() += count);
    let mut sums: Vec<_> = sums.into_iter().filter(|&(_, sum)| sum > 0).collect();
    sums.sort_by_key(|&(_, sum)| std::cmp::Reverse(sum));
    sums.into_iter()
        .map(|(rewrite, sum)| format!("{} ({sum})", plain(trace.history.rules.rewrite(rewrite).name())))
        .collect()
}

/// Why saturation ended, and how far it had come.
pub(super) fn stop(trace: &Trace) -> String {
    let saturation = trace.optimised.saturation;
    let reason = match saturation.stop {
        Stop::Saturated => "Saturated",
        Stop::IterationLimit => "Stopped at the iteration limit (--iter-limit)",
        Stop::NodeLimit => "Stopped at the node limit (--node-limit)",
        Stop::MatchLimit => "Stopped at the limit on matching, which grows with --node-limit,",
    };
    let iterations = if saturation.iterations == 1 { "iteration" } else { "iterations" };
    format!("{reason} after {} {iterations}, with {} e-nodes.", saturation.iterations, saturation.enodes)
}

fn write_stop(text: &mut String, trace: &Trace) {
    let _ = writeln!(text, "\n{}", stop(trace));
    let growers = ranked(trace, trace.history.attempts.all.iter().map(|attempt| (attempt.rewrite, attempt.nodes)));
    if !growers.is_empty() {
        let _ = writeln!(text, "  most nodes added by {}", growers[..growers.len().min(GROWERS)].join(", "));
    }
}

/// For each line of code, the value that it computes, and as which term if it is the first to.
pub(super) fn comments(trace: &Trace, naming: &mut Naming) -> Vec<Option<String>> {
    let (terms, mut held) = (&trace.history.terms, BTreeSet::<Id>::new());
    let mut comment = |term: Id| {
        if held.contains(&term) || terms[term].op == Op::Input {
            return format!("; {}", naming.value(term));
        }
        let meaning = naming.over_held(term, &held);
        held.insert(term);
        format!("; {} = {meaning}", naming.value(term))
    };
    trace.lines.iter().map(|(_, term)| term.filter(|&term| terms[term].op != Op::Const).map(&mut comment)).collect()
}

fn write_code(text: &mut String, trace: &Trace, comments: Vec<Option<String>>) {
    let width = trace.lines.iter().map(|(line, _)| line.len()).filter(|&length| length <= 48).max().unwrap_or(0);
    *text += "\nCode\n";
    for ((line, _), comment) in trace.lines.iter().zip(comments) {
        let _ = writeln!(text, "{}", format!("  {line:width$}  {}", comment.unwrap_or_default()).trim_end());
    }
    let model = |score: crate::cost::Score| {
        trace.optimised.model.as_ref().map(|name| format!("; {} by {name:?}", score.value()))
    };
    let costs = trace.optimised.before.map(|before| ("before:", before)).into_iter();
    for (when, (cost, score)) in costs.chain([("after: ", (trace.optimised.after, trace.optimised.score))]) {
        let _ = writeln!(text, "{when} {cost}{}", model(score).unwrap_or_default());
    }
}

/// What a rule asks of the float mode.
fn modes(guard: &Guard) -> Vec<String> {
    let settings = [
        (guard.flush_f32, "f32 denormals are", ["kept", "flushed"]),
        (guard.flush_f16_f64, "f16 and f64 denormals are", ["kept", "flushed"]),
        (guard.ieee, "IEEE mode is", ["off", "on"]),
        (guard.dx10_clamp, "DX10 clamp is", ["off", "on"]),
    ];
    settings
        .into_iter()
        .filter_map(|(wanted, what, states)| Some(format!("{what} {}", states[usize::from(wanted?)])))
        .collect()
}
