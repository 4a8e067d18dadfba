//! Values as the nodes of a DAG, which computes what one active lane sees.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Wave;
use crate::analysis::{Facts, Transfer};
use crate::ir::bits::{mask, sign_bit};
use crate::ir::float::{Flushing, class};
use crate::ir::{Dag, Domain, Extension, Flags, FloatMode, Id, Node, Op, Parameter, Promise, Scalar, define, term};
use crate::target::{Bank, Features, Processor, Row, Traits};

/// How closely the DAG follows the hardware.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fidelity {
    /// For proofs. Whatever the hardware may give, the DAG gives for some values of the inputs that it adds.
    Exact,
    /// For reading code that is known to be right. Garbage is zero, and an instruction is just its operator.
    Ideal,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Symbol {
    Bits(Id),
    Mask(Mask),
}

/// A lane mask, or one word of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mask {
    /// The bit of each active lane.
    pub lane: Id,
    /// The bit of every inactive lane, where that is known.
    pub inactive: Option<bool>,
    part: MaskPart,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum MaskPart {
    Whole,
    Low,
    High,
}

impl Mask {
    /// Whether two are equal if their active lanes are.
    pub fn is_like(self, other: Self) -> bool {
        self.inactive.is_some() && (self.inactive, self.part) == (other.inactive, other.part)
    }
}

#[derive(Debug)]
pub struct Symbolic {
    pub dag: Dag,
    processor: &'static Processor,
    fidelity: Fidelity,
    /// By node.
    facts: Vec<Facts>,
    /// By node: it holds only if this lane is the first active one.
    assumes_first_lane: Vec<bool>,
    /// Equal operations are one node, so that two pieces of code share what they can.
    known: FxHashMap<Node, Id>,
    /// Words that have been read as lane masks, or that are made of constant ones.
    as_masks: FxHashMap<Id, Mask>,
    /// Masks that have been read as numbers.
    as_numbers: FxHashMap<(Id, Option<bool>), Id>,
    /// The mode register, and the mode of the instruction being run. Each flushes at least what the DAG's mode does.
    mode: FloatMode,
    running: FloatMode,
    /// The instruction being run has [`Traits::QUIET`].
    is_extreme: bool,
}

impl Symbolic {
    /// `dag` gives the mode, and has no nodes yet.
    pub fn new(dag: Dag, processor: &'static Processor, fidelity: Fidelity) -> Self {
        Self {
            mode: dag.mode,
            running: dag.mode,
            dag,
            processor,
            fidelity,
            facts: Vec::new(),
            assumes_first_lane: Vec::new(),
            known: FxHashMap::default(),
            as_masks: FxHashMap::default(),
            as_numbers: FxHashMap::default(),
            is_extreme: false,
        }
    }

    /// Adds a parameter to the DAG, and returns its lanes.
    pub fn parameter(&mut self, parameter: Parameter) -> Vec<Symbol> {
        let facts = Facts::promised(parameter.ty.element.width, parameter.promise);
        let facts = Facts { uniform: parameter.uniform, ..facts };
        let lanes = self.dag.add_parameter(parameter);
        self.facts.resize(self.dag.nodes.len(), facts);
        self.assumes_first_lane.resize(self.dag.nodes.len(), false);
        lanes.into_iter().map(Symbol::Bits).collect()
    }

    /// Adds a parameter of which this much is known.
    pub fn input(&mut self, Facts { zeros, ones, never, sign_bits, width, uniform, .. }: Facts) -> Symbol {
        self.parameter(Parameter {
            name: format!("garbage{}", self.dag.parameters.len()),
            ty: Scalar::int(width).into(),
            uniform,
            extension: Extension::Garbage,
            promise: Promise { zeros, ones, sign_bits: if sign_bits > 1 { sign_bits } else { 0 }, never },
        })[0]
    }

    pub fn facts(&self, value: Symbol) -> Facts {
        match value {
            Symbol::Bits(id) => self.facts[usize::from(id)],
            Symbol::Mask(_) => Facts::unknown(self.width(value)),
        }
    }

    /// A value as a number. That of a lane mask is not followed.
    pub fn number(&mut self, value: Symbol) -> Id {
        let Mask { lane, inactive, part } = match value {
            Symbol::Bits(id) => return id,
            Symbol::Mask(mask) => mask,
        };
        let whole = match self.as_numbers.get(&(lane, inactive)) {
            Some(&whole) => whole,
            None => self.garbage(Bank::Sgpr, self.processor.lanes()),
        };
        self.as_numbers.insert((lane, inactive), whole);
        match part {
            MaskPart::Whole => whole,
            MaskPart::Low => self.node(Op::Trunc, 32, &[whole]),
            MaskPart::High => self.node(Op::Hi, 32, &[whole]),
        }
    }

