//! Finds the candidates of each goal that the roots can reach.

use std::ops::Range;

use smallvec::SmallVec;

use super::Selector;
use super::goals::{Goals, Key};
use super::reads::Reads;
use super::record::{Record, Recorder};
use super::selector::{Feed, Recipe};
use super::truth::{Cuts, all_cuts};
use super::writes::Write;
use crate::cost::Prices;
use crate::egraph::{Bindings, Graph, Trie, View};
use crate::extract::{Candidate, CoverGraph, Goal};
use crate::ir::float::class;
use crate::ir::{Id, Node, Op};
use crate::lower::{Access, Imported};
use crate::pattern::Pattern;
use crate::target::{Bank, Encoding, Inst, Operand, Role, Source, Traits, Use};

/// What choosing a candidate means.
#[derive(Debug, Clone, Copy)]
pub enum Action {
    /// The goal is the instruction's result.
    Execute(Inst<Goal>, &'static Use),
    /// The goal is the instruction's second result.
    ExecuteForFlag(Inst<Goal>),
    /// The goal is the second result of a [`Key::Dual`].
    FlagOf(Goal),
    /// The goal is in the register of this input.
    Input(usize),
    /// The goal is in the registers of another.
    Same(Goal),
    /// The goal is one word of a 64-bit one: 0 is the low word.
    Word(Goal, usize),
    /// The goal is 64 bits wide, and made of these two.
    Pair([Goal; 2]),
}

impl Action {
    pub fn instruction(&self) -> Option<&Inst<Goal>> {
        if let Action::Execute(inst, _) | Action::ExecuteForFlag(inst) = self { Some(inst) } else { None }
    }
}

#[derive(Debug, Clone)]
pub struct Selection {
    pub graph: CoverGraph,
    /// One for each candidate.
    pub actions: Vec<Action>,
    /// One for each goal.
    pub keys: Vec<Key>,
    /// No goal had more candidates than it may keep.
    pub is_whole: bool,
    /// Present if the graph keeps a journal.
    pub record: Option<Box<Record>>,
}

impl Selection {
    /// The goal of an instruction with two results, if the action takes one of them.
    pub fn both_results(&self, action: &Action) -> Option<Goal> {
        let (Action::Same(goal) | Action::FlagOf(goal)) = *action else { return None };
        matches!(self.keys[goal as usize], Key::Dual(_)).then_some(goal)
    }
}

/// An instruction whose second result is a class.
#[derive(Debug, Clone, Copy)]
struct Dual {
    recipe: u16,
    bindings: Bindings,
}

/// The most candidates that a goal keeps, and the most nodes that matching tries at one node.
/// They bound the work on the large classes that a runaway rule makes, and are seldom reached otherwise.
const MAX_CANDIDATES: usize = 64;
const MAX_MATCH_WORK: u64 = 256;

const USUAL_CANDIDATES_PER_NODE: usize = 3;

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
    inputs: &'b [(Bank, u16)],
    pub accesses: &'b [Access],
    duals: Vec<Dual>,
    /// For each dual, its two classes: the class, the dual's number, and whether the class is the flag. Sorted.
    dual_results: Vec<(Id, u32, bool)>,
    /// The goal whose candidates are being found, and where they start.
    current: (Goal, usize),
    candidates: Vec<Candidate>,
    actions: Vec<Action>,
    is_whole: bool,
}

