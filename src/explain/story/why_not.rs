//! What became of a rewrite: where it matched, which condition failed, or what it lost to.

use std::collections::BTreeSet;
use std::fmt::Write;

use indexmap::IndexMap;

use super::facts::describe;
use super::modes;
use super::naming::{Naming, plain};
use super::rivals::{rival_text, verdict};
use super::steps::{left_side, right_side, write_definitions};
use crate::egraph::{Event, Value};
use crate::explain::trace::{Alternatives, RewriteAttempt, Step, Trace};
use crate::ir::{Id, Op};
use crate::rules::Instance;
use crate::rules::{Rewrite, Rule};
use crate::saturate::Stop;

/// The most places that are shown for one rewrite, and the most instructions for one place.
const MAX_PLACES: usize = 8;
const MAX_RIVALS: usize = 4;

/// Where a rewrite did nothing new.
pub struct Misses<'t> {
    rewrite: usize,
    /// The match, and the number of the attempt.
    places: Vec<(Step<'t>, usize)>,
}

impl<'t> Misses<'t> {
    /// A match is tried again whenever its facts grow, so only the last try at each counts.
    pub fn find(trace: &mut Trace<'t>, rewrite: usize) -> Self {
        let (history, graph, mut latest) = (&mut trace.history, &trace.saturated.graph, IndexMap::new());
        for (index, attempt) in history.attempts.all.iter().enumerate().filter(|(_, it)| it.rewrite == rewrite) {
            let Some(site) = attempt.site else { continue };
            let class = |&(value, _): &(Value, _)| match value {
                Value::Class { id, .. } => Ok(graph.find(id)),
                Value::Constant(word) => Err(word.bits),
            };
            let place =
                (site.class.map(|id| graph.find(id)), site.variables.iter().map(class).collect::<BTreeSet<_>>());
            let (kept, _) = *latest.entry(place.clone()).or_insert((index, site));
            let progress = |it: &RewriteAttempt| (it.firings(), it.merges.len());
            if progress(attempt) >= progress(&history.attempts.all[kept]) {
                latest[&place] = (index, site);
            }
        }
        latest.retain(|_, (index, _)| history.attempts.all[*index].firings() == 0);
        Self {
            rewrite,
            places: latest.into_values().map(|(index, site)| (history.match_at(rewrite, site), index)).collect(),
        }
    }

    pub fn write(&self, text: &mut String, trace: &Trace, alternatives: &Alternatives, naming: &mut Naming) {
        let (history, rewrite) = (&trace.history, trace.history.rules.rewrite(self.rewrite));
        let title = plain(&format!("Why not {}?  {}", rewrite.name(), rewrite.source()));
        let _ = writeln!(text, "\n{title}\n  {}", plain(&rewrite.wording().to_string()));

        let fired = history.steps.iter().enumerate().filter(|(_, step)| step.rewrite() == Some(self.rewrite));
        let places: Vec<_> = fired
            .map(|(index, step)| (step, Ok(index)))
            .chain(self.places.iter().map(|(step, at)| (step, Err(*at))))
            .collect();
        for &(step, outcome) in places.iter().take(MAX_PLACES) {
            let _ = writeln!(text, "  at {}", left_side(history, naming, step).trim_start());
            let lines = match outcome {
                Ok(index) => fate(trace, alternatives, naming, index),
                Err(attempt) => refusal(trace, naming, step, &history.attempts.all[attempt]),
            };
            lines.iter().for_each(|line| _ = writeln!(text, "      {line}"));
            write_definitions(text, naming);
        }
        if places.len() > MAX_PLACES {
            let _ = writeln!(text, "  and at {} more places", places.len() - MAX_PLACES);
        } else if places.is_empty() {
            absence(trace, rewrite).iter().for_each(|line| _ = writeln!(text, "  {line}"));
        }
    }
}

/// What came of a step.
fn fate(trace: &Trace, alternatives: &Alternatives, naming: &mut Naming, index: usize) -> Vec<String> {
    if let Some(position) = trace.used.iter().position(|&used| used == index) {
        return vec![format!("it fired, and the code uses it: step {}", position + 1)];
    }
    if trace.lowered.contains(&index) {
        return vec!["it fired, and lowered the input on its way in".to_owned()];
    }
    let step = &trace.history.steps[index];
    let right = right_side(&trace.history, naming, index);
    let (gave, rivals) = (format!("it fired and gave {right}"), alternatives.of(step.left));
    if trace.choice.is_plain {
        return vec![format!("{gave}, but the code of the unchanged input is cheaper")];
    }
    if !rivals.first().is_some_and(|first| first.is_chosen) {
        return vec![format!("{gave}, but no instruction of the chosen code computes that value on its own")];
    }
    let winner = rivals[0].action.instruction().map_or("a choice that needs no instruction", |inst| &inst.row.mnemonic);
    let mut lines = vec![format!("{gave}, which lost in extraction to {winner}")];
    let result = naming.name(step.left);
    for rival in rivals.iter().take(MAX_RIVALS) {
        let text = rival_text(trace, rival, &result, |read| naming.name(read));
        lines.extend(verdict(trace, rival).map(|verdict| format!("  {text}  ({verdict})")));
    }
    lines
}