    /// A value as every active lane has it, and not just the first.
    pub fn on_any_lane(&mut self, value: Symbol) -> Id {
        let id = self.number(value);
        let is_in_doubt = self.assumes_first_lane[usize::from(id)];
        if is_in_doubt { self.garbage(Bank::Vgpr, self.dag.width(id)) } else { id }
    }

    fn garbage(&mut self, bank: Bank, width: u8) -> Id {
        if self.fidelity == Fidelity::Ideal {
            return self.bits(width, 0);
        }
        let input = self.input(Facts { uniform: bank != Bank::Vgpr, ..Facts::unknown(width) });
        self.number(input)
    }

    fn push(&mut self, node: Node, facts: Facts) -> Id {
        self.facts.push(facts);
        self.assumes_first_lane.push(false);
        self.dag.push(node, Flags::empty())
    }

    fn bits(&mut self, width: u8, bits: u64) -> Id {
        let node = Node::constant(width, bits);
        if let Some(&id) = self.known.get(&node) {
            return id;
        }
        let id = self.push(node, Facts::constant(width, bits & mask(width)));
        self.known.insert(node, id);
        if width == self.processor.lanes() && [0, mask(width)].contains(&node.payload()) {
            let lane = self.bits(1, bits);
            self.as_masks.insert(id, Mask { lane, inactive: Some(bits & 1 == 1), part: MaskPart::Whole });
        }
        id
    }

    fn node(&mut self, op: Op, width: u8, operands: &[Id]) -> Id {
        let node = Node::new(op, width, operands);
        if op.is_access() {
            return self.push(node, Facts::unknown(width));
        }
        if let Some(id) = self.known.get(&node).copied().or_else(|| self.undone(node)) {
            return id;
        }
        let facts: SmallVec<[Facts; 3]> = operands.iter().map(|&id| self.facts[usize::from(id)]).collect();
        let result = Transfer(self.dag.mode).apply(op, width, &facts);
        // A constant stays an operation where it rests on a promise, which the DAG's reader may not trust.
        if let Some(bits) = result.as_constant().filter(|_| operands.iter().all(|&id| self.dag[id].op == Op::Const)) {
            return self.bits(width, bits);
        }
        let assumes_first_lane = operands.iter().any(|&id| self.assumes_first_lane[usize::from(id)]);
        let id = self.push(node, result);
        self.assumes_first_lane[usize::from(id)] = assumes_first_lane;
        self.known.insert(node, id);
        id
    }

    /// What a node comes to, if it only takes apart what was put together to fit a register.
    fn undone(&mut self, node: Node) -> Option<Id> {
        let inner = self.dag[node[0]];
        let constant = |id: Id| self.dag[id].as_constant();
        match (node.op, inner.op) {
            (Op::Trunc, Op::ZExt | Op::SExt | Op::Pair | Op::Trunc) if self.dag.width(inner[0]) == node.width => {
                Some(inner[0])
            }
            (Op::Trunc, Op::Or) if self.facts[usize::from(inner[1])].max() & mask(node.width) == 0 => {
                Some(self.node(Op::Trunc, node.width, &[inner[0]]))
            }
            (Op::Trunc, Op::And) if constant(inner[1]) == Some(mask(node.width)) => {
                Some(self.node(Op::Trunc, node.width, &[inner[0]]))
            }
            (Op::Hi, Op::Pair) => Some(inner[1]),
            (Op::Pair, Op::Trunc) if self.dag[node[1]] == Node::new(Op::Hi, inner.width, &[inner[0]]) => Some(inner[0]),
            (Op::Or, _) if constant(node[1]) == Some(0) => Some(node[0]),
            (Op::And, _) if node.width == 1 && constant(node[1]) == Some(1) => Some(node[0]),
            (Op::Select, Op::Const) => Some(node[2 - inner.payload() as usize]),
            _ => None,
        }
    }

    fn known_mask(&self, value: Symbol) -> Option<Mask> {
        match value {
            Symbol::Mask(mask) => Some(mask).filter(|mask| mask.part == MaskPart::Whole),
            Symbol::Bits(id) => self.as_masks.get(&id).copied(),
        }
    }

    /// A value as wide as the wave, as a mask.
    pub fn mask(&mut self, value: Symbol) -> Mask {
        self.known_mask(value).unwrap_or_else(|| {
            let word = self.number(value);
            let mask = Mask { lane: self.garbage(Bank::Vgpr, 1), inactive: None, part: MaskPart::Whole };
            self.as_masks.insert(word, mask);
            mask
        })
    }

