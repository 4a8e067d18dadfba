//! Two independent instructions as one: packed f32 arithmetic, and gfx11's dual issue.

use std::fmt::{self, Display, Formatter};

use smallvec::SmallVec;

use super::{Bank, Encoding, Features, Field, Inst, Kind, Operand, Placed, Processor, Role, Row, Source, Traits};
use crate::ir::Op;

impl<R: Copy + PartialEq> Inst<R> {
    /// This instruction as one lane of a packed one.
    pub fn as_lane(&self, processor: &'static Processor) -> Option<Self> {
        let row = &processor.table().rows[self.row.packs_to?];
        let mut operands = SmallVec::<[Operand<R>; 3]>::from_slice(self.operands());
        let fits = |operand: &Operand<R>| !operand.abs && operand.field == Field::Dword;
        if !operands.iter().all(fits) || self.field != Field::Dword || self.scale.is_some() {
            return None;
        }
        let difference = &self.row.meaning.pattern[self.row.meaning.term];
        if difference.op == Op::FSub {
            operands[self.row.meaning.pattern[difference[1]].payload() as usize].neg ^= true;
        }
        let mut lane = Inst::new(row, &operands);
        lane.clamp = self.clamp;
        Some(lane)
    }

    /// The packed instruction of which this is the low lane, if the high lane reads the next registers.
    pub fn as_packed(&self, processor: &'static Processor) -> Option<Self> {
        let mut packed = self.as_lane(processor)?;
        packed.operands_mut().iter_mut().for_each(|operand| operand.select_high = operand.source.register().is_some());
        Some(packed)
    }

    /// An `fma` whose addend is inline, in the form that takes it as a literal. Only that can be half of a dual issue.
    pub fn with_literal_addend(&self, processor: &'static Processor) -> Option<Self> {
        let op = |row: &Row| row.meaning.pattern[row.meaning.term].op;
        let addend = self.operands().get(2).filter(|_| op(self.row) == Op::Fma && self.row.operands[2] == Kind::F32)?;
        let bits = addend.source.constant(Kind::F32).filter(|_| matches!(addend.source, Source::Inline(_)))?;
        let mut inst = *self;
        inst.row = processor.table().rows.iter().find(|row| op(row) == Op::Fma && row.literal == Some(2))?;
        inst.operands_mut()[2].source = Source::Literal(bits as u32);
        Some(inst)
    }

    /// The instruction, and the same with its first operands exchanged where they commute.
    pub fn orders(&self) -> impl Iterator<Item = Self> + Clone + use<R> {
        let mut swapped = *self;
        let commutes = self.row.meaning.pattern[self.row.meaning.term].op.commutes() && self.row.literal != Some(1);
        swapped.operands_mut().swap(0, usize::from(commutes));
        std::iter::once(*self).chain(commutes.then_some(swapped))
    }

    /// Whether two short instructions can be issued together, as far as their rows and scalar operands go.
    pub fn shares_issue_with(&self, other: &Self) -> bool {
        let mut scalars = SmallVec::<[Source<R>; 6]>::new();
        for operand in self.operands().iter().chain(other.operands()) {
            let source = operand.source;
            if matches!(source, Source::Register(Bank::Sgpr, _) | Source::Literal(_)) && !scalars.contains(&source) {
                scalars.push(source);
            }
        }
        let literals = scalars.iter().filter(|source| matches!(source, Source::Literal(_))).count();
        [self, other].iter().all(|inst| inst.row.can_be_dual())
            && [self, other].iter().any(|inst| inst.row.has(Traits::DUAL))
            && literals <= 1
            && scalars.len() <= 2
    }
}

impl Row {
    #[inline]
    pub fn can_be_dual(&self) -> bool {
        self.has(Traits::DUAL | Traits::DUAL_SECOND)
    }
}

/// One operand that gives each lane what it read alone.
fn packed_operand((low, high): (&Operand<u16>, &Operand<u16>)) -> Option<Operand<u16>> {
    let (source, [low_is_odd, select_high]) = match (low.source, high.source) {
        (Source::Register(bank, x), Source::Register(same, y)) if bank == same && x / 2 == y / 2 => {
            (Source::Register(bank, x & !1), [x % 2 == 1, y % 2 == 1])
        }
        (inline @ Source::Inline(_), same) if inline == same => (inline, [false; 2]),
        _ => return None,
    };
    let field = if low_is_odd { Field::Word(1) } else { Field::Dword };
    Some(Operand { source, field, select_high, neg_high: high.neg, ..*low })
}

/// A VGPR as an operand of `v_pk_mov_b32`.
fn word_of_pair(source: Source<u16>) -> Option<Operand<u16>> {
    let number = source.register().filter(|_| source.is_vgpr())?;
    let field = if number % 2 == 1 { Field::Word(1) } else { Field::Dword };
    Some(Operand { field, select_high: true, ..Source::Register(Bank::Vgpr, number & !1).into() })
}

impl Placed {
    fn feeds(&self, next: &Self) -> bool {
        next.read().any(|register| register == (Bank::Vgpr, self.result))
    }

