//! Each operator outside the core, defined once as a term over simpler ones.

use super::bits::{mask, sign_bit};
use super::dot::Dot;
use super::float::{Format, class, relation};
use super::{Domain, Op, division, fp8, rounding};

/// Builds a term in a domain: `(Op a b)` applies an operator, and `[Op a k]` applies it to `a` and the constant `k`.
macro_rules! term {
    ($domain:expr, ($op:ident $($operand:tt)*)) => {{
        let operands = [$($crate::ir::term!($domain, $operand)),*];
        $domain.op($crate::ir::Op::$op, operands)
    }};
    ($domain:expr, [$op:ident $operand:tt $bits:expr]) => {{
        let operand = $crate::ir::term!($domain, $operand);
        $domain.op_with($crate::ir::Op::$op, operand, $bits)
    }};
    ($domain:expr, {$value:expr}) => { $value };
    ($domain:expr, $value:ident) => { $value };
}
pub(crate) use term;

/// Applies the definition of an operator that is not in the core.
///
/// # Panics
/// On a leaf or a core operator.
pub fn define<D: Domain>(d: &mut D, op: Op, width: u8, operands: &[D::Value]) -> D::Value {
    let [a, b, c] = std::array::from_fn(|index| operands[index.min(operands.len() - 1)]);
    let w = d.width(a);
    let (ones, top) = (mask(w), u64::from(w - 1));
    match op {
        Op::Ne => term!(d, [Xor (Eq a b) 1]),
        Op::Ule => term!(d, [Xor (Ult b a) 1]),
        Op::Sle => term!(d, [Xor (Slt b a) 1]),
        Op::MulHiS => term!(d, (Sub (MulHiU a b) (Add (And [AShr a top] b) (And [AShr b top] a)))),
        Op::MulWideU | Op::MulWideS => {
            let [x, y] =
                [a, b].map(|half| d.apply(if op == Op::MulWideU { Op::ZExt } else { Op::SExt }, width, &[half]));
            term!(d, (Mul x y))
        }
        Op::SDiv | Op::SRem => {
            let (x, y) = (term!(d, (Abs a)), term!(d, (Abs b)));
            let (size, negative) = match op {
                Op::SDiv => (term!(d, (UDiv x y)), term!(d, [AShr (Xor a b) top])),
                _ => (term!(d, (URem x y)), term!(d, [AShr a top])),
            };
            term!(d, (Sub (Xor size negative) negative))
        }
        Op::Fshl | Op::Fshr => funnel(d, op, a, b, c),
        Op::Hi => {
            let shifted = term!(d, [LShr a u64::from(width)]);
            d.resize(shifted, width)
        }
        Op::Pair => term!(d, (Or {d.resize(a, width)} [Shl {d.resize(b, width)} u64::from(w)])),
        Op::UMin => term!(d, (Select (Ult a b) a b)),
        Op::UMax => term!(d, (Select (Ult a b) b a)),
        Op::SMin => term!(d, (Select (Slt a b) a b)),
        Op::SMax => term!(d, (Select (Slt a b) b a)),
        Op::UMed3 => term!(d, (UMax (UMin a b) (UMin (UMax a b) c))),
        Op::SMed3 => term!(d, (SMax (SMin a b) (SMin (SMax a b) c))),
        Op::Abs => term!(d, (SMax a {d.negate(a)})),
        Op::Cttz => {
            let reversed = term!(d, (Bitreverse a));
            d.apply(Op::Ctlz, width, &[reversed])
        }
        Op::Ffbh | Op::Ffbl => {
            let count = d.apply(if op == Op::Ffbh { Op::Ctlz } else { Op::Cttz }, width, &[a]);
            term!(d, (Select [Eq a 0] {d.constant(width, u64::MAX)} count))
        }
        Op::Bswap => (0..u64::from(w))
            .step_by(8)
            .fold(d.constant(w, 0), |swapped, at| term!(d, (Or swapped [Shl [And [LShr a at] 0xff] top - 7 - at]))),
        Op::UAddSat => term!(d, (Add (UMin a [Xor b ones]) b)),
        Op::USubSat => term!(d, (Sub (UMax a b) b)),
        Op::SAddSat => term!(d, (Select (SAddOverflow a b) {limit_toward(d, a)} (Add a b))),
        Op::SSubSat => term!(d, (Select (SSubOverflow a b) {limit_toward(d, a)} (Sub a b))),
        Op::Carry => term!(d, (Ult (Add a b) a)),
        Op::CarryOn => term!(d, (Select c (Ule [Xor a ones] b) (Carry a b))),
        Op::BorrowOn => term!(d, (Select c (Ule a b) (Ult a b))),
        Op::AddC => term!(d, (Add (Add a b) {d.resize(c, w)})),
        Op::SubB => term!(d, (Sub (Sub a b) {d.resize(c, w)})),
        Op::SAddOverflow => term!(d, (Xor [Slt b 0] (Slt (Add a b) a))),
        Op::SSubOverflow => term!(d, (Xor [Slt (Sub a b) 0] (Slt a b))),
        Op::UMulOverflow => term!(d, [Ne (MulHiU a b) 0]),
        Op::SMulOverflow => term!(d, (Ne (MulHiS a b) [AShr (Mul a b) top])),
        Op::FitsSigned => {
            let last = term!(d, [Sub [UMin [UMax b 1] u64::from(w)] 1]);
            term!(d, (Eq (AShr a last) [AShr a top]))
        }
        Op::Ubfe => term!(d, (And (LShr a b) [Sub (Shl {d.constant(w, 1)} c) 1])),
        Op::Sbfe => {
            // The field's top bit, or nothing for an empty field.
            let size = term!(d, (Shl {d.constant(w, 1)} c));
            let top_bit = term!(d, [LShr size 1]);
            term!(d, (Sub (Xor (And (AShr a b) [Sub size 1]) top_bit) top_bit))
        }
        Op::UbfePacked | Op::SbfePacked => {
            let (field, shift) = if op == Op::UbfePacked { (Op::Ubfe, Op::LShr) } else { (Op::Sbfe, Op::AShr) };
            let size = term!(d, [And [LShr b 16] 0x7f]);
            term!(d, (Select [Ult size u64::from(w)] {d.op(field, [a, b, size])} {d.op(shift, [a, b])}))
        }
        Op::Bfi => term!(d, (Or (And a b) (And [Xor a ones] c))),
        Op::Deposit => term!(d, (Bfi c (Shl b (Cttz c)) a)),
        Op::Perm => permute(d, a, b, c),
        Op::LshlAdd => term!(d, (Add (Shl a b) c)),
        Op::AddLshl => term!(d, (Shl (Add a b) c)),
        Op::MulU24 => term!(d, (Mul [And a 0xff_ffff] [And b 0xff_ffff])),
        Op::MulHiU24 => term!(d, (MulHiU [And a 0xff_ffff] [And b 0xff_ffff])),
        Op::MulI24 => term!(d, (Mul [AShr [Shl a 8] 8] [AShr [Shl b 8] 8])),
        Op::MulHiI24 => term!(d, (MulHiS [AShr [Shl a 8] 8] [AShr [Shl b 8] 8])),

        Op::FNeg => term!(d, [Xor a sign_bit(w)]),
        Op::FAbs => term!(d, [And a mask(w - 1)]),
        Op::CopySign => term!(d, (Bfi {d.constant(w, mask(w - 1))} a b)),
        Op::FSub => term!(d, (FAdd a (FNeg b))),
        Op::FMulAdd => term!(d, (FAdd (FMul a b) c)),
        Op::FmaToHalf => fma_to_half(d, [a, b, c]),
        Op::Mad => term!(d, (Flush (FAdd (Flush (FMul (Flush a) (Flush b))) (Flush c)))),
        Op::Minimum | Op::Maximum => {
            let extreme = d.op(if op == Op::Minimum { Op::FMin } else { Op::FMax }, [a, b]);
            term!(d, (Select {d.compare(a, b, relation::UNORDERED)} {d.float(w, f64::NAN)} extreme))
        }
        Op::FMinIeee | Op::FMaxIeee => {
            let extreme = d.op(if op == Op::FMinIeee { Op::FMin } else { Op::FMax }, [a, b]);
            let [first, second] = [a, b].map(|operand| term!(d, [Class operand class::SIGNALLING.into()]));
            term!(d, (Select (Or first second) {d.float(w, f64::NAN)} extreme))
        }
        Op::FMed3 => {
            let any_nan = term!(d, (Or {d.compare(a, b, relation::UNORDERED)} {d.compare(c, c, relation::UNORDERED)}));
            let low = term!(d, (FMin a b));
            term!(d, (Select any_nan (FMin low c) (FMax low (FMin (FMax a b) c))))
        }
        Op::Clamp => term!(d, (FMin [FMax a 0] {d.float(w, 1.0)})),
        Op::Round => {
            let whole = term!(d, (FTrunc a));
            let (rest, half) = (term!(d, (FAbs (FSub a whole))), d.float(w, 0.5));
            let away = d.compare(rest, half, relation::GREATER | relation::EQUAL);
            term!(d, (FAdd whole (CopySign (Select away {d.float(w, 1.0)} {d.constant(w, 0)}) a)))
        }
        Op::RoundBf16 => {
            let (x, nan) = (term!(d, (Canonicalize a)), d.float(32, f64::NAN));
            rounding::to_bfloat(d, x, Some(nan))
        }
        Op::Fract => {
            let (rest, one) = (term!(d, (FSub a (Floor a))), Format::of(w).encode(1.0));
            term!(d, (Select [Eq rest one] {d.constant(w, one - 1)} rest))
        }
        Op::FrexpMant | Op::FrexpExp => split_float(d, op, width, a),
        Op::DivScale => division::scale(d, a, b, c),
        Op::DivMoves => division::moves_quotient(d, b, c),
        Op::DivFixup => division::fixup(d, a, b, c),
        Op::Fp8Widen => fp8::widened(d, a, b),
        Op::Fp8WidenPair => {
            let word = d.resize(a, 32);
            let singles = [word, term!(d, [LShr word 8])].map(|byte| d.apply(Op::Fp8Widen, 32, &[byte, b]));
            d.apply(Op::Pair, 64, &singles)
        }
        Op::Fp8Narrow => {
            let bytes = [a, b].map(|single| fp8::narrowed(d, single, c));
            d.apply(Op::Pair, 16, &bytes)
        }
        // Its steps are opaque, so that no proof takes it for two `fma`s.
        Op::Dot2F => [Op::Trunc, Op::Hi].into_iter().fold(c, |sum, half| {
            let [x, y] = [a, b].map(|word| {
                let half = d.apply(half, 16, &[word]);
                d.apply(Op::FpExt, 32, &[half])
            });
            term!(d, (DivFma x y sum))
        }),
        _ if let Some(dot) = Dot::of(op) => dot.sum(d, [a, b], 32),
        Op::Sad8 | Op::Sad16 => {
            let size = if op == Op::Sad8 { 8 } else { 16 };
            (0..32).step_by(size.into()).fold(d.constant(32, 0), |sum, at| {
                let [x, y] = [a, b].map(|word| term!(d, [And [LShr word at] mask(size)]));
                term!(d, (Add sum (Sub (UMax x y) (UMin x y))))
            })
        }
        Op::CvtUbyte => term!(d, (UiToFp [And (LShr a [Shl b 3]) 0xff])),
        Op::FpToSi | Op::FpToUi => {
            let saturating = if op == Op::FpToSi { Op::FpToSiSat } else { Op::FpToUiSat };
            let whole = d.apply(saturating, if width <= 32 { 32 } else { 64 }, &[a]);
            d.resize(whole, width)
        }
        _ => unreachable!("`{}` has no definition in terms of other operators", op.name()),
    }
}

