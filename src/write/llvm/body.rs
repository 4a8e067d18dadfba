//! The instructions of a function as they are written, and the values that they define.

use std::fmt::{self, Write};

use crate::ir::bits::{mask, signed};
use crate::ir::float::Format;
use crate::ir::{Domain, Flags, FloatMode, Op, Scalar, Slot, Type, Word};
use crate::write::ReadAs;

/// A number in the table of a [`FunctionBody`].
#[derive(Debug, Clone, Copy, Default)]
pub struct IrValue(usize);

enum ValueDefinition {
    Constant(Word),
    /// Its name as an integer and as a float. One is a bitcast, written when it is first needed.
    Named {
        ty: Scalar,
        names: [Option<String>; 2],
    },
}

/// A value as an instruction reads it. It displays with its type.
pub struct IrOperand {
    pub ty: Scalar,
    pub text: String,
}

impl fmt::Display for IrOperand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", Type::from(self.ty).in_llvm(), self.text)
    }
}

pub struct FunctionBody {
    pub text: String,
    pub mode: FloatMode,
    prefix: String,
    lines: usize,
    values: Vec<ValueDefinition>,
}

impl FunctionBody {
    /// Instructions are named by a number after the prefix.
    pub fn new(prefix: String, mode: FloatMode) -> Self {
        Self { text: String::new(), mode, prefix, lines: 0, values: Vec::new() }
    }

    /// Writes an instruction, and gives its name.
    pub fn line(&mut self, instruction: fmt::Arguments) -> String {
        let name = format!("%{}{}", self.prefix, self.lines);
        self.lines += 1;
        let _ = writeln!(self.text, "  {name} = {instruction}");
        name
    }

    /// A value of some type as one of another, which may be the same.
    pub fn bitcast(&mut self, name: String, from: Type, to: Type) -> String {
        if from == to { name } else { self.line(format_args!("bitcast {} {name} to {}", from.in_llvm(), to.in_llvm())) }
    }

    /// A `bfloat` is held as an integer.
    pub fn named(&mut self, name: String, ty: Scalar) -> IrValue {
        let stored = Type::from(ty).as_stored();
        let (name, ty) = (self.bitcast(name, ty.into(), stored), stored.element);
        let names = if ty.is_float { [None, Some(name)] } else { [Some(name), None] };
        self.values.push(ValueDefinition::Named { ty, names });
        IrValue(self.values.len() - 1)
    }

    pub fn instruction(&mut self, ty: Scalar, instruction: fmt::Arguments) -> IrValue {
        let name = self.line(instruction);
        self.named(name, ty)
    }

    pub fn as_constant(&self, value: IrValue) -> Option<Word> {
        match self.values[value.0] {
            ValueDefinition::Constant(word) => Some(word),
            ValueDefinition::Named { .. } => None,
        }
    }

    pub fn is_float(&self, value: IrValue) -> bool {
        matches!(self.values[value.0], ValueDefinition::Named { ty: Scalar { is_float: true, .. }, .. })
    }

    pub fn read(&mut self, value: IrValue, read_as: ReadAs) -> IrOperand {
        let ty = read_as.scalar(self.width(value));
        let known = match &self.values[value.0] {
            ValueDefinition::Constant(word) => Some(constant(word.bits, ty)),
            ValueDefinition::Named { names, .. } => names[usize::from(ty.is_float)].clone(),
        };
        let text = known.unwrap_or_else(|| {
            let source = self.read(value, ReadAs::float_if(!ty.is_float));
            let name = self.line(format_args!("bitcast {source} to {}", Type::from(ty).in_llvm()));
            if let ValueDefinition::Named { names, .. } = &mut self.values[value.0] {
                names[usize::from(ty.is_float)] = Some(name.clone());
            }
            name
        });
        IrOperand { ty, text }
    }

    pub fn poison_unless(&mut self, condition: IrValue, value: IrValue) -> IrValue {
        let condition = self.read(condition, ReadAs::Integer);
        let value = self.read(value, ReadAs::float_if(self.is_float(value)));
        self.instruction(
            value.ty,
            format_args!("select {condition}, {value}, {} poison", Type::from(value.ty).in_llvm()),
        )
    }
}

/// Applying an operator writes it without flags, which is how definitions expand.
impl Domain for FunctionBody {
    type Value = IrValue;

    fn width(&self, value: IrValue) -> u8 {
        match self.values[value.0] {
            ValueDefinition::Constant(Word { width, .. }) | ValueDefinition::Named { ty: Scalar { width, .. }, .. } => {
                width
            }
        }
    }

    fn constant(&mut self, width: u8, bits: u64) -> IrValue {
        self.values.push(ValueDefinition::Constant(Word { bits: bits & mask(width), width }));
        IrValue(self.values.len() - 1)
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[IrValue]) -> IrValue {
        let is_float = match op.result() {
            Slot::Any => operands.iter().any(|&operand| self.is_float(operand)),
            slot => slot.is_float(),
        };
        self.operator(op, Flags::empty(), Scalar::new(width, is_float), operands)
    }
}

/// LLVM spells a `float` as the double of the same value.
fn constant(bits: u64, ty: Scalar) -> String {
    match (ty.is_float, ty.width) {
        (false, 1) => (bits == 1).to_string(),
        (false, width) => signed(bits, width).to_string(),
        (true, 16) => format!("0xH{bits:04X}"),
        // A conversion would quiet a signalling NaN.
        (true, 32) if Format::of(32).is_nan(bits) => {
            format!("0x{:016X}", (bits >> 31) << 63 | 0x7ff << 52 | (bits & mask(23)) << 29)
        }
        (true, width) => format!("0x{:016X}", Format::of(width).decode(bits).to_bits()),
    }
}