    /// One packed instruction that does the work of this and the next.
    pub fn packed_with(&self, next: &Self, processor: &'static Processor) -> Option<Self> {
        if self.result ^ next.result != 1 || self.inst.row.packs_to != next.inst.row.packs_to || self.feeds(next) {
            return None;
        }
        let (low, high) = if self.result < next.result { (self, next) } else { (next, self) };
        let (result, low, high) = (low.result, low.inst.as_lane(processor)?, high.inst.as_lane(processor)?);
        high.orders().filter(|high| high.clamp == low.clamp).find_map(|high| {
            let operands: Option<SmallVec<[_; 3]>> =
                low.operands().iter().zip(high.operands()).map(packed_operand).collect();
            let mut inst = Inst::new(low.row, &operands?);
            inst.clamp = low.clamp;
            // A reader may have to wait if the first operand gives each lane its own word.
            let inst = inst.orders().min_by_key(|inst| inst.operands()[0].select_high)?;
            Some(Self { inst, result, carry: 0, encoding: inst.encoding_with_vcc(processor)? })
        })
    }

    /// One move of a pair for this move and the next, whose sources may be known to hold constants.
    pub fn moved_with(&self, next: &Self, constants: [Option<u32>; 2], processor: &'static Processor) -> Option<Self> {
        let (halves, bank) = ([self, next], self.inst.row.result_bank());
        let is_plain = |half: &Placed| {
            let row = half.inst.row;
            row.is_move() && row.result == Kind::B32 && row.result_bank() == bank && half.encoding != Encoding::Sdwa
        };
        if !halves.into_iter().all(is_plain) || self.result ^ next.result != 1 {
            return None;
        }
        let [low, high] = if self.result < next.result { [0, 1] } else { [1, 0] };
        let constant = constants[low].zip(constants[high]).map(|(low, high)| u64::from(high) << 32 | u64::from(low));
        // The second may copy what the first has just written.
        let mut sources = halves.map(|half| half.inst.operands()[0].source);
        if sources[1] == Source::Register(bank, self.result) {
            sources[1] = sources[0];
        }
        let result = (bank, halves[low].result);
        let inline = constant.and_then(|bits| processor.immediate(Kind::B64, bits));
        let of_constant = inline.and_then(|source| Self::wide_move(result, source, processor));
        of_constant.or_else(|| Self::pair_move(result, [sources[low], sources[high]], processor))
    }

    /// One instruction that reads two words, and then writes them to the pair that starts at this register.
    pub fn pair_move(result: (Bank, u16), words: [Source<u16>; 2], processor: &'static Processor) -> Option<Self> {
        if let [low @ Source::Register(bank, even), high] = words
            && even % 2 == 0
            && high == Source::Register(bank, even + 1)
            && let Some(placed) = Self::wide_move(result, low, processor)
        {
            return Some(placed);
        }
        let [low, high] = [word_of_pair(words[0])?, word_of_pair(words[1])?];
        let inst = Inst::new(processor.table().find_playing(Role::PairMove)?, &[low, high]);
        Some(Self { inst, result: result.1, carry: 0, encoding: Encoding::Long })
    }

    fn wide_move((bank, result): (Bank, u16), source: Source<u16>, processor: &'static Processor) -> Option<Self> {
        let role = if bank == Bank::Vgpr { Role::WideVectorMove } else { Role::WideScalarMove };
        let inst = Inst::new(processor.table().find_playing(role)?, &[source.into()]);
        Some(Self { inst, result, carry: 0, encoding: inst.encoding_with_vcc(processor)? })
    }

    /// This instruction and the next, with operands in an order in which they can be issued together.
    ///
    /// The two must write registers of unlike parity, and no operand may come from the same bank of VGPRs in both.
    pub fn dual_with(&self, next: &Self, processor: &Processor) -> Option<[Self; 2]> {
        let banks = if processor.has(Features::DUAL_PARITY_HAZARD) { [2, 2, 2] } else { [4, 4, 2] };
        if (self.result ^ next.result) & 1 == 0
            || [self.encoding, next.encoding] != [Encoding::Short; 2]
            || !self.inst.shares_issue_with(&next.inst)
            || self.feeds(next)
        {
            return None;
        }
        let is_short = |inst: &Inst<u16>| inst.encoding_with_vcc(processor) == Some(Encoding::Short);
        let clashes = |((x, y), banks): ((&Operand<u16>, &Operand<u16>), u16)| matches!((x.source, y.source), (Source::Register(Bank::Vgpr, x), Source::Register(Bank::Vgpr, y)) if x % banks == y % banks);
        self.inst.orders().filter(is_short).find_map(|first| {
            let fits = |second: &Inst<u16>| !first.operands().iter().zip(second.operands()).zip(banks).any(clashes);
            let second = next.inst.orders().filter(is_short).find(fits)?;
            Some([Self { inst: first, ..*self }, Self { inst: second, ..*next }])
        })
    }
}

/// The text of two instructions that are issued together. Both read before either writes, so order is free.
pub struct Dual<'p>(pub [&'p Placed; 2]);

impl Display for Dual<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let [first, second] = self.0;
        let halves = if first.inst.row.has(Traits::DUAL) { [first, second] } else { [second, first] };
        for (Placed { inst, result, .. }, before) in halves.into_iter().zip(["", " :: "]) {
            let row = inst.row;
            write!(out, "{before}v_dual_{} v{result}", row.mnemonic.trim_start_matches("v_"))?;
            for (index, (operand, &kind)) in inst.operands().iter().zip(&row.operands).enumerate() {
                if kind != Kind::Mask && row.tied != Some(index) {
                    out.write_str(", ")?;
                    row.write_source(out, operand.source, kind, Field::Dword)?;
                }
            }
        }
        Ok(())
    }
}