/// A fused multiply-add of f16 or f32 values, rounded once to f16.
///
/// The product is exact at twice their width. The sum is rounded to odd, so that narrowing it rounds as if once.
pub fn fma_to_half<D: Domain>(d: &mut D, operands: [D::Value; 3]) -> D::Value {
    let wide = 2 * d.width(operands[0]);
    let [a, b, c] = operands.map(|operand| d.apply(Op::FpExt, wide, &[operand]));
    let product = term!(d, (FMul a b));
    let sum = term!(d, (FAdd product c));
    // Knuth's two-sum: exactly what the sum lost.
    let added = term!(d, (FSub sum product));
    let lost = term!(d, (FAdd (FSub product (FSub sum added)) (FSub c added)));
    let zero = d.constant(wide, 0);
    let is_inexact = d.compare(lost, zero, relation::LESS | relation::GREATER);
    let odd = rounded_to_odd(d, sum, lost, is_inexact);
    d.apply(Op::FpTrunc, 16, &[odd])
}

/// A sum that was rounded to nearest, as if it had been rounded to odd. Only the sign of what it lost is read.
pub fn rounded_to_odd<D: Domain>(d: &mut D, sum: D::Value, lost: D::Value, is_inexact: D::Value) -> D::Value {
    let top = u64::from(d.width(sum) - 1);
    term!(d, (Select is_inexact [Or (Add sum [AShr (Xor sum lost) top]) 1] sum))
}

