//! The cover graph as it grows: its goals, and the candidates that are worth keeping.

use smallvec::SmallVec;

use super::cuts::Cuts;
use super::goals::{Goals, Key};
use super::record::Recorder;
use super::selection::Action;
use super::selector::{Recipe, Selector};
use crate::cost::Prices;
use crate::egraph::{Bindings, Graph, Trie, View};
use crate::extract::{Candidate, Goal};
use crate::ir::float::class;
use crate::ir::{Id, Op};
use crate::lower::Access;
use crate::target::{Bank, Encoding, Inst, Operand, Source, Traits, Use};

/// The most candidates that a goal keeps, and the most nodes that matching tries at one node.
/// They bound the work on the large classes that a runaway rule makes, and are seldom reached otherwise.
const MAX_CANDIDATES: usize = 64;

const MAX_MATCH_WORK: u64 = 256;

pub(super) type Reads = SmallVec<[Operand<Goal>; 8]>;

/// An instruction whose second result is a class.
#[derive(Debug, Clone, Copy)]
pub(super) struct TwoResults {
    pub recipe: u16,
    pub bindings: Bindings,
}

pub(super) struct Builder<'b> {
    pub selector: &'b Selector,
    pub graph: &'b Graph<'b>,
    pub view: &'b View,
    pub cost: &'b Prices,
    pub goals: Goals,
    pub record: Recorder,
    /// The f32 minimum and maximum instructions keep denormals that the mode flushes.
    pub keeps_denormals: bool,
    pub shared_words: Vec<u32>,
    /// By class: whether its own register is the only way for the vector unit to read it.
    pub is_plain: Vec<bool>,
    /// By class, where an instruction takes a truth table.
    pub cuts: Vec<Cuts>,
    pub inputs: &'b [(Bank, u16)],
    pub accesses: &'b [Access],
    pub with_two_results: Vec<TwoResults>,
    /// The two classes of each of those: the class, the instruction's number, and whether the class is the flag. Sorted.
    pub result_classes: Vec<(Id, u32, bool)>,
    /// The goal whose candidates are being found, and where they start.
    pub current: (Goal, usize),
    pub candidates: Vec<Candidate>,
    pub actions: Vec<Action>,
    pub is_whole: bool,
}

