//! The meaning of the core operators. Every other operator is a term over these, in `derived.rs`.

use super::bits::{mask, signed};
use super::division::{scaled_fma, undoing_power};
use super::float::{FloatMode, Flushing, Format, encode_half_toward_zero, relation};
use super::op::Op;

/// The widths and the mode at which an operator is applied.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub result: u8,
    /// The width of the first operand.
    pub source: u8,
    pub mode: FloatMode,
}

/// Something to do with an operator's function, such as calling it once or on a batch of vectors.
///
/// The function is handed over after the operator is decoded, so that a loop over it compiles to tight code.
pub trait Kernel {
    type Output;

    /// Operands that the operator lacks are ignored.
    fn run(self, function: impl Fn(u64, u64, u64) -> u64) -> Self::Output;
}

/// Gives the kernel the function of a core operator; `None` if the operator is not one.
///
/// Arithmetic returns [`Format::quiet_nan`] for every NaN. It is the caller's job not to rely on its sign and payload.
#[inline]
pub fn with_core<K: Kernel>(op: Op, shape: Shape, kernel: K) -> Option<K::Output> {
    let Shape { result: w, source, .. } = shape;
    let all = mask(w);
    let wrap = move |amount: u64| if w.is_power_of_two() { amount & u64::from(w - 1) } else { amount % u64::from(w) };
    Some(match op {
        Op::Add => kernel.run(|a, b, _| a.wrapping_add(b) & all),
        Op::Sub => kernel.run(|a, b, _| a.wrapping_sub(b) & all),
        Op::Mul => kernel.run(|a, b, _| a.wrapping_mul(b) & all),
        Op::MulHiU => kernel.run(|a, b, _| ((u128::from(a) * u128::from(b)) >> w) as u64),
        // Division by zero is as in SMT-LIB. No compiled code promises it.
        Op::UDiv => kernel.run(|a, b, _| a.checked_div(b).unwrap_or(all)),
        Op::URem => kernel.run(|a, b, _| a.checked_rem(b).unwrap_or(a)),
        Op::And => kernel.run(|a, b, _| a & b),
        Op::Or => kernel.run(|a, b, _| a | b),
        Op::Xor => kernel.run(|a, b, _| a ^ b),
        Op::Shl => kernel.run(|a, n, _| a << wrap(n) & all),
        Op::LShr => kernel.run(|a, n, _| a >> wrap(n)),
        Op::AShr => kernel.run(|a, n, _| (signed(a, w) >> wrap(n)) as u64 & all),
        Op::Eq => kernel.run(|a, b, _| u64::from(a == b)),
        Op::Ult => kernel.run(|a, b, _| u64::from(a < b)),
        Op::Slt => kernel.run(|a, b, _| u64::from(signed(a, source) < signed(b, source))),
        Op::Select => kernel.run(|c, a, b| if c != 0 { a } else { b }),
        Op::ZExt | Op::Trunc => kernel.run(|a, _, _| a & all),
        Op::SExt => kernel.run(|a, _, _| signed(a, source) as u64 & all),
        Op::Ctpop => kernel.run(|a, _, _| u64::from(a.count_ones()) & all),
        Op::Ctlz => kernel.run(|a, _, _| (u64::from(a.leading_zeros()) - u64::from(64 - source)) & all),
        Op::Bitreverse => kernel.run(|a, _, _| a.reverse_bits() >> (64 - w)),
        Op::Flush => kernel.run(|a, _, _| Format::of(w).flush(a)),
        Op::Class => kernel.run(|a, set, _| u64::from(u64::from(Format::of(source).class_of(a)) & set != 0)),
        Op::FpExt | Op::FpTrunc => kernel.run(|a, _, _| Unit::of(w, shape).write(Unit::of(source, shape).read(a))),
        Op::FpTruncRtz => {
            kernel.run(|a, _, _| Unit::of(16, shape).flush(encode_half_toward_zero(Unit::of(32, shape).read(a))))
        }
        // A 64-bit integer would round twice on its way through f64 to f32.
        Op::SiToFp if w == 32 => kernel.run(|a, _, _| u64::from((signed(a, source) as f32).to_bits())),
        Op::UiToFp if w == 32 => kernel.run(|a, _, _| u64::from((a as f32).to_bits())),
        Op::SiToFp => kernel.run(|a, _, _| Format::of(w).encode(signed(a, source) as f64)),
        Op::UiToFp => kernel.run(|a, _, _| Format::of(w).encode(a as f64)),
        Op::FpToSiSat => {
            let largest = mask(w - 1) as i64;
            kernel.run(|a, _, _| (Format::of(source).decode(a) as i64).clamp(!largest, largest) as u64 & all)
        }
        Op::FpToUiSat => kernel.run(|a, _, _| (Format::of(source).decode(a) as u64).min(all)),
        _ => {
            return match source {
                16 => with_float::<16, K>(op, shape, kernel),
                32 => with_float::<32, K>(op, shape, kernel),
                _ => with_float::<64, K>(op, shape, kernel),
            };
        }
    })
}

impl Op {
    /// Whether [`with_core`] gives this operator its meaning.
    pub(crate) fn is_core(self) -> bool {
        struct Nothing;
        impl Kernel for Nothing {
            type Output = ();
            fn run(self, _: impl Fn(u64, u64, u64) -> u64) {}
        }
        with_core(self, Shape { result: 32, source: 32, mode: FloatMode::default() }, Nothing).is_some()
    }
}

/// How arithmetic reads and writes one format.
#[derive(Clone, Copy)]
struct Unit {
    format: Format,
    flushes_inputs: bool,
    flushes_results: bool,
}

