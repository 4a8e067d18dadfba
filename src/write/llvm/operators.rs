//! Each operator as LLVM instructions. Those that LLVM lacks expand through their definitions.

use smallvec::SmallVec;

use super::body::{FunctionBody, IrOperand, IrValue};
use crate::ir::bits::{mask, sign_bit};
use crate::ir::float::{Format, class, relation};
use crate::ir::{Domain, Flags, Op, Scalar, Type, Word, define, fold, library_function, term};
use crate::write::ReadAs;

/// One operator being written.
#[derive(Clone, Copy)]
struct WrittenOperator<'a> {
    op: Op,
    flags: Flags,
    ty: Scalar,
    operands: &'a [IrValue],
}

impl FunctionBody {
    pub fn operator(&mut self, op: Op, flags: Flags, ty: Scalar, operands: &[IrValue]) -> IrValue {
        if op.is_access() {
            return self.access(op, flags, operands);
        }
        if let Some(value) = self.packed_intrinsic(op, operands) {
            return value;
        }
        let constants: Option<SmallVec<[Word; 3]>> = operands.iter().map(|&it| self.as_constant(it)).collect();
        if let Some(bits) = constants.and_then(|words| fold(op, ty.width, &words, self.mode)) {
            return self.constant(ty.width, bits);
        }
        let step = WrittenOperator { op, flags, ty, operands };
        let written = self.integer(step).or_else(|| self.floating(step));
        written.unwrap_or_else(|| define(self, op, ty.width, operands))
    }

    fn integer(&mut self, step: WrittenOperator) -> Option<IrValue> {
        let WrittenOperator { op, ty, operands, flags } = step;
        let (name, w, is_partial) = (op.name(), self.width(operands[0]), flags.contains(Flags::PARTIAL));
        Some(match op {
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor => self.binary(name, "", step),
            Op::UDiv | Op::URem | Op::SDiv | Op::SRem => self.binary(name, "", step),
            Op::Eq | Op::Ne | Op::Ult | Op::Ule | Op::Slt | Op::Sle => self.binary("icmp", &format!("{name} "), step),
            Op::Shl | Op::LShr | Op::AShr => {
                let amount = if is_partial { self.resize(operands[1], w) } else { self.wrapped(operands[1], w) };
                self.binary(name, "", WrittenOperator { operands: &[operands[0], amount], ..step })
            }
            Op::Fshl | Op::Fshr => {
                // These wrap by themselves, so only a change of width could spoil the amount.
                let is_safe = w.is_power_of_two() || self.width(operands[2]) <= w;
                let amount = if is_safe { self.resize(operands[2], w) } else { self.wrapped(operands[2], w) };
                self.overloaded(name, WrittenOperator { operands: &[operands[0], operands[1], amount], ..step })
            }
            Op::Select => {
                let [condition, yes, no] = self.operands(step).into_inner().ok()?;
                self.instruction(ty, format_args!("select {}{condition}, {yes}, {no}", flag_words(step)))
            }
            Op::ZExt | Op::SExt | Op::Trunc => self.cast(step),
            Op::UMin | Op::UMax | Op::SMin | Op::SMax | Op::Bitreverse => self.overloaded(name, step),
            Op::UAddSat | Op::USubSat | Op::SAddSat | Op::SSubSat => self.overloaded(name, step),
            Op::Bswap if w.is_multiple_of(16) => self.overloaded(name, step),
            Op::Abs | Op::Ctpop | Op::Ctlz | Op::Cttz => {
                let poison_bit = if op == Op::Ctpop { String::new() } else { format!(", i1 {is_partial}") };
                let whole = WrittenOperator { ty: Scalar::int(w), ..step };
                let count = self.call(&format!("{name}.i{w}"), whole, &poison_bit);
                self.resize(count, ty.width)
            }
            Op::MulHiU => self.high_product(Op::ZExt, operands[0], operands[1]),
            Op::MulHiS => self.high_product(Op::SExt, operands[0], operands[1]),
            Op::Carry | Op::SAddOverflow | Op::SSubOverflow | Op::UMulOverflow | Op::SMulOverflow => {
                let (name, [a, b]) = (
                    if op == Op::Carry { "uadd" } else { &name[..4] },
                    [0, 1].map(|at| self.read(operands[at], ReadAs::Integer)),
                );
                let both = self.line(format_args!("call {{ i{w}, i1 }} @llvm.{name}.with.overflow.i{w}({a}, {b})"));
                self.instruction(ty, format_args!("extractvalue {{ i{w}, i1 }} {both}, 1"))
            }
            Op::Ubfe | Op::Sbfe if w == 32 => {
                let [offset, size] = [1, 2].map(|index| self.resize(operands[index], 32));
                self.overloaded(
                    &format!("amdgcn.{name}"),
                    WrittenOperator { operands: &[operands[0], offset, size], ..step },
                )
            }
            Op::MulU24 | Op::MulI24 => self.overloaded(&format!("amdgcn.{name}"), step),
            Op::MulHiU24 | Op::MulHiI24 | Op::Perm => self.call(&format!("amdgcn.{name}"), step, ""),
            _ => return None,
        })
    }