impl Builder<'_> {
    #[inline]
    pub fn goal(&mut self, class: Id, bank: Bank) -> Goal {
        let key = match self.view.constant(class) {
            Some(bits) => Key::Constant { bits, width: self.view.width(class), bank },
            None => Key::Class(class, bank),
        };
        self.goals.number(key)
    }

    /// Whether a class can be in a bank: scalar registers hold only uniform values and lane masks.
    #[inline]
    pub fn can_live_in(&self, class: Id, bank: Bank) -> bool {
        let facts = self.view.facts(class);
        match bank {
            Bank::Vgpr => facts.width > 1,
            Bank::Sgpr => facts.uniform || facts.width == 1,
            Bank::Scc => facts.uniform && facts.width == 1,
        }
    }

    /// Calls `found` for each recipe of a trie that computes the class.
    #[inline]
    pub fn for_each_match(&mut self, trie: &Trie, class: Id, mut found: impl FnMut(&mut Self, u16, &Bindings)) {
        let (view, selector) = (self.view, self.selector);
        for node in view.nodes(class).iter().filter(|node| node.op.arity() > 0) {
            trie.search(view, node, true, &mut { MAX_MATCH_WORK }, &mut |number, bindings| {
                let recipe = &selector.recipes[number as usize];
                if !recipe.is_mirror_image(bindings) && self.is_usable(recipe, bindings) {
                    self.record.enter(Some(class), bindings);
                    found(self, number as u16, bindings);
                    self.record.leave();
                }
            });
        }
    }

    /// Whether the goal whose candidates are being found is a [`Key::Unflushed`].
    pub fn is_unflushed(&self) -> bool {
        matches!(self.goals.keys.get(self.current.0 as usize), Some(Key::Unflushed(_)))
    }

    fn is_usable(&self, recipe: &Recipe, bindings: &Bindings) -> bool {
        let row = recipe.row;
        // These two are what the instructions do with a signalling NaN, but only where they mind one.
        let takes_signals = matches!(recipe.using.pattern[recipe.using.term].op, Op::FMinIeee | Op::FMaxIeee);
        if takes_signals && !(self.graph.mode().ieee && row.has(Traits::QUIET)) {
            return false;
        }
        let is_mishandled = |&id: &Id| {
            let harmless = if self.is_unflushed() { class::DENORMAL } else { 0 };
            let harmless = harmless | if takes_signals { class::SIGNALLING } else { 0 };
            self.view.facts(id).classes() & self.graph.min_max_hazards(self.view.width(id)) & !harmless != 0
        };
        row.guard.admits_mode(self.graph.mode())
            && !(row.has(Traits::QUIET) && bindings[..row.operands.len()].iter().any(is_mishandled))
    }

    /// Whether `canonicalize` would leave the class as it is.
    pub fn is_canonical(&self, class: Id) -> bool {
        let flushed = if self.graph.mode().may_flush(self.view.width(class)) { class::DENORMAL } else { 0 };
        self.view.facts(class).classes() & (class::SIGNALLING | flushed) == 0
    }

    #[inline]
    pub fn offer_with_operands(&mut self, mut inst: Inst<Goal>, using: &'static Use, ways: &[Reads; 3]) {
        let (unused, arity) = ([Operand::from(Source::Exec)], using.operands.len());
        let [first, second, third] = [0, 1, 2].map(|index| if index < arity { &ways[index][..] } else { &unused });
        for &a in first {
            for &b in second {
                for &c in third {
                    inst.set_operands([a, b, c]);
                    self.offer_instruction(&inst, using);
                }
            }
        }
    }

    #[inline]
    pub fn offer_instruction(&mut self, inst: &Inst<Goal>, using: &'static Use) {
        if let Some(encoding) = inst.encoding_with_vcc(self.selector.processor) {
            self.offer_encoded(inst, using, encoding);
        }
    }

    #[inline]
    pub fn offer_encoded(&mut self, inst: &Inst<Goal>, using: &'static Use, encoding: Encoding) {
        let may_copy = inst.preserved.is_some() || inst.row.tied.is_some() || inst.row.reads_low_word(using);
        let cost = self.cost.instruction(inst, encoding) + u32::from(may_copy) * self.cost.possible_copy();
        self.offer(Candidate::of(cost, inst.read_slots()), || Action::Execute(*inst, using));
    }

    pub fn offer_free(&mut self, action: Action) {
        let candidate = match action {
            Action::Pair(halves) => Candidate::new(self.cost.possible_copy(), halves),
            // It stands in an odd register, where few readers and results want it.
            Action::Word(pair, 1) => Candidate::new(self.cost.possible_copy(), [pair]),
            Action::Same(other) | Action::Word(other, _) | Action::FlagOf(other) => Candidate::new(0, [other]),
            _ => Candidate::new(0, []),
        };
        self.offer(candidate, || action);
    }

    /// Adds a candidate to the current goal, unless another is as good, and drops those that it is as good as.
    #[inline]
    pub fn offer(&mut self, candidate: Candidate, action: impl FnOnce() -> Action) {
        let (goal, start) = self.current;
        if candidate.has_read(goal) {
            return;
        }
        let mut beats_any = false;
        for known in &self.candidates[start..] {
            if known.dominates(&candidate) {
                return;
            }
            beats_any |= candidate.dominates(known);
        }
        if beats_any {
            self.drop_dominated(&candidate);
        }
        if self.candidates.len() - start < MAX_CANDIDATES {
            self.record.keep(goal, &candidate);
            self.candidates.push(candidate);
            self.actions.push(action());
        } else {
            self.is_whole = false;
        }
    }

    fn drop_dominated(&mut self, by: &Candidate) {
        for index in (self.current.1..self.candidates.len()).rev() {
            if by.dominates(&self.candidates[index]) {
                self.candidates.swap_remove(index);
                self.actions.swap_remove(index);
            }
        }
    }
}