/// `view` shows the rebuilt graph. It is left with extra nodes.
pub fn select(selector: &Selector, cost: &Prices, graph: &Graph, view: &mut View, imported: &Imported) -> Selection {
    view.extend(parts_of_wholes(selector, view));
    let room = view.node_count() * USUAL_CANDIDATES_PER_NODE;
    let mut builder = Builder {
        selector,
        graph,
        view,
        cost,
        goals: Goals::new(view.id_limit()),
        record: Recorder::new(graph.journal(), view),
        is_plain: (0..view.id_limit()).map(|class| super::reads::is_plain(view, class.into())).collect(),
        cuts: selector.truth_table.map(|_| all_cuts(view)).unwrap_or_default(),
        shared_words: super::constants::shared_words(selector.processor, view),
        inputs: &imported.inputs,
        accesses: &imported.accesses,
        keeps_denormals: graph.min_max_hazards(32) & class::DENORMAL != 0,
        duals: Vec::new(),
        dual_results: Vec::new(),
        current: (0, 0),
        candidates: Vec::with_capacity(room),
        actions: Vec::with_capacity(room),
        is_whole: true,
    };
    builder.find_duals();
    let last_access = imported.accesses.last().map(|access| (access.class, Bank::Vgpr));
    let roots = imported.roots.iter().map(|root| (root.class, root.register.0)).chain(last_access);
    let roots: Vec<Goal> = roots.map(|(class, bank)| builder.goal(graph.find(class), bank)).collect();

    let ranges = builder.expand_from(&roots);
    let Builder { candidates, actions, goals, is_whole, record: Recorder(record), .. } = builder;
    Selection { graph: CoverGraph { goals: ranges, candidates, roots }, actions, keys: goals.keys, is_whole, record }
}

/// Nodes which say that a value can be had from a wider one that one instruction may compute.
fn parts_of_wholes(selector: &Selector, view: &View) -> Vec<(Id, Node)> {
    let mut parts = Vec::new();
    for whole in view.ids().filter(|&id| view.has(id, Op::Pair.bit() | Op::ZExt.bit() | Op::SExt.bit())) {
        let (facts, nodes) = (view.facts(whole), view.nodes(whole));
        let has_instruction = |node: &Node| selector.tries[Bank::Vgpr as usize].starts_with(node.op, 64);
        if facts.width == 32 || facts.uniform || nodes.iter().any(has_instruction) {
            for node in
                nodes.iter().filter(|node| matches!(node.op, Op::Pair | Op::ZExt | Op::SExt) && view.width(node[0]) > 1)
            {
                let halves = node.operands().iter().zip([Op::Trunc, Op::Hi]);
                parts.extend(halves.map(|(&part, op)| (part, Node::new(op, facts.width / 2, &[whole]))));
            }
        }
    }
    parts
}

impl<'b> Builder<'b> {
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

    fn find_duals(&mut self) {
        let (view, selector) = (self.view, self.selector);
        for flag in view.ids().filter(|&id| view.width(id) == 1) {
            self.for_each_match(&selector.flags, flag, |this, recipe, bindings| {
                let Use { pattern, term, .. } = selector.recipes[usize::from(recipe)].using;
                let value = this.class_of(pattern, *term, bindings);
                // A borrow without its difference is better had from a compare.
                let is_borrow = pattern[*term].op == Op::Sub;
                if value.is_some() || !is_borrow {
                    let number = this.duals.len() as u32;
                    this.duals.push(Dual { recipe, bindings: *bindings });
                    this.dual_results
                        .extend(value.map(|value| (value, number, false)).into_iter().chain([(flag, number, true)]));
                }
            });
        }
        self.dual_results.sort_unstable();
    }

    /// Finds the candidates of each goal that the roots can reach, and returns where those of each goal lie.
    fn expand_from(&mut self, roots: &[Goal]) -> Vec<Range<u32>> {
        let mut ranges = Vec::with_capacity(self.view.node_count());
        let mut pending = Vec::with_capacity(self.view.node_count());
        roots.iter().for_each(|&root| self.goals.reach(root, &mut pending));
        while let Some(goal) = pending.pop() {
            let start = self.candidates.len();
            self.current = (goal, start);
            self.expand(goal);
            ranges.resize(self.goals.keys.len(), 0..0);
            ranges[goal as usize] = start as u32..self.candidates.len() as u32;
            for candidate in &self.candidates[start..] {
                candidate.reads().iter().for_each(|&read| self.goals.reach(read, &mut pending));
            }
        }
        ranges
    }

