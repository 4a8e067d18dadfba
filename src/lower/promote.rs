//! Operations of any width, as operations at the widths of registers.

use super::Unsupported;
use super::native::Natives;
use crate::analysis::Facts;
use crate::egraph::{Graph, Value};
use crate::ir::bits::{mask, signed};
use crate::ir::float::class;
use crate::ir::words::whole_product;
use crate::ir::{Domain, Extension, Flags, Op, Promise, Slot, define, term};
use crate::target::{Features, Processor, Rate};

/// A value of any width, in the low bits of a graph value of 1, 16, 32 or 64 bits. The bits above it mean nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Held {
    pub value: Value,
    pub width: u8,
}

pub(super) fn container(width: u8) -> u8 {
    match width {
        1 | 16 => width,
        ..=32 => 32,
        _ => 64,
    }
}

/// A count that is all ones for zero stays so in a wider result.
fn count_extension(op: Op) -> Extension {
    if matches!(op, Op::Ffbh | Op::Ffbl) { Extension::Sign } else { Extension::Zero }
}

pub(super) struct Promoter<'g, 'r> {
    pub graph: &'g mut Graph<'r>,
    natives: &'static Natives,
    /// `v_div_scale` and `v_div_fmas` run at the full rate.
    pub divides_quickly: bool,
    /// So does arithmetic on doubles.
    pub has_quick_doubles: bool,
    refused: Option<Unsupported>,
}

impl<'g, 'r> Promoter<'g, 'r> {
    pub fn new(graph: &'g mut Graph<'r>, processor: &Processor) -> Self {
        let divides_quickly = processor.has(Features::GFX8) && processor.cycles(Rate::Divide) == 1;
        let has_quick_doubles = processor.cycles(Rate::Double) == 1;
        Self { graph, natives: Natives::of(processor), divides_quickly, has_quick_doubles, refused: None }
    }

    pub fn finish(self) -> Result<(), Unsupported> {
        self.refused.map_or(Ok(()), Err)
    }

    pub fn refuse(&mut self, op: Op, width: u8) -> Held {
        self.refused.get_or_insert(Unsupported { op, width });
        self.constant(width, 0)
    }

    pub fn assume(&mut self, held: Held, promise: Promise) {
        if promise != Promise::default() {
            let (facts, width) = (Facts::promised(held.width, promise), container(held.width));
            let facts = if width == held.width { facts } else { Facts::from_bits(width, facts.zeros, facts.ones) };
            self.graph.assume(held.value, facts);
        }
    }

    /// The value in 32 or 64 bits, with the rest filled as asked.
    pub fn widened(&mut self, held: Held, extension: Extension) -> Value {
        let (graph, Held { value, width }) = (&mut *self.graph, held);
        let spare = container(width) - width;
        match extension {
            Extension::Sign if matches!(width, 1 | 16) => graph.apply(Op::SExt, 32, &[value]),
            _ if matches!(width, 1 | 16) => graph.apply(Op::ZExt, 32, &[value]),
            Extension::Zero if spare > 0 => term!(graph, [And value mask(width)]),
            Extension::Sign if graph.facts(value).sign_bits <= spare && width < 32 => {
                term!(graph, (Sbfe value {graph.constant(32, 0)} {graph.constant(32, width.into())}))
            }
            Extension::Sign if graph.facts(value).sign_bits <= spare => {
                term!(graph, [AShr [Shl value spare.into()] spare.into()])
            }
            _ => value,
        }
    }

    /// The same, as a value of that width.
    pub fn in_words(&mut self, held: Held, extension: Extension) -> Held {
        Held { value: self.widened(held, extension), width: container(held.width).max(32) }
    }

    pub fn are_uniform(&self, values: &[Held]) -> bool {
        values.iter().all(|held| self.graph.facts(held.value).uniform)
    }

    pub fn multiplies_on_scalar_unit(&self, factors: &[Held]) -> bool {
        self.graph.features().contains(Features::GFX9) && self.are_uniform(factors)
    }

    /// The low bits of a graph value that is not a single bit.
    pub fn narrowed(&mut self, mut value: Value, width: u8) -> Held {
        let graph = &mut *self.graph;
        while graph.width(value) > if width == 16 { 16 } else { container(width).max(32) } {
            value = graph.apply(Op::Trunc, graph.width(value) / 2, &[value]);
        }
        Held { value: if width == 1 { term!(graph, [Ne [And value 1] 0]) } else { value }, width }
    }