    fn floating(&mut self, step: WrittenOperator) -> Option<IrValue> {
        let WrittenOperator { op, ty, operands, flags } = step;
        let (name, a) = (op.name(), operands[0]);
        let source = Scalar::float(self.width(a));
        Some(match op {
            Op::FAdd | Op::FSub | Op::FMul => self.binary(name, "", step),
            Op::FCmp => {
                let predicate = relation::NAMES[self.as_constant(operands[2])?.bits as usize % 16];
                self.binary("fcmp", &format!("{predicate} "), step)
            }
            Op::FNeg => {
                let operand = self.read(a, ReadAs::Float);
                self.instruction(ty, format_args!("fneg {}{operand}", flag_words(step)))
            }
            Op::FAbs | Op::CopySign | Op::Fma | Op::FMulAdd | Op::Minimum | Op::Maximum => self.overloaded(name, step),
            Op::Canonicalize | Op::Floor | Op::Ceil | Op::Rint | Op::Round => self.overloaded(name, step),
            Op::FTrunc => self.overloaded("trunc", step),
            // LLVM's `minnum` leaves signalling NaNs and the order of zeros open. These do not.
            Op::FMin => self.overloaded("minimumnum", step),
            Op::FMax => self.overloaded("maximumnum", step),
            Op::Mad if self.mode.flushes(ty.width) => term!(self, (FAdd (FMul a {operands[1]}) {operands[2]})),
            Op::Mad if ty.width < 64 => self.overloaded("amdgcn.fmad.ftz", step),
            Op::FMed3 if ty.width == 32 => self.overloaded("amdgcn.fmed3", step),
            Op::FDiv => self.binary(name, "", step),
            Op::Sqrt => self.overloaded(name, step),
            _ if library_function(op).is_some() => self.overloaded(name, step),
            Op::FrexpExp => {
                let own = Scalar::int(source.width.min(32));
                let exponent =
                    self.call(&format!("amdgcn.{name}.{own}.{source}"), WrittenOperator { ty: own, ..step }, "");
                if ty.width > own.width {
                    self.apply(Op::SExt, ty.width, &[exponent])
                } else {
                    self.resize(exponent, ty.width)
                }
            }
            Op::DivFma | Op::DivFmaBack => {
                self.call(&format!("amdgcn.div.fmas.{ty}"), step, &format!(", i1 {}", op == Op::DivFmaBack))
            }
            _ if op.is_opaque() || matches!(op, Op::Fract | Op::FrexpMant | Op::DivFixup) => {
                self.overloaded(&format!("amdgcn.{}", name.trim_start_matches("amdgcn.")), step)
            }
            Op::Ldexp => self.call(&format!("ldexp.{ty}.i32"), step, ""),
            Op::Class => match self.as_constant(operands[1]) {
                Some(classes) => {
                    let classes = self.constant(32, classes.bits & u64::from(class::ALL));
                    self.call(&format!("is.fpclass.{source}"), WrittenOperator { operands: &[a, classes], ..step }, "")
                }
                None => self.call(&format!("amdgcn.class.{source}"), step, ""),
            },
            Op::Flush => {
                let (sign, is_denormal) = (sign_bit(ty.width), term!(self, [Class a class::DENORMAL.into()]));
                term!(self, (Select is_denormal [And a sign] a))
            }
            Op::FpExt | Op::FpTrunc | Op::SiToFp | Op::UiToFp => self.cast(step),
            Op::FpToSi | Op::FpToUi if flags.contains(Flags::PARTIAL) => self.cast(step),
            Op::FpToSiSat | Op::FpToUiSat => self.saturating(op, a, ty),
            Op::RoundBf16 => {
                let operand = self.read(a, ReadAs::Float);
                let short = self.line(format_args!("fptrunc {}{operand} to bfloat", flag_words(step)));
                self.instruction(ty, format_args!("fpext bfloat {short} to float"))
            }
            Op::FpTruncRtz => {
                let operand = self.read(a, ReadAs::Float);
                let both = self.line(format_args!("call <2 x half> @llvm.amdgcn.cvt.pkrtz({operand}, float 0.0)"));
                self.instruction(ty, format_args!("extractelement <2 x half> {both}, i32 0"))
            }
            _ => return None,
        })
    }