    /// The class of a term of a pattern, if the graph has it.
    fn class_of(&self, pattern: &Pattern, term: Id, bindings: &Bindings) -> Option<Id> {
        let node = &pattern[term];
        if node.op == Op::Input {
            return Some(bindings[node.payload() as usize]);
        }
        let operands = node.operands().iter().map(|&operand| self.class_of(pattern, operand, bindings));
        let operands: SmallVec<[Id; 3]> = operands.collect::<Option<_>>()?;
        self.graph.lookup(Node::new(node.op, node.width, &operands))
    }

    fn expand(&mut self, goal: Goal) {
        match self.goals.keys[goal as usize] {
            Key::Class(class, bank) => self.class_candidates(class, bank),
            Key::Constant { bits, width, bank } => self.constant_candidates(bits, width, bank),
            Key::Unflushed(class) => self.unflushed_candidates(class),
            Key::Dual(number) => {
                let Dual { recipe, bindings } = self.duals[number as usize];
                self.record.enter(None, &bindings);
                self.instantiate(recipe, &bindings, Write::WHOLE);
                self.record.leave();
            }
        }
    }

    fn class_candidates(&mut self, class: Id, bank: Bank) {
        let (view, selector) = (self.view, self.selector);
        // A divergent result that a shader returns in an SGPR can only be read from the first lane.
        if self.can_live_in(class, bank) {
            self.free_candidates(class, bank);
            self.for_each_match(&selector.tries[bank as usize], class, |this, recipe, bindings| {
                this.instantiate(recipe, bindings, Write::WHOLE);
            });
            self.dual_candidates(class, bank);
        }
        if bank == Bank::Vgpr {
            self.partial_write_candidates(class);
            self.packed_candidates(class);
            self.truth_table_candidates(class);
            if view.has(class, Op::Load.bit()) {
                self.access_candidates(class);
            }
            self.flush_candidate(class);
        }
        if bank != Bank::Vgpr || view.facts(class).uniform {
            self.move_candidates(class, bank, Write::WHOLE);
        }
        if bank == Bank::Scc {
            let mask = Source::Register(Bank::Sgpr, self.goal(class, Bank::Sgpr));
            let inst =
                Inst::new(selector.processor.table().playing(Role::LaneTest), &[mask.into(), Source::Exec.into()]);
            self.offer(Candidate::new(self.cost.instruction(&inst, Encoding::Short), inst.reads()), || {
                Action::ExecuteForFlag(inst)
            });
        }
    }

    /// Whether `canonicalize` would leave the class as it is.
    pub fn is_canonical(&self, class: Id) -> bool {
        let flushed = if self.graph.mode().may_flush(self.view.width(class)) { class::DENORMAL } else { 0 };
        self.view.facts(class).classes() & (class::SIGNALLING | flushed) == 0
    }

    /// Candidates that need no instruction.
    fn free_candidates(&mut self, class: Id, bank: Bank) {
        const FREE: u128 = Op::Input.bit() | Op::Trunc.bit() | Op::Hi.bit() | Op::Pair.bit() | Op::Canonicalize.bit();
        let view = self.view;

        for node in view.nodes(class).iter().filter(|node| node.op.bit() & FREE != 0) {
            if !node.operands().iter().all(|&operand| self.can_live_in(operand, bank)) {
                continue;
            }
            let action = match (node.op, node.width) {
                (Op::Input, _) if self.inputs[node.payload() as usize].0 == bank => {
                    Action::Input(node.payload() as usize)
                }
                (Op::Trunc, 16) => Action::Same(self.goal(node[0], bank)),
                (Op::Trunc | Op::Hi, 32) => Action::Word(self.goal(node[0], bank), usize::from(node.op == Op::Hi)),
                (Op::Pair, 64) => Action::Pair([node[0], node[1]].map(|half| self.goal(half, bank))),
                (Op::Canonicalize, _) if self.is_canonical(node[0]) => Action::Same(self.goal(node[0], bank)),
                _ => continue,
            };
            self.record.pass(class, node);
            self.offer_free(action);
        }
    }

