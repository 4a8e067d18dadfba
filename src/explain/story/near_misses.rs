//! What the user could change to get cheaper code, found by trying it.

use std::collections::BTreeSet;

use super::amount;
use super::naming::{lane_name, operation, parameter_name, plain};
use crate::explain::trace::Trace;
use crate::ir::bits::mask;
use crate::ir::float::class;
use crate::ir::{Dag, Flags, FloatMode, Flushing, Id, Op, Promise, Scalar};
use crate::optimise::{Effort, Optimiser, Options};
use crate::saturate::Stop;
use crate::write::ReadAs;

/// How many runs may go into finding where one change matters.
const NARROWING_RUNS: usize = 24;
/// The most operations in a DAG whose near misses are tried, since each costs a whole run.
const MAX_OPERATIONS: usize = 2000;
/// The most places, and the most rules, that one line names.
const MAX_NAMED: usize = 4;

type DagEdit = Box<dyn Fn(&mut Dag, usize)>;

/// A change that can be made at any of several places: operations, or parameters.
struct InputChange {
    places: Vec<usize>,
    make: DagEdit,
    name_place: fn(&Dag, usize) -> String,
    /// The words before and after the places.
    words: [String; 2],
}

impl InputChange {
    fn made(&self, dag: &Dag, places: &[usize]) -> Dag {
        let mut dag = dag.clone();
        places.iter().for_each(|&place| (self.make)(&mut dag, place));
        dag
    }
}

fn mode_changes(mode: FloatMode) -> impl Iterator<Item = InputChange> {
    let toggling = |width| if mode.flushes(width) { "keeping" } else { "flushing" };
    let toggled =
        |width| mode.with_flushing(width, if mode.flushes(width) { Flushing::Never } else { Flushing::Always });
    let all_flushed = mode.with_flushing(32, Flushing::Always).with_flushing(64, Flushing::Always);
    let changes = [
        (toggled(32), format!("{} f32 denormals", toggling(32))),
        (toggled(64), format!("{} f16 and f64 denormals", toggling(64))),
        (all_flushed, "flushing all denormals".to_owned()),
        (FloatMode { ieee: false, ..mode }, "switching IEEE mode off".to_owned()),
    ];
    changes.into_iter().filter(move |(changed, _)| *changed != mode).map(|(changed, words)| InputChange {
        places: vec![0],
        make: Box::new(move |dag, _| dag.mode = changed),
        name_place: |_, _| String::new(),
        words: [words, String::new()],
    })
}

fn flag_changes(dag: &Dag) -> impl Iterator<Item = InputChange> {
    let uses = dag.use_counts();
    let sets = [
        Flags::NSZ,
        Flags::NNAN,
        Flags::NINF,
        Flags::CONTRACT,
        Flags::REASSOC,
        Flags::ARCP,
        Flags::AFN,
        Flags::NSZ | Flags::NNAN,
    ];
    sets.into_iter().map(move |flags| {
        let can_take = |&index: &usize| {
            let node = &dag.nodes[index];
            let gives_float = node.op.result().is_float() || (node.op == Op::Select && dag[node[0]].op == Op::FCmp);
            let can_fuse = matches!(node.op, Op::FAdd | Op::FSub | Op::FMul);
            uses[index] > 0
                && (can_fuse || flags != Flags::CONTRACT)
                && node.op.takes_fast_math(gives_float)
                && !dag.flags[index].contains(flags)
        };
        InputChange {
            places: (0..dag.nodes.len()).filter(can_take).collect(),
            make: Box::new(move |dag, index| dag.flags[index] |= flags),
            name_place: |dag, index| outline(dag, index.into(), 2),
            words: [format!("`{}` on ", flags.words().collect::<Vec<_>>().join(" ")), String::new()],
        }
    })
}

fn promise_changes(dag: &Dag) -> impl Iterator<Item = InputChange> {
    let zeros = |width: u8, used: u8| {
        (Some(Scalar::int(width)), Promise { zeros: mask(width) & !mask(used), ..Promise::default() })
    };
    let promises = [
        (zeros(32, 31), " to be non-negative"),
        (zeros(32, 24), " to fit 24 bits"),
        (zeros(64, 32), " to fit 32 bits"),
        ((None, Promise { never: class::NAN, ..Promise::default() }), " never to be NaN"),
    ];
    promises.into_iter().map(|((integer, promise), words)| {
        let fits = |element: Scalar| integer.map_or(element.is_float, |integer| integer == element);
        InputChange {
            places: (0..dag.parameters.len()).filter(|&index| fits(dag.parameters[index].ty.element)).collect(),
            make: Box::new(move |dag, index| {
                dag.parameters[index].promise.zeros |= promise.zeros;
                dag.parameters[index].promise.never |= promise.never;
            }),
            name_place: parameter_name,
            words: ["promising ".to_owned(), words.to_owned()],
        }
    })
}