    /// A shift amount, wrapped at the width and converted to it.
    fn wrapped(&mut self, amount: IrValue, width: u8) -> IrValue {
        let wrapped = match u64::from(width) {
            size if size > mask(self.width(amount)) => amount,
            size if size.is_power_of_two() => term!(self, [And amount size - 1]),
            size => term!(self, [URem amount size]),
        };
        self.resize(wrapped, width)
    }

    fn high_product(&mut self, extend: Op, a: IrValue, b: IrValue) -> IrValue {
        let ty = Scalar::int(self.width(a));
        let wide = Scalar::int((2 * ty.width).max(32));
        let [a, b] = [a, b].map(|factor| {
            let factor = self.read(factor, ReadAs::Integer);
            self.line(format_args!("{} {factor} to {wide}", extend.name()))
        });
        let product = self.line(format_args!("mul {wide} {a}, {b}"));
        let high = self.line(format_args!("lshr {wide} {product}, {}", ty.width));
        self.instruction(ty, format_args!("trunc {wide} {high} to {ty}"))
    }

    /// A conversion, and selects for what does not fit, which is how LLVM lowers `fptosi.sat` for this target.
    fn saturating(&mut self, conversion: Op, value: IrValue, ty: Scalar) -> IrValue {
        let is_signed = conversion == Op::FpToSiSat;
        let (op, bits) = if is_signed { (Op::FpToSi, ty.width - 1) } else { (Op::FpToUi, ty.width) };
        let (source, limit) = (self.width(value), 2_f64.powi(bits.into()));
        let mut result = self.operator(op, Flags::PARTIAL, ty, &[value]);
        let low = if is_signed { (-limit, !mask(bits)) } else { (-1.0, 0) };
        for ((bound, fixed), relations) in [(low, relation::LESS), ((limit, mask(bits)), relation::GREATER)] {
            let bound = self.constant(source, Format::of(source).encode(bound));
            let is_beyond = self.compare(value, bound, relations | relation::EQUAL);
            result = term!(self, (Select is_beyond {self.constant(ty.width, fixed)} result));
        }
        term!(self, (Select {self.compare(value, value, relation::UNORDERED)} {self.constant(ty.width, 0)} result))
    }

    fn operands(&mut self, step: WrittenOperator) -> SmallVec<[IrOperand; 3]> {
        let slots = step.operands.iter().zip(step.op.operands());
        slots.map(|(&operand, &slot)| self.read(operand, ReadAs::of(step.ty).operand(slot))).collect()
    }

    fn binary(&mut self, opcode: &str, predicate: &str, step: WrittenOperator) -> IrValue {
        let (flags, operands) = (flag_words(step), self.operands(step));
        let (a, b, accuracy) = (&operands[0], &operands[1].text, accuracy(step));
        self.instruction(step.ty, format_args!("{opcode} {flags}{predicate}{a}, {b}{accuracy}"))
    }

    fn cast(&mut self, step: WrittenOperator) -> IrValue {
        let (flags, operands, ty) = (flag_words(step), self.operands(step), Type::from(step.ty).in_llvm());
        self.instruction(step.ty, format_args!("{} {flags}{} to {ty}", step.op.name(), operands[0]))
    }

    /// A call to an intrinsic that is named after the type of its result.
    fn overloaded(&mut self, name: &str, step: WrittenOperator) -> IrValue {
        self.call(&format!("{name}.{}", step.ty), step, "")
    }

    fn call(&mut self, name: &str, step: WrittenOperator, more_arguments: &str) -> IrValue {
        let arguments: Vec<_> = self.operands(step).iter().map(IrOperand::to_string).collect();
        let (flags, arguments, ty) = (flag_words(step), arguments.join(", "), Type::from(step.ty).in_llvm());
        self.instruction(
            step.ty,
            format_args!("call {flags}{ty} @llvm.{name}({arguments}{more_arguments}){}", accuracy(step)),
        )
    }
}

/// The metadata that allows this step an error.
fn accuracy(step: WrittenOperator) -> &'static str {
    match step.flags {
        flags if flags.contains(Flags::ULP2_5) => ", !fpmath !{float 2.5}",
        flags if flags.contains(Flags::ULP1) => ", !fpmath !{float 1.0}",
        _ => "",
    }
}

/// The flags that LLVM allows on this step, each with a space after it.
fn flag_words(step: WrittenOperator) -> String {
    allowed_flags(step.op, step.flags, step.ty)
}

pub(super) fn allowed_flags(op: Op, flags: Flags, ty: Scalar) -> String {
    let allowed = if op.takes_fast_math(ty.is_float) { Flags::FAST } else { Flags::integer_flags_of(op) };
    (flags & allowed).words().map(|word| word + " ").collect()
}
