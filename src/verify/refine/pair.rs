//! Two DAGs whose fusions are chosen, as a conjecture that can be tested and proved.

use super::shrink::simplest;
use super::{CheckBudget, Counterexample, Observable, Side, Verdict};
use crate::ir::bits::mask;
use crate::ir::float::{Format, class};
use crate::ir::{Dag, Domain, Extension, Flags, Id, Op, Promise, Scalar, term};
use crate::verify::batch::{Batch, Column, VECTORS, members};
use crate::verify::inputs::Inputs;
use crate::verify::interpret::{Expected, ExpectedIn, Interpreter, walk};
use crate::verify::sat::{self, SatOutcome};
use crate::verify::{Conjecture, Logic, Semantics, Values};

/// The most inputs that a counterexample names.
const SHOWN_INPUTS: usize = 64;

/// The accesses that happen, in order.
fn accesses(dag: &Dag) -> Vec<Id> {
    let uses = dag.use_counts();
    (0..dag.nodes.len()).filter(|&index| uses[index] > 0 && dag.nodes[index].op.is_access()).map(Id::from).collect()
}

fn input_type(dag: &Dag, input: usize) -> Scalar {
    dag.parameter_of(input).ty.element
}

/// The error says why the two cannot be compared.
pub fn require_alike(source: &Dag, target: &Dag) -> Result<(), String> {
    let is_shared =
        |input| input < target.inputs.len() && input_type(source, input).width == input_type(target, input).width;
    if !(0..source.inputs.len()).all(is_shared) {
        return Err("the two sides differ in the number or the widths of their inputs".into());
    }
    let mut outputs = source.outputs.iter().zip(&target.outputs);
    if source.outputs.len() != target.outputs.len()
        || outputs.any(|(one, other)| one.lanes.len() != other.lanes.len() || one.element.width > other.element.width)
    {
        return Err("the two sides differ in the number or the widths of their results".into());
    }
    let kinds = |dag: &Dag| accesses(dag).into_iter().map(|id| dag[id].op).collect::<Vec<_>>();
    if kinds(source) != kinds(target) {
        return Err("the two sides differ in their accesses to memory".into());
    }
    Ok(())
}

/// The source's parameters and then the target's others, all free to differ from lane to lane.
pub fn joint_interface(source: &Dag, target: &Dag) -> Dag {
    let mut joint = Dag { parameters: source.parameters.clone(), inputs: source.inputs.clone(), ..Dag::default() };
    for input in &target.inputs[source.inputs.len()..] {
        joint.inputs.push(crate::ir::Input { parameter: joint.parameters.len(), ..*input });
        joint.parameters.push(target.parameters[input.parameter].clone());
    }
    joint.parameters.iter_mut().for_each(|parameter| parameter.uniform = false);
    joint
}

/// A value of each side that must agree.
struct Obligation {
    place: Observable,
    source: Id,
    /// `None` is poison.
    target: Option<Id>,
    extension: Extension,
    is_float: bool,
}

/// What came of one obligation.
struct Compared<D: Logic> {
    expected: ExpectedIn<D>,
    found: ExpectedIn<D>,
    /// The cases in which the source promises anything.
    defined: D::Set,
    failing: D::Set,
}

/// The unknowns are the target's inputs, the words that accesses read, and the target's choices of open bits.
pub struct DagPair<'d> {
    source: Side<'d>,
    target: Side<'d>,
    interface: Dag,
    accesses: [Vec<Id>; 2],
    obligations: Vec<Obligation>,
    widths: Vec<u8>,
    /// For each node of the target that may leave bits open, the unknown that fills them.
    choices: Vec<Option<usize>>,
    /// The constants of both sides, near which faults tend to lie.
    constants: Vec<crate::ir::Node>,
}

impl<'d> DagPair<'d> {
    pub fn new(source: Side<'d>, target: Side<'d>) -> Self {
        let (interface, accesses) = (joint_interface(source.dag, target.dag), [source.dag, target.dag].map(accesses));
        let mut widths: Vec<u8> =
            (0..interface.inputs.len()).map(|input| input_type(&interface, input).width).collect();
        widths.extend(accesses[0].iter().map(|&access| source.dag[access].width));
        let choices = target.dag.nodes.iter().zip(&target.dag.flags).map(|(node, flags)| {
            (node.op.is_arithmetic() || flags.intersects(Flags::NSZ | Flags::MARKS)).then(|| {
                widths.push(node.width);
                widths.len() - 1
            })
        });
        let choices = choices.collect();
        let nodes = source.dag.nodes.iter().chain(&target.dag.nodes);
        let constants = nodes.filter(|node| node.op == Op::Const).copied().collect();
        let obligations = obligations(source.dag, target.dag, &accesses);
        Self { source, target, interface, accesses, obligations, widths, choices, constants }
    }

