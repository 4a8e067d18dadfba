//! The operands from which terms are built: a piece's own parts, and constants that are made from its own.

use indexmap::IndexSet;

use crate::discover::idiom::Fillers;
use crate::discover::piece::TermPiece;
use crate::discover::term::{OperandPurpose, Point, RuleTerm};
use crate::discover::vectors::SamplePoints;
use crate::ir::bits::{mask, sign_bit};
use crate::ir::float::{Format, class};
use crate::ir::{Concrete, Op};
use crate::target::Features;

const MAX_VALUES: usize = 6;
const MAX_AMOUNTS: usize = 8;
const MAX_CONSTANTS: usize = 12;

/// The offset and the size of each field that SDWA can read or write.
const FIELDS: [(u8, u8); 6] = [(0, 8), (8, 8), (16, 8), (24, 8), (0, 16), (16, 16)];

pub struct Leaves<'l> {
    piece: &'l TermPiece,
    vectors: &'l SamplePoints,
    fillers: Fillers,
}

impl<'l> Leaves<'l> {
    pub fn new(piece: &'l TermPiece, vectors: &'l SamplePoints) -> Self {
        Self { piece, vectors, fillers: Fillers::of(&piece.term) }
    }

    /// The variables and the first inner operations, and the negations of those that are read as floats.
    pub fn values(&self) -> Vec<RuleTerm> {
        let uses = self.piece.term.uses();
        let floats = uses.iter().filter(|(op, slot, it)| op.operands()[*slot].is_float() && !it.is_constant());
        let negated = |it: &RuleTerm| {
            RuleTerm::apply(Op::Xor, it.width, vec![it.clone(), RuleTerm::literal(it.width, sign_bit(it.width))])
        };
        self.fillers.values.iter().take(MAX_VALUES).cloned().chain(floats.map(|(_, _, float)| negated(float))).collect()
    }

    /// The fields of variables that an instruction reads for free, where the piece deals in fields like them.
    pub fn fields(&self) -> Vec<RuleTerm> {
        if !self.piece.processor().has(Features::SDWA) {
            return Vec::new();
        }
        let amounts = self.constants(OperandPurpose::Amount, 32);
        let is_amount = |amount: u8| amounts.contains(&u64::from(amount));
        let mut fields = Vec::new();
        for (number, _) in self.piece.variables.iter().enumerate().filter(|(_, known)| known.width == 32) {
            for (offset, size) in FIELDS {
                if is_amount(size) && (offset == 0 || is_amount(offset)) && self.matters(number, mask(size) << offset) {
                    fields.push(field(RuleTerm::unknown(32, number), offset, size));
                }
            }
        }
        fields
    }

    /// Whether these bits of a variable are seen to change the piece's value.
    pub fn matters(&self, variable: usize, bits: u64) -> bool {
        const TRIES: usize = 8;
        let facts = self.piece.variables[variable].facts();
        let changes = |(&point, &result): (&Point, &u64)| {
            let mut point = point;
            point[variable].bits ^= bits & facts.max() & !facts.ones;
            facts.admit(point[variable].bits)
                && self.piece.term.evaluate(&mut Concrete(self.piece.mode), &point).bits != result
        };
        self.vectors.points.iter().zip(&self.vectors.results).take(TRIES).any(changes)
    }

    pub fn constants(&self, role: OperandPurpose, width: u8) -> IndexSet<u64> {
        let value = |term: RuleTerm| term.evaluate(&mut Concrete(self.piece.mode), &self.vectors.points[0]).bits;
        let synthesised = || self.fillers.synthesised(role, width).into_iter().map(value);
        let (mut constants, limit): (IndexSet<u64>, _) = match role {
            OperandPurpose::Amount => {
                ([0].into_iter().chain(synthesised().filter(|&bits| bits < 64)).collect(), MAX_AMOUNTS)
            }
            OperandPurpose::Value => {
                // The bits that the result can have are often the mask that is needed.
                let possible = self.vectors.results.iter().fold(0, |all, result| all | result) & mask(width);
                ([0, mask(width), 1, possible].into_iter().chain(synthesised()).collect(), MAX_CONSTANTS)
            }
            OperandPurpose::Variant(op) => return self.variants(op),
        };
        constants.truncate(limit);
        constants
    }

    fn variants(&self, op: Op) -> IndexSet<u64> {
        match op {
            Op::FCmp => (1..15).collect(),
            Op::CvtUbyte => (0..4).collect(),
            Op::Deposit => FIELDS.iter().map(|&(offset, size)| mask(size) << offset).collect(),
            _ => self.classes().into_iter().map(u64::from).collect(),
        }
    }

    /// For each value, the float classes that it is in where a one-bit piece holds.
    fn classes(&self) -> Vec<u16> {
        let holding = || self.vectors.points.iter().zip(&self.vectors.results).filter(|(_, result)| **result == 1);
        let classes_of = |value: &RuleTerm| {
            let format = Format::try_of(value.width)?;
            let class = |point| format.class_of(value.evaluate(&mut Concrete(self.piece.mode), point).bits);
            Some(holding().fold(0, |set, (point, _)| set | class(point)))
        };
        let seen = self.fillers.values.iter().filter(|_| self.piece.term.width == 1).filter_map(classes_of);
        seen.chain([class::NAN, class::INF, class::NAN | class::INF]).collect()
    }
}

/// A field, in the form that selection looks for.
fn field(word: RuleTerm, offset: u8, size: u8) -> RuleTerm {
    let constant = |bits: u64| RuleTerm::literal(32, bits);
    match offset {
        0 => RuleTerm::apply(Op::And, 32, vec![word, constant(mask(size))]),
        _ if offset + size == 32 => RuleTerm::apply(Op::LShr, 32, vec![word, constant(offset.into())]),
        _ => RuleTerm::apply(Op::Ubfe, 32, vec![word, constant(offset.into()), constant(size.into())]),
    }
}
