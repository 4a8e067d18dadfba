//! Terms as text. Each operation of the input has a name, and so has any larger term that is mentioned later.

use std::collections::{BTreeSet, VecDeque};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::explain::trace::{Terms, Trace};
use crate::ir::bits::sign_bit;
use crate::ir::float::relation;
use crate::ir::{Convention, Dag, Id, Node, Op, Scalar};
use crate::syntax::escape;
use crate::write::{ReadAs, free_prefix, literal};

/// A term without a name is written out if it has no more operations than this.
const SMALL: usize = 3;
/// How deep the changed part of a term is written out.
const MAX_DEPTH: usize = 8;

/// In text for a page, these stand before a value's name, before a rule's name, and after either. [`plain`] keeps them
/// out of all other text.
const VALUE_MARK: char = '\u{1}';
const RULE_MARK: char = '\u{2}';
const END_MARK: char = '\u{3}';

/// The characters of a text, without the marks around its names.
pub fn visible_length(text: &str) -> usize {
    text.chars().filter(|character| !character.is_control()).count()
}

/// A name from the input, made safe for a terminal.
pub fn plain(name: &str) -> String {
    escape(name, |_, character| !character.is_control())
}

pub fn parameter_name(dag: &Dag, parameter: usize) -> String {
    let sigil = if dag.convention == Convention::Bare { "" } else { "%" };
    format!("{sigil}{}", plain(&dag.parameters[parameter].name))
}

/// The name of one of [`Dag::inputs`].
pub fn lane_name(dag: &Dag, input: usize) -> String {
    let (input, name) = (dag.inputs[input], parameter_name(dag, dag.inputs[input].parameter));
    if dag.parameters[input.parameter].ty.lanes == 1 { name } else { format!("{name}[{}]", input.lane) }
}

/// One bit is a truth value wherever it stands.
fn constant(bits: u64, width: u8, read_as: ReadAs) -> String {
    literal(bits, if width == 1 { Scalar::int(1) } else { read_as.scalar(width) })
}

/// An operation in the language of rules. `read_as` says how its result is read.
/// `operand` gives the text of an operand that is not a constant, and is told the same of that.
pub fn operation(
    nodes: &[Node],
    node: &Node,
    read_as: ReadAs,
    mut operand: impl FnMut(Id, ReadAs) -> String,
) -> String {
    if let Some(bits) = node.as_constant() {
        return constant(bits, node.width, read_as);
    }
    let at = |slot: usize| &nodes[usize::from(node[slot])];
    let mut slots: Vec<usize> = (0..node.op.arity()).collect();
    if node.op.commutes() && at(0).op == Op::Const {
        slots.swap(0, 1);
    }
    let mask = slots.get(1).and_then(|&slot| at(slot).as_constant());
    let is_on_float = node.width > 1 && (read_as == ReadAs::Float || at(slots[0]).op.result().is_float());
    let op = match node.op {
        Op::Xor if is_on_float && mask == Some(sign_bit(node.width)) => Op::FNeg,
        Op::And if is_on_float && mask == Some(sign_bit(node.width) - 1) => Op::FAbs,
        op => op,
    };
    let width = if matches!(node.width, 1 | 32) { String::new() } else { format!(":{}", node.width) };
    let mut text = format!("({}{width}", op.name());
    for (slot, &kind) in slots.into_iter().zip(op.operands()) {
        let read_as = read_as.operand(kind);
        text.push(' ');
        text += &match at(slot).as_constant() {
            Some(set) if (op, slot) == (Op::FCmp, 2) => relation::NAMES[set as usize % 16].to_owned(),
            Some(bits) => constant(bits, at(slot).width, read_as),
            None => operand(node[slot], read_as),
        };
    }
    text + ")"
}

pub struct Naming<'n> {
    terms: &'n Terms,
    registers: Vec<String>,
    prefix: String,
    marks_names: bool,
    /// The operations that have a name, which counts them from 1.
    numbers: IndexSet<Id>,
    /// By class, the first term that got a name.
    first_named: FxHashMap<Id, Id>,
    /// Terms that have been mentioned by name, but not yet defined.
    undefined: VecDeque<Id>,
}

impl<'n> Naming<'n> {
    /// Names the operations of the input. They are the first [`Self::definitions`].
    pub fn new(trace: &'n Trace) -> Self {
        let Trace { dag, saturated, history, .. } = trace;
        let mut names = FxHashMap::default();
        for (index, place) in
            saturated.prepared.interface().inputs.iter().enumerate().filter(|(_, place)| !place.high_half)
        {
            let name = lane_name(dag, index);
            names.extend(place.high.map(|high| (high, format!("{name}.hi"))));
            names.insert(place.low, if place.high.is_some() { name + ".lo" } else { name });
        }
        let registers: Vec<String> = saturated.imported.inputs.iter().map(|register| names[register].clone()).collect();
        let (prefix, terms, (numbers, first_named, undefined)) =
            (free_prefix(&registers), &history.terms, Default::default());
        let mut naming = Self { terms, registers, prefix, marks_names: false, numbers, first_named, undefined };
        let input = terms.cone(history.roots(&saturated.imported.plain()));
        input.into_iter().for_each(|term| _ = naming.name(term));
        naming
    }

