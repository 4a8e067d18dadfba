//! What the original steps compute, as a DAG.
//!
//! The meaning is the hardware's. A step that no operator describes exactly is *kept*: its operands are results of
//! the DAG, and its results are inputs.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Context;
use super::program::{RegisterUse, StepWork};
use super::read::Original;
use crate::analysis::{Facts, Transfer};
use crate::emit::{Unit, Words};
use crate::ir::float::{Flushing, class};
use crate::ir::{Dag, Domain, Extension, FloatMode, Id, Op, Output, Scalar};
use crate::machine::{Fidelity, Symbol, Symbolic};
use crate::rewrite::flow::{Halves, is_exact, lane_use};
use crate::target::{Bank, Features, Field, Inst, Kind, Outcome, Placed, Processor, Source, Traits};

/// A node, and the units that hold just what is needed of it. Any other units with that value could stand in.
#[derive(Debug, Clone, Copy)]
pub struct Holding {
    pub node: Id,
    pub words: Words,
}

#[derive(Debug)]
pub struct LiftedBlock {
    /// Each output is one lane.
    pub dag: Dag,
    /// The units of each input, and the bank of each output.
    pub inputs: Vec<Words>,
    pub output_banks: Vec<Bank>,
    /// What the lifted steps write, in order. A pair comes before its words.
    pub holdings: Vec<Holding>,
    /// The 64-bit values that the original has in neighbouring registers.
    pub pairs: Vec<Id>,
    /// By position.
    pub is_lifted: Vec<bool>,
}

#[derive(Debug, Clone, Copy)]
enum RegisterMeaning {
    /// A word, or SCC.
    Bits(Symbol),
    /// A word of a lane mask that has zeros for the inactive lanes.
    Mask { lane: Symbol, words: Words },
}

struct Lifter<'l> {
    original: &'l Original,
    processor: &'static Processor,
    mode: Option<FloatMode>,
    terms: Symbolic,
    /// By unit, for those that lifted steps write.
    meanings: Vec<Option<RegisterMeaning>>,
    /// By unit: the node that must be computed if a kept step reads it.
    needs: Vec<Option<Id>>,
    /// By its units and whether it is read as a mask.
    known_inputs: FxHashMap<(Words, bool), Symbol>,
    lifted: LiftedBlock,
}

pub fn lift(original: &Original, context: &Context) -> LiftedBlock {
    let program = &original.program;
    let unknown = FloatMode::default().with_flushing(32, Flushing::Dynamic).with_flushing(64, Flushing::Dynamic);
    let dag = Dag { mode: context.entry.mode.unwrap_or(unknown), ..Dag::default() };
    let mut lifter = Lifter {
        original,
        processor: context.processor,
        mode: context.entry.mode,
        terms: Symbolic::new(dag, context.processor, Fidelity::Ideal),
        meanings: vec![None; program.values.len()],
        needs: vec![None; program.values.len()],
        known_inputs: FxHashMap::default(),
        lifted: LiftedBlock {
            dag: Dag::default(),
            inputs: Vec::new(),
            output_banks: Vec::new(),
            holdings: Vec::new(),
            pairs: Vec::new(),
            is_lifted: Vec::new(),
        },
    };
    for (step, placed) in original.placed.iter().enumerate() {
        let is_lifted = placed.is_some_and(|placed| lifter.step(step, &placed).is_some());
        if !is_lifted {
            program.read_units(step).for_each(|unit| lifter.require(unit));
        }
        lifter.lifted.is_lifted.push(is_lifted);
    }
    LiftedBlock { dag: lifter.terms.dag, ..lifter.lifted }
}

