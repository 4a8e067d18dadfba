//! Walks a DAG into the e-graph, from the registers of its parameters to those of its results.

use super::Prepared;
use super::idioms::Idioms;
use super::pairs::{pair_scalar_logic, pair_steps};
use super::promote::{Held, Promoter};
use super::source::Source;
use crate::analysis::Facts;
use crate::egraph::{Event, Graph, Value};
use crate::ir::bits::mask;
use crate::ir::{Dag, Domain, Extension, Flags, Id, Op, Parameter, Promise};
use crate::rules::Procedure;
use crate::target::{Bank, Features, Interface, Processor};

/// A class that must end up in a register.
#[derive(Debug, Clone, Copy)]
pub struct Root {
    pub class: Id,
    pub register: (Bank, u16),
    /// For a word of a 64-bit result: the class of that, and 0 for its low word or 1 for its high one.
    pub word_of: Option<(Id, u8)>,
}

/// A load, a store or an atomic add, which must happen after the one before it.
#[derive(Debug, Clone, Copy)]
pub struct Access {
    pub class: Id,
    /// Whether anything reads the word that it gives.
    pub is_read: bool,
    pub is_fenced: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Imported {
    /// The register that each [`Op::Input`] of the graph stands for.
    pub inputs: Vec<(Bank, u16)>,
    pub roots: Vec<Root>,
    /// By [`Node::access_number`](crate::ir::Node::access_number).
    pub accesses: Vec<Access>,
    /// The results and the accesses with no licensed rule applied.
    pub plain_roots: Vec<Root>,
    pub plain_accesses: Vec<Access>,
    /// Whether any licensed rule or idiom was applied.
    pub is_licensed: bool,
    /// The nodes of the DAG whose integer flags the roots rest on.
    pub relied_on: Vec<Id>,
}

impl Imported {
    /// The same, for selecting the input with no combine applied.
    pub fn plain(&self) -> Self {
        Self { roots: self.plain_roots.clone(), accesses: self.plain_accesses.clone(), ..self.clone() }
    }