/// The least signed value if this one is negative, and else the greatest.
fn limit_toward<D: Domain>(d: &mut D, value: D::Value) -> D::Value {
    let width = d.width(value);
    term!(d, (Xor [AShr value u64::from(width - 1)] [LShr {d.constant(width, u64::MAX)} 1]))
}

/// The significand or the exponent of a float.
fn split_float<D: Domain>(d: &mut D, op: Op, width: u8, value: D::Value) -> D::Value {
    let (x, w) = (term!(d, (Canonicalize value)), d.width(value));
    let (format, is_denormal) = (Format::of(w), term!(d, [Class x class::DENORMAL.into()]));
    let (places, half) = (u64::from(format.fraction_bits), format.encode(0.5));
    let raised = term!(d, (Select is_denormal {d.constant(32, places)} {d.constant(32, 0)}));
    let (normal, is_ordinary) =
        (term!(d, (Ldexp x raised)), term!(d, [Class x (class::NORMAL | class::DENORMAL).into()]));
    if op == Op::FrexpMant {
        return term!(d, (Select is_ordinary [Or [And normal !format.infinity()] half] x));
    }
    let field = term!(d, [LShr [And normal format.infinity()] places]);
    let exponent =
        term!(d, (Select is_ordinary [Sub (Sub {d.resize(field, 32)} raised) half >> places] {d.constant(32, 0)}));
    if width > 32 { d.apply(Op::SExt, width, &[exponent]) } else { d.resize(exponent, width) }
}