    pub fn decide(&self, effort: CheckBudget) -> Verdict {
        let mut is_exercised = self.obligations.is_empty();
        for seed in 0..effort.batches {
            let columns = self.samples(seed);
            let (_, compared) = self.run(&columns);
            is_exercised |= compared.iter().any(|compared| compared.defined != 0);
            if let Some(at) = members(compared.iter().fold(0, |all, compared| all | compared.failing)).next() {
                return Verdict::Wrong(self.counterexample(columns.iter().map(|column| column[at]).collect()));
            }
        }
        match effort.deadline.map(|deadline| sat::prove(self, deadline)) {
            Some(SatOutcome::Holds) => return Verdict::Proved,
            Some(SatOutcome::Fails(point)) => return Verdict::Wrong(self.counterexample(point)),
            Some(SatOutcome::Unknown) | None => {}
        }
        match is_exercised {
            true => Verdict::Tested,
            false => Verdict::Undecided("the source is poison on every input that was tried".into()),
        }
    }

    fn run(&self, columns: &[Column]) -> (Batch, Vec<Compared<Batch>>) {
        let mut batch = Batch::new(self.source.dag.mode);
        let unknowns = batch.kept(&self.widths, columns);
        let compared = self.compare(&mut batch, &unknowns);
        (batch, compared)
    }

    fn counterexample(&self, failing: Vec<u64>) -> Counterexample {
        let types: Vec<Scalar> =
            (0..self.interface.inputs.len()).map(|input| input_type(&self.interface, input)).collect();
        let mut inputs = simplest(self, &types, failing);
        let (batch, compared) = self.run(&inputs.iter().map(|&bits| [bits; VECTORS]).collect::<Vec<_>>());
        let mut all = self.obligations.iter().zip(compared);
        let (obligation, Compared { expected, found, .. }) =
            all.find(|(_, compared)| compared.failing != 0).expect("shrinking keeps a failure");
        let inputs_in_words = self.describe(&inputs);
        inputs.truncate(types.len());
        Counterexample {
            inputs,
            inputs_in_words,
            place: obligation.place,
            expected: batch[expected.bits][0],
            open: expected.open.map_or(0, |open| batch[open][0]),
            found: (found.unknown == 0).then(|| batch[found.bits][0]),
        }
    }

    fn describe(&self, unknowns: &[u64]) -> String {
        let mut words = Vec::new();
        for (number, bits) in unknowns.iter().enumerate().take(self.interface.inputs.len()) {
            if number < self.source.dag.inputs.len() || *bits != 0 {
                words.push(format!("{} = {bits:#x}", self.interface.input_name(number)));
            }
        }
        let loaded = unknowns[self.interface.inputs.len()..].iter().take(self.accesses[0].len());
        let loaded = (1..).zip(loaded).filter(|(_, bits)| **bits != 0);
        words.extend(loaded.map(|(access, bits)| format!("{bits:#x} read by access {access}")));
        match words.len() {
            0 => "no inputs".to_owned(),
            1..=SHOWN_INPUTS => words.join(", "),
            count => format!("{} and {} more inputs", words[..SHOWN_INPUTS].join(", "), count - SHOWN_INPUTS),
        }
    }

    fn compare<D: Logic>(&self, d: &mut D, unknowns: &[D::Value]) -> Vec<Compared<D>> {
        let (source, target) = (self.source, self.target);
        let mut void = D::NONE;
        for (input, &value) in self.interface.inputs.iter().zip(unknowns) {
            let broken = breaking(d, value, self.interface.parameters[input.parameter].promise);
            void = d.either(void, broken);
        }
        let valid = d.others(void);
        d.assume(valid);
        let leaf = |side: usize, dag: &Dag, id: Id| {
            let unknown = match dag[id].op {
                Op::Input => dag[id].payload() as usize,
                _ => self.interface.inputs.len() + self.accesses[side].binary_search(&id).ok()?,
            };
            Some(Expected { bits: unknowns[unknown], open: None, unknown: D::NONE })
        };

        let wanted = self.obligations.iter().map(|obligation| obligation.source);
        let allowed = walk(source.dag, wanted, d, |d, id, operands| {
            leaf(0, source.dag, id).unwrap_or_else(|| source.semantics.apply(d, source.dag, id, operands))
        });
        let wanted = self.obligations.iter().filter_map(|obligation| obligation.target);
        let given = walk(target.dag, wanted, d, |d, id, operands| match leaf(1, target.dag, id) {
            Some(input) if target.dag[id].op == Op::Input && target.semantics != Semantics::Machine => {
                let parameter = target.dag.inputs[target.dag[id].payload() as usize].parameter;
                Expected { unknown: breaking(d, input.bits, target.dag.parameters[parameter].promise), ..input }
            }
            Some(value) => value,
            None => {
                let value = target.semantics.apply(d, target.dag, id, operands);
                self.choices[usize::from(id)]
                    .map_or(value, |choice| chosen(d, target.dag[id].op, value, unknowns[choice]))
            }
        });

        let compare = |obligation: &Obligation| {
            let expected = allowed[usize::from(obligation.source)].expect("it is wanted");
            let poison = Expected { unknown: d.others(D::NONE), ..expected };
            let found = obligation.target.map_or(poison, |id| given[usize::from(id)].expect("it is wanted"));
            self.meet(d, obligation, expected, found, void)
        };
        self.obligations.iter().map(compare).collect()
    }

