//! egg's e-graph with our analyses, as a [`Domain`] that terms are built in.

use egg::{Analysis, DidMerge, EGraph};
use smallvec::SmallVec;

use super::{Event, Journal, Known, Site};
use crate::analysis::Facts;
use crate::ir::bits::mask;
use crate::ir::float::class;
use crate::ir::{Domain, FloatMode, Id, Node, Op, Word};
use crate::rules::{Phase, Rule, Rules};
use crate::target::Features;

#[derive(Debug, Clone)]
pub struct FactFinder {
    mode: FloatMode,
    /// What is known of each [`Op::Input`].
    inputs: Vec<Facts>,
    /// Two merged classes had facts that exclude each other.
    contradicted: bool,
    journal: Option<Box<Journal>>,
}

impl Analysis<Node> for FactFinder {
    type Data = Facts;

    fn make(egraph: &mut EGraph<Node, Self>, node: &Node, _: Id) -> Facts {
        match node.op {
            Op::Const => Facts::constant(node.width, node.payload()),
            Op::Input => egraph.analysis.inputs[node.payload() as usize],
            _ => egraph.operation_facts(node),
        }
    }

    fn merge(&mut self, kept: &mut Facts, other: Facts) -> DidMerge {
        let both = kept.and(other);
        self.contradicted |= both.is_contradictory();
        let changes = DidMerge(both != *kept, both != other);
        *kept = both;
        changes
    }

    fn modify(egraph: &mut EGraph<Node, Self>, id: Id) {
        let class = &egraph[id];
        if let Some(bits) = class.data.as_constant().filter(|_| class.nodes.iter().all(|node| node.op != Op::Const)) {
            let constant = egraph.add(Node::constant(class.data.width, bits));
            egraph.union(id, constant);
            note(egraph, |_| Event::Folded { class: id, constant });
        }
    }
}

/// Adds to the journal, if there is one.
#[inline]
fn note(egraph: &mut EGraph<Node, FactFinder>, event: impl FnOnce(&EGraph<Node, FactFinder>) -> Event) {
    if egraph.analysis.journal.is_some()
        && let Some(mut journal) = egraph.analysis.journal.take()
    {
        journal.note(egraph.nodes().len(), || event(egraph));
        egraph.analysis.journal = Some(journal);
    }
}

fn snapshot(egraph: &EGraph<Node, FactFinder>) -> Vec<(Id, Facts)> {
    (0..egraph.nodes().len()).map(|node| &egraph[node.into()]).map(|class| (class.id, class.data)).collect()
}

/// A term under construction. A constant gets a class only once a node reads it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Constant(Word),
    Class { id: Id, width: u8 },
}

impl Value {
    #[inline]
    pub fn of(id: Id, facts: Facts) -> Self {
        match facts.as_constant() {
            Some(bits) => Value::Constant(Word { bits, width: facts.width }),
            None => Value::Class { id, width: facts.width },
        }
    }

    #[inline]
    pub fn width(self) -> u8 {
        match self {
            Value::Constant(Word { width, .. }) | Value::Class { width, .. } => width,
        }
    }

    #[inline]
    pub fn constant(self) -> Option<u64> {
        if let Value::Constant(word) = self { Some(word.bits) } else { None }
    }
}

/// Numbers of rules and of their instances, by the operator at the root of the left side.
type ByOperator = Vec<Vec<(usize, usize)>>;

/// The rules that fire as the graph is built.
#[derive(Debug, Clone)]
pub struct Lowering {
    pub(super) plain: ByOperator,
    /// Numbers of rules alone, since built-in ones are not read yet.
    licensed: Vec<Vec<usize>>,
}

impl Lowering {
    pub fn new(rules: &Rules) -> Self {
        let mut lowering = Self { plain: vec![Vec::new(); Op::ALL.len()], licensed: vec![Vec::new(); Op::ALL.len()] };
        for (number, rule) in rules.iter().enumerate().filter(|(_, rule)| !rule.saturates()) {
            if rule.phase() == Phase::Import {
                lowering.licensed[rule.root() as usize].push(number);
                continue;
            }
            for (index, instance) in rule.instances.iter().enumerate() {
                lowering.plain[instance.pattern[rule.left].op as usize].push((number, index));
            }
        }
        lowering
    }
}

#[derive(Debug, Clone)]
pub struct Graph<'r> {
    egraph: EGraph<Node, FactFinder>,
    rules: &'r Rules,
    lowering: &'r Lowering,
    features: Features,
    /// The lowering rules that are building their right sides, and must not fire on them.
    active: SmallVec<[usize; 8]>,
}