    /// The same, but each name is marked, so that a page can make it a link.
    pub fn marking(trace: &'n Trace) -> Self {
        Self { marks_names: true, ..Self::new(trace) }
    }

    fn marked(&self, mark: char, name: String) -> String {
        if self.marks_names { format!("{mark}{name}{END_MARK}") } else { name }
    }

    pub fn rule(&self, name: &str) -> String {
        self.marked(RULE_MARK, plain(name))
    }

    /// The inputs, and then the terms that have been given a number, in that order.
    pub fn named_terms(&self) -> Vec<Id> {
        let inputs = (0..self.terms.nodes().len()).map(Id::from).filter(|&term| self.terms[term].op == Op::Input);
        inputs.chain(self.numbers.iter().copied()).collect()
    }

    pub fn name(&mut self, term: Id) -> String {
        if self.known(term).is_none() {
            self.undefined.push_back(term);
        }
        self.christen(term)
    }

    fn christen(&mut self, term: Id) -> String {
        self.first_named.entry(self.terms.class(term)).or_insert(term);
        if self.terms[term].op.arity() > 0 {
            self.numbers.insert(term);
        }
        self.known(term).expect("a leaf needs no number")
    }

    /// The term's name, if it has one.
    pub fn known(&self, term: Id) -> Option<String> {
        let node = &self.terms[term];
        let name = match node.op {
            Op::Const => return Some(literal(node.payload(), Scalar::int(node.width))),
            Op::Input => self.registers[node.payload() as usize].clone(),
            _ => format!("{}{}", self.prefix, self.numbers.get_index_of(&term)? + 1),
        };
        Some(self.marked(VALUE_MARK, name))
    }

    /// One name for all terms that equal this one. If the name is new, the caller must say what it stands for.
    pub fn value(&mut self, term: Id) -> String {
        self.christen(*self.first_named.get(&self.terms.class(term)).unwrap_or(&term))
    }

    /// An operation on the [`Self::value`]s of its operands.
    pub fn over_values(&mut self, term: Id) -> String {
        let terms = self.terms;
        let constant = |operand: Id| terms.equals(operand).find(|&it| terms[it].op == Op::Const).unwrap_or(operand);
        match egg::Language::map_children(terms[term], constant) {
            node if node.op.arity() == 0 => self.name(term),
            node => operation(terms.nodes(), &node, ReadAs::Integer, |operand, _| self.value(operand)),
        }
    }

    /// The term written out down to those that registers hold, which go by their values.
    pub fn over_held(&mut self, term: Id, held: &BTreeSet<Id>) -> String {
        self.down_to(term, ReadAs::Integer, held, MAX_DEPTH)
    }

    fn down_to(&mut self, term: Id, read_as: ReadAs, held: &BTreeSet<Id>, depth: usize) -> String {
        let terms = self.terms;
        if depth == 0 || held.contains(&term) || terms[term].op == Op::Input {
            return self.value(term);
        }
        operation(terms.nodes(), &terms[term], read_as, |operand, read_as| {
            self.down_to(operand, read_as, held, depth - 1)
        })
    }

    /// Whether few of the term's operations have no name.
    fn is_small(&self, term: Id) -> bool {
        let (mut pending, mut size) = (vec![term], 0);
        while let Some(term) = pending.pop().filter(|_| size <= SMALL) {
            if self.terms[term].op.arity() > 0 && !self.numbers.contains(&term) {
                size += 1;
                pending.extend_from_slice(self.terms[term].operands());
            }
        }
        size <= SMALL
    }

    /// The term by name, or written out if it is small.
    pub fn mention(&mut self, term: Id) -> String {
        self.write(term, ReadAs::Integer, &BTreeSet::new(), 0)
    }

    /// The term with the `open` ones written out, whatever their names.
    pub fn opened(&mut self, term: Id, read_as: ReadAs, open: &BTreeSet<Id>) -> String {
        self.write(term, read_as, open, MAX_DEPTH)
    }

    fn write(&mut self, term: Id, read_as: ReadAs, open: &BTreeSet<Id>, depth: usize) -> String {
        let (terms, is_open) = (self.terms, depth > 0 && open.contains(&term));
        if terms[term].op == Op::Input || !(is_open || (!self.numbers.contains(&term) && self.is_small(term))) {
            return self.name(term);
        }
        let depth = if is_open { depth - 1 } else { 0 };
        operation(terms.nodes(), &terms[term], read_as, |operand, read_as| self.write(operand, read_as, open, depth))
    }

    /// `name = term` for each name that has been used since the last call.
    pub fn definitions(&mut self) -> Vec<String> {
        let mut definitions = Vec::new();
        while let Some(term) = self.undefined.pop_front() {
            let name = self.name(term);
            let definition = self.write(term, ReadAs::Integer, &[term].into(), 1);
            definitions.push((term, format!("{name} = {definition}")));
        }
        definitions.sort();
        definitions.into_iter().map(|(_, text)| text).collect()
    }
}
