//! A cheap condition that holds in some worlds and fails in others. What it does in the rest is free.

use super::space::{Pricing, Space};
use super::subject::{Mark, Subject};
use super::test::{Comparison, Reading, Test};
use super::worlds::Worlds;
use crate::egraph::{Graph, Value, View};
use crate::ir::float::relation::{EQUAL, GREATER, LESS, UNORDERED};
use crate::ir::{Domain, Id, Op};

/// A literal that leaves some worlds open takes some logic, and at least one more literal.
const PRICE_OF_GOING_ON: u32 = 2;

/// A condition that takes no logic.
#[derive(Debug, Clone, Copy)]
enum Literal {
    /// One of the input's.
    Is(Id),
    IsNot(Id),
    Test(Id, Test),
    /// A test of the minimum or maximum of two readings.
    OfExtreme(Op, [(Id, Reading); 2], Test),
}

impl Literal {
    fn inverse(self) -> Self {
        match self {
            Self::Is(class) => Self::IsNot(class),
            Self::IsNot(class) => Self::Is(class),
            Self::Test(class, test) => Self::Test(class, test.inverse()),
            Self::OfExtreme(op, operands, test) => Self::OfExtreme(op, operands, test.inverse()),
        }
    }

    fn build(self, graph: &mut Graph, view: &View) -> Value {
        match self {
            Self::Is(class) => view.value(class),
            Self::IsNot(class) => graph.not(view.value(class)),
            Self::Test(class, test) => test.apply(graph, view.value(class)),
            Self::OfExtreme(op, operands, test) => {
                let operands = operands.map(|(class, reading)| reading.apply(graph, view.value(class)));
                let extreme = graph.op(op, operands);
                test.apply(graph, extreme)
            }
        }
    }
}

/// A literal, with the worlds in which it surely holds and those in which it surely fails.
#[derive(Debug, Clone, Copy)]
struct Guard {
    literal: Literal,
    holds: Worlds,
    fails: Worlds,
    price: u32,
}

/// Literals, each of which is joined by `and` or `or` to all those after it.
#[derive(Debug, Clone)]
pub(super) struct Formula {
    steps: Vec<(Literal, Op)>,
    pub price: u32,
}

impl Formula {
    pub fn build(&self, graph: &mut Graph, view: &View) -> Value {
        let join = |rest: Option<Value>, &(literal, op): &(Literal, Op)| {
            let literal = literal.build(graph, view);
            Some(rest.map_or(literal, |rest| graph.op(op, [literal, rest])))
        };
        self.steps.iter().rev().fold(None, join).expect("a formula has a step")
    }
}

pub(super) struct Guards<'g> {
    subjects: &'g [Subject],
    /// Those that do not depend on what is asked, the conditions first. The inverse of each is a guard too.
    fixed: Vec<Guard>,
}

impl<'g> Guards<'g> {
    pub fn new(space: &'g Space, pricing: Pricing) -> Self {
        let own = space.conditions.iter().map(|condition| Guard {
            literal: Literal::Is(condition.class),
            holds: condition.holds,
            fails: !condition.holds,
            price: condition.price(pricing),
        });
        let mut fixed: Vec<Guard> = own.collect();
        let floats = || {
            space.subjects.iter().filter(|it| it.width < 64).flat_map(|it| it.marks.iter().map(move |mark| (it, mark)))
        };
        let floats = || {
            floats().filter(|(it, mark)| {
                mark.test.comparison == Comparison::Float && !it.worlds_within(mark.points(UNORDERED)).is_empty()
            })
        };
        for first in floats() {
            let is_partner = |(it, mark): &(&Subject, &Mark)| {
                it.class > first.0.class && (it.width, mark.test.constant) == (first.0.width, first.1.test.constant)
            };
            floats().filter(is_partner).for_each(|second| fixed.extend(of_extremes([first, second])));
        }
        Self { subjects: &space.subjects, fixed }
    }

    /// The condition of this number.
    pub fn as_it_is(&self, number: usize) -> Formula {
        let Guard { literal, price, .. } = self.fixed[number];
        Formula { steps: vec![(literal, Op::And)], price }
    }

    /// Takes one literal at a time: the one that settles most worlds for its price. Neither set may be empty.
    pub fn separate(&self, mut on: Worlds, mut off: Worlds) -> Option<Formula> {
        let mut formula = Formula { steps: Vec::new(), price: 0 };
        while !on.is_empty() && !off.is_empty() {
            let mut best: Option<(f32, Guard, Op)> = None;
            for (op, kept, others) in [(Op::And, on, off), (Op::Or, off, on)] {
                let total = others.count();
                self.each_that_holds(kept, |guard| {
                    let settled = (others & guard.fails).count();
                    let price = guard.price + if settled == total { 0 } else { PRICE_OF_GOING_ON };
                    let worth = settled as f32 / total as f32 / (price as f32 + 0.5);
                    if worth > best.map_or(0.0, |best| best.0) {
                        best = Some((worth, guard, op));
                    }
                });
            }
            let (_, guard, op) = best?;
            let (others, literal) =
                if op == Op::And { (&mut off, guard.literal) } else { (&mut on, guard.literal.inverse()) };
            *others = *others & !guard.fails;
            formula.price += guard.price + u32::from(!formula.steps.is_empty());
            formula.steps.push((literal, op));
        }
        Some(formula)
    }

    fn each_that_holds(&self, worlds: Worlds, mut found: impl FnMut(Guard)) {
        for &guard in &self.fixed {
            if worlds.is_within(guard.holds) {
                found(guard);
            } else if worlds.is_within(guard.fails) {
                found(Guard { literal: guard.literal.inverse(), holds: guard.fails, fails: guard.holds, ..guard });
            }
        }
        for subject in self.subjects {
            subject.tests_that_hold(worlds, |test, fails| {
                let literal = Literal::Test(subject.class, test);
                found(Guard { literal, holds: worlds, fails, price: test.price(subject.width) });
            });
        }
    }
}

/// Two floats are both past a bound when their extreme is, except that it passes over one NaN.
fn of_extremes(both: [(&Subject, &Mark); 2]) -> [Guard; 4] {
    let within = |relations: u64| both.map(|(subject, mark)| subject.worlds_within(mark.points(relations)));
    let (nans, numbers) = (within(UNORDERED), within(!UNORDERED));
    [(Op::FMin, GREATER), (Op::FMin, GREATER | EQUAL), (Op::FMax, LESS), (Op::FMax, LESS | EQUAL)].map(
        |(op, relations)| {
            let (past, short) = (within(relations | UNORDERED), within(!(relations | UNORDERED)));
            let test = Test { reading: Reading::Whole, relations, ..both[0].1.test };
            Guard {
                literal: Literal::OfExtreme(op, both.map(|(subject, mark)| (subject.class, mark.test.reading)), test),
                holds: past[0] & past[1] & (numbers[0] | numbers[1]),
                fails: short[0] | short[1] | nans[0] & nans[1],
                price: 2,
            }
        },
    )
}