    /// Logic on whole masks, or a choice between two.
    fn lane_by_lane(&mut self, op: Op, operands: &[Symbol]) -> Mask {
        let [x, y] = [2, 1].map(|from_end| self.mask(operands[operands.len() - from_end]));
        let inactive = match (op, x.inactive, y.inactive) {
            (Op::And, Some(false), _) | (Op::And, _, Some(false)) => Some(false),
            (Op::Or, Some(true), _) | (Op::Or, _, Some(true)) => Some(true),
            (Op::Xor, Some(x), Some(y)) => Some(x != y),
            (Op::And | Op::Or | Op::Select, x, y) if x == y => x,
            _ => None,
        };
        let lane = match op {
            Op::Select => {
                let condition = self.number(operands[0]);
                self.node(op, 1, &[condition, x.lane, y.lane])
            }
            _ => self.node(op, 1, &[x.lane, y.lane]),
        };
        Mask { lane, inactive, part: MaskPart::Whole }
    }

    /// Whether a mask has any bit set.
    fn any_lane(&mut self, Mask { lane, inactive, .. }: Mask) -> Id {
        if inactive == Some(false) && self.facts[usize::from(lane)].uniform {
            return lane;
        }
        let others = self.garbage(Bank::Vgpr, 1);
        self.node(Op::Or, 1, &[lane, others])
    }

    /// An operation of which some operand is a mask, if its result can be followed.
    fn on_masks(&mut self, op: Op, width: u8, operands: &[Symbol]) -> Option<Symbol> {
        match (op, operands) {
            (Op::Trunc | Op::Hi, &[Symbol::Mask(mask)]) if width == 32 => {
                Some(Symbol::Mask(Mask { part: if op == Op::Hi { MaskPart::High } else { MaskPart::Low }, ..mask }))
            }
            (Op::Pair, &[Symbol::Mask(low), Symbol::Mask(high)]) => {
                let is_one = low.part == MaskPart::Low && high == Mask { part: MaskPart::High, ..low };
                is_one.then_some(Symbol::Mask(Mask { part: MaskPart::Whole, ..low }))
            }
            (Op::And | Op::Or | Op::Xor | Op::Select, _) if width == self.processor.lanes() => {
                Some(Symbol::Mask(self.lane_by_lane(op, operands)))
            }
            (Op::Ne | Op::Eq, &[mask, Symbol::Bits(zero)]) if self.dag[zero].as_constant() == Some(0) => {
                let any = Symbol::Bits(self.any_lane(self.known_mask(mask)?));
                Some(if op == Op::Ne { any } else { self.not(any) })
            }
            _ => None,
        }
    }

    /// An operation in the mode of the instruction being run. Flushing that the DAG's mode lacks is spelled out.
    fn in_mode(&mut self, op: Op, width: u8, operands: &[Symbol]) -> Symbol {
        let mut ids: SmallVec<[Id; 3]> = operands.iter().map(|&operand| self.number(operand)).collect();
        if self.running == self.dag.mode || !op.reads_denormal_mode() {
            return Symbol::Bits(self.node(op, width, &ids));
        }
        if !op.is_core() {
            return define(self, op, width, operands);
        }
        let (running, usual) = (self.running, self.dag.mode);
        let flushes = |width: u8, side: Flushing| {
            running.flushing(width) != usual.flushing(width)
                && [Flushing::Always, side].contains(&running.flushing(width))
        };
        let takes_any = matches!(op, Op::DivFma | Op::DivFmaBack);
        for (id, slot) in ids.iter_mut().zip(op.operands()) {
            if slot.is_float() && !takes_any && flushes(self.dag.width(*id), Flushing::Inputs) {
                *id = self.node(Op::Flush, self.dag.width(*id), &[*id]);
            }
        }
        let result = self.node(op, width, &ids);
        let is_flushed = op.is_arithmetic() && flushes(width, Flushing::Results);
        Symbol::Bits(if is_flushed { self.node(Op::Flush, width, &[result]) } else { result })
    }

    /// A minimum, maximum or median, with what the instruction does to signalling NaNs and, before gfx9, to denormals.
    fn extreme(&mut self, op: Op, width: u8, operands: &[Symbol]) -> Symbol {
        let mode = self.running;
        let ids: SmallVec<[Id; 3]> = operands.iter().map(|&operand| self.number(operand)).collect();
        let classes = ids.iter().fold(0, |set, &id| set | self.facts[usize::from(id)].classes());
        let mut result = self.in_mode(op, width, operands);
        if mode.flushes(width) && !self.processor.has(Features::FLUSHING_MIN_MAX) && classes & class::DENORMAL != 0 {
            result = self.unflushed(op, operands, result);
        }
        if mode.ieee && classes & class::SIGNALLING != 0 {
            for &operand in operands {
                result = term!(self, (Select [Class operand class::SIGNALLING.into()] (Canonicalize operand) result));
            }
        }
        result
    }

