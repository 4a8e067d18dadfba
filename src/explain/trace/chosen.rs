//! The chosen code as terms.
//!
//! Selection does not say which e-nodes an instruction and its modifiers stand for, so they are looked for again:
//! the smallest term that has the instruction's meaning in it, and leads from its result to what it reads.

use egg::Language;
use rustc_hash::FxHashMap;

use super::terms::operand_order;
use super::{Cause, History, Terms};
use crate::extract::Goal;
use crate::ir::bits::sign_bit;
use crate::ir::{Domain, Id, Node, Op};
use crate::optimise::Choice;
use crate::pattern::Pattern;
use crate::select::{Action, Key};
use crate::target::Traits;

/// An instruction's meaning and modifiers are no deeper than this.
const MAX_DEPTH: u8 = 10;

/// For each goal of the cover, the term that the code computes for it.
pub(super) fn terms_of_goals(history: &mut History, Choice { selection, cover, .. }: &Choice) -> Vec<Option<Id>> {
    let chosen = |goal: Goal| cover.choices[goal as usize].expect("a cover meets what it reads") as usize;
    let is_dual = |goal: Goal| matches!(selection.keys[goal as usize], Key::Dual(_));
    let (mut terms, mut pending) = (vec![None; selection.keys.len()], selection.graph.roots.clone());
    while let Some(&goal) = pending.last() {
        // One instruction gives both results of a dual.
        let (worker, is_flag) = match selection.actions[chosen(goal)] {
            Action::FlagOf(dual) => (dual, true),
            Action::Same(dual) if is_dual(dual) => (dual, false),
            _ => (goal, false),
        };
        let reads = selection.graph.candidates[chosen(worker)].reads();
        let Some(reads) = reads.iter().map(|&read| terms[read as usize]).collect::<Option<Vec<Id>>>() else {
            pending.extend(reads.iter().filter(|&&read| terms[read as usize].is_none()));
            continue;
        };
        pending.pop();
        if terms[goal as usize].is_some() {
            continue;
        }
        let term = match (selection.keys[goal as usize], &selection.actions[chosen(worker)]) {
            (Key::Constant { bits, width, .. }, _) => history.constant(width, bits),
            (Key::Class(class, _), &Action::Input(number)) => {
                history.add(Node::input(history.terms[history.term(class)].width, number))
            }
            (Key::Class(class, _) | Key::Unflushed(class), action) => {
                let meaning = match action {
                    Action::Execute(inst, _) if is_flag => inst.row.flag.map(|flag| (&inst.row.meaning.pattern, flag)),
                    // The meaning speaks of every truth table at once, so no term of the graph has its shape.
                    Action::Execute(inst, _) if inst.row.has(Traits::TRUTH_TABLE) => None,
                    Action::Execute(_, using) => Some((&using.pattern, using.term)),
                    _ => None,
                };
                let operands =
                    action.instruction().into_iter().flat_map(|inst| inst.operands().iter().zip(&inst.row.operands));
                let immediates = operands.filter_map(|(operand, &kind)| operand.source.constant(kind));
                let constants: Vec<u64> =
                    immediates.chain(reads.iter().filter_map(|&read| history.terms[read].as_constant())).collect();
                term_over(history, history.term(class), meaning, &reads, &constants)
            }
            (Key::Dual(_), _) => unreachable!("a dual is read only through its results"),
        };
        terms[goal as usize] = Some(term);
        if !is_flag || terms[worker as usize].is_none() {
            terms[worker as usize] = Some(term);
        }
    }
    terms
}

/// A term that equals `value`, and is built over an instruction's `reads` and `constants`.
fn term_over(history: &mut History, value: Id, meaning: Option<(&Pattern, Id)>, reads: &[Id], constants: &[u64]) -> Id {
    let search = |history: &mut History, meaning: Option<(&Pattern, Id)>, is_strict: bool| {
        let mut search =
            Search { pattern: meaning.map(|it| it.0), reads, constants, is_strict, plans: FxHashMap::default() };
        let task = |depth| (history.terms.class(value), meaning.map(|it| it.1), depth);
        let task = (1..=MAX_DEPTH).map(task).find(|&task| search.cost(&history.terms, task).is_some())?;
        let plan = search.plan(task);
        Some(plan.build(history))
    };
    if let Some(term) = search(history, meaning, true) {
        return term;
    }
    // Selection may take a value out of a wider one that the graph builds from it.
    for whole in reads.iter().flat_map(|&read| history.terms.equals(read)).collect::<Vec<_>>() {
        let node = history.terms[whole];
        if matches!(node.op, Op::Pair | Op::ZExt | Op::SExt) && history.terms[node[0]].width * 2 == node.width {
            for (&part, op) in node.operands().iter().zip([Op::Trunc, Op::Hi]) {
                let half = history.add(Node::new(op, node.width / 2, &[whole]));
                history.equate(Cause::Shortcut, half, part);
            }
        }
    }
    let tries = [(meaning, true), (meaning, false), (None, false)];
    tries.into_iter().find_map(|(meaning, is_strict)| search(history, meaning, is_strict)).unwrap_or(value)
}