impl<'r> Graph<'r> {
    pub fn new(rules: &'r Rules, lowering: &'r Lowering, features: Features, mode: FloatMode) -> Self {
        let egraph = EGraph::new(FactFinder { mode, inputs: Vec::new(), contradicted: false, journal: None });
        Self { egraph, rules, lowering, features, active: SmallVec::new() }
    }

    pub fn with_journal(mut self, journal: Option<Journal>) -> Self {
        self.egraph.analysis.journal = journal.map(Box::new);
        self
    }

    pub fn journal(&self) -> Option<&Journal> {
        self.egraph.analysis.journal.as_deref()
    }

    #[inline]
    pub fn note(&mut self, event: impl FnOnce() -> Event) {
        note(&mut self.egraph, |_| event());
    }

    pub fn note_iteration(&mut self) {
        note(&mut self.egraph, |egraph| Event::Iteration(snapshot(egraph)));
    }

    /// For each node, its class and the facts of that.
    pub fn snapshot(&self) -> Vec<(Id, Facts)> {
        snapshot(&self.egraph)
    }

    /// Whether a rewrite may run. If so, the journal puts all that happens until [`Self::leave`] down to it.
    #[inline]
    pub fn enter(&mut self, rewrite: usize, site: impl FnOnce() -> Option<Site>) -> bool {
        let Some(journal) = self.journal() else { return true };
        let may_run = !journal.skips(rewrite);
        if may_run {
            self.note(|| Event::Entered(rewrite, site()));
        }
        may_run
    }

    #[inline]
    pub fn leave(&mut self) {
        self.note(|| Event::Left);
    }

    pub fn egraph(&self) -> &EGraph<Node, FactFinder> {
        &self.egraph
    }

    pub fn mode(&self) -> FloatMode {
        self.egraph.analysis.mode
    }

    pub fn features(&self) -> Features {
        self.features
    }

