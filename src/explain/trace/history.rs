//! Replays the journal over [`Terms`], so that each change to the graph becomes an equation between two terms.

use egg::Language;
use smallvec::SmallVec;

use super::attempts::Attempts;
use super::terms::{Terms, operand_order};
use crate::analysis::{Facts, Transfer};
use crate::egraph::{Event, Graph, Site, Value};
use crate::ir::{Domain, FloatMode, Id, Node, Op, Word, fold};
use crate::lower::Imported;
use crate::pattern::{MAX_VARIABLES, Pattern};
use crate::rules::Rules;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// A rule or procedure, by its number.
    Rewrite(usize),
    /// The analyses knew every bit.
    KnownBits,
    /// The graph needs no rule to see through `x + 0`, half of a pair, and the like.
    Shortcut,
}

/// `left` equals `right`; or, for a licensed rule or an idiom, may be replaced by it.
#[derive(Debug, Clone)]
pub struct Step<'j> {
    pub cause: Cause,
    /// 0 is the import.
    pub iteration: usize,
    pub left: Id,
    pub right: Id,
    pub site: Option<&'j Site>,
    /// The term of each of a rule's variables.
    pub variables: Vec<Id>,
    /// The terms that the left side matched, its root first. They are congruent to those of `left`.
    pub matched: Vec<Id>,
    /// What the merge made known of `left`.
    pub learnt: Option<Facts>,
    is_idiom: bool,
}

impl Step<'_> {
    pub fn rewrite(&self) -> Option<usize> {
        if let Cause::Rewrite(number) = self.cause { Some(number) } else { None }
    }

    pub fn is_licensed(&self) -> bool {
        self.is_idiom || self.site.is_some_and(|site| site.class.is_none())
    }
}

#[derive(Debug)]
pub struct History<'j> {
    pub rules: &'j Rules,
    pub mode: FloatMode,
    pub attempts: Attempts<'j>,
    pub terms: Terms,
    pub steps: Vec<Step<'j>>,
    /// For each term, the step that built it.
    pub makers: Vec<Option<usize>>,
    /// For each term, what is known of it without the help of any rule.
    pub own_facts: Vec<Facts>,
    /// For each e-node, its term.
    of_nodes: Vec<Id>,
    iteration: usize,
}

/// A rewrite at work.
struct Frame {
    rewrite: usize,
    /// A rule has one step, known from the start. A procedure has one for each merge.
    step: Option<usize>,
    /// The term that a procedure starts from, if it has said.
    subject: Option<Id>,
    /// Other terms that its steps rest on.
    grounds: Vec<Id>,
    /// The first term that no step of this rewrite has claimed.
    unclaimed: usize,
}

impl<'j> History<'j> {
    pub fn new(graph: &'j Graph, rules: &'j Rules) -> Self {
        let entries = graph.journal().map_or(&[][..], |journal| &journal.entries);
        let (terms, steps, makers, own_facts, of_nodes, iteration) = Default::default();
        let (mode, attempts) = (graph.mode(), Attempts::new(entries));
        let mut history = Self { rules, mode, attempts, terms, steps, makers, own_facts, of_nodes, iteration };
        let (mut frames, mut attempts) = (Vec::<Frame>::new(), 0..);
        for entry in entries {
            history.catch_up(graph, entry.size);
            match entry.event {
                Event::Iteration(_) => history.iteration += 1,
                Event::Entered(rewrite, ref site) => {
                    let unclaimed = history.makers.len();
                    let matters = attempts.next().is_some_and(|index| history.attempts.all[index].left_a_mark());
                    let step = site.as_ref().filter(|_| matters).map(|site| history.fire(rewrite, site));
                    frames.push(Frame { rewrite, step, subject: None, grounds: Vec::new(), unclaimed });
                }
                Event::Reads(node) => {
                    frames.last_mut().expect("a procedure reads").subject = history.term_like(node);
                }
                Event::RestsOn(nodes) => {
                    let grounds = nodes.into_iter().filter_map(|node| history.term_like(node)).collect();
                    frames.last_mut().expect("a procedure rests on nodes").grounds = grounds;
                }
                Event::Left => _ = frames.pop(),
                Event::Merged { class, other, is_news, learnt } => {
                    let [class, other] = [class, other].map(|id| history.term(id));
                    match frames.last_mut() {
                        Some(frame) if is_news || frame.step.is_some() => history.merge(frame, class, other, learnt),
                        _ => history.equate(Cause::Shortcut, class, other),
                    }
                }
                Event::Folded { class, constant } => {
                    history.equate(Cause::KnownBits, history.term(class), history.term(constant));
                }
                Event::Replaced(value) => {
                    let (frame, term) = (frames.last_mut().expect("a rule replaces"), history.value(value));
                    let step = frame.step.expect("a replacement leaves a mark");
                    history.claim(frame, step);
                    history.equate(Cause::Shortcut, history.steps[step].right, term);
                }
                Event::Supplanted { op, operands, value } => {
                    let (frame, right) = (frames.last_mut().expect("an idiom supplants"), history.value(value));
                    let operands = operands.map(|operand| history.value(operand));
                    let left = history.add(Node::new(op, history.terms[right].width, &operands[..op.arity()]));
                    let step = history.plain_step(Cause::Rewrite(frame.rewrite), left, right);
                    let step = history.push(Step { is_idiom: true, ..step });
                    history.claim(frame, step);
                }
                Event::Lacks(_) | Event::Shared => {}
            }
        }
        history.catch_up(graph, graph.size());
        history
    }

