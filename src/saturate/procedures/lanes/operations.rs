//! One operation on words, for like operations on their lanes.

use super::gather::{Each, Gatherer, size_of};
use super::lane::Lane;
use super::swar::{either, on_halves, splat};
use crate::egraph::Value;
use crate::ir::bits::mask;
use crate::ir::{Domain, Id, Op, term};
use crate::saturate::procedures::common;

/// For each lane, one operand of its operation.
pub(super) type Operands = Each<Option<Value>>;

/// The operators that have packed instructions, and no form for narrower lanes.
const ONLY_ON_HALVES: u128 = Op::FAdd.bit()
    | Op::FSub.bit()
    | Op::FMul.bit()
    | Op::Fma.bit()
    | Op::FMin.bit()
    | Op::FMax.bit()
    | Op::Canonicalize.bit()
    | Op::UAddSat.bit()
    | Op::USubSat.bit()
    | Op::SAddSat.bit()
    | Op::SSubSat.bit()
    | Op::Shl.bit()
    | Op::LShr.bit()
    | Op::AShr.bit();

impl Gatherer<'_, '_> {
    /// The word whose lanes are the low bits of these classes, computed from words of their operands.
    pub(super) fn lanewise(&mut self, classes: &[Option<Id>]) -> Option<Value> {
        match (self.looked_up(classes), self.by_operator(classes)) {
            // The two may differ in a lane that is missing.
            (Some(first), Some(second)) if !classes.contains(&None) => Some(either(self.graph, first, second)),
            (first, second) => first.or(second),
        }
    }

    fn by_operator(&mut self, classes: &[Option<Id>]) -> Option<Value> {
        let size = size_of(classes);
        let (op, operands) = self.shared_operation(classes)?;
        let is_on_halves = size == 16 && classes.iter().flatten().all(|&class| self.view.width(class) == 16);
        match op {
            Op::And | Op::Or | Op::Xor | Op::Bfi => {
                let words = self.words(&operands)?;
                Some(self.graph.apply(op, 32, &words))
            }
            Op::Add | Op::Sub => {
                let words = self.words(&operands)?;
                Some(self.swar(size).sum(op, words[0], words[1]))
            }
            Op::Mul => self.product(classes, &operands),
            Op::UMin | Op::UMax | Op::SMin | Op::SMax => {
                let op = self.in_lane_order(op, &operands)?;
                let words = self.words(&operands)?;
                Some(self.swar(size).extreme(op, words[0], words[1]))
            }
            Op::Select => self.selection(&operands),
            Op::SiToFp | Op::UiToFp | Op::FpTrunc if is_on_halves => self.converted(classes),
            _ if is_on_halves && op.bit() & ONLY_ON_HALVES != 0 => {
                let words = self.words(&operands)?;
                Some(on_halves(self.graph, op, &words))
            }
            Op::Shl | Op::LShr => self.shifted_alike(op, &operands),
            _ => None,
        }
    }

    pub(super) fn words(&mut self, operands: &[Operands]) -> Option<Each<Value>> {
        operands.iter().map(|values| self.word(values)).collect()
    }

    /// The operator of a class, as far as its low bits go.
    fn operator(&self, class: Id) -> Op {
        match self.skeleton.node(class).op {
            Op::MulU24 | Op::MulI24 => Op::Mul,
            op => op,
        }
    }

    /// The operator that computes the classes, and its operands, with like ones in like places.
    pub(super) fn shared_operation(&self, classes: &[Option<Id>]) -> Option<(Op, Vec<Operands>)> {
        let present = || classes.iter().flatten().copied();
        let op = common(present().map(|class| self.operator(class))).or_else(|| {
            // An operation with a constant is missing from the lanes where it changes nothing.
            let has_constant = |&class: &Id| {
                neutral(self.operator(class)).is_some() && self.view.with_constant(self.skeleton.node(class)).is_some()
            };
            Some(self.operator(present().find(has_constant)?)).filter(|_| size_of(classes) < 16)
        })?;
        let mut operands = vec![Operands::new(); op.arity()];
        let mut model: Option<Each<Value>> = None;
        for &class in classes {
            let own = class.map(|class| {
                let mut own: Each<Value> = match neutral(op).filter(|_| self.operator(class) != op) {
                    Some(bits) => [self.value(class), constant(bits, self.view.width(class))].into_iter().collect(),
                    None => self.skeleton.node(class).operands().iter().map(|&operand| self.value(operand)).collect(),
                };
                let model = model.get_or_insert_with(|| own.clone());
                let likeness = |[x, y]: [usize; 2]| self.likeness(model[0], own[x]) + self.likeness(model[1], own[y]);
                if op.commutes() && likeness([1, 0]) > likeness([0, 1]) {
                    own.swap(0, 1);
                }
                own
            });
            (0..op.arity()).for_each(|index| operands[index].push(own.as_ref().map(|own| own[index])));
        }
        (op.arity() > 0).then_some((op, operands))
    }