/// A class, the part of the instruction's meaning that must be found in it, and how deep to look.
type Task = (Id, Option<Id>, u8);

/// A term, and the tasks that give it new operands. Without tasks it is taken as it is.
type Way = (Id, Vec<Task>);

struct Plan(Id, Vec<Plan>);

impl Plan {
    fn build(&self, history: &mut History) -> Id {
        let mut node = history.terms[self.0];
        node.children_mut().iter_mut().zip(&self.1).for_each(|(operand, plan)| *operand = plan.build(history));
        history.add(node)
    }
}

struct Search<'s> {
    pattern: Option<&'s Pattern>,
    reads: &'s [Id],
    constants: &'s [u64],
    /// Only modifiers may stand around the meaning, and its constant operands must be the instruction's.
    is_strict: bool,
    /// The best way for each task, and how many of its operations are not the meaning's.
    plans: FxHashMap<Task, Option<(usize, Way)>>,
}

impl Search<'_> {
    fn plan(&self, task: Task) -> Plan {
        let (_, (term, tasks)) = self.plans[&task].as_ref().expect("a way has only tasks that can be done");
        Plan(*term, tasks.iter().map(|&task| self.plan(task)).collect())
    }

    fn cost(&mut self, terms: &Terms, task: Task) -> Option<usize> {
        if !self.plans.contains_key(&task) {
            let ways = ways(terms, self, task);
            let total = |(cost, way): (usize, Way)| {
                Some((cost + way.1.iter().map(|&task| self.cost(terms, task)).sum::<Option<usize>>()?, way))
            };
            let best = ways.into_iter().filter_map(total).min();
            self.plans.insert(task, best);
        }
        self.plans[&task].as_ref().map(|(cost, _)| *cost)
    }
}

/// Whether the node can be done by the way that an operand is read or a result is written.
fn is_modifier(terms: &Terms, node: &Node) -> bool {
    let sign = sign_bit(node.width);
    let mut constants =
        node.operands().iter().filter_map(|&it| terms.equals(it).find_map(|it| terms[it].as_constant()));
    match node.op {
        Op::And => constants.any(|bits| [0xff, 0xffff, sign - 1].contains(&bits)),
        Op::Or | Op::Xor => constants.any(|bits| bits == sign),
        Op::Shl | Op::LShr | Op::AShr | Op::Ubfe | Op::Sbfe | Op::Deposit | Op::FMul => constants.next().is_some(),
        Op::ZExt | Op::SExt | Op::Trunc | Op::Hi | Op::Pair => true,
        op => matches!(op, Op::FpExt | Op::FpTrunc | Op::Clamp | Op::Canonicalize),
    }
}

fn ways(
    terms: &Terms,
    &Search { pattern, reads, constants, is_strict, .. }: &Search,
    (class, part, depth): Task,
) -> Vec<(usize, Way)> {
    let wanted = pattern.zip(part).map(|(pattern, part)| pattern[part]).filter(|node| node.op.arity() > 0);
    let read = reads.iter().copied().find(|&read| terms.class(read) == class);
    let leaf = read.or_else(|| terms.equals(class).find(|&term| terms[term].op == Op::Const));
    if let Some(leaf) = leaf.filter(|_| wanted.is_none()) {
        // A sign modifier may stand on a constant, and a packed one holds two.
        let is_given = |bits: u64| {
            let (width, is_operand) =
                (terms[leaf].width, pattern.zip(part).is_some_and(|(it, part)| it[part].op == Op::Input));
            let is_like = |given: u64| (given ^ bits) & (sign_bit(width) - 1) == 0;
            !is_operand || constants.iter().any(|&given| is_like(given) || (width == 16 && is_like(given >> 16)))
        };
        let fits = !is_strict || terms[leaf].as_constant().is_none_or(is_given);
        return Vec::from_iter(fits.then_some((0, (leaf, Vec::new()))));
    }
    let mut ways = Vec::new();
    for term in terms.equals(class).filter(|&term| depth > 0 && terms[term].op.arity() > 0) {
        let node = terms[term];
        let mut offer = |cost: usize, part_of: &dyn Fn(usize) -> Option<Id>| {
            let tasks = (0..node.op.arity()).map(|slot| (terms.class(node[slot]), part_of(slot), depth - 1));
            ways.push((cost, (term, tasks.collect())));
        };
        if let Some(wanted) = wanted.filter(|wanted| wanted.op == node.op) {
            offer(0, &|slot| Some(wanted[slot]));
            offer(0, &|slot| Some(wanted[operand_order(node.op.commutes())[slot]]));
        }
        if is_strict && !is_modifier(terms, &node) {
            continue;
        }
        if wanted.is_none() {
            offer(1, &|_| None);
            continue;
        }
        // The instruction may write part of a register, or work on both halves.
        (0..node.op.arity()).for_each(|inner| offer(1, &|slot| part.filter(|_| slot == inner)));
        if node.op == Op::Pair {
            offer(1, &|_| part);
        }
    }
    ways
}
