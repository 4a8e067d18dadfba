//! Finds the candidates of each goal that the roots can reach.

use std::ops::Range;

use smallvec::SmallVec;

use super::builder::{Builder, TwoResults};
use super::cuts::all_cuts;
use super::forms::is_plain;
use super::goals::{Goals, Key};
use super::instantiate::Write;
use super::record::Recorder;
use super::selection::{Action, Selection};
use super::selector::Selector;
use crate::cost::Prices;
use crate::egraph::{Bindings, Graph, View};
use crate::extract::{Candidate, CoverGraph, Goal};
use crate::ir::float::class;
use crate::ir::{Id, Node, Op};
use crate::lower::{Imported, Root};
use crate::pattern::Pattern;
use crate::target::{Bank, Encoding, Inst, Role, Source, Use};

const USUAL_CANDIDATES_PER_NODE: usize = 3;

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
        is_plain: (0..view.id_limit()).map(|class| is_plain(view, class.into())).collect(),
        cuts: selector.truth_table.map(|_| all_cuts(view)).unwrap_or_default(),
        shared_words: super::constants::shared_words(selector.processor, view),
        inputs: &imported.inputs,
        accesses: &imported.accesses,
        keeps_denormals: graph.min_max_hazards(32) & class::DENORMAL != 0,
        with_two_results: Vec::new(),
        result_classes: Vec::new(),
        current: (0, 0),
        candidates: Vec::with_capacity(room),
        actions: Vec::with_capacity(room),
        is_whole: true,
    };
    builder.find_two_results();
    let mut roots: Vec<Goal> = imported.roots.iter().map(|root| builder.root_goal(root)).collect();
    roots.extend(imported.accesses.last().map(|access| builder.goal(graph.find(access.class), Bank::Vgpr)));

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

impl Builder<'_> {
    fn root_goal(&mut self, root: &Root) -> Goal {
        let (class, bank) = (self.graph.find(root.class), root.register.0);
        if let (Some(bits), Some((whole, index))) = (self.view.constant(class), root.word_of) {
            let whole = self.graph.find(whole);
            if self.view.constant(whole).is_none() && self.can_live_in(whole, bank) {
                return self.goals.number(Key::ConstantWord { bits, bank, whole, index });
            }
        }
        self.goal(class, bank)
    }

    fn find_two_results(&mut self) {
        let (view, selector) = (self.view, self.selector);
        for flag in view.ids().filter(|&id| view.width(id) == 1) {
            self.for_each_match(&selector.flags, flag, |this, recipe, bindings| {
                let Use { pattern, term, .. } = selector.recipes[usize::from(recipe)].using;
                let value = this.class_of(pattern, *term, bindings);
                // A borrow without its difference is better had from a compare.
                let is_borrow = pattern[*term].op == Op::Sub;
                if value.is_some() || !is_borrow {
                    let number = this.with_two_results.len() as u32;
                    this.with_two_results.push(TwoResults { recipe, bindings: *bindings });
                    this.result_classes
                        .extend(value.map(|value| (value, number, false)).into_iter().chain([(flag, number, true)]));
                }
            });
        }
        self.result_classes.sort_unstable();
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
            Key::ConstantWord { bits, bank, whole, index } => {
                let alone = self.goals.number(Key::Constant { bits, width: 32, bank });
                let whole = self.goal(whole, bank);
                self.offer_free(Action::Same(alone));
                self.offer_free(Action::Word(whole, index.into()));
            }
            Key::Unflushed(class) => self.unflushed_candidates(class),
            Key::TwoResults(number) => {
                let TwoResults { recipe, bindings } = self.with_two_results[number as usize];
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
            self.either_result_candidates(class, bank);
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

    fn either_result_candidates(&mut self, class: Id, bank: Bank) {
        let first = self.result_classes.partition_point(|&(id, ..)| id < class);
        for index in first..self.result_classes.len() {
            let (id, number, is_flag) = self.result_classes[index];
            if id != class {
                break;
            }
            let row = self.selector.recipes[usize::from(self.with_two_results[number as usize].recipe)].row;
            let flag_bank = if row.form.is_scalar() { Bank::Scc } else { Bank::Sgpr };
            if bank == if is_flag { flag_bank } else { row.result_bank() } {
                let both = self.goals.number(Key::TwoResults(number));
                self.offer_free(if is_flag { Action::FlagOf(both) } else { Action::Same(both) });
            }
        }
    }
}