    pub fn resized(&mut self, held: Held, width: u8, extension: Extension) -> Held {
        let extend = if extension == Extension::Sign { Op::SExt } else { Op::ZExt };
        let value = match (held.width, width) {
            _ if held.width == width => return held,
            (1, 16) => self.graph.apply(extend, 16, &[held.value]),
            (16, 1) if self.graph.features().contains(Features::GFX8) => held.value,
            _ => self.widened(held, if width > held.width { extension } else { Extension::Garbage }),
        };
        let value = if width > 32 && held.width <= 32 { self.graph.apply(extend, 64, &[value]) } else { value };
        self.narrowed(value, width)
    }

    pub fn apply_flagged(&mut self, op: Op, width: u8, operands: &[Held], flags: Flags) -> Held {
        let (a, partial) = (operands[0], flags.contains(Flags::PARTIAL));
        let own = op.own_width(width, a.width);
        match op {
            Op::ZExt | Op::Trunc => self.resized(a, width, Extension::Zero),
            Op::SExt => self.resized(a, width, Extension::Sign),
            Op::FpExt
            | Op::FpTrunc
            | Op::SiToFp
            | Op::UiToFp
            | Op::FpToSi
            | Op::FpToUi
            | Op::FpToSiSat
            | Op::FpToUiSat => self.convert(op, width, a, partial),
            Op::UDiv | Op::URem | Op::SDiv | Op::SRem => self.divide(op, a, operands[1]),
            Op::FDiv | Op::Sqrt if let Some(folded) = self.folded(op, operands) => folded,
            Op::FDiv => self.quotient(a, operands[1]),
            Op::Sqrt => self.root(a),
            Op::DivFma | Op::DivFmaBack => self.refuse(op, width),
            Op::FrexpMant | Op::FrexpExp => self.fraction_or_exponent(op, width, a),
            Op::Flush => {
                term!(self, (Select [Class a class::DENORMAL.into()] (CopySign {self.constant(width, 0)} a) a))
            }
            Op::Ctlz | Op::Cttz | Op::Ffbh | Op::Ffbl if partial || !own.is_multiple_of(32) => {
                let count = self.count_zeros(op, a, flags);
                self.resized(count, width, count_extension(op))
            }
            Op::FMin | Op::FMax | Op::Minimum | Op::Maximum | Op::FMinIeee | Op::FMaxIeee
                if let Some(result) = self.extreme(op, a, operands[1], flags) =>
            {
                result
            }
            Op::Shl | Op::LShr | Op::AShr if operands[1].value.constant() == Some(0) => a,
            Op::Fshl | Op::Fshr if own == 64 && a == operands[1] && operands[2].value.constant().is_none() => {
                self.rotation(op, a, operands[2])
            }
            // The scalar unit has each half at the full rate, and no wide mad that could tempt extraction.
            Op::MulWideU if width == 64 && self.multiplies_on_scalar_unit(operands) => {
                let words = [Op::Mul, Op::MulHiU].map(|half| self.op(half, [a, operands[1]]));
                self.apply(Op::Pair, 64, &words)
            }
            Op::CvtUbyte if operands[1].value.constant().is_none_or(|index| index > 3) => {
                define(self, op, width, operands)
            }
            _ if op.converts_fp8() => self.convert_fp8(op, width, operands),
            _ if let Some(result) = self.emulated(op, operands) => result,
            _ if self.is_native(op, own) => self.native(op, width, own, operands),
            Op::RoundBf16 => self.bfloat_by_bits(a, flags),
            _ if op.is_opaque() || op == Op::Dot2F => self.refuse(op, width),
            _ => self.promoted(op, width, own, operands, partial).unwrap_or_else(|| define(self, op, width, operands)),
        }
    }

    /// Whether the table, or a lowering rule, covers the operator at this width.
    pub fn is_native(&self, op: Op, width: u8) -> bool {
        self.natives.has(op, width) || self.graph.always_lowers(op, width)
    }

    fn native(&mut self, op: Op, width: u8, own: u8, operands: &[Held]) -> Held {
        // Without f16 instructions, the conversion to f32 makes an operand canonical.
        let is_converted = own == 16 && !self.graph.features().contains(Features::GFX8);
        let is_extreme = matches!(op, Op::FMin | Op::FMax | Op::FMed3) && !is_converted;
        let mishandled = if is_extreme { self.graph.min_max_hazards(own) } else { 0 };
        let mut values = [operands[0].value; 3];
        for ((value, &operand), &slot) in values.iter_mut().zip(operands).zip(op.operands()) {
            *value = if slot == Slot::Count {
                self.resized(operand, own.min(32), Extension::Zero).value
            } else {
                operand.value
            };
            if mishandled != 0 && self.graph.facts(*value).classes() & mishandled != 0 {
                *value = self.graph.op(Op::Canonicalize, [*value]);
            }
        }
        let made = if op.result() == Slot::Count { 32 } else { width };
        let held = Held { value: self.graph.apply(op, made, &values[..operands.len()]), width: made };
        self.resized(held, width, count_extension(op))
    }

