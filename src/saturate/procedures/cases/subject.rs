//! A tested value, cut into the cells that its tests tell apart.
//!
//! A test against a constant gives one answer over each of a few runs of bit patterns. So the first pattern of each run
//! stands for it, and evaluating the tests at those points shows exactly how they relate.

use smallvec::SmallVec;

use super::test::{Comparison, Reading, Test};
use super::worlds::Worlds;
use crate::analysis::Facts;
use crate::ir::bits::sign_bit;
use crate::ir::float::{Format, class, relation};
use crate::ir::{Concrete, FloatMode, Id, Word};

/// A set of a subject's points.
pub(super) type Points = u64;

#[derive(Debug, Clone, Copy)]
pub(super) struct Cell {
    /// Bit `n` is the result of test `n`.
    pub answers: u32,
    points: Points,
    pub worlds: Worlds,
}

/// A constant that new tests may compare with, and the points that are in each relation to it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Mark {
    pub test: Test,
    points: [Points; 4],
}

impl Mark {
    pub fn points(&self, relations: u64) -> Points {
        (0..4).filter(|bit| relations >> bit & 1 == 1).fold(0, |points, bit| points | self.points[bit])
    }
}

#[derive(Debug, Clone)]
pub(super) struct Subject {
    pub class: Id,
    pub width: u8,
    pub tests: SmallVec<[Test; 4]>,
    pub cells: SmallVec<[Cell; 4]>,
    /// These two are empty where there is only one test, which no other could improve on.
    pub marks: Vec<Mark>,
    points: Vec<u64>,
    /// For a float, the points in each class, by the number of the class's bit.
    classes: [Points; CLASSES],
}

const CLASSES: usize = class::ALL.count_ones() as usize;

impl Subject {
    pub fn new(class: Id, width: u8, test: Test) -> Self {
        Self {
            class,
            width,
            tests: [test][..].into(),
            cells: SmallVec::new(),
            marks: Vec::new(),
            points: Vec::new(),
            classes: [0; CLASSES],
        }
    }

    /// The bits that masked tests read, or 0 for other tests.
    pub fn mask(&self) -> u64 {
        self.tests.iter().fold(0, |all, test| if let Reading::Masked(bits) = test.reading { all | bits } else { all })
    }

    fn is_float(&self) -> bool {
        self.tests.iter().any(|test| test.is_float())
    }

    /// Finds the cells, unless they need too many points.
    pub fn divide(&mut self, facts: Facts, mode: FloatMode) -> Option<()> {
        let cell = |answers| Cell { answers, points: 0, worlds: Worlds::default() };
        if self.tests.len() == 1 {
            self.cells.extend([cell(0), cell(1)]);
            return Some(());
        }
        self.points = self.find_points(facts).filter(|points| points.len() <= Points::BITS as usize)?;
        let holds: SmallVec<[Points; 8]> = self.tests.iter().map(|&test| self.points_where(test, mode)).collect();
        for point in 0..self.points.len() {
            let answers = holds.iter().rev().fold(0, |answers, points| answers << 1 | (points >> point & 1) as u32);
            let place = self.cells.iter().position(|cell| cell.answers == answers).unwrap_or_else(|| {
                self.cells.push(cell(answers));
                self.cells.len() - 1
            });
            self.cells[place].points |= 1 << point;
        }
        (!self.cells.is_empty()).then_some(())
    }

    fn find_points(&self, facts: Facts) -> Option<Vec<u64>> {
        let (mask, sign) = (self.mask(), sign_bit(self.width));
        if mask != 0 {
            let subsets = std::iter::successors(Some(mask), |&bits| Some(bits.checked_sub(1)? & mask));
            let possible = subsets.filter(|bits| bits & facts.zeros == 0 && !bits & mask & facts.ones == 0);
            return (mask.count_ones() <= Points::BITS.ilog2()).then(|| possible.collect());
        }
        let mut points: Vec<u64> = self.tests.iter().flat_map(|test| test.edges(self.width)).chain([0, sign]).collect();
        if self.is_float() {
            let (format, classes) = (Format::of(self.width), facts.classes());
            points.extend(format.class_starts().into_iter().flat_map(|first| [first, first | sign]));
            points.retain(|&point| format.class_of(point) & classes != 0);
        }
        points.retain(|&point| point <= facts.max());
        points.sort_unstable();
        points.dedup();
        Some(points)
    }

