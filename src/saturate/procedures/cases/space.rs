//! The conditions of some selects, each as the set of worlds in which it holds.

use smallvec::SmallVec;

use super::subject::Subject;
use super::test::{Comparison, Reading, Test};
use super::worlds::Worlds;
use crate::egraph::View;
use crate::ir::bits::sign_bit;
use crate::ir::float::{Format, class, relation};
use crate::ir::{FloatMode, Id, Node, Op};
use crate::saturate::procedures::Skeleton;

/// Once there are this many conditions, further logic is not looked into.
const MAX_CONDITIONS: usize = 24;
const MAX_TESTS: usize = 16;
/// How many operations may lie between a value and its test.
const MAX_READINGS: usize = 3;
/// A mask with more bits than this makes a value of its own.
const MAX_MASKED_BITS: u32 = 3;

/// The numbers of a subject and of one of its tests.
type Answer = (usize, usize);

#[derive(Debug, Clone)]
enum Meaning {
    Constant(bool),
    /// An operator on earlier conditions.
    Logic(Op, SmallVec<[usize; 3]>),
    Test(Answer),
    /// Two tests for NaN in one compare: that either holds, or that neither does.
    Unordered([Answer; 2]),
    Ordered([Answer; 2]),
}

/// What a condition that the input has is taken to cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Pricing {
    /// All that it takes, as when its other readers do without it too.
    Afresh,
    /// Nothing, if something else reads it.
    Reusing,
}

#[derive(Debug, Clone)]
pub(super) struct Condition {
    pub class: Id,
    pub holds: Worlds,
    meaning: Meaning,
    prices: [u32; 2],
}

impl Condition {
    pub fn price(&self, pricing: Pricing) -> u32 {
        self.prices[pricing as usize]
    }
}

pub(super) struct Space<'s> {
    view: &'s View,
    skeleton: &'s Skeleton,
    mode: FloatMode,
    pub subjects: Vec<Subject>,
    /// Operands come first.
    pub conditions: Vec<Condition>,
    /// Some condition is read twice, or some value is tested twice.
    pub has_repeats: bool,
    pub all: Worlds,
}

impl<'s> Space<'s> {
    pub fn new(view: &'s View, skeleton: &'s Skeleton, mode: FloatMode) -> Self {
        let (subjects, conditions, all) = Default::default();
        Self { view, skeleton, mode, subjects, conditions, has_repeats: false, all }
    }

    /// Adds a condition, and returns its number.
    pub fn add(&mut self, class: Id) -> usize {
        self.add_within(class, MAX_CONDITIONS)
    }

    fn add_within(&mut self, class: Id, depth: usize) -> usize {
        if let Some(number) = self.conditions.iter().position(|condition| condition.class == class) {
            self.has_repeats |= self.view.constant(class).is_none();
            return number;
        }
        let node = *self.skeleton.node(class);
        let has_room = self.conditions.len() < depth;
        let (meaning, own) = match node.op {
            Op::Const => (Meaning::Constant(node.payload() == 1), 0),
            Op::And | Op::Or | Op::Xor | Op::Select if has_room => {
                let operands = node.operands().iter().map(|&operand| self.add_within(operand, depth - 1)).collect();
                (Meaning::Logic(node.op, operands), u32::from(self.view.with_constant(&node).is_none()))
            }
            _ if let Some(found) = self.compare(&node) => found,
            _ => (Meaning::Test(self.answer(class, Test::equals(Reading::Whole, Comparison::Unsigned, 1))), 1),
        };
        let price = |pricing: Pricing| match &meaning {
            _ if pricing == Pricing::Reusing && !self.skeleton.is_private(class) => 0,
            Meaning::Logic(_, operands) => {
                own + operands.iter().map(|&it| self.conditions[it].price(pricing)).sum::<u32>()
            }
            _ => own,
        };
        let prices = [Pricing::Afresh, Pricing::Reusing].map(price);
        self.conditions.push(Condition { class, holds: Worlds::default(), meaning, prices });
        self.conditions.len() - 1
    }

    /// A compare whose meaning is followed, with its price.
    fn compare(&mut self, node: &Node) -> Option<(Meaning, u32)> {
        let view = self.view;
        let (comparison, relations) = match node.op {
            Op::FCmp => (Comparison::Float, view.constant(node[2])? & Comparison::Float.relations()),
            Op::Class => (Comparison::Classes, relation::EQUAL),
            Op::Eq => (Comparison::Unsigned, relation::EQUAL),
            Op::Ne => (Comparison::Unsigned, relation::LESS | relation::GREATER),
            Op::Ult => (Comparison::Unsigned, relation::LESS),
            Op::Ule => (Comparison::Unsigned, relation::LESS | relation::EQUAL),
            Op::Slt => (Comparison::Signed, relation::LESS),
            Op::Sle => (Comparison::Signed, relation::LESS | relation::EQUAL),
            _ => return None,
        };
        let (width, is_float) = (view.width(node[0]), matches!(comparison, Comparison::Float | Comparison::Classes));
        if width == 1 || (is_float && !self.mode.is_regular_at(width)) {
            return None;
        }
        let (operand, constant, relations) = match (view.constant(node[0]), view.constant(node[1])) {
            (_, Some(bits)) if comparison == Comparison::Classes => (node[0], bits & u64::from(class::ALL), relations),
            _ if comparison == Comparison::Classes => return None,
            (_, Some(bits)) => (node[0], bits, relations),
            (Some(bits), _) => (node[1], bits, relation::swapped(relations)),
            _ if comparison == Comparison::Float && matches!(relations, relation::ORDERED | relation::UNORDERED) => {
                let is_nan = Test { reading: Reading::Whole, comparison, constant: 0, relations: relation::UNORDERED };
                let answers = [0, 1].map(|side| self.answer_of(node[side], is_nan).0);
                let meaning = if relations == relation::ORDERED {
                    Meaning::Ordered(answers)
                } else {
                    Meaning::Unordered(answers)
                };
                return Some((meaning, is_nan.price(width)));
            }
            _ => return None,
        };
        let (answer, test) = self.answer_of(operand, Test { reading: Reading::Whole, comparison, constant, relations });
        Some((Meaning::Test(answer), test.price(width)))
    }