/// The top of an operation of the source.
fn outline(dag: &Dag, id: Id, depth: usize) -> String {
    match dag[id].op {
        Op::Input => lane_name(dag, dag[id].payload() as usize),
        _ if depth == 0 => "...".to_owned(),
        _ => operation(&dag.nodes, &dag[id], ReadAs::Float, |operand, _| outline(dag, operand, depth - 1)),
    }
}

/// Drops ever smaller runs of places, as long as what is left is as good.
fn narrowed(mut places: Vec<usize>, is_as_good: impl Fn(&[usize]) -> bool) -> Vec<usize> {
    let (mut size, mut start) = (places.len().div_ceil(2), 0);
    for _ in 0..NARROWING_RUNS {
        if places.len() == 1 || (start >= places.len() && size == 1) {
            break;
        }
        if start >= places.len() {
            (size, start) = (size.div_ceil(2), 0);
        }
        let rest = [&places[..start], &places[places.len().min(start + size)..]].concat();
        if !rest.is_empty() && is_as_good(&rest) {
            places = rest;
        } else {
            start += size;
        }
    }
    places
}

fn some_of(names: Vec<String>) -> String {
    let rest = names.len().checked_sub(MAX_NAMED).filter(|&rest| rest > 0).map(|rest| format!(" and {rest} more"));
    names[..names.len().min(MAX_NAMED)].join(", ") + &rest.unwrap_or_default()
}

/// A line for each change that saves something. A change that the optimiser refuses saves nothing.
pub fn near_misses(trace: &Trace) -> Vec<String> {
    let (Trace { dag, optimiser, .. }, score) = (trace, trace.optimised.score.value());
    if dag.nodes.iter().filter(|node| node.op.arity() > 0).count() > MAX_OPERATIONS {
        return vec![format!("none was tried, since the DAG has more than {MAX_OPERATIONS} operations")];
    }
    let saving = |optimiser: &Optimiser, dag: &Dag| optimiser.optimise(dag).map_or(0.0, |it| score - it.score.value());
    let used: BTreeSet<usize> = trace.uses().collect();
    let line = |words: String, saved: f64, optimiser: &Optimiser, dag: &Dag| {
        let now_used: BTreeSet<usize> =
            Trace::record(optimiser, dag, |trace| trace.uses().collect()).unwrap_or_default();
        let rules = some_of(
            now_used.difference(&used).map(|&number| plain(optimiser.rules().rewrite(number).name())).collect(),
        );
        let rules = if rules.is_empty() { rules } else { format!(" ({rules})") };
        format!("{words} saves {}{rules}", amount(trace, saved))
    };

    let mut lines = Vec::new();
    let has_floats = dag.nodes.iter().any(|node| node.op.is_arithmetic() || node.op == Op::FCmp);
    let modes: Vec<_> = mode_changes(dag.mode).filter(|_| has_floats).collect();
    for family in [modes, flag_changes(dag).collect(), promise_changes(dag).collect()] {
        // A stronger change of the same kind is worth a line only if it saves another amount.
        let mut savings = Vec::new();
        for change in family.into_iter().filter(|change| !change.places.is_empty()) {
            let saved = saving(optimiser, &change.made(dag, &change.places));
            if saved > 0.0 && !savings.contains(&saved) {
                savings.push(saved);
                let places =
                    narrowed(change.places.clone(), |places| saving(optimiser, &change.made(dag, places)) >= saved);
                let (changed, [before, after]) = (change.made(dag, &places), &change.words);
                let places = some_of(places.iter().map(|&place| (change.name_place)(dag, place)).collect());
                lines.push(line(format!("{before}{places}{after}"), saving(optimiser, &changed), optimiser, &changed));
            }
        }
    }
    if trace.optimised.saturation.stop != Stop::Saturated {
        let (options, extractor) = (optimiser.options().clone(), optimiser.method());
        let options = Options {
            effort: Effort::Max,
            extractor: Some(extractor),
            iteration_limit: None,
            node_limit: None,
            ..options
        };
        let patient = Optimiser::new(optimiser.rules().clone(), options);
        let saved = saving(&patient, dag);
        lines.extend(
            (saved > 0.0).then(|| line(format!("`--effort max --extractor {extractor}`"), saved, &patient, dag)),
        );
    }
    lines
}