    /// The term of an e-node, or of the e-node that gives a class its number.
    pub fn term(&self, node: Id) -> Id {
        self.of_nodes[usize::from(node)]
    }

    /// The term that applies a node's operator to the terms of its operands, if there is one.
    fn term_like(&self, node: Node) -> Option<Id> {
        self.terms.lookup(node.map_children(|operand| self.term(operand)))
    }

    /// The terms of the results, and then those of the accesses to memory.
    pub fn roots(&self, imported: &Imported) -> impl Iterator<Item = Id> {
        let accesses = imported.accesses.iter().map(|access| access.class);
        imported.roots.iter().map(|root| root.class).chain(accesses).map(|class| self.term(class))
    }

    fn value(&mut self, value: Value) -> Id {
        match value {
            Value::Constant(word) => self.constant(word.width, word.bits),
            Value::Class { id, .. } => self.term(id),
        }
    }

    pub(super) fn add(&mut self, node: Node) -> Id {
        let term = self.terms.add(node);
        if usize::from(term) == self.makers.len() {
            self.makers.push(None);
            self.own_facts.push(self.transfer(&node, |operand| self.own_facts[usize::from(operand)]));
        }
        term
    }

    pub(super) fn transfer(&self, node: &Node, facts_of: impl Fn(Id) -> Facts) -> Facts {
        let operands: SmallVec<[Facts; 3]> = node.operands().iter().map(|&operand| facts_of(operand)).collect();
        match node.op {
            Op::Const => Facts::constant(node.width, node.payload()),
            Op::Input => Facts::unknown(node.width),
            op => Transfer(self.mode).apply(op, node.width, &operands),
        }
    }

    /// Adds the terms of the graph's first `size` nodes.
    fn catch_up(&mut self, graph: &Graph, size: usize) {
        for index in self.of_nodes.len()..size {
            let term = self.add(graph.egraph().nodes()[index].map_children(|operand| self.term(operand)));
            self.of_nodes.push(term);
            // The import knows what the source promises.
            if let Some(&(_, facts)) = self.attempts.snapshots.first().and_then(|imported| imported.get(index)) {
                self.own_facts[usize::from(term)] = facts;
            }
        }
    }

    fn push(&mut self, step: Step<'j>) -> usize {
        if !step.is_licensed() {
            self.terms.join(step.left, step.right, self.steps.len());
        }
        self.steps.push(step);
        self.steps.len() - 1
    }