    pub fn root_classes(&self, graph: &Graph) -> Vec<Id> {
        let accesses = self.accesses.iter().map(|access| access.class);
        self.roots.iter().map(|root| root.class).chain(accesses).map(|class| graph.find(class)).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("`{}` is not supported at {width} bits on this processor", op.name())]
pub struct Unsupported {
    pub op: Op,
    pub width: u8,
}

pub fn import(prepared: &Prepared, graph: &mut Graph) -> Result<Imported, Unsupported> {
    let (dag, interface) = (prepared.dag(), prepared.interface());
    let (source, mut promoter, mut inputs) =
        (Source::new(dag), Promoter::new(graph, prepared.processor()), Vec::with_capacity(dag.inputs.len()));
    let lanes = parameters(dag, interface, &mut promoter, &mut inputs);
    for (node, never) in dag.nodes.iter().zip(source.poisonous_classes()).filter(|(node, _)| node.op == Op::Input) {
        // An input that is promised to be in those classes would be left with no value at all.
        let lane = lanes[node.payload() as usize];
        if promoter.graph.facts(lane.value).classes() & !never != 0 {
            promoter.assume(lane, Promise { never, ..Promise::default() });
        }
    }
    let (values, accesses, any_licensed) = operations(&source, &lanes, &mut promoter, Licences::Used);
    let roots = results(dag, interface, &values, &mut promoter);
    pair_scalar_logic(promoter.graph, dag, &values, &inputs);
    let (plain_roots, plain_accesses) = if any_licensed {
        let (values, accesses, _) = operations(&source, &lanes, &mut promoter, Licences::Ignored);
        (results(dag, interface, &values, &mut promoter), accesses)
    } else {
        (roots.clone(), accesses.clone())
    };
    promoter.finish().map(|()| Imported {
        inputs,
        roots,
        accesses,
        plain_roots,
        plain_accesses,
        is_licensed: any_licensed,
        relied_on: source.into_relied_on(),
    })
}

/// The same for a DAG that was lifted from code. Each input and result is all of a register, a lane mask or SCC, and
/// only its bank is given. No licensed rule fires, so each live node keeps its value, which is returned too.
pub fn import_stretch(
    dag: &Dag,
    inputs: &[Bank],
    results: &[Bank],
    processor: &'static Processor,
    graph: &mut Graph,
) -> Result<(Imported, Vec<Option<Value>>), Unsupported> {
    let source = Source::new(dag);
    let mut promoter = Promoter::new(graph, processor);
    let lane = |parameter: &Parameter| {
        let width = parameter.ty.element.width;
        let facts = Facts { uniform: parameter.uniform, ..Facts::promised(width, parameter.promise) };
        Held { value: promoter.graph.input(facts), width }
    };
    let lanes: Vec<Held> = dag.parameters.iter().map(lane).collect();
    let (values, ..) = operations(&source, &lanes, &mut promoter, Licences::Ignored);
    let root = |(id, &bank): (Id, &Bank)| Root {
        class: promoter.graph.class(values[usize::from(id)].value),
        register: (bank, 0),
        word_of: None,
    };
    let roots: Vec<Root> = dag.roots().zip(results).map(root).collect();
    promoter.finish()?;
    let inputs = inputs.iter().map(|&bank| (bank, 0)).collect();
    let imported = Imported { inputs, plain_roots: roots.clone(), roots, ..Imported::default() };
    Ok((imported, values.iter().zip(&source.uses).map(|(held, &uses)| (uses > 0).then_some(held.value)).collect()))
}

/// Whether licensed rules and idioms may replace nodes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Licences {
    Used,
    Ignored,
}

/// The value of each live node, the accesses among them, and whether a licensed rule or an idiom gave any value.
fn operations(
    source: &Source,
    lanes: &[Held],
    promoter: &mut Promoter,
    licences: Licences,
) -> (Vec<Held>, Vec<Access>, bool) {
    let (dag, is_live) = (source.dag, |id: Id| source.uses[usize::from(id)] > 0);
    let (mut values, mut any_licensed) = (vec![promoter.constant(32, 0); dag.nodes.len()], false);
    let mut accesses = Vec::new();
    for (index, node) in dag.nodes.iter().enumerate().filter(|&(index, _)| is_live(index.into())) {
        values[index] = match node.op {
            Op::Input => lanes[node.payload() as usize],
            Op::Const => promoter.constant(node.width, node.payload()),
            op if op.is_access() => {
                let operands = [0, 1].map(|slot| values[usize::from(node[slot])].value);
                let value = promoter.graph.access(op, &operands[..op.arity()], accesses.len());
                accesses.push(Access {
                    class: promoter.graph.class(value),
                    is_read: source.uses[index] > u32::from(dag.has_effect(index.into())),
                    is_fenced: dag.flags[index].contains(Flags::FENCED),
                });
                Held { value, width: 32 }
            }
            _ if licences == Licences::Used
                && let Some(held) = replacement(source, index.into(), &values, promoter) =>
            {
                any_licensed = true;
                held
            }
            op => {
                let operands: [Held; 3] = std::array::from_fn(|slot| values[usize::from(node[slot])]);
                let value = promoter.apply_flagged(op, node.width, &operands[..op.arity()], source.flags(index.into()));
                if source.counts_as_arithmetic(index.into()) { promoter.op(Op::Canonicalize, [value]) } else { value }
            }
        };
    }
    for pair in dag.lane_pairs.iter().filter(|pair| pair.iter().all(|&lane| is_live(lane))) {
        let lanes = pair.map(|lane| values[usize::from(lane)]);
        promoter.apply(Op::Pair, 32, &lanes);
        if promoter.graph.features().contains(Features::GFX9) {
            pair_steps(promoter.graph, lanes.map(|lane| lane.value));
        }
    }
    (values, accesses, any_licensed)
}

/// What a licensed rule or an idiom puts in a node's place. `values` has the earlier nodes.
fn replacement(source: &Source, id: Id, values: &[Held], promoter: &mut Promoter) -> Option<Held> {
    source.licensed(id, values, promoter).or_else(|| {
        promoter.graph.rules().number_of(Procedure::SourceIdioms).filter(|&it| promoter.graph.enter(it, || None))?;
        let found = Idioms { source, values, promoter }.replacement(id);
        if let Some(Held { value, .. }) = found {
            let node = source.dag[id];
            let operands = [0, 1, 2].map(|slot| values[usize::from(node[slot])].value);
            promoter.graph.note(|| Event::Supplanted { op: node.op, operands, value });
        }
        promoter.graph.leave();
        found
    })
}

/// The value of each input lane. The garbage above a narrow lane is simply part of its register.
fn parameters(
    dag: &Dag,
    interface: &Interface,
    promoter: &mut Promoter,
    registers: &mut Vec<(Bank, u16)>,
) -> Vec<Held> {
    let mut latest = promoter.graph.constant(32, 0);
    let mut lane = |parameter: &Parameter, place: &crate::target::Place| {
        let (graph, width) = (&mut *promoter.graph, parameter.ty.element.width);
        let mut register = |register, used: u8| {
            registers.push(register);
            let facts = match parameter.extension {
                Extension::Zero if parameter.ty.lanes == 1 => Facts::from_bits(32, !mask(used), 0),
                Extension::Sign if parameter.ty.lanes == 1 => Facts::unknown(32).with_sign_bits(33 - i32::from(used)),
                _ => Facts::unknown(32),
            };
            graph.input(Facts { uniform: parameter.uniform, ..facts }.tightened())
        };
        if !place.high_half {
            latest = register(place.low, width.min(32));
        }
        let value = match place.high.map(|high| register(high, width - 32)) {
            Some(high) => graph.apply(Op::Pair, 64, &[latest, high]),
            None if place.high_half => graph.apply(Op::Hi, 16, &[latest]),
            None => latest,
        };
        let held = promoter.narrowed(value, width);
        promoter.assume(held, parameter.promise);
        held
    };
    dag.inputs
        .iter()
        .zip(&interface.inputs)
        .map(|(input, place)| lane(&dag.parameters[input.parameter], place))
        .collect()
}

/// A word of the results. It gets its class last, since the next lane may still join it.
struct ResultWord {
    value: Value,
    register: (Bank, u16),
    /// As [`Root::word_of`].
    word_of: Option<(Value, u8)>,
}

fn results(dag: &Dag, interface: &Interface, values: &[Held], promoter: &mut Promoter) -> Vec<Root> {
    let mut words: Vec<ResultWord> = Vec::new();
    let lanes = dag.outputs.iter().flat_map(|output| output.lanes.iter().map(move |lane| (output, lane)));
    for ((output, lane), place) in lanes.zip(&interface.outputs) {
        let Some(id) = *lane else { continue };
        let held = values[usize::from(id)];
        let extension = if output.lanes.len() == 1 { output.extension } else { Extension::Garbage };
        let value = match (held.width, extension) {
            (16, Extension::Garbage) => held.value,
            // The fewer bits are asked for, the more instructions will do.
            (2..16, Extension::Garbage) => promoter.narrowed(held.value, 16).value,
            _ => promoter.widened(held, extension),
        };
        let graph = &mut *promoter.graph;
        if let Some(high) = place.high {
            for (index, half, register) in [(0, Op::Trunc, place.low), (1, Op::Hi, high)] {
                let word = graph.apply(half, 32, &[value]);
                words.push(ResultWord { value: word, register, word_of: Some((value, index)) });
            }
        } else if place.high_half {
            let low = words.pop_if(|word| word.register == place.low).map_or(graph.constant(16, 0), |low| low.value);
            let value = graph.apply(Op::Pair, 32, &[low, value]);
            words.push(ResultWord { value, register: place.low, word_of: None });
        } else {
            words.push(ResultWord { value, register: place.low, word_of: word_of(dag, id, values) });
        }
    }
    let graph = &mut *promoter.graph;
    let root = |ResultWord { value, register, word_of }| {
        let word_of = word_of.filter(|(whole, _)| whole.constant().is_none());
        Root { class: graph.class(value), register, word_of: word_of.map(|(whole, index)| (graph.class(whole), index)) }
    };
    words.into_iter().map(root).collect()
}

/// The 64-bit value that a node takes a word of, as a cast to a vector does, and which word.
fn word_of(dag: &Dag, id: Id, values: &[Held]) -> Option<(Value, u8)> {
    let node = dag[id];
    let is_word = matches!(node.op, Op::Trunc | Op::Hi) && node.width == 32 && dag[node[0]].width == 64;
    is_word.then(|| (values[usize::from(node[0])].value, u8::from(node.op == Op::Hi)))
}
