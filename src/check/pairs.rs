//! Each `@src` against its `@tgt`, as a combine is tried before it is written.

use std::time::{Duration, Instant};

use indexmap::IndexMap;

use super::decide;
use crate::ir::{Dag, Domain, Extension, Flags, FloatMode, Node, Op, Parameter, Promise, Scalar, term};
use crate::read::{Names, Unit};
use crate::syntax::Diagnostic;
use crate::verify::Semantics;
use crate::verify::refine::{Query, Side, Verdict};

/// A function whose name starts with `src`, and the one that has `tgt` in its place. Either may be missing.
#[derive(Debug)]
pub struct FunctionPair<'t> {
    /// The source's name, made distinct.
    pub name: String,
    suffix: String,
    units: [Option<Unit<'t>>; 2],
}

const PREFIXES: [&str; 2] = ["src", "tgt"];

/// The pairs in order of first mention. Where names repeat, as in joined files, they pair off in turn.
pub fn pairs<'t>(units: impl IntoIterator<Item = Unit<'t>>) -> Vec<FunctionPair<'t>> {
    let (mut pairs, mut names) = (IndexMap::<String, FunctionPair>::new(), [Names::default(), Names::default()]);
    for unit in units {
        let written = unit.name().unwrap_or_default();
        let Some((side, suffix)) = (0..2).find_map(|side| Some((side, written.strip_prefix(PREFIXES[side])?))) else {
            continue;
        };
        let name = names[side].assign(Some(&format!("{}{suffix}", PREFIXES[0])));
        let pair =
            pairs.entry(name.clone()).or_insert(FunctionPair { name, suffix: suffix.to_owned(), units: [None, None] });
        pair.units[side] = Some(unit);
    }
    pairs.into_values().collect()
}

impl FunctionPair<'_> {
    /// `defaults` has the denormal mode of a function that states none.
    pub fn check(&self, path: &str, defaults: FloatMode, proof_time: Option<Duration>) -> Verdict {
        let read = |side: usize| {
            let missing = || format!("there is no `@{}{}`", PREFIXES[side], self.suffix);
            let unit = self.units[side].as_ref().ok_or_else(missing)?;
            let explain = |error: Diagnostic| {
                let position = unit.position_of(&error);
                format!("{path}:{}:{}: {}", position.line, position.column, error.message)
            };
            let dag = unit.read_as_written(defaults).map_err(explain)?;
            let may_be_poison = unit.poisonable_parameters().map_err(explain)?;
            Ok(PairedFunction { dag, may_be_poison })
        };
        match read(0).and_then(|source| Ok((source, read(1)?))) {
            Ok((source, target)) => compare(&source, &target, proof_time),
            Err(reason) => Verdict::Undecided(reason),
        }
    }
}

struct PairedFunction {
    dag: Dag,
    /// The numbers of the parameters that a caller may pass poison for.
    may_be_poison: Vec<usize>,
}

fn refines(source: &Dag, target: &Dag, proof_time: Option<Duration>) -> Verdict {
    let [source, target] = [source, target].map(|dag| Side { dag, semantics: Semantics::Llvm });
    decide(Query { source, target }, proof_time)
}

/// Ordinary arguments come first, since they make the plainer counterexample.
fn compare(source: &PairedFunction, target: &PairedFunction, proof_time: Option<Duration>) -> Verdict {
    let signature = |dag: &Dag| {
        let parameters: Vec<_> = dag.parameters.iter().map(|parameter| parameter.ty).collect();
        (parameters, dag.outputs.iter().map(|output| (output.element, output.lanes.len())).collect::<Vec<_>>())
    };
    if signature(&source.dag) != signature(&target.dag) {
        return Verdict::Undecided("the two functions differ in their types".into());
    }
    let start = Instant::now();
    let ordinary = refines(&source.dag, &target.dag, proof_time);
    if !ordinary.passes() || source.may_be_poison.is_empty() {
        return ordinary;
    }

    let time_left = proof_time.filter(|_| ordinary == Verdict::Proved).map(|time| time.saturating_sub(start.elapsed()));
    let poisoned = [source, target].map(|function| with_poison(&function.dag, &source.may_be_poison));
    match refines(&poisoned[0], &poisoned[1], time_left) {
        Verdict::Wrong(mut example) => {
            let chosen = example.inputs.pop();
            let word = |(number, bits): (usize, &u64)| match Some(number as u64) == chosen {
                true => format!("{} = poison", source.dag.input_name(number)),
                false => format!("{} = {bits:#x}", source.dag.input_name(number)),
            };
            example.inputs_in_words = example.inputs.iter().enumerate().map(word).collect::<Vec<_>>().join(", ");
            Verdict::Wrong(example)
        }
        Verdict::Proved => Verdict::Proved,
        Verdict::Tested | Verdict::Undecided(_) => Verdict::Tested,
    }
}

/// The DAG with a last parameter, which is the number of an input that is then poison.
fn with_poison(dag: &Dag, parameters: &[usize]) -> Dag {
    let width = (dag.inputs.len().ilog2() + 1) as u8;
    let mut poisoned = dag.rewritten(|new, _, node, _| {
        let number = (node.op == Op::Input).then(|| node.payload())?;
        parameters.binary_search(&dag.inputs[number as usize].parameter).ok()?;
        let (value, poison) = (new.push(node, Flags::empty()), new.push(Node::constant(node.width, 0), Flags::POISON));
        let chosen = new.push(Node::input(width, dag.inputs.len()), Flags::empty());
        Some(term!(new, (Select [Eq chosen number] poison value)))
    });
    let (ty, extension, promise) = (Scalar::int(width).into(), Extension::Garbage, Promise::default());
    poisoned.add_parameter(Parameter { name: "poison".into(), ty, uniform: false, extension, promise });
    poisoned
}