impl Lifter<'_> {
    /// Makes a unit's value a result of the DAG, if the DAG computes it.
    fn require(&mut self, unit: Unit) {
        let Some(node) = self.needs[unit as usize].take() else { return };
        let element = Scalar::int(self.terms.dag.width(node));
        self.terms.dag.outputs.push(Output { element, extension: Extension::Garbage, lanes: vec![Some(node)] });
        self.lifted.output_banks.push(self.original.program.value(unit).bank);
    }

    fn input(&mut self, words: Words, facts: Facts) -> Symbol {
        let key = (words, facts.width == 1);
        if let Some(&known) = self.known_inputs.get(&key) {
            return known;
        }
        words.units().iter().for_each(|&unit| self.require(unit));
        let input = self.terms.input(facts);
        self.lifted.inputs.push(words);
        self.known_inputs.insert(key, input);
        input
    }

    fn bits(&mut self, unit: Unit) -> Symbol {
        if let Some(RegisterMeaning::Bits(bits)) = self.meanings[unit as usize] {
            return bits;
        }
        match self.original.facts[unit as usize] {
            facts if facts.is_constant() => self.terms.constant(facts.width, facts.ones),
            facts => self.input(Words::of(unit, None), facts),
        }
    }

    fn number(&mut self, words: Words) -> Symbol {
        let &[low, high] = words.units() else { return self.bits(words.first()) };
        let halves = [self.bits(low), self.bits(high)];
        let pair = self.terms.apply(Op::Pair, 64, &halves);
        self.lifted.pairs.push(self.terms.number(pair));
        pair
    }

    fn lifted_mask(&self, words: Words) -> Option<Symbol> {
        match self.meanings[words.first() as usize]? {
            RegisterMeaning::Mask { lane, words: whole } if whole == words => Some(lane),
            _ => None,
        }
    }

    /// The active lanes' bits of an operand that is a lane mask.
    fn lane(&mut self, source: Source<Words>) -> Option<Symbol> {
        Some(match source {
            Source::Register(Bank::Scc, words) => self.bits(words.first()),
            Source::Register(_, words) => {
                self.lifted_mask(words).unwrap_or_else(|| self.input(words, Facts::unknown(1)))
            }
            Source::Exec => self.terms.constant(1, 1),
            _ => self.terms.constant(1, uniform_bit(source)?.ones),
        })
    }

    /// `None` if the step must be kept.
    fn step(&mut self, step: usize, placed: &Placed) -> Option<()> {
        let program = &self.original.program;
        let StepWork::Compute { inst, tied } = program.steps[step].work else { return None };
        let reads = program.reads(step);
        let inst = inst.map(|site| reads[site].words);
        let [result, flag] = [0, 1].map(|index| program.writes(step)[index]);
        let row = inst.row;
        let is_flag_read = self.is_read(flag);
        if !is_exact(placed, self.mode)
            || !is_liftable(&inst)
            || (is_flag_read && row.result != Kind::Scc && row.flag.is_none())
        {
            return None;
        }
        let is_mask = |source: Source<Words>| match source {
            Source::Register(_, words) => words
                .units()
                .iter()
                .any(|&unit| matches!(self.meanings[unit as usize], Some(RegisterMeaning::Mask { .. }))),
            source => source == Source::Exec,
        };
        let operands = inst.operands().iter().zip(&row.operands);
        if operands.clone().any(|(operand, &kind)| kind != Kind::Mask && is_mask(operand.source)) {
            return if is_flag_read { None } else { self.mask_logic(&inst, result) };
        }

        let mut registers = SmallVec::<[Option<Symbol>; 3]>::new();
        for (operand, &kind) in operands {
            registers.push(match operand.source {
                source if kind == Kind::Mask => Some(self.lane(source)?),
                source => source.register().map(|words| self.number(words)),
            });
        }
        let is_partial = Halves::replaced_by(placed) != Halves::all() && row.result_bank() == Bank::Vgpr;
        let passes_on = is_partial && !Halves::replaced_by(placed).contains(self.demand(result));
        let old = tied.filter(|_| passes_on).map(|site| self.bits(reads[site].words.first()));
        let outcome = self.execute(inst, placed, &registers, old)?;

        match row.result {
            Kind::Scc => self.hold_bits(flag, outcome.result),
            Kind::Mask => self.hold_mask(result, outcome.result),
            _ if row.registers(row.result) == 2 => self.hold_pair(result, outcome.result),
            _ => {
                // A half that is dead is not passed on, so the word is exact only in the others.
                let is_whole = !is_partial || (Halves::replaced_by(placed) | self.demand(result)).is_all();
                self.hold_word(result, outcome.result, if is_whole { Halves::all() } else { self.demand(result) });
            }
        }
        match outcome.flag.filter(|_| is_flag_read) {
            Some(bit) if row.writes_carry() => self.hold_mask(flag, bit),
            Some(bit) => self.hold_bits(flag, bit),
            None => {}
        }
        Some(())
    }

    fn demand(&self, site: RegisterUse) -> Halves {
        site.words.units().iter().map(|&unit| self.original.demand[unit as usize]).collect()
    }

    fn is_read(&self, site: RegisterUse) -> bool {
        !self.demand(site).is_empty()
    }

    /// `old` is the destination's value, where a part of it lives on.
    fn execute(
        &mut self,
        mut inst: Inst<Words>,
        placed: &Placed,
        registers: &[Option<Symbol>],
        old: Option<Symbol>,
    ) -> Option<Outcome<Symbol>> {
        // The rules know halves as pairs.
        let half = match inst.field {
            Field::Word(index) => Some(index),
            _ => placed.keeps_high_half().then_some(0),
        };
        if half.is_some() {
            inst.field = Field::Dword;
        }
        let mut exact = ExactTerms {
            terms: &mut self.terms,
            is_extreme: inst.row.has(Traits::QUIET),
            flushes_extremes: self.processor.has(Features::FLUSHING_MIN_MAX),
            has_failed: false,
        };
        let mut outcome = inst.execute(&mut exact, &inst.row.meaning, registers, old);
        if exact.has_failed {
            return None;
        }
        if let Some(half) = half {
            let d = &mut self.terms;
            let new = d.resize(outcome.result, 16);
            let rest = old.map(|old| d.apply([Op::Hi, Op::Trunc][usize::from(half)], 16, &[old]));
            outcome.result = match (half, rest) {
                (0, None) => new,
                (0, Some(high)) => d.apply(Op::Pair, 32, &[new, high]),
                (_, low) => {
                    let low = low.unwrap_or_else(|| d.constant(16, 0));
                    d.apply(Op::Pair, 32, &[low, new])
                }
            };
        }
        Some(outcome)
    }

    /// Scalar logic on lane masks is lifted where its result has zeros for the inactive lanes, as a compare's has.
    fn mask_logic(&mut self, inst: &Inst<Words>, result: RegisterUse) -> Option<()> {
        let using = lane_use(inst.row)?;
        let inactive = |source: Source<Words>| match source {
            Source::Register(_, words) if self.lifted_mask(words).is_none() => Some(Facts::unknown(1)),
            Source::Register(..) | Source::Exec => Some(Facts::constant(1, 0)),
            _ => uniform_bit(source),
        };
        let others: SmallVec<[_; 3]> = inst.operands().iter().map(|operand| inactive(operand.source)).collect();
        if others.contains(&None)
            || inst.execute(&mut Transfer(FloatMode::default()), using, &others, None).result.max() != 0
        {
            return None;
        }
        let lanes: SmallVec<[_; 3]> = inst.operands().iter().map(|operand| self.lane(operand.source)).collect();
        let lane = inst.execute(&mut self.terms, using, &lanes, None).result;
        self.hold_mask(result, lane);
        Some(())
    }

    fn hold(&mut self, words: Words, value: Symbol) {
        let node = self.terms.number(value);
        self.lifted.holdings.push(Holding { node, words });
        words.units().iter().for_each(|&unit| self.needs[unit as usize] = Some(node));
    }

    fn hold_bits(&mut self, site: RegisterUse, bits: Symbol) {
        site.words.units().iter().for_each(|&unit| self.meanings[unit as usize] = Some(RegisterMeaning::Bits(bits)));
        if self.is_read(site) {
            self.hold(site.words, bits);
        }
    }

    fn hold_mask(&mut self, site: RegisterUse, lane: Symbol) {
        let words = site.words;
        words
            .units()
            .iter()
            .for_each(|&unit| self.meanings[unit as usize] = Some(RegisterMeaning::Mask { lane, words }));
        if self.is_read(site) {
            self.hold(words, lane);
        }
    }

    fn hold_pair(&mut self, site: RegisterUse, value: Symbol) {
        if self.is_read(site) {
            self.hold(site.words, value);
        }
        for (&unit, op) in site.words.units().iter().zip([Op::Trunc, Op::Hi]) {
            let word = self.terms.apply(op, 32, &[value]);
            self.needs[unit as usize] = None;
            self.hold_bits(RegisterUse::free(Words::of(unit, None)), word);
        }
    }

    fn hold_word(&mut self, site: RegisterUse, value: Symbol, exact: Halves) {
        let Some(&unit) = site.words.units().first() else { return };
        let word = self.terms.resize(value, 32);
        self.meanings[unit as usize] = Some(RegisterMeaning::Bits(word));
        if self.demand(site) == Halves::LOW {
            let low = self.terms.resize(word, 16);
            self.hold(site.words, low);
        } else if self.is_read(site) && exact.is_all() {
            self.hold(site.words, word);
        }
    }
}

