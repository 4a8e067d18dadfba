//! What a rule asserts at one choice of widths, in one mode.

use std::fmt;

use egg::Language;
use indexmap::IndexSet;
use smallvec::SmallVec;

use crate::ir::float::{Format, class};
use crate::ir::{Concrete, Domain, FloatMode, Id, Node, Op, Word, term};
use crate::rules::{Instance, Rule};
use crate::verify::batch::Column;
use crate::verify::{Conjecture, Logic, Values};

/// Where the conditions hold, the left term equals the right.
///
/// Equal terms are one node, as they are one e-class, and so yield the same NaN. The variables come first.
#[derive(Debug, Clone)]
pub struct Claim<'r> {
    rule: &'r Rule,
    pub nodes: Vec<Node>,
    pub left: usize,
    pub right: usize,
    pub conditions: Vec<usize>,
    pub mode: FloatMode,
    /// The unknowns: each variable, and then for each other term the sign and payload that it has if it is a NaN.
    widths: Vec<u8>,
}

impl<'r> Claim<'r> {
    /// One claim for each way of flushing that the rule is enabled for and can tell apart.
    /// No other part of the mode changes what an operator means.
    pub fn in_each_mode(rule: &'r Rule, instance: &Instance) -> Vec<Self> {
        let variable = |number| Node::input(instance.pattern.variable_widths[number], number);
        let mut nodes: IndexSet<Node> = (0..rule.variables.len()).map(variable).collect();
        let mut merged = Vec::<usize>::new();
        for node in &instance.pattern.nodes {
            merged.push(nodes.insert_full(node.map_children(|id| merged[usize::from(id)].into()).sorted()).0);
        }
        let term = |&id: &Id| merged[usize::from(id)];
        let claim = Self {
            rule,
            widths: nodes.iter().map(|node| node.width).collect(),
            nodes: nodes.into_iter().collect(),
            left: term(&rule.left),
            right: term(&rule.right),
            conditions: rule.conditions.iter().map(term).collect(),
            mode: FloatMode::default(),
        };
        let choices = |required: Option<bool>, matters: bool| match required {
            None if matters => vec![false, true],
            _ => vec![required.unwrap_or(false)],
        };
        let mut claims = Vec::new();
        for flush_f32 in choices(instance.guard.flush_f32, claim.computes_at(32)) {
            for flush_f16_f64 in choices(instance.guard.flush_f16_f64, claim.computes_at(16) || claim.computes_at(64)) {
                claims.push(Self { mode: FloatMode { flush_f32, flush_f16_f64, ..claim.mode }, ..claim.clone() });
            }
        }
        claims
    }

    /// Whether floats of this width are read or written as numbers, and not just moved.
    pub fn computes_at(&self, width: u8) -> bool {
        self.nodes.iter().filter(|node| node.op.is_arithmetic() || node.op == Op::FCmp).any(|node| {
            let operands = node.operands().iter().map(|&operand| self.nodes[usize::from(operand)].width);
            let mut slots = node.op.operands().iter().copied().zip(operands).chain([(node.op.result(), node.width)]);
            slots.any(|(slot, slot_width)| slot.is_float() && slot_width == width)
        })
    }

    pub fn variables(&self) -> &[Node] {
        &self.nodes[..self.rule.variables.len()]
    }

    /// Whether a variable matches only constants.
    pub fn is_constant(&self, variable: usize) -> bool {
        self.rule.variables[variable].name.starts_with('#')
    }

    /// Whether the sides may be any two NaNs.
    pub fn allows_any_nan(&self) -> bool {
        self.nodes[self.left].op.is_arithmetic() && self.nodes[self.right].op.is_arithmetic()
    }

    /// Whether some term is a function that the hardware only approximates.
    pub fn has_estimates(&self) -> bool {
        self.nodes.iter().any(|node| node.op.is_opaque())
    }

    /// All that its truth depends on.
    pub fn content(&self) -> String {
        let Self { nodes, left, right, conditions, mode, .. } = self;
        format!("{left} = {right} if {conditions:?} in {mode:?} where {nodes:?}")
    }

    /// The counterexample at these values of the unknowns, if plain evaluation finds one there.
    ///
    /// Estimates are taken as exact. No bit of their NaNs is known, so two NaNs then refute nothing.
    pub fn refutation(&self, unknowns: &[u64]) -> Option<RuleCounterexample> {
        let words = self.widths.iter().zip(unknowns).map(|(&width, &bits)| Word { bits, width });
        let mut terms: Vec<Word> = words.collect();
        let is_nan = |word: Word| Format::try_of(word.width).is_some_and(|format| format.is_nan(word.bits));
        self.evaluate(&mut Concrete(self.mode), &mut terms, |_, term, word| {
            let is_open = self.nodes[term].op.is_arithmetic() && is_nan(word);
            Word { bits: word.bits | if is_open { unknowns[term] } else { 0 }, ..word }
        });
        let (left, right) = (terms[self.left], terms[self.right]);
        let are_nans = (self.allows_any_nan() || self.has_estimates()) && is_nan(left) && is_nan(right);
        let applies = self.conditions.iter().all(|&condition| terms[condition].bits == 1);
        (applies && left != right && !are_nans).then(|| self.counterexample(|term| terms[term].bits))
    }