    pub fn rules(&self) -> &'r Rules {
        self.rules
    }

    /// The rules that rest on flags, and whose left side starts with this operator, each with its number.
    pub fn licensed_rules(&self, op: Op) -> impl Iterator<Item = (&'r Rule, usize)> + Clone + use<'r> {
        let rules = self.rules;
        self.lowering.licensed[op as usize].iter().map(move |&number| (&rules[number], number))
    }

    /// Whether some lowering rule fits every use of an operator at this [own width](Op::own_width).
    pub fn always_lowers(&self, op: Op, width: u8) -> bool {
        self.lowering.plain[op as usize].iter().any(|&(number, index)| {
            let (rule, instance) = (&self.rules[number], &self.rules[number].instances[index]);
            let (pattern, left) = (&instance.pattern, instance.pattern[rule.left]);
            op.own_width(left.width, pattern[left[0]].width) == width
                && rule.conditions.is_empty()
                && pattern.constant_variables == 0
                && instance.guard.admits(self.features, self.mode())
        })
    }

    /// The float classes on which the minimum and maximum instructions differ from their operators.
    #[inline]
    pub fn min_max_hazards(&self, width: u8) -> u16 {
        let keeps_denormals = self.mode().flushes(width) && !self.features.contains(Features::FLUSHING_MIN_MAX);
        (if self.mode().ieee { class::SIGNALLING } else { 0 }) | if keeps_denormals { class::DENORMAL } else { 0 }
    }

    /// How many nodes have been made.
    pub fn size(&self) -> usize {
        self.egraph.nodes().len()
    }

    /// Whether a merge has shown some rule or promise to be false.
    pub fn is_contradictory(&self) -> bool {
        self.egraph.analysis.contradicted
    }

    /// Records that a rewrite has claimed what cannot be.
    pub fn contradict(&mut self) {
        self.egraph.analysis.contradicted = true;
    }

    /// Adds the next input, which is one 32-bit register, a lane mask or SCC.
    pub fn input(&mut self, facts: Facts) -> Value {
        self.egraph.analysis.inputs.push(facts);
        let id = self.egraph.add(Node::input(facts.width, self.egraph.analysis.inputs.len() - 1));
        Value::of(id, facts)
    }

    /// Adds an access to memory. No rule can match it, and its number keeps it apart from every other.
    pub fn access(&mut self, op: Op, operands: &[Value], number: usize) -> Value {
        let ids: SmallVec<[Id; 2]> = operands.iter().map(|&operand| self.class(operand)).collect();
        Value::Class { id: self.egraph.add(Node::new(op, 32, &ids).numbered(number)), width: 32 }
    }

    /// Adds facts that the caller vouches for.
    pub fn assume(&mut self, value: Value, facts: Facts) {
        let id = self.class(value);
        let mut known = self.egraph[id].data;
        if self.egraph.analysis.merge(&mut known, facts).0 {
            self.egraph.set_analysis_data(id, known);
        }
    }

    #[inline]
    pub fn facts(&self, value: Value) -> Facts {
        self.egraph.value_facts(value)
    }

    #[inline]
    pub fn class(&mut self, value: Value) -> Id {
        match value {
            Value::Constant(word) => self.egraph.add(Node::constant(word.width, word.bits)),
            Value::Class { id, .. } => self.egraph.find(id),
        }
    }

    pub fn find(&self, id: Id) -> Id {
        self.egraph.find(id)
    }

    /// The class that has this node.
    pub fn lookup(&self, node: Node) -> Option<Id> {
        let swapped = || {
            let operands = [node[1], node[0], node[2]];
            node.op
                .commutes()
                .then(|| self.egraph.lookup(Node::new(node.op, node.width, &operands[..node.op.arity()])))?
        };
        self.egraph.lookup(node).or_else(swapped)
    }

    /// Records that a value equals a class. Returns whether that is news.
    #[inline]
    pub fn merge(&mut self, id: Id, value: Value) -> bool {
        let other = self.class(value);
        note(&mut self.egraph, |egraph| {
            let (known, is_news) = (egraph[id].data, egraph.find(id) != other);
            let learnt = Some(known.and(egraph[other].data)).filter(|&both| both != known);
            Event::Merged { class: id, other, is_news, learnt }
        });
        self.egraph.union(id, other)
    }

    /// Restores congruence, commutativity included, and passes new facts upward.
    pub fn rebuild(&mut self) {
        // egg times each rebuild for its log, with a clock whose first use spins for up to 200 ms to calibrate.
        thread_local!(static STOPPED_CLOCK: quanta::Clock = quanta::Clock::mock().0);
        STOPPED_CLOCK.with(|clock| quanta::with_clock(clock, || self.restore_congruence()));
    }

    fn restore_congruence(&mut self) {
        self.egraph.rebuild();
        let mut twins = Vec::new();
        for class in self.egraph.classes() {
            for node in class.nodes.iter().filter(|node| node.is_unsorted()) {
                let other = self.egraph.lookup(node.sorted()).filter(|&other| other != class.id);
                twins.extend(other.map(|other| (class.id, other)));
            }
        }
        if !twins.is_empty() {
            twins.into_iter().for_each(|(id, other)| _ = self.egraph.union(id, other));
            self.egraph.rebuild();
        }
    }

    fn value(&self, id: Id) -> Value {
        Value::of(id, self.egraph[id].data)
    }

    /// Fires the first lowering rule that fits a new node.
    fn lower(&mut self, id: Id, op: Op, width: u8, operands: &[Value]) {
        let rules = self.rules;
        let Some((number, index)) =
            self.lowering.first_fit(rules, &self.egraph, self.features, (op, width), operands, &self.active)
        else {
            return;
        };
        let variables: SmallVec<[_; 3]> = operands.iter().map(|&operand| (operand, self.facts(operand))).collect();
        self.enter(number, || Some(Site { instance: index, class: Some(id), variables: variables.to_vec() }));
        self.active.push(number);
        let lowered = rules[number].instances[index].pattern.evaluate(self, rules[number].right, operands);
        self.active.pop();
        self.merge(id, lowered);
        self.leave();
    }
}

impl Known for EGraph<Node, FactFinder> {
    #[inline]
    fn mode(&self) -> FloatMode {
        self.analysis.mode
    }

    #[inline]
    fn canonical(&self, id: Id) -> Id {
        self.find(id)
    }

    #[inline]
    fn class_facts(&self, id: Id) -> Facts {
        self[id].data
    }

    #[inline]
    fn class_nodes(&self, id: Id) -> impl Iterator<Item = &Node> {
        self[id].nodes.iter()
    }
}

impl Domain for Graph<'_> {
    type Value = Value;

    #[inline]
    fn width(&self, value: Value) -> u8 {
        value.width()
    }

    #[inline]
    fn constant(&mut self, width: u8, bits: u64) -> Value {
        Value::Constant(Word { bits: bits & mask(width), width })
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[Value]) -> Value {
        if let Some(value) = self.egraph.without_node(op, width, operands) {
            return value;
        }
        let ids: [Id; 3] =
            std::array::from_fn(|index| operands.get(index).map_or(Id::default(), |&operand| self.class(operand)));
        let size = self.size();
        let id = self.egraph.add(Node::new(op, width, &ids[..operands.len()]).sorted());
        if self.size() > size && !self.lowering.plain[op as usize].is_empty() && !self.egraph[id].data.is_constant() {
            self.lower(id, op, width, operands);
        }
        self.value(id)
    }
}