    fn plain_step(&self, cause: Cause, left: Id, right: Id) -> Step<'j> {
        let (site, variables, matched, learnt) = Default::default();
        Step { cause, iteration: self.iteration, left, right, site, variables, matched, learnt, is_idiom: false }
    }

    /// Adds a step, unless the terms are equal already.
    pub(super) fn equate(&mut self, cause: Cause, left: Id, right: Id) {
        if self.terms.class(left) != self.terms.class(right) {
            self.push(self.plain_step(cause, left, right));
        }
    }

    fn fire(&mut self, rewrite: usize, site: &'j Site) -> usize {
        let (rule, step) = (&self.rules[rewrite], self.match_at(rewrite, site));
        let right = rule.licence.as_ref().map_or(rule.right, |licence| licence.right);
        let right = rule.instances[site.instance].pattern.evaluate(self, right, &step.variables);
        self.push(Step { right, ..step })
    }

    fn merge(&mut self, frame: &mut Frame, class: Id, other: Id, learnt: Option<Facts>) {
        let step = frame.step.unwrap_or_else(|| {
            let left = frame.subject.unwrap_or(class);
            let matched = [left].into_iter().chain(frame.grounds.iter().copied()).collect();
            self.push(Step { matched, ..self.plain_step(Cause::Rewrite(frame.rewrite), left, other) })
        });
        self.steps[step].learnt = learnt;
        self.claim(frame, step);
        self.equate(Cause::Shortcut, self.steps[step].right, other);
        self.equate(Cause::Shortcut, class, other);
    }

    fn claim(&mut self, frame: &mut Frame, step: usize) {
        let first = std::mem::replace(&mut frame.unclaimed, self.makers.len());
        let made = self.makers[first..].iter_mut().zip(&self.terms.nodes()[first..]);
        made.filter(|(_, node)| node.op != Op::Const).for_each(|(maker, _)| _ = maker.get_or_insert(step));
    }

    /// The left side of a rule where it matched, as a step that changes nothing.
    pub fn match_at(&mut self, rewrite: usize, site: &'j Site) -> Step<'j> {
        let rule = &self.rules[rewrite];
        let (pattern, left) =
            (&rule.instances[site.instance].pattern, rule.licence.as_ref().map_or(rule.left, |it| it.left));
        let classes: Vec<Id> = site.variables.iter().map(|&(value, _)| self.value(value)).collect();
        let mut found = MatchTerms { pattern, classes: &classes, bound: [None; MAX_VARIABLES], matched: Vec::new() };
        if let Some(class) = site.class {
            found.descend(&self.terms, left, self.term(class));
        }
        let is_variable = |class: Id| self.terms[class].op != Op::Const;
        let term = |(&class, bound): (&Id, Option<Id>)| bound.filter(|_| is_variable(class)).unwrap_or(class);
        let (variables, matched): (Vec<Id>, _) = (classes.iter().zip(found.bound).map(term).collect(), found.matched);
        let left = pattern.evaluate(self, left, &variables);
        Step { site: Some(site), variables, matched, ..self.plain_step(Cause::Rewrite(rewrite), left, left) }
    }
}

/// Builds terms as they are written, but folds constants.
impl Domain for History<'_> {
    type Value = Id;

    fn width(&self, term: Id) -> u8 {
        self.terms[term].width
    }

    fn constant(&mut self, width: u8, bits: u64) -> Id {
        self.add(Node::constant(width, bits))
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[Id]) -> Id {
        let word = |&term: &Id| Some(Word { bits: self.terms[term].as_constant()?, width: self.terms[term].width });
        let words: Option<SmallVec<[Word; 3]>> = operands.iter().map(word).collect();
        match words.and_then(|words| fold(op, width, &words, self.mode)) {
            Some(bits) => self.constant(width, bits),
            None => self.add(Node::new(op, width, operands)),
        }
    }
}

/// Finds the terms behind a match, of which the journal has only the variables' classes.
struct MatchTerms<'m> {
    pattern: &'m Pattern,
    classes: &'m [Id],
    /// Each variable as the matched terms spell it, which spares the proof a detour through the class's other terms.
    bound: [Option<Id>; MAX_VARIABLES],
    matched: Vec<Id>,
}

impl MatchTerms<'_> {
    /// A term that a part of the pattern matches.
    fn find(&self, terms: &Terms, part: Id) -> Option<Id> {
        let mut node = self.pattern[part];
        if node.op == Op::Input {
            return Some(self.classes[node.payload() as usize]);
        }
        for operand in node.children_mut() {
            *operand = self.find(terms, *operand)?;
        }
        terms.lookup(node)
    }

    /// `nearest` is the term that the parent has in this place.
    fn descend(&mut self, terms: &Terms, part: Id, nearest: Id) {
        let (wanted, Some(oldest)) = (self.pattern[part], self.find(terms, part)) else { return };
        if wanted.op == Op::Input {
            self.bound[wanted.payload() as usize].get_or_insert(nearest);
        } else if wanted.op != Op::Const {
            let term = if terms.lookup(terms[nearest]) == Some(oldest) { nearest } else { oldest };
            self.matched.push(term);
            let first = self.find(terms, wanted[0]).map(|operand| terms.class(operand));
            for (&part, slot) in wanted.operands().iter().zip(operand_order(first != Some(terms.class(terms[term][0]))))
            {
                self.descend(terms, part, terms[term][slot]);
            }
        }
    }
}
