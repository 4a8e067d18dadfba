//! The chosen code as terms, built from selection's record of what each candidate covers.

use egg::Language;
use indexmap::IndexMap;

use super::{Cause, History};
use crate::extract::Goal;
use crate::ir::{Domain, Id, Node, Op};
use crate::optimise::Choice;
use crate::pattern::MAX_VARIABLES;
use crate::select::{Action, PatternMatch, Record};
use crate::target::{Inst, Use};

/// A class of the selection, and a term that the code has for it.
type CoveredTerm = (Id, Id);

/// The most classes that are looked at between an instruction and one of its registers.
const MAX_PASSED: usize = 256;

/// For each goal of the cover, the term that the code computes for it.
pub(super) fn terms_of_goals(history: &mut History, choice: &Choice) -> Vec<Option<Id>> {
    let record = choice.selection.record.as_deref().expect("a run with a journal records its selection");
    let mut builder = TermBuilder { history, choice, record, terms: vec![None; choice.selection.keys.len()] };
    let mut pending = choice.selection.graph.roots.clone();
    while let Some(&goal) = pending.last() {
        let (worker, depth) = (builder.worker(goal), pending.len());
        pending.extend(builder.reads(worker).iter().filter(|&&read| builder.terms[read as usize].is_none()));
        if pending.len() > depth {
            continue;
        }
        pending.pop();
        if builder.terms[goal as usize].is_none() {
            let term = builder.term_of(goal);
            builder.terms[goal as usize] = Some(term);
            // An instruction with two results goes by its flag only if nothing reads its value.
            if !builder.is_flag(goal) || builder.terms[worker as usize].is_none() {
                builder.terms[worker as usize] = Some(term);
            }
        }
    }
    builder.terms
}

struct TermBuilder<'b, 'j> {
    history: &'b mut History<'j>,
    choice: &'b Choice<'b>,
    record: &'b Record,
    /// By goal.
    terms: Vec<Option<Id>>,
}