    /// Puts a test of an operand as one of the value that the operand is a reading of.
    fn answer_of(&mut self, mut operand: Id, mut test: Test) -> (Answer, Test) {
        for _ in 0..MAX_READINGS {
            // The skeleton would show a 64-bit operation as a pair of words.
            let mut readings = self.view.nodes(operand).iter().filter_map(|node| self.reading(node, test));
            match (test.reading, readings.next()) {
                (Reading::Whole, Some((value, reading))) => (operand, test.reading) = (value, reading),
                (Reading::Magnitude, Some((value, Reading::Magnitude | Reading::Negated))) => operand = value,
                _ if let Some(factor) = self.before_scaling(operand, test) => operand = factor,
                _ => break,
            }
        }
        (self.answer(operand, test), test)
    }

    fn reading(&self, node: &Node, test: Test) -> Option<(Id, Reading)> {
        let (value, bits) = matches!(node.op, Op::And | Op::Xor | Op::Add).then(|| self.view.with_constant(node))??;
        let reading = match node.op {
            Op::And if bits == sign_bit(node.width) - 1 => Reading::Magnitude,
            Op::Xor if bits == sign_bit(node.width) => Reading::Negated,
            _ if test.is_float() => return None,
            Op::And if (1..=MAX_MASKED_BITS).contains(&bits.count_ones()) => Reading::Masked(bits),
            Op::Add => Reading::Offset(bits),
            _ => return None,
        };
        Some((value, reading))
    }

    /// A product with a fraction is infinite just where its other factor is.
    fn before_scaling(&self, operand: Id, test: Test) -> Option<Id> {
        let (factor, bits) = self.view.nodes_of(operand, Op::FMul).find_map(|node| self.view.with_constant(node))?;
        let format = Format::of(self.view.width(operand));
        let is_fraction = format.class_of(bits) == class::POS_NORMAL && format.decode(bits) <= 1.0;
        (is_fraction && test.comparison == Comparison::Float && format.decode(test.constant).is_infinite())
            .then_some(factor)
    }

    fn answer(&mut self, class: Id, test: Test) -> Answer {
        let is_masked = matches!(test.reading, Reading::Masked(_));
        let fits = |it: &Subject| it.class == class && (it.mask() != 0) == is_masked && it.tests.len() < MAX_TESTS;
        let Some(number) = self.subjects.iter().position(fits) else {
            self.subjects.push(Subject::new(class, self.view.width(class), test));
            return (self.subjects.len() - 1, 0);
        };
        self.has_repeats = true;
        self.subjects[number].tests.push(test);
        (number, self.subjects[number].tests.len() - 1)
    }

    /// Numbers the worlds and finds where each condition holds, unless there are too many.
    pub fn survey(&mut self) -> Option<()> {
        let mut count = 1;
        for subject in &mut self.subjects {
            subject.divide(self.view.facts(subject.class), self.mode)?;
            count = Some(count * subject.cells.len()).filter(|&count| count <= Worlds::LIMIT)?;
        }
        let mut run = 1;
        for Subject { cells, .. } in &mut self.subjects {
            let places = (0..cells.len()).flat_map(|place| std::iter::repeat_n(place, run)).cycle();
            (0..count).zip(places).for_each(|(world, place)| cells[place].worlds.insert(world));
            run *= cells.len();
        }
        (0..count).for_each(|world| self.all.insert(world));
        for number in 0..self.conditions.len() {
            self.conditions[number].holds = self.all & self.worlds_of(&self.conditions[number].meaning);
        }
        Some(())
    }

    fn worlds_of(&self, meaning: &Meaning) -> Worlds {
        let passing = |(subject, test): Answer| {
            let cells = self.subjects[subject].cells.iter().filter(|cell| cell.answers >> test & 1 == 1);
            cells.fold(Worlds::default(), |worlds, cell| worlds | cell.worlds)
        };
        match *meaning {
            Meaning::Constant(true) => self.all,
            Meaning::Constant(false) => Worlds::default(),
            Meaning::Test(answer) => passing(answer),
            Meaning::Unordered([a, b]) => passing(a) | passing(b),
            Meaning::Ordered([a, b]) => !(passing(a) | passing(b)),
            Meaning::Logic(op, ref operands) => {
                let operand = |index: usize| self.conditions[operands[index]].holds;
                match op {
                    Op::And => operand(0) & operand(1),
                    Op::Or => operand(0) | operand(1),
                    Op::Xor => operand(0) ^ operand(1),
                    _ => operand(0) & operand(1) | !operand(0) & operand(2),
                }
            }
        }
    }
}