/// Shifts `high:low` and keeps one half. The extra shift by one keeps an amount of zero from wrapping.
fn funnel<D: Domain>(d: &mut D, op: Op, high: D::Value, low: D::Value, amount: D::Value) -> D::Value {
    let w = d.width(high);
    if w == 1 {
        return if op == Op::Fshl { high } else { low };
    }
    let (amount, rest) = if w.is_power_of_two() {
        (amount, d.not(amount))
    } else {
        let wrapped = term!(d, [URem amount u64::from(w)]);
        (wrapped, term!(d, (Sub {d.constant(d.width(amount), u64::from(w - 1))} wrapped)))
    };
    match op {
        Op::Fshl => term!(d, (Or (Shl high amount) (LShr [LShr low 1] rest))),
        _ => term!(d, (Or (Shl [Shl high 1] rest) (LShr low amount))),
    }
}

/// Selectors 0 to 7 pick a byte, 8 to 11 spread the sign of an odd byte, 12 gives 0x00 and the rest 0xff.
fn permute<D: Domain>(d: &mut D, high: D::Value, low: D::Value, selectors: D::Value) -> D::Value {
    let pool = d.apply(Op::Pair, 64, &[low, high]);
    [0, 8, 16, 24].into_iter().fold(d.constant(32, 0), |word, at| {
        let selector = term!(d, [And [LShr selectors at] 0xff]);
        let [picked, half] = [3, 4].map(|scale| {
            let shifted = term!(d, (LShr pool [Shl selector scale]));
            d.resize(shifted, 32)
        });
        let fixed = term!(d, (Select [Eq selector 12] {d.constant(32, 0)} {d.constant(32, 0xff)}));
        let byte = term!(d, (Select [Ult selector 8] picked (Select [Ult selector 12] [AShr [Shl half 16] 31] fixed)));
        term!(d, (Or word [Shl [And byte 0xff] at]))
    })
}