impl<'b> TermBuilder<'b, '_> {
    fn candidate(&self, goal: Goal) -> usize {
        self.choice.cover.choices[goal as usize].expect("a cover meets what it reads") as usize
    }

    fn action(&self, goal: Goal) -> &'b Action {
        &self.choice.selection.actions[self.candidate(goal)]
    }

    fn reads(&self, goal: Goal) -> &'b [Goal] {
        self.choice.selection.graph.candidates[self.candidate(goal)].reads()
    }

    fn is_flag(&self, goal: Goal) -> bool {
        matches!(self.action(goal), Action::FlagOf(_))
    }

    /// The goal whose candidate does the work: itself, unless it is one of two results.
    fn worker(&self, goal: Goal) -> Goal {
        self.choice.selection.both_results(self.action(goal)).unwrap_or(goal)
    }

    fn held(&self, goals: &[Goal]) -> Vec<CoveredTerm> {
        let held =
            |&goal: &Goal| Some((self.choice.selection.keys[goal as usize].class()?, self.terms[goal as usize]?));
        goals.iter().filter_map(held).collect()
    }

    fn term_of(&mut self, goal: Goal) -> Id {
        let class = match self.choice.selection.keys[goal as usize] {
            key if let Some((bits, width)) = key.constant() => return self.history.constant(width, bits),
            key => key.class().expect("an instruction with two results is read only through them"),
        };
        let worker = self.worker(goal);
        let registers = self.held(self.reads(worker));
        let mut held = Vec::new();
        match *self.action(worker) {
            Action::Input(number) => {
                let width = self.history.terms[self.history.term(class)].width;
                return self.history.add(Node::input(width, number));
            }
            Action::Execute(inst, using) => {
                let root = inst.row.flag.filter(|_| self.is_flag(goal)).unwrap_or(using.term);
                let candidate = &self.choice.selection.graph.candidates[self.candidate(worker)];
                for lane in self.record.matches(worker, candidate) {
                    let variables = self.variables(&inst, using, lane, &registers);
                    let term = using.pattern.evaluate(self.history, root, &variables);
                    let matched = lane.class.unwrap_or(class);
                    held.push((matched, self.joined(matched, term)));
                }
            }
            _ => {}
        }
        held.extend(registers);
        self.term_over(class, &held)
    }

    /// The term of each variable of a match, over the register that its operand reads.
    fn variables(&mut self, inst: &Inst<Goal>, using: &Use, lane: &PatternMatch, registers: &[CoveredTerm]) -> Vec<Id> {
        let mut variables = vec![Id::default(); MAX_VARIABLES];
        for number in (0..MAX_VARIABLES).filter(|&number| using.pattern.variable_widths[number] > 0) {
            let operand = using.operands.iter().position(|&term| variable_in(using, term) == Some(number));
            let register = operand.and_then(|index| inst.operands()[index].source.register());
            let own = register.map(|register| self.held(&[register]));
            variables[number] = self.term_over(lane.bindings[number], own.as_deref().unwrap_or(registers));
        }
        variables
    }

    /// The term that leads from a class to those that are held, through the fewest levels of passed nodes.
    fn term_over(&mut self, class: Id, held: &[CoveredTerm]) -> Id {
        // Each class that the passed nodes lead to, with its term if the code has that without them.
        let mut reached = IndexMap::<Id, Option<Id>>::from([(class, self.leaf(class, held))]);
        let mut next = 0;
        while let Some((&outer, leaf)) = reached.get_index(next).filter(|_| next < MAX_PASSED) {
            let nodes = if leaf.is_none() { self.record.passed(outer) } else { &[] };
            for &inner in nodes.iter().flat_map(Node::operands) {
                reached.entry(inner).or_insert_with(|| self.leaf(inner, held));
            }
            next += 1;
        }
        // Level by level, a class takes the first of its nodes whose operands all have terms.
        let mut picks = IndexMap::<Id, Node>::new();
        loop {
            let is_done = |inner: &Id| picks.contains_key(inner) || reached.get(inner).is_some_and(Option::is_some);
            if is_done(&class) {
                return self.built(class, &reached, &picks);
            }
            let pick = |&outer: &Id| {
                let node = self.record.passed(outer).iter().find(|node| node.operands().iter().all(is_done))?;
                Some((outer, *node))
            };
            let level: Vec<_> = reached.keys().filter(|outer| !is_done(outer)).filter_map(pick).collect();
            if level.is_empty() {
                // The record does not say how the code has this class, so it stands for itself.
                return self.history.term(class);
            }
            picks.extend(level);
        }
    }

    /// The term of a class that is held, or that is a constant.
    fn leaf(&self, class: Id, held: &[CoveredTerm]) -> Option<Id> {
        let terms = &self.history.terms;
        let constant = || terms.equals(self.history.term(class)).find(|&term| terms[term].op == Op::Const);
        held.iter().find(|(known, _)| *known == class).map(|&(_, term)| term).or_else(constant)
    }

    fn built(&mut self, class: Id, leaves: &IndexMap<Id, Option<Id>>, picks: &IndexMap<Id, Node>) -> Id {
        if let Some(term) = leaves[&class] {
            return term;
        }
        let node = picks[&class].map_children(|operand| self.built(operand, leaves, picks));
        let term = self.history.add(node);
        self.joined(class, term)
    }

    /// Selection may take a value out of a wider one that the graph builds from it, by a node that the graph lacks.
    fn joined(&mut self, class: Id, term: Id) -> Id {
        self.history.equate(Cause::Shortcut, term, self.history.term(class));
        term
    }
}

/// The variable that an operand of a pattern is, or negates.
fn variable_in(using: &Use, operand: Id) -> Option<usize> {
    let node = &using.pattern[operand];
    let leaf = node.operands().first().map_or(node, |&negated| &using.pattern[negated]);
    (leaf.op == Op::Input).then(|| leaf.payload() as usize)
}