/// The bit that a constant lane mask has for every lane.
fn uniform_bit<R: Copy>(source: Source<R>) -> Option<Facts> {
    source.constant(Kind::B64).filter(|&bits| bits == 0 || bits == u64::MAX).map(|bits| Facts::constant(1, bits & 1))
}

/// An operator that only other compilers' instructions compute could not be selected again. Nor is it worth the time
/// to lift a long definition.
fn is_liftable(inst: &Inst<Words>) -> bool {
    const LONGEST_DEFINITION: usize = 12;
    let row = inst.row;
    let nodes = &row.meaning.pattern.nodes[..=usize::from(row.meaning.term)];
    !row.has(Traits::UNSELECTED) || (nodes.len() <= LONGEST_DEFINITION && !nodes.iter().any(|node| node.op.is_opaque()))
}

/// Builds one instruction's terms, and notes where the hardware's minimum or maximum is not the operator's.
struct ExactTerms<'e> {
    terms: &'e mut Symbolic,
    is_extreme: bool,
    flushes_extremes: bool,
    has_failed: bool,
}

impl Domain for ExactTerms<'_> {
    type Value = Symbol;

    fn width(&self, value: Symbol) -> u8 {
        self.terms.width(value)
    }

    fn constant(&mut self, width: u8, bits: u64) -> Symbol {
        self.terms.constant(width, bits)
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[Symbol]) -> Symbol {
        if self.is_extreme && matches!(op, Op::FMin | Op::FMax | Op::FMed3) {
            let mode = self.terms.dag.mode;
            let keeps_denormals = mode.flushes(width) && !self.flushes_extremes;
            if mode.ieee && !keeps_denormals && operands.iter().all(|&operand| operand == operands[0]) {
                return self.terms.op(Op::Canonicalize, [operands[0]]);
            }
            let mishandled = class::SIGNALLING | if keeps_denormals { class::DENORMAL } else { 0 };
            self.has_failed |= operands.iter().any(|&operand| self.terms.facts(operand).classes() & mishandled != 0);
        }
        self.terms.apply(op, width, operands)
    }
}