    /// The value of each term, and the cases in which the conditions hold.
    fn terms<D: Logic>(
        &self,
        d: &mut D,
        unknowns: &[D::Value],
        merged: fn(&mut D, D::Value) -> D::Value,
    ) -> (Vec<D::Value>, D::Set) {
        let mut terms = unknowns.to_vec();
        d.set_mode(self.mode);
        self.evaluate(d, &mut terms, |d, term, value| {
            let value = merged(d, value);
            if !self.nodes[term].op.is_arithmetic() {
                return value;
            }
            let nans = d.in_classes(value, class::NAN);
            term!(d, (Or value (And {d.spread(nans, d.width(value), u64::MAX)} {unknowns[term]})))
        });
        let applies = self.conditions.iter().fold(d.others(D::NONE), |all, &condition| {
            let holds = d.touching(terms[condition], 1);
            d.both(all, holds)
        });
        (terms, applies)
    }

    /// Extends the values of the variables to all terms. `adjust` has the last word on each operation's value.
    pub fn evaluate<D: Domain>(
        &self,
        domain: &mut D,
        values: &mut Vec<D::Value>,
        mut adjust: impl FnMut(&mut D, usize, D::Value) -> D::Value,
    ) {
        values.truncate(self.variables().len());
        for (term, node) in self.nodes.iter().enumerate().skip(values.len()) {
            if let Some(bits) = node.as_constant() {
                values.push(domain.constant(node.width, bits));
                continue;
            }
            let operands: SmallVec<[_; 3]> = node.operands().iter().map(|&id| values[usize::from(id)]).collect();
            let value = domain.apply(node.op, node.width, &operands);
            values.push(adjust(domain, term, value));
        }
    }

    pub fn setting(&self) -> Setting {
        let told_apart = |width: &u8| self.computes_at(*width);
        let flushing = [16, 32, 64].into_iter().filter(told_apart).map(|width| (width, self.mode.flushes(width)));
        Setting { width: self.nodes[self.left].width, flushing: flushing.collect() }
    }

    /// The counterexample in which each term has the given bits.
    pub fn counterexample(&self, bits: impl Fn(usize) -> u64) -> RuleCounterexample {
        let word = |term: usize| Word { bits: bits(term), width: self.nodes[term].width };
        let names = self.rule.variables.iter().map(|variable| variable.name.clone());
        RuleCounterexample {
            setting: self.setting(),
            variables: names.enumerate().map(|(term, name)| (name, word(term))).collect(),
            left: word(self.left),
            right: word(self.right),
        }
    }
}

impl Conjecture for Claim<'_> {
    fn widths(&self) -> &[u8] {
        &self.widths
    }

    fn samples(&self, seed: u64) -> Vec<Column> {
        let mut values = Values::new(seed, &self.nodes);
        self.widths.iter().map(|&width| std::array::from_fn(|_| values.any(width))).collect()
    }

    fn failures<D: Logic>(&self, d: &mut D, unknowns: &[D::Value]) -> Vec<D::Set> {
        let (terms, applies) = self.terms(d, unknowns, D::merged);
        let (left, right) = (terms[self.left], terms[self.right]);
        let difference = d.op(Op::Xor, [left, right]);
        let mut differs = d.touching(difference, u64::MAX);
        if self.allows_any_nan() {
            let [left, right] = [left, right].map(|side| d.in_classes(side, class::NAN));
            let are_nans = d.both(left, right);
            differs = d.without(differs, are_nans);
        }
        vec![d.both(applies, differs)]
    }
}

/// The conjecture that a claim's conditions never hold.
pub struct NeverApplies<'c>(pub &'c Claim<'c>);

impl Conjecture for NeverApplies<'_> {
    fn widths(&self) -> &[u8] {
        self.0.widths()
    }

    fn samples(&self, seed: u64) -> Vec<Column> {
        self.0.samples(seed)
    }

    fn failures<D: Logic>(&self, d: &mut D, unknowns: &[D::Value]) -> Vec<D::Set> {
        vec![self.0.terms(d, unknowns, |_, value| value).1]
    }
}

/// A width and a mode at which a rule applies.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Setting {
    /// The width of both sides.
    pub width: u8,
    /// For each float width that the rule computes at, whether denormals are flushed.
    pub flushing: Vec<(u8, bool)>,
}

impl fmt::Display for Setting {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "at width {}", self.width)?;
        self.flushing.iter().try_for_each(|&(width, flushes)| {
            write!(out, ", f{width} denormals {}", if flushes { "flushed" } else { "kept" })
        })
    }
}

/// Values that meet a rule's conditions, and on which its sides differ.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RuleCounterexample {
    pub setting: Setting,
    pub variables: Vec<(String, Word)>,
    pub left: Word,
    pub right: Word,
}

impl fmt::Display for RuleCounterexample {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let show = |Word { bits, width }: Word| {
            let text = format!("{bits:#0digits$x}", digits = 2 + usize::from(width.div_ceil(4)));
            match self.setting.flushing.iter().any(|&(float, _)| float == width) {
                true if width == 64 => format!("{text} ({:?})", f64::from_bits(bits)),
                true => format!("{text} ({:?})", Format::of(width).decode(bits) as f32),
                false => text,
            }
        };
        let variables: Vec<_> = self.variables.iter().map(|(name, word)| format!("{name} = {}", show(*word))).collect();
        let (left, right) = (show(self.left), show(self.right));
        write!(out, "{}: with {}, the left side is {left} and the right {right}", self.setting, variables.join(", "))
    }
}