    fn meet<D: Logic>(
        &self,
        d: &mut D,
        obligation: &Obligation,
        mut expected: ExpectedIn<D>,
        mut found: ExpectedIn<D>,
        void: D::Set,
    ) -> Compared<D> {
        let (narrow, wide) = (d.width(expected.bits), d.width(found.bits));
        match obligation.extension {
            Extension::Zero if narrow < wide => expected = Interpreter(d).apply(Op::ZExt, wide, &[expected]),
            Extension::Sign if narrow < wide => expected = Interpreter(d).apply(Op::SExt, wide, &[expected]),
            _ => found.bits = d.resize(found.bits, narrow),
        }
        let mut difference = d.op(Op::Xor, [expected.bits, found.bits]);
        if let Some(open) = expected.open {
            difference = term!(d, (And difference {d.not(open)}));
        }
        let mut differs = d.touching(difference, u64::MAX);
        if obligation.is_float && self.source.semantics == Semantics::Llvm {
            // LLVM promises no more of a NaN from arithmetic than that it is one.
            let payload = Format::of(narrow).quiet_bit() - 1;
            let has_open_payload = expected.open.map_or(D::NONE, |open| d.matching(open, payload, payload));
            let open_number = Interpreter(d).open_number(expected);
            let any_nan = d.without(has_open_payload, open_number);
            let is_nan = d.in_classes(found.bits, class::NAN);
            let (not_a_nan, other_bits) = (d.without(any_nan, is_nan), d.without(differs, any_nan));
            differs = d.either(not_a_nan, other_bits);
        }
        let (is_wrong, excused) = (d.either(differs, found.unknown), d.either(expected.unknown, void));
        let defined = d.others(excused);
        Compared { expected, found, defined, failing: d.both(is_wrong, defined) }
    }
}

fn obligations(source: &Dag, target: &Dag, accesses: &[Vec<Id>; 2]) -> Vec<Obligation> {
    let mut all = Vec::new();
    for (number, (&one, &other)) in accesses[0].iter().zip(&accesses[1]).enumerate() {
        for (slot, &operand) in source[one].operands().iter().enumerate() {
            let place = if slot == source[one].op.address_operand() {
                Observable::Address(number)
            } else {
                Observable::Data(number)
            };
            let target = Some(target[other][slot]);
            all.push(Obligation { place, source: operand, target, extension: Extension::Garbage, is_float: false });
        }
    }
    for (result, (one, other)) in source.outputs.iter().zip(&target.outputs).enumerate() {
        let (is_vector, is_float) = (one.lanes.len() > 1, one.element.is_float);
        let extension = if is_vector || is_float { Extension::Garbage } else { one.extension };
        for (lane, (&source, &target)) in one.lanes.iter().zip(&other.lanes).enumerate() {
            let place = Observable::Result { result, lane, is_vector };
            all.extend(source.map(|source| Obligation { place, source, target, extension, is_float }));
        }
    }
    all
}

/// The cases in which a value breaks a promise.
fn breaking<D: Logic>(d: &mut D, value: D::Value, promise: Promise) -> D::Set {
    if promise == Promise::default() {
        return D::NONE;
    }
    let keeps = d.keeping(value, promise);
    d.others(keeps)
}

/// An operation's result with its open bits filled in.
fn chosen<D: Logic>(d: &mut D, op: Op, value: ExpectedIn<D>, choice: D::Value) -> ExpectedIn<D> {
    let Some(open) = value.open else { return value };
    let mut bits = term!(d, (Xor {value.bits} (And open choice)));
    // A signalling NaN needs some payload.
    let may_signal = if op.is_arithmetic() { d.touching(open, Format::of(d.width(open)).quiet_bit()) } else { D::NONE };
    if may_signal != D::NONE {
        let is_infinite = d.in_classes(bits, class::INF);
        let is_lost = d.both(may_signal, is_infinite);
        bits = term!(d, (Or bits {d.spread(is_lost, d.width(bits), 1)}));
    }
    Expected { bits, open: None, ..value }
}

impl Conjecture for DagPair<'_> {
    fn widths(&self) -> &[u8] {
        &self.widths
    }

    fn samples(&self, seed: u64) -> Vec<Column> {
        let mut values = Values::new(seed, &self.constants);
        let mut columns = Inputs::draw(&self.interface, &mut values).columns;
        columns.extend(self.accesses[0].iter().map(|_| std::array::from_fn(|_| values.any(32))));
        let noise: Column = std::array::from_fn(|_| values.rng.u64(..));
        for &width in &self.widths[columns.len()..] {
            let turn = values.rng.u32(..64);
            columns.push(noise.map(|bits| bits.rotate_left(turn) & mask(width)));
        }
        columns
    }

    fn failures<D: Logic>(&self, d: &mut D, unknowns: &[D::Value]) -> Vec<D::Set> {
        self.compare(d, unknowns).into_iter().map(|compared| compared.failing).collect()
    }
}
