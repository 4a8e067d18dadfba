//! One instruction of finished code.

use std::fmt;

use crate::cost::Charge;
use crate::target::{self, Bank, Encoding, Field, Kind, Placed, Row, Run, Source};

/// An instruction with its registers allocated. It is displayed as assembly.
///
/// ```
/// use gcnsat::{Bank, Optimiser, Place};
///
/// let code = Optimiser::default().optimise(&"(fmul (fabs x) 0.75)".parse()?)?;
/// let product = code.instructions().last().unwrap();
/// assert_eq!((product.mnemonic(), product.cycles()), ("v_mul_f32", 1));
/// let x = product.operands().find(|operand| operand.is_absolute).unwrap();
/// assert!(matches!(x.place, Place::Registers(registers) if registers.bank == Bank::Vgpr));
/// # Ok::<(), gcnsat::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Instruction<'c>(pub(super) Charge<'c>);

/// Neighbouring registers that hold one value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Registers {
    /// Which kind of register.
    pub bank: Bank,
    /// The number of the first. VCC is the SGPRs from 106.
    pub first: u16,
    /// How many there are.
    pub count: u16,
}

/// Where an operand's bits come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// From registers.
    Registers(Registers),
    /// From a constant that the operand's own bits encode.
    Inline(u64),
    /// From a constant that needs further bits of the instruction.
    Literal(u64),
    /// From the mask of active lanes.
    Exec,
}

/// An operand, and its modifiers in the order that they apply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operand {
    /// Where its bits come from.
    pub place: Place,
    /// The part that is read. For a packed operand, it is the part that feeds the low lane.
    pub field: Field,
    /// Whether that part is extended by its sign.
    pub is_sign_extended: bool,
    /// Whether a float's sign is cleared.
    pub is_absolute: bool,
    /// Whether a float's sign is flipped. For a packed operand, this is about the low lane.
    pub is_negated: bool,
    /// `op_sel_hi`: a packed operand's high lane reads the high half, or a mixed operand is an f16.
    pub selects_high: bool,
    /// Whether the sign of a packed operand's high lane is flipped.
    pub is_high_negated: bool,
}

impl Registers {
    fn of(Run { bank, first, count }: Run) -> Self {
        Self { bank, first, count }
    }
}

impl Operand {
    fn of(operand: target::Operand<u16>, kind: Kind, row: &Row) -> Self {
        let bits = operand.source.constant(kind).unwrap_or_default();
        let place = match operand.source {
            Source::Register(bank, first) => Place::Registers(Registers { bank, first, count: row.registers(kind) }),
            Source::Inline(_) => Place::Inline(bits),
            Source::Literal(_) => Place::Literal(bits),
            Source::Exec => Place::Exec,
        };
        Self {
            place,
            field: operand.field,
            is_sign_extended: operand.sext,
            is_absolute: operand.abs,
            is_negated: operand.neg,
            selects_high: operand.select_high,
            is_high_negated: operand.neg_high,
        }
    }
}

impl<'c> Instruction<'c> {
    fn placed(&self) -> &'c Placed {
        self.0.placed
    }

    /// Its name, without a suffix such as `_e32`.
    pub fn mnemonic(&self) -> &'static str {
        &self.placed().inst.row.mnemonic
    }

    /// The encoding that it needs.
    pub fn encoding(&self) -> Encoding {
        self.placed().encoding
    }

    /// Its sources, with those that assembly leaves out: SCC, and the addend of a `v_mac`.
    pub fn operands(&self) -> impl Iterator<Item = Operand> + use<'c> {
        let inst = &self.placed().inst;
        inst.operands().iter().zip(&inst.row.operands).map(|(&operand, &kind)| Operand::of(operand, kind, inst.row))
    }

    /// Every register that it reads.
    pub fn reads(&self) -> impl Iterator<Item = Registers> + use<'c> {
        self.placed().read_runs().map(Registers::of)
    }

    /// Every register that it writes: its result, and then any carry and SCC.
    pub fn writes(&self) -> impl Iterator<Item = Registers> + use<'c> {
        self.placed().written_runs().filter(|run| run.count > 0).map(Registers::of)
    }

    /// The part of the destination that takes the result.
    pub fn result_field(&self) -> Field {
        self.placed().inst.field
    }

    /// The factor of the output modifier, if there is one.
    pub fn scale(&self) -> Option<f32> {
        self.placed().inst.scale.map(|scale| scale.factor() as f32)
    }

    /// Whether a float result is limited to the range from 0 to 1.
    pub fn clamps(&self) -> bool {
        self.placed().inst.clamp
    }

    /// Whether it is a plain move within a bank.
    pub fn is_copy(&self) -> bool {
        self.placed().inst.is_copy()
    }

    /// What it adds to [`Cost::cycles`](crate::Cost::cycles): nothing for a copy, or for the second half of a dual issue.
    pub fn cycles(&self) -> u8 {
        if self.0.takes_turn { self.placed().inst.row.cycles } else { 0 }
    }

    /// What it adds to [`Cost::bytes`](crate::Cost::bytes).
    pub fn bytes(&self) -> u32 {
        self.0.bytes
    }

    /// The wait states of the `s_nop` before it.
    pub fn nops(&self) -> u8 {
        self.0.nops
    }
}

impl fmt::Display for Instruction<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.placed().fmt(out)
    }
}