    /// Flushing keeps order, so the two results differ only where the flushed one is a zero.
    fn unflushed(&mut self, op: Op, operands: &[Symbol], flushed: Symbol) -> Symbol {
        let width = self.width(flushed);
        let raw = match *operands {
            [a, b] => {
                // As signed integers, these are in the order of the floats.
                let top = u64::from(width - 1);
                let [x, y] = [a, b].map(|it| term!(self, (Xor it [And [AShr it top] sign_bit(width) - 1])));
                let a_wins = if op == Op::FMin { term!(self, (Slt x y)) } else { term!(self, (Slt y x)) };
                let [a_is_nan, b_is_nan] = [a, b].map(|it| term!(self, [Class it class::NAN.into()]));
                term!(self, (Select a_is_nan b (Select (Or b_is_nan a_wins) a b)))
            }
            _ => self.unknown(Bank::Vgpr, width),
        };
        term!(self, (Select [Class flushed class::ZERO.into()] raw flushed))
    }
}

impl Domain for Symbolic {
    type Value = Symbol;

    fn width(&self, value: Symbol) -> u8 {
        match value {
            Symbol::Bits(id) => self.dag.width(id),
            Symbol::Mask(Mask { part: MaskPart::Whole, .. }) => self.processor.lanes(),
            Symbol::Mask(_) => 32,
        }
    }

    fn constant(&mut self, width: u8, bits: u64) -> Symbol {
        Symbol::Bits(self.bits(width, bits))
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[Symbol]) -> Symbol {
        let has_mask = operands.iter().any(|operand| matches!(operand, Symbol::Mask(_)));
        if has_mask && let Some(result) = self.on_masks(op, width, operands) {
            return result;
        }
        if self.is_extreme && matches!(op, Op::FMin | Op::FMax | Op::FMed3) {
            return self.extreme(op, width, operands);
        }
        let result = self.in_mode(op, width, operands);
        if op == Op::Clamp && !self.mode.dx10_clamp && self.fidelity == Fidelity::Exact {
            let operand = operands[0];
            return term!(self, (Select [Class operand class::NAN.into()] (Canonicalize operand) result));
        }
        let id = self.number(result);
        // `s_cselect_b64 s[0:1], -1, 0` is a number, and a mask too.
        let is_logic = matches!(op, Op::And | Op::Or | Op::Xor | Op::Select) && width == self.processor.lanes();
        if is_logic && operands[operands.len() - 2..].iter().all(|&operand| self.known_mask(operand).is_some()) {
            let mask = self.lane_by_lane(op, operands);
            self.as_masks.entry(id).or_insert(mask);
        }
        Symbol::Bits(id)
    }
}

impl Wave for Symbolic {
    fn unknown(&mut self, bank: Bank, width: u8) -> Symbol {
        Symbol::Bits(self.garbage(bank, width))
    }

    fn ballot(&mut self, bit: Symbol) -> Symbol {
        Symbol::Mask(Mask { lane: self.number(bit), inactive: Some(false), part: MaskPart::Whole })
    }

    fn lane_bit(&mut self, mask: Symbol) -> Symbol {
        Symbol::Bits(self.mask(mask).lane)
    }

    fn first_lane(&mut self, value: Symbol) -> Symbol {
        let id = self.number(value);
        let facts = self.facts[usize::from(id)];
        if facts.uniform || self.fidelity == Fidelity::Ideal {
            return Symbol::Bits(id);
        }
        // A node of its own, with the same value, carries the assumption.
        let same = Node::new(Op::And, facts.width, &[id, id]);
        let assumed = self.push(same, Facts { uniform: true, ..facts });
        self.assumes_first_lane[usize::from(assumed)] = true;
        Symbol::Bits(assumed)
    }

    fn mode_register(&mut self) -> Option<&mut FloatMode> {
        Some(&mut self.mode)
    }

    fn finish(&mut self) {
        self.running = self.dag.mode;
    }

    fn begin(&mut self, row: &Row) {
        self.running = row.guard.imposed_on(self.mode);
        self.is_extreme = row.has(Traits::QUIET) && self.fidelity == Fidelity::Exact;
    }
}