    fn dual_candidates(&mut self, class: Id, bank: Bank) {
        let first = self.dual_results.partition_point(|&(id, ..)| id < class);
        for index in first..self.dual_results.len() {
            let (id, number, is_flag) = self.dual_results[index];
            if id != class {
                break;
            }
            let row = self.selector.recipes[usize::from(self.duals[number as usize].recipe)].row;
            let flag_bank = if row.form.is_scalar() { Bank::Scc } else { Bank::Sgpr };
            if bank == if is_flag { flag_bank } else { row.result_bank() } {
                let both = self.goals.number(Key::Dual(number));
                self.offer_free(if is_flag { Action::FlagOf(both) } else { Action::Same(both) });
            }
        }
    }

    /// Moves of the class from wherever else it can be read.
    pub fn move_candidates(&mut self, class: Id, bank: Bank, write: Write) {
        let selector = self.selector;
        for &recipe in &selector.moves[bank as usize] {
            if selector.recipes[usize::from(recipe)].width() == self.view.width(class) {
                self.instantiate(recipe, &[class; _], write);
            }
        }
    }

    /// Offers a recipe with every way of reading its operands.
    pub fn instantiate(&mut self, recipe: u16, bindings: &Bindings, write: Write) {
        let recipe = &self.selector.recipes[usize::from(recipe)];
        let row = recipe.row;
        // Most operands can be read in only one way, and then the encoding is known already.
        if let Some((plain, encoding)) = &recipe.plain
            && write == Write::WHOLE
            && !self.keeps_denormals
            && !row.has(Traits::READS_VCC)
            && plain
                .read_slots()
                .iter()
                .all(|slot| slot.is_none_or(|variable| self.is_plain[usize::from(bindings[variable])]))
        {
            if recipe.is_swapped(bindings) {
                return;
            }
            let view = self.view;
            let bank = |class: Id| if view.width(class) == 1 { Bank::Sgpr } else { Bank::Vgpr };
            let inst =
                plain.map(|variable| self.goals.number(Key::Class(bindings[variable], bank(bindings[variable]))));
            return self.offer_encoded(&inst, recipe.using, *encoding);
        }
        let mut ways: [Reads; 3] = Default::default();
        for (index, (&feed, ways)) in recipe.feeds.iter().zip(&mut ways).enumerate() {
            match feed {
                Feed::Variable { number, negated } => self.class_reads(row, index, bindings[number], negated, ways),
                Feed::Constant(bits) => self.constant_reads(row, index, bits, row.operands[index].width(), ways),
            }
            if self.keeps_denormals
                && let Feed::Variable { number, negated: false } = feed
            {
                self.unflushed_reads(row, index, bindings[number], ways);
            }
            if ways.is_empty() {
                return;
            }
        }
        let implied_mask = row.has(Traits::READS_VCC).then(|| self.goal(bindings[row.operands.len()], Bank::Sgpr));
        self.offer_all(recipe, &ways, write.implying(implied_mask));
    }

    /// Offers the recipe with each combination of the given operands.
    pub fn offer_all(&mut self, recipe: &Recipe, ways: &[Reads; 3], write: Write) {
        let mut inst = Inst::new(recipe.row, &[]);
        write.apply(&mut inst);
        self.offer_with_operands(inst, recipe.using, ways);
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
        if let Some(encoding) = inst.encoding(self.selector.processor, true) {
            self.offer_encoded(inst, using, encoding);
        }
    }

    #[inline]
    fn offer_encoded(&mut self, inst: &Inst<Goal>, using: &'static Use, encoding: Encoding) {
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
