//! Whether two DAGs are equal: a counterexample, the rewrites that join them, or neither.

use std::fmt::Write;
use std::time::Duration;

use egg::Language;

use super::naming::{Naming, plain};
use super::steps::write_steps;
use super::{write_input, write_stop};
use crate::explain::trace::{Needs, Trace};
use crate::ir::{Dag, Extension, Id, Input, Node, Op, Output};
use crate::lower::prepare;
use crate::optimise::{Error, Optimiser};
use crate::verify::Semantics;
use crate::verify::refine::{Query, Side, Verdict};

/// How long to look for a proof or a counterexample, once tests have found none.
const PROOF_TIME: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub enum ComparisonError {
    #[error(
        "`{0}` has another width or number of lanes in `--to`: state its type there with `(dag NAME (in ...) ...)`"
    )]
    Parameter(String),
    #[error("the two sides differ in the number or the widths of their results")]
    Results,
    #[error("the two sides state different float modes")]
    Mode,
    #[error("DAGs that access memory cannot be compared")]
    Memory,
    #[error(transparent)]
    Optimiser(#[from] Error),
}

/// One DAG with the results of both, in which parameters of one name are the same.
fn joined(first: &Dag, second: &Dag) -> Result<Dag, ComparisonError> {
    let shape = |output: &Output| (output.element.width, output.lanes.iter().map(Option::is_some).collect::<Vec<_>>());
    if !first.outputs.iter().map(shape).eq(second.outputs.iter().map(shape)) {
        return Err(ComparisonError::Results);
    }
    if first.nodes.iter().chain(&second.nodes).any(|node| node.op.is_access()) {
        return Err(ComparisonError::Memory);
    }
    if first.mode != second.mode {
        return Err(ComparisonError::Mode);
    }
    let (mut both, mut inputs) = (first.clone(), Vec::new());
    for wanted in &second.parameters {
        let parameter = both.parameters.iter().position(|known| known.name == wanted.name).unwrap_or_else(|| {
            both.add_parameter(wanted.clone());
            both.parameters.len() - 1
        });
        let known = both.parameters[parameter].ty;
        if (known.element.width, known.lanes) != (wanted.ty.element.width, wanted.ty.lanes) {
            return Err(ComparisonError::Parameter(plain(&wanted.name)));
        }
        let start = both.inputs.partition_point(|input: &Input| input.parameter < parameter);
        inputs.extend(start..start + usize::from(known.lanes));
    }
    let offset = both.nodes.len();
    let moved = |id: Id| Id::from(usize::from(id) + offset);
    for (node, &flags) in second.nodes.iter().zip(&second.flags) {
        let input = (node.op == Op::Input).then(|| Node::input(node.width, inputs[node.payload() as usize]));
        both.push(input.unwrap_or(node.map_children(moved)), flags);
    }
    for (like, output) in first.outputs.iter().zip(&second.outputs) {
        both.outputs.push(Output { lanes: output.lanes.iter().map(|lane| lane.map(moved)).collect(), ..like.clone() });
    }
    Ok(both)
}

/// The optimiser must measure costs before.
pub fn compare(optimiser: &Optimiser, first: &Dag, second: &Dag) -> Result<String, ComparisonError> {
    let mut both = joined(first, second)?;
    let sides: Vec<Dag> = both
        .outputs
        .chunks(first.outputs.len().max(1))
        .map(|outputs| Dag { outputs: outputs.to_vec(), ..both.clone() })
        .collect();
    let [first, second] = &sides[..] else { return Err(ComparisonError::Results) };
    let codes = [optimiser.optimise(first)?, optimiser.optimise(second)?];

    let mut text = format!("{} on {}\n\n", plain(&first.name), codes[0].processor.name);
    let [first, second] = [first, second].map(|side| prepare(side, codes[0].processor).map_err(Error::from));
    let (first, second) = (first?, second?);
    let query = Query {
        source: Side { dag: second.dag(), semantics: Semantics::Strict },
        target: Side { dag: first.dag(), semantics: Semantics::Machine },
    };
    let verdict = query.prove(PROOF_TIME);
    if let Verdict::Wrong(example) = &verdict {
        let (inputs, place) = (plain(&example.inputs_in_words), example.place);
        let (expected, found) = (example.expected, example.found.unwrap_or_default());
        let _ = writeln!(
            text,
            "Not equal: with {inputs}, {place} is {found:#x} in the first and {expected:#x} in the second."
        );
        return Ok(text);
    }

    // The garbage above a narrow result is no part of it.
    for output in both.outputs.iter_mut().filter(|output| ![16, 32, 64].contains(&output.element.width)) {
        output.extension = Extension::Zero;
    }
    Trace::record(optimiser, &both, |trace| {
        let (history, mut naming) = (&trace.history, Naming::new(trace));
        let roots: Vec<Id> = history.roots(&trace.saturated.imported).collect();
        let (left, right) = roots.split_at(roots.len() / 2);
        let pairs: Vec<[Id; 2]> = left.iter().zip(right).map(|(&left, &right)| [left, right]).collect();
        write_input(&mut text, trace, &mut naming);
        if pairs.iter().all(|&[left, right]| history.terms.class(left) == history.terms.class(right)) {
            let mut steps = Needs::new(history).proof(pairs);
            steps.extend((0..history.steps.len()).filter(|&step| history.steps[step].is_licensed()));
            text +=
                if steps.is_empty() { "\nEqual as soon as they are read.\n" } else { "\nEqual, by these rewrites:\n" };
            write_steps(&mut text, history, &mut naming, &steps);
        } else {
            text += match verdict {
                Verdict::Proved => "\nNo rule joins them, but they are proved equal.\n",
                _ => "\nNo rule joins them, and testing found no counterexample.\n",
            };
            write_stop(&mut text, trace);
        }
    })?;
    for (side, code) in ["first", "second"].into_iter().zip(&codes) {
        let written = code.before.map(|(cost, _)| format!("\n  as written: {cost}")).unwrap_or_default();
        let _ = writeln!(text, "\nThe {side}{written}\n  optimised:  {}", code.after);
    }
    Ok(text)
}