impl Unit {
    /// A dynamic mode is taken to keep denormals: callers that care try each of its possibilities.
    #[inline(always)]
    fn new(width: u8, flushing: Flushing) -> Self {
        Self {
            format: Format::of(width),
            flushes_inputs: matches!(flushing, Flushing::Always | Flushing::Inputs),
            flushes_results: matches!(flushing, Flushing::Always | Flushing::Results),
        }
    }

    #[inline(always)]
    fn of(width: u8, shape: Shape) -> Self {
        Self::new(width, shape.mode.flushing(width))
    }

    #[inline(always)]
    fn flush(self, bits: u64) -> u64 {
        if self.flushes_results { self.format.flush(bits) } else { bits }
    }

    #[inline(always)]
    fn read(self, bits: u64) -> f64 {
        self.format.decode(if self.flushes_inputs { self.format.flush(bits) } else { bits })
    }

    #[inline(always)]
    fn write(self, value: f64) -> u64 {
        self.flush(self.format.encode(value))
    }
}

/// Sums and products of narrow floats go through f64, which has more than twice their precision and so rounds alike.
fn with_float<const WIDTH: u8, K: Kernel>(op: Op, shape: Shape, kernel: K) -> Option<K::Output> {
    let read = |bits| Unit::of(WIDTH, shape).read(bits);
    let write = |value| Unit::of(WIDTH, shape).write(value);
    Some(match op {
        Op::FAdd => kernel.run(|a, b, _| write(read(a) + read(b))),
        Op::FMul => kernel.run(|a, b, _| write(read(a) * read(b))),
        Op::Fma if WIDTH == 32 => {
            kernel.run(|a, b, c| write(f64::from((read(a) as f32).mul_add(read(b) as f32, read(c) as f32))))
        }
        Op::Fma => kernel.run(|a, b, c| write(read(a).mul_add(read(b), read(c)))),
        Op::FMin => kernel.run(|a, b, _| write(least(read(a), read(b)))),
        Op::FMax => kernel.run(|a, b, _| write(-least(-read(a), -read(b)))),
        Op::Canonicalize => kernel.run(|a, _, _| write(read(a))),
        Op::Floor => kernel.run(|a, _, _| write(read(a).floor())),
        Op::Ceil => kernel.run(|a, _, _| write(read(a).ceil())),
        Op::FTrunc => kernel.run(|a, _, _| write(read(a).trunc())),
        Op::Rint => kernel.run(|a, _, _| write(read(a).round_ties_even())),
        Op::Ldexp => kernel.run(|a, n, _| write(libm::scalbn(read(a), n as i32))),
        Op::DivFma | Op::DivFmaBack => kernel.run(|a, b, c| {
            let format = Format::of(WIDTH);
            let power = if op == Op::DivFmaBack { undoing_power(format, c) } else { 0 };
            write(scaled_fma(format, [a, b, c].map(|bits| format.decode(bits)), power))
        }),
        Op::FDiv => kernel.run(|a, b, _| write(read(a) / read(b))),
        Op::Sqrt => kernel.run(|a, _, _| write(read(a).sqrt())),
        _ if let Some(function) = estimated(op) => {
            let unit = if WIDTH == 32 { Unit::new(WIDTH, Flushing::Always) } else { Unit::of(WIDTH, shape) };
            // An f16 estimate is an f32 one, narrowed, as on processors that have no other.
            let narrowed = |value: f64| if WIDTH == 16 { f64::from(value as f32) } else { value };
            kernel.run(|a, _, _| unit.write(narrowed(function(unit.read(a)))))
        }
        _ if let Some(function) = library_function(op) => kernel.run(|a, _, _| write(function(read(a)))),
        Op::FCmp => kernel.run(|a, b, set| u64::from(relation_of(read(a), read(b)) & set != 0)),
        _ => return None,
    })
}

/// The function that an operator is the hardware's estimate of.
pub fn estimated(op: Op) -> Option<fn(f64) -> f64> {
    Some(match op {
        Op::Rcp => f64::recip,
        Op::Rsq => |x| x.sqrt().recip(),
        Op::SqrtEstimate => f64::sqrt,
        Op::Exp2Estimate => libm::exp2,
        Op::Log2Estimate => libm::log2,
        Op::SinEstimate => |x| libm::sin(x % 1.0 * std::f64::consts::TAU),
        Op::CosEstimate => |x| libm::cos(x % 1.0 * std::f64::consts::TAU),
        _ => return None,
    })
}

/// The function that an operator stands for, if it is one that takes several steps around an estimate.
pub fn library_function(op: Op) -> Option<fn(f64) -> f64> {
    Some(match op {
        Op::Exp2 => libm::exp2,
        Op::Exp => libm::exp,
        Op::Exp10 => libm::exp10,
        Op::Log2 => libm::log2,
        Op::Log => libm::log,
        Op::Log10 => libm::log10,
        Op::Sin => libm::sin,
        Op::Cos => libm::cos,
        _ => return None,
    })
}

#[inline(always)]
fn least(a: f64, b: f64) -> f64 {
    if b.is_nan() || a < b || (a == b && a.is_sign_negative()) { a } else { b }
}

#[inline(always)]
fn relation_of(a: f64, b: f64) -> u64 {
    match a.partial_cmp(&b) {
        Some(std::cmp::Ordering::Less) => relation::LESS,
        Some(std::cmp::Ordering::Equal) => relation::EQUAL,
        Some(std::cmp::Ordering::Greater) => relation::GREATER,
        None => relation::UNORDERED,
    }
}