    fn points_where(&self, test: Test, mode: FloatMode) -> Points {
        let holds = |&bits: &u64| test.apply(&mut Concrete(mode), Word { bits, width: self.width }).bits;
        self.points.iter().rev().fold(0, |points, point| points << 1 | holds(point))
    }

    /// Readies it for new tests. Only the old tests' constants, and infinity, have points on both sides.
    pub fn mark(&mut self, mode: FloatMode) {
        // Any of its tests tells two cells apart.
        if self.cells.len() <= 2 {
            return;
        }
        let mut tests = SmallVec::<[Test; 8]>::new();
        for test in &self.tests {
            let own = match (test.comparison, test.reading) {
                (Comparison::Classes, _) => {
                    Test::equals(Reading::Magnitude, Comparison::Float, Format::of(self.width).infinity())
                }
                (comparison, reading) => Test::equals(reading, comparison, test.constant),
            };
            let twin = match own.comparison {
                Comparison::Float if own.reading == Reading::Whole => Test { reading: Reading::Magnitude, ..own },
                Comparison::Float => Test { reading: Reading::Whole, ..own },
                Comparison::Unsigned => Test { comparison: Comparison::Signed, ..own },
                _ => Test { comparison: Comparison::Unsigned, ..own },
            };
            for test in [own, twin] {
                tests.extend((!tests.contains(&test)).then_some(test));
            }
        }
        let all = self.cells.iter().fold(0, |all, cell| all | cell.points);
        let mark = |test: Test| {
            let [equal, greater, less] = [relation::EQUAL, relation::GREATER, relation::LESS]
                .map(|relations| self.points_where(Test { relations, ..test }, mode));
            Mark { test, points: [equal, greater, less, all & !(equal | greater | less)] }
        };
        self.marks = tests.into_iter().map(mark).collect();
        if self.is_float() {
            for (point, &bits) in self.points.iter().enumerate() {
                let class = Format::of(self.width).class_of(bits);
                self.classes[class.trailing_zeros() as usize] |= 1 << point;
            }
        }
    }

    /// The worlds in which the value is surely at one of these points.
    pub fn worlds_within(&self, points: Points) -> Worlds {
        let inside = self.cells.iter().filter(|cell| cell.points & !points == 0);
        inside.fold(Worlds::default(), |worlds, cell| worlds | cell.worlds)
    }

    /// The tightest tests of each kind that hold in all of some worlds, each with the worlds in which it surely fails.
    pub fn tests_that_hold(&self, worlds: Worlds, mut found: impl FnMut(Test, Worlds)) {
        if self.marks.is_empty() {
            return;
        }
        let reached = self.cells.iter().filter(|cell| !(cell.worlds & worlds).is_empty());
        let needed = reached.fold(0, |points, cell| points | cell.points);
        for mark in &self.marks {
            let relations = (0..4).filter(|&bit| mark.points[bit] & needed != 0).fold(0, |set, bit| set | 1 << bit);
            if relations != mark.test.comparison.relations() {
                found(Test { relations, ..mark.test }, self.worlds_within(!mark.points(relations)));
            }
        }
        if self.is_float() {
            let met = self.classes.iter().enumerate().filter(|&(_, points)| points & needed != 0);
            let (classes, inside) =
                met.fold((0, 0), |(classes, inside), (bit, points)| (classes | 1 << bit, inside | points));
            found(Test::equals(Reading::Whole, Comparison::Classes, classes), self.worlds_within(!inside));
        } else if self.mask() != 0 {
            let values = self.points.iter().enumerate().filter(|(point, _)| needed >> point & 1 == 1);
            let (any, all) = values.fold((0, self.mask()), |(any, all), (_, bits)| (any | bits, all & bits));
            let fixed = self.mask() & !any | all;
            let outside = self.points.iter().rev().fold(0, |set, &bits| set << 1 | u64::from(bits & fixed != all));
            found(Test::equals(Reading::Masked(fixed), Comparison::Unsigned, all), self.worlds_within(outside));
        }
    }
}