    /// How likely two values are to be lanes of one word.
    fn likeness(&self, first: Value, second: Value) -> u8 {
        let [first, second] = [first, second].map(|value| Lane::of(value, 4).followed(self.view, self.skeleton));
        match (first.reads(), second.reads()) {
            (true, true) if first.class == second.class => 2,
            (true, true) => u8::from(self.operator(first.class) == self.operator(second.class)),
            (false, false) => 2,
            _ => 0,
        }
    }

    fn fit_unsigned(&self, operands: &[Operands]) -> bool {
        let size = size_of(&operands[0]);
        operands.iter().flatten().flatten().all(|&value| self.graph.facts(value).max() >> size == 0)
    }

    /// The operator that orders or compares lanes as this one does the whole operands, if their low bits tell all.
    pub(super) fn in_lane_order(&self, op: Op, operands: &[Operands]) -> Option<Op> {
        let size = size_of(&operands[0]);
        let mut facts = operands.iter().flatten().flatten().map(|&value| self.graph.facts(value));
        if facts.all(|facts| facts.width > 1 && facts.width - facts.sign_bits < size) {
            return Some(op);
        }
        // Zeros above a lane make the whole positive, provided that there are any.
        let is_wider = operands.iter().flatten().flatten().all(|&value| self.graph.width(value) > size);
        (is_wider && self.fit_unsigned(operands)).then_some(match op {
            Op::SMin => Op::UMin,
            Op::SMax => Op::UMax,
            Op::Slt => Op::Ult,
            Op::Sle => Op::Ule,
            op => op,
        })
    }

    fn product(&mut self, classes: &[Option<Id>], operands: &[Operands]) -> Option<Value> {
        let size = size_of(classes);
        if size == 16 {
            let words = self.words(operands)?;
            return Some(on_halves(self.graph, Op::Mul, &words));
        }
        let small = (0..2).find_map(|side| {
            let factor = common(operands[side].iter().flatten().map(|value| value.constant()))??;
            let word = self.word(&operands[1 - side])?;
            self.swar(size).small_product(word, factor & mask(size))
        });
        let lane = |class: &Option<Id>| class.map_or(Lane::default(), |class| Lane::field(class, 0, size));
        small.or_else(|| self.by_turns(&classes.iter().map(lane).collect::<Each<_>>()))
    }

    /// Half of each of these sums, if they are of two unsigned lanes, and perhaps of a 1 that rounds up.
    pub(super) fn mean(&mut self, sums: &[Option<Id>]) -> Option<Value> {
        let size = size_of(sums);
        let (mut operands, mut rounding) = ([Operands::new(), Operands::new()], None);
        for &sum in sums {
            let sum = sum.filter(|&sum| self.view.width(sum) > size)?;
            let mut terms = self.terms(sum, 2);
            let one = terms.iter().position(|term| term.constant() == Some(1)).filter(|_| terms.len() == 3);
            one.into_iter().for_each(|place| _ = terms.remove(place));
            if terms.len() != 2 || *rounding.get_or_insert(one.is_some()) != one.is_some() {
                return None;
            }
            (0..2).for_each(|side| operands[side].push(Some(terms[side])));
        }
        let words = self.fit_unsigned(&operands).then(|| self.words(&operands))??;
        let (a, b, graph) = (words[0], words[1], &mut *self.graph);
        let half_of_odd_bits = term!(graph, [And [LShr (Xor a b) 1] splat(mask(size - 1), size)]);
        Some(match rounding? {
            true => term!(graph, (Sub (Or a b) half_of_odd_bits)),
            false => term!(graph, (Add (And a b) half_of_odd_bits)),
        })
    }

    /// The terms of a sum, so many additions deep.
    fn terms(&self, class: Id, depth: u8) -> Each<Value> {
        match self.skeleton.node(class) {
            node if node.op == Op::Add && depth > 0 => {
                node.operands().iter().flat_map(|&operand| self.terms(operand, depth - 1)).collect()
            }
            _ => Each::from_elem(self.value(class), 1),
        }
    }

    /// Shifts of words by one amount for all lanes, with a mask for the bits that cross between them.
    fn shifted_alike(&mut self, op: Op, operands: &[Operands]) -> Option<Value> {
        let size = size_of(&operands[0]);
        let amount = common(operands[1].iter().flatten().copied())?;
        let are_words = operands[0].iter().flatten().all(|&value| self.graph.width(value) == 32);
        if !are_words || (op == Op::LShr && !self.fit_unsigned(&operands[..1])) {
            return None;
        }
        let word = self.word(&operands[0])?;
        let graph = &mut *self.graph;
        let [whole, kept] = [word, graph.constant(32, mask(size))].map(|value| graph.op(op, [value, amount]));
        Some(term!(graph, (And whole [Mul [And kept mask(size)] splat(1, size)])))
    }
}

/// The second operand with which an operator changes nothing.
fn neutral(op: Op) -> Option<u64> {
    match op {
        Op::Add | Op::Sub | Op::Xor => Some(0),
        Op::Mul => Some(1),
        _ => None,
    }
}

fn constant(bits: u64, width: u8) -> Value {
    Value::Constant(crate::ir::Word { bits, width })
}