/// Why a rule that matched told the graph nothing.
fn refusal(trace: &Trace, naming: &mut Naming, step: &Step, attempt: &RewriteAttempt) -> Vec<String> {
    let (rule, mode) = (&trace.history.rules[attempt.rewrite], trace.history.mode);
    let site = step.site.expect("a rule has a site");
    let instance = &rule.instances[site.instance];
    let reason = match attempt.refusal {
        _ if !attempt.merges.is_empty() => Some("it applied, but the graph knew the result already".to_owned()),
        Some(Event::Lacks(flag)) => Some(format!("the source lacks the flag `{}`", flag.words().collect::<String>())),
        Some(_) => Some("a term that must be unshared has another reader".to_owned()),
        None => unmet(trace, instance),
    };
    if let Some(reason) = reason {
        return vec![reason];
    }
    let facts: Vec<_> = site.variables.iter().map(|&(_, facts)| facts).collect();
    if rule.is_excepted(instance, &facts, mode) {
        return vec!["a case of its `unless` holds".to_owned()];
    }
    let mut conditions = rule.conditions.iter().zip(rule.wording().terms);
    let (terms, condition) = match conditions.find(|&(&term, _)| !instance.proves(term, &facts, mode)) {
        Some((&term, condition)) => (vec![term], condition),
        None => (
            rule.uniform.to_vec(),
            rule.wording().conditions.into_iter().filter(|it| it.starts_with("(uniform")).collect(),
        ),
    };
    let (mut pending, mut variables) = (terms, BTreeSet::new());
    while let Some(node) = pending.pop().map(|term: Id| instance.pattern[term]) {
        variables.extend((node.op == Op::Input).then(|| node.payload() as usize));
        pending.extend_from_slice(node.operands());
    }
    let is_false = variables.iter().all(|&variable| facts[variable].is_constant());
    let known = |variable: usize| {
        let (name, term) = (plain(&rule.variables[variable].name), naming.mention(step.variables[variable]));
        match describe(&term, facts[variable]).join("; ") {
            _ if facts[variable].is_constant() => format!("  {name} is {term}"),
            known if known.is_empty() => format!("  {name} is {term}, of which nothing is known"),
            known => format!("  {name} is {term}: {known}"),
        }
    };
    let verdict = format!("{} is {}", plain(&condition), if is_false { "false" } else { "not proved" });
    [verdict].into_iter().chain(variables.into_iter().map(known)).collect()
}

/// What the processor or the float mode lacks.
fn unmet(trace: &Trace, instance: &Instance) -> Option<String> {
    let (processor, guard) = (trace.optimised.processor, &instance.guard);
    if !guard.admits_features(trace.saturated.graph.features()) {
        return Some(format!("it is not for {}", processor.name));
    }
    if !trace.history.mode.is_regular_for_all(&instance.pattern.nodes) {
        return Some("it is not proved for a mixed or dynamic denormal mode".to_owned());
    }
    (!guard.admits_mode(trace.history.mode)).then(|| format!("it applies only where {}", modes(guard).join(" and ")))
}

/// Why a rewrite matched nowhere.
fn absence(trace: &Trace, rewrite: Rewrite) -> Vec<String> {
    let mut lines = match rewrite {
        Rewrite::Procedure(_) | Rewrite::Added(_) => vec!["it found nothing to change".to_owned()],
        Rewrite::Rule(rule) => {
            let unmet: Option<Vec<_>> = rule.instances.iter().map(|instance| unmet(trace, instance)).collect();
            match unmet.and_then(|reasons| reasons.into_iter().next()) {
                Some(reason) => vec![reason],
                None => vec![format!("its left side matched nowhere{}", missing_operators(trace, rule))],
            }
        }
    };
    if trace.optimised.saturation.stop != Stop::Saturated {
        lines.push("saturation was cut short, so it may yet apply under higher limits".to_owned());
    }
    lines
}

fn missing_operators(trace: &Trace, rule: &Rule) -> String {
    let present = trace.saturated.graph.egraph().nodes().iter().fold(0, |set, node| set | node.op.bit());
    let (pattern, mut pending) =
        (&rule.instances[0].pattern, vec![rule.licence.as_ref().map_or(rule.left, |it| it.left)]);
    while let Some(node) = pending.pop().map(|term| pattern[term]) {
        if node.op.arity() > 0 && present & node.op.bit() == 0 {
            return format!(": the e-graph has no `{}`", node.op.name());
        }
        pending.extend_from_slice(node.operands());
    }
    ", though the e-graph has each of its operators".to_owned()
}
