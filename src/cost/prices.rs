//! A cost model on one processor, as the whole numbers that extractors add up.

use num_integer::gcd;

use super::model::ONE;
use super::{CostModel, Meter, Objective, Score, Weights};
use crate::target::{Encoding, Inst, Placed, Processor, Row, Time};

/// The price of the least step in a score. What only breaks ties costs 1 for each byte or cycle.
const STEP: u64 = 1 << 16;

/// The most steps that one weight may be, so that any instruction's price fits in 32 bits.
const MAX_STEPS: u64 = 200;

/// The most that ties can add to the price of one step.
const MAX_TIE: u64 = 64;

#[derive(Debug, Clone)]
pub struct Prices {
    pub model: CostModel,
    /// For each row of the table.
    times: Vec<Time>,
    /// The least step in a score, in thousandths.
    step: u64,
    per_cycle: u32,
    per_byte: u32,
    per_literal: u32,
}

impl Prices {
    pub fn new(model: &CostModel, processor: &Processor) -> Self {
        let Weights { cycle, byte, literal, .. } = model.weights;
        let step = gcd(gcd(cycle, byte), literal).max(cycle.max(byte).max(literal).div_ceil(MAX_STEPS)).max(1);
        let price = |weight: u64| (weight * STEP / step) as u32;
        let ties_by_cycles = model.objective == Objective::Size;
        let time = |row: &Row| model.time(&row.mnemonic, processor.time(row.rate));
        Self {
            model: model.clone(),
            times: processor.table().rows.iter().map(time).collect(),
            step,
            per_cycle: price(cycle) + u32::from(ties_by_cycles),
            per_byte: price(byte) + u32::from(!ties_by_cycles),
            per_literal: price(literal),
        }
    }

    #[inline]
    pub fn cycles(&self, row: &Row) -> u8 {
        self.times[row.number].issue
    }

    #[inline]
    pub fn latency(&self, row: &Row) -> u8 {
        self.times[row.number].latency
    }

    #[inline]
    pub fn instruction<R: Copy + PartialEq>(&self, inst: &Inst<R>, encoding: Encoding) -> u32 {
        let literal = if self.per_literal > 0 && inst.has_literal_word() { self.per_literal } else { 0 };
        // Bytes come in fours, so this only decides between instructions of one size. The scalar unit works beside
        // the vector one, which other waves need.
        let unit = u32::from(self.model.objective != Objective::Size && !inst.row.form.is_scalar());
        u32::from(self.cycles(inst.row)) * self.per_cycle + inst.bytes(encoding) * self.per_byte + literal + unit
    }

    /// The charge for a constraint that the allocator may have to meet with a copy.
    #[inline]
    pub fn possible_copy(&self) -> u32 {
        1
    }

    /// The price of an instruction that is short and takes one cycle.
    pub fn of_cycle(&self) -> u32 {
        self.per_cycle + 4 * self.per_byte
    }

    /// Whether a difference of prices is one of scores, and not only of what breaks ties.
    pub fn is_more_than_a_tie(&self, difference: i64) -> bool {
        difference > STEP as i64 / 2
    }

    /// A difference of prices as one of scores, without the ties.
    pub fn whole_score(&self, difference: i64) -> f64 {
        self.score_of(difference.max(0) as u64 + STEP / 2)
    }

    /// The score of finished code that names this many VGPRs.
    pub fn score<'i>(&self, charges: impl IntoIterator<Item = Charge<'i>>, vgprs: u16) -> Score {
        let mut meter = Meter::new(&self.model);
        for Charge { placed, takes_turn, bytes, has_literal, nops } in charges {
            let time = if placed.inst.is_copy() { Time::default() } else { self.times[placed.inst.row.number] };
            meter.wait(nops.into());
            meter.count(if takes_turn { time.issue } else { 0 }, bytes, has_literal);
            meter.trace(time.latency, || (placed.read(), placed.written()));
        }
        meter.score(vgprs)
    }

    /// What a price adds to a score, with the ties as a small fraction.
    pub fn in_score_units(&self, price: u32) -> f64 {
        f64::from(price) / STEP as f64 * self.step as f64 / ONE as f64
    }

    /// The score of a cover, given that its ties add up to less than a step.
    pub fn score_of(&self, price: u64) -> f64 {
        (price / STEP * self.step) as f64 / ONE as f64
    }

    /// A cover of at least this price has at least the score returned.
    pub fn least_score(&self, price: u64) -> f64 {
        (price / (STEP + MAX_TIE) * self.step) as f64 / ONE as f64
    }
}

/// What one instruction of finished code is charged for.
#[derive(Debug, Clone, Copy)]
pub struct Charge<'i> {
    pub placed: &'i Placed,
    /// Neither a copy nor the second half of a dual issue does.
    pub takes_turn: bool,
    pub bytes: u32,
    pub has_literal: bool,
    /// The wait states before it.
    pub nops: u8,
}