    /// The same operation on wider operands; `None` for an operator that is better left to its definition.
    fn promoted(&mut self, op: Op, width: u8, own: u8, operands: &[Held], partial: bool) -> Option<Held> {
        use Op::*;
        let (a, b) = (operands[0], operands[1.min(operands.len() - 1)]);
        let wide = container(own).max(32);
        let spare = u64::from(wide - own);
        let extension = match op {
            Select if own == 1 => return Some(term!(self, (Or (And a b) (And {self.not(a)} {operands[2]})))),
            Ne | Add | Sub if own == 1 => return Some(term!(self, (Xor a b))),
            Eq if own == 1 => return Some(term!(self, [Xor (Xor a b) 1])),
            MulHiU if own > 32 => return Some(self.wide_product_high(a, b)),
            MulHiU | MulHiS if own < 32 => {
                let extension = if op == MulHiS { Extension::Sign } else { Extension::Zero };
                let [x, y] = [a, b].map(|factor| self.resized(factor, if own <= 16 { 32 } else { 64 }, extension));
                let high = term!(self, [LShr (Mul x y) own.into()]);
                return Some(self.resize(high, own));
            }
            UAddSat | USubSat | SAddSat | SSubSat if own > 1 => return self.saturating(op, a, b),
            SAddOverflow | SSubOverflow if own > 1 => return Some(self.sum_overflows(op, a, b)),
            UMulOverflow | SMulOverflow if own > 1 => return self.product_overflows(op, a, b),
            Fshl | Fshr if own > 1 => return Some(self.narrow_funnel(op, [a, b, operands[2]])),
            Add | Sub | Mul | And | Or | Xor | Select | Shl | Bitreverse => Extension::Garbage,
            LShr | Eq | Ne | Ult | Ule | UMin | UMax | Ctpop => Extension::Zero,
            AShr | Slt | Sle | SMin | SMax | Abs => Extension::Sign,
            _ => return None,
        };
        let mut widened = [a; 3];
        for ((wider, &operand), &slot) in widened.iter_mut().zip(operands).zip(op.operands()) {
            *wider = match slot {
                Slot::Bit => operand,
                Slot::Count if partial => operand,
                Slot::Count => {
                    let amount = self.resize(operand, operand.width.max(32));
                    term!(self, [URem amount own.into()])
                }
                _ => self.in_words(operand, extension),
            };
        }
        let x = widened[0];
        let result = match op {
            Mul if own <= 24 && self.wants_narrow_product(x, widened[1]) => term!(self, (MulU24 x {widened[1]})),
            Bitreverse => term!(self, [LShr (Bitreverse x) spare]),
            _ => self.native(op, if op.result() == Slot::Bit { 1 } else { wide }, wide, &widened[..operands.len()]),
        };
        Some(self.resize(result, width))
    }

    /// The scalar unit has no 24-bit product. Rules make one of a constant and a small factor, or find better.
    fn wants_narrow_product(&self, a: Held, b: Held) -> bool {
        let is_shift = |bits: u64| (bits as i32).unsigned_abs().is_power_of_two();
        let is_left_to_rules = |factor: Held, other: Held| {
            factor.value.constant().is_some_and(|bits| is_shift(bits) || self.graph.facts(other.value).sign_bits > 8)
        };
        !self.are_uniform(&[a, b]) && !is_left_to_rules(a, b) && !is_left_to_rules(b, a)
    }

    /// The high half of a product of values wider than 32 bits, from the products of their words.
    fn wide_product_high(&mut self, a: Held, b: Held) -> Held {
        let width = a.width;
        let [x, y] = [a, b].map(|factor| self.resize(factor, 64));
        let [_, mut high] = whole_product(self, x, y);
        if width < 64 {
            high = term!(self, (Fshr high (Mul x y) {self.constant(32, width.into())}));
        }
        self.resize(high, width)
    }
}

impl Domain for Promoter<'_, '_> {
    type Value = Held;

    fn width(&self, held: Held) -> u8 {
        held.width
    }

    /// Extended by sign, so that small negative numbers stay inline.
    fn constant(&mut self, width: u8, bits: u64) -> Held {
        Held { value: self.graph.constant(container(width), signed(bits, width) as u64), width }
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[Held]) -> Held {
        self.apply_flagged(op, width, operands, Flags::empty())
    }
}
