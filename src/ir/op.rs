//! The operator table. `core.rs` gives the core operators their meaning, and `derived.rs` the others.

/// The type of an operand or result, in terms of the operator's own width `w`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    /// An integer of width `w`.
    Int,
    /// A float of width `w`.
    Float,
    /// An integer or a float of width `w`.
    Any,
    /// A shift amount or bit count. Any width will do in a DAG; in rules it is `w`, but at most 32.
    Count,
    /// An integer of width `w / 2`.
    Half,
    /// An integer of a width of its own.
    OtherInt,
    /// A float of a width of its own.
    OtherFloat,
    Bit,
    I16,
    I32,
    I64,
    F16,
    F32,
}

impl Slot {
    /// Whether the slot has the operator's own width.
    pub fn is_own_type(self) -> bool {
        matches!(self, Slot::Int | Slot::Float | Slot::Any)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Slot::Float | Slot::OtherFloat | Slot::F16 | Slot::F32)
    }
}

/// The first two operands commute.
const COMMUTES: u8 = 1;
/// Float arithmetic: a NaN result is quiet, with unknown sign and payload.
const ARITHMETIC: u8 = 2;
/// The hardware only approximates the meaning, so nothing is folded or deduced.
const OPAQUE: u8 = 4;

struct Row {
    name: &'static str,
    operands: &'static [Slot],
    result: Slot,
    properties: u8,
}

macro_rules! operators {
    ($($(#[$doc:meta])* $op:ident $name:literal ($($operand:ident)*) $result:ident $($property:ident)*;)*) => {
        /// An operator on scalars. `docs/input.md` says what each computes.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "most are as in LLVM")]
        #[repr(u8)]
        pub enum Op { $($(#[$doc])* $op),* }

        impl Op {
            /// Every operator, leaves included.
            pub const ALL: &[Op] = &[$(Op::$op),*];

            /// The operator with exactly this name.
            pub fn named(name: &str) -> Option<Op> {
                match name { $($name => Some(Op::$op),)* _ => None }
            }
        }

        static ROWS: [Row; Op::ALL.len()] = [$(Row {
            name: $name,
            operands: &[$(Slot::$operand),*],
            result: Slot::$result,
            properties: 0 $(| $property)*,
        }),*];
    };
}

operators! {
    Const        "const"         ()                  Any;
    Input        "input"         ()                  Any;

    Add          "add"           (Int Int)           Int   COMMUTES;
    Sub          "sub"           (Int Int)           Int;
    Mul          "mul"           (Int Int)           Int   COMMUTES;
    /// The high half of the unsigned product.
    MulHiU       "mulhu"         (Int Int)           Int   COMMUTES;
    MulHiS       "mulhs"         (Int Int)           Int   COMMUTES;
    /// The whole product of two halves.
    MulWideU     "umul_wide"     (Half Half)         Int   COMMUTES;
    MulWideS     "smul_wide"     (Half Half)         Int   COMMUTES;
    UDiv         "udiv"          (Int Int)           Int;
    URem         "urem"          (Int Int)           Int;
    SDiv         "sdiv"          (Int Int)           Int;
    SRem         "srem"          (Int Int)           Int;
    And          "and"           (Int Int)           Int   COMMUTES;
    Or           "or"            (Int Int)           Int   COMMUTES;
    Xor          "xor"           (Int Int)           Int   COMMUTES;
    /// Shift amounts wrap at the width.
    Shl          "shl"           (Int Count)         Int;
    LShr         "lshr"          (Int Count)         Int;
    AShr         "ashr"          (Int Count)         Int;
    Fshl         "fshl"          (Int Int Count)     Int;
    Fshr         "fshr"          (Int Int Count)     Int;
    Eq           "eq"            (Int Int)           Bit   COMMUTES;
    Ne           "ne"            (Int Int)           Bit   COMMUTES;
    Ult          "ult"           (Int Int)           Bit;
    Ule          "ule"           (Int Int)           Bit;
    Slt          "slt"           (Int Int)           Bit;
    Sle          "sle"           (Int Int)           Bit;
    Select       "select"        (Bit Any Any)       Any;
    ZExt         "zext"          (OtherInt)          Int;
    SExt         "sext"          (OtherInt)          Int;
    Trunc        "trunc"         (OtherInt)          Int;
    /// The high half.
    Hi           "hi"            (Int)               Half;
    /// A value from its low and high halves.
    Pair         "pair"          (Half Half)         Int;
    UMin         "umin"          (Int Int)           Int   COMMUTES;
    UMax         "umax"          (Int Int)           Int   COMMUTES;
    SMin         "smin"          (Int Int)           Int   COMMUTES;
    SMax         "smax"          (Int Int)           Int   COMMUTES;
    UMed3        "umed3"         (Int Int Int)       Int   COMMUTES;
    SMed3        "smed3"         (Int Int Int)       Int   COMMUTES;
    Abs          "abs"           (Int)               Int;
    Ctpop        "ctpop"         (Int)               Count;
    Ctlz         "ctlz"          (Int)               Count;
    Cttz         "cttz"          (Int)               Count;
    /// `ctlz`, but all ones for zero.
    Ffbh         "ffbh"          (Int)               Count;
    /// `cttz`, but all ones for zero.
    Ffbl         "ffbl"          (Int)               Count;
    Bitreverse   "bitreverse"    (Int)               Int;
    Bswap        "bswap"         (Int)               Int;
    UAddSat      "uadd.sat"      (Int Int)           Int   COMMUTES;
    USubSat      "usub.sat"      (Int Int)           Int;
    SAddSat      "sadd.sat"      (Int Int)           Int   COMMUTES;
    SSubSat      "ssub.sat"      (Int Int)           Int;
    /// Whether the unsigned sum overflows. A difference borrows when `ult` holds.
    Carry        "carry"         (Int Int)           Bit   COMMUTES;
    /// Whether the unsigned sum of two values and a bit overflows.
    CarryOn      "carry_on"      (Int Int Bit)       Bit   COMMUTES;
    /// Whether taking a value and a bit from the first operand borrows.
    BorrowOn     "borrow_on"     (Int Int Bit)       Bit;
    AddC         "addc"          (Int Int Bit)       Int   COMMUTES;
    SubB         "subb"          (Int Int Bit)       Int;
    SAddOverflow "sadd.overflow" (Int Int)           Bit   COMMUTES;
    SSubOverflow "ssub.overflow" (Int Int)           Bit;
    UMulOverflow "umul.overflow" (Int Int)           Bit   COMMUTES;
    SMulOverflow "smul.overflow" (Int Int)           Bit   COMMUTES;
    /// Whether the value is the sign extension of that many of its low bits.
    FitsSigned   "fits_signed"   (Int Count)         Bit;
    /// A field by offset and size, both of which wrap at the width.
    Ubfe         "ubfe"          (Int Count Count)   Int;
    Sbfe         "sbfe"          (Int Count Count)   Int;
    /// The scalar unit's field: one word holds the offset, and from bit 16 a size that does not wrap.
    UbfePacked   "ubfe_packed"   (Int I32)           Int;
    SbfePacked   "sbfe_packed"   (Int I32)           Int;
    /// The second operand where the first has ones, and the third elsewhere.
    Bfi          "bfi"           (Int Int Int)       Int;
    /// `(deposit old x mask)`: the low bits of `x` replace the field of `old` that the mask covers.
    Deposit      "deposit"       (I32 I32 I32)       I32;
    /// `(perm high low selectors)`: four bytes chosen from two words.
    Perm         "perm"          (I32 I32 I32)       I32;
    /// `(a << n) + b`
    LshlAdd      "lshl_add"      (Int Count Int)     Int;
    /// `(a + b) << n`
    AddLshl      "add_lshl"      (Int Int Count)     Int   COMMUTES;
    MulU24       "mul.u24"       (I32 I32)           I32   COMMUTES;
    MulI24       "mul.i24"       (I32 I32)           I32   COMMUTES;
    MulHiU24     "mulhi.u24"     (I32 I32)           I32   COMMUTES;
    MulHiI24     "mulhi.i24"     (I32 I32)           I32   COMMUTES;

    FNeg         "fneg"          (Float)             Float;
    FAbs         "fabs"          (Float)             Float;
    CopySign     "copysign"      (Float Float)       Float;
    /// A denormal becomes the zero of its sign, whatever the mode.
    Flush        "flush"         (Float)             Float;
    FAdd         "fadd"          (Float Float)       Float COMMUTES ARITHMETIC;
    FSub         "fsub"          (Float Float)       Float ARITHMETIC;
    FMul         "fmul"          (Float Float)       Float COMMUTES ARITHMETIC;
    Fma          "fma"           (Float Float Float) Float COMMUTES ARITHMETIC;
    /// Fused or not, at the compiler's choice. The choice is made before anything reads the DAG's meaning.
    FMulAdd      "fmuladd"       (Float Float Float) Float COMMUTES ARITHMETIC;
    /// A fused multiply-add of f32 values that rounds once, straight to f16.
    FmaToHalf    "fma.to_half"   (F32 F32 F32)       F16   COMMUTES ARITHMETIC;
    /// Two roundings, and no denormals whatever the mode.
    Mad          "mad"           (Float Float Float) Float COMMUTES ARITHMETIC;
    /// Ignores a NaN operand, and orders -0 below +0.
    FMin         "minnum"        (Float Float)       Float COMMUTES ARITHMETIC;
    FMax         "maxnum"        (Float Float)       Float COMMUTES ARITHMETIC;
    /// Passes a NaN operand on, and orders -0 below +0.
    Minimum      "minimum"       (Float Float)       Float COMMUTES ARITHMETIC;
    Maximum      "maximum"       (Float Float)       Float COMMUTES ARITHMETIC;
    /// The median, or the minimum if any operand is NaN.
    FMed3        "fmed3"         (Float Float Float) Float COMMUTES ARITHMETIC;
    /// Limits to the range from +0 to 1. NaN gives +0.
    Clamp        "clamp"         (Float)             Float ARITHMETIC;
    Canonicalize "canonicalize"  (Float)             Float ARITHMETIC;
    Floor        "floor"         (Float)             Float ARITHMETIC;
    Ceil         "ceil"          (Float)             Float ARITHMETIC;
    FTrunc       "ftrunc"        (Float)             Float ARITHMETIC;
    Rint         "rint"          (Float)             Float ARITHMETIC;
    /// To the nearest whole number, with ties away from zero.
    Round        "round"         (Float)             Float ARITHMETIC;
    Fract        "fract"         (Float)             Float ARITHMETIC;
    Ldexp        "ldexp"         (Float I32)         Float ARITHMETIC;
    /// The hardware's estimates, from here to the cosine. At 32 bits they flush denormals whatever the mode.
    Rcp          "rcp"           (Float)             Float ARITHMETIC OPAQUE;
    Rsq          "rsq"           (Float)             Float ARITHMETIC OPAQUE;
    SqrtEstimate "amdgcn.sqrt"   (Float)             Float ARITHMETIC OPAQUE;
    Exp2Estimate "amdgcn.exp2"   (Float)             Float ARITHMETIC OPAQUE;
    Log2Estimate "amdgcn.log"    (Float)             Float ARITHMETIC OPAQUE;
    /// Of an angle in whole turns.
    SinEstimate  "amdgcn.sin"    (Float)             Float ARITHMETIC OPAQUE;
    CosEstimate  "amdgcn.cos"    (Float)             Float ARITHMETIC OPAQUE;
    /// `(div.fixup q b a)`: `a / b` where the operands alone decide it, and elsewhere `q` with the quotient's sign.
    /// It does not flush `q`, and takes a NaN there for an overflow.
    DivFixup     "div.fixup"     (Float Float Float) Float ARITHMETIC;
    /// The significand, from 1/2 to 1 in size. Zeros, infinities and NaNs stay as they are, and have exponent 0.
    FrexpMant    "frexp.mant"    (Float)             Float ARITHMETIC;
    FrexpExp     "frexp.exp"     (OtherFloat)        Int;
    /// The last operand is a constant set of [`relation`](super::float::relation)s.
    FCmp         "fcmp"          (Float Float I32)   Bit;
    /// The last operand is a set of [`class`](super::float::class)es.
    Class        "class"         (Float I32)         Bit;
    FpExt        "fpext"         (OtherFloat)        Float ARITHMETIC;
    FpTrunc      "fptrunc"       (OtherFloat)        Float ARITHMETIC;
    /// One lane of `cvt_pkrtz`.
    FpTruncRtz   "fptrunc_rtz"   (F32)               F16   ARITHMETIC;
    /// The nearest f32 that has only 8 significant bits, ties to even. Its high half is the `bfloat`.
    RoundBf16    "round.bf16"    (F32)               F32   ARITHMETIC;
    SiToFp       "sitofp"        (OtherInt)          Float ARITHMETIC;
    UiToFp       "uitofp"        (OtherInt)          Float ARITHMETIC;
    /// `(cvt_f32_ubyte x n)` converts byte `n`.
    CvtUbyte     "cvt_f32_ubyte" (I32 I32)           F32   ARITHMETIC;
    /// Saturates at 32 or 64 bits, then truncates to the result's width.
    FpToSi       "fptosi"        (OtherFloat)        Int;
    FpToUi       "fptoui"        (OtherFloat)        Int;
    /// Saturates at the result's width. NaN gives 0.
    FpToSiSat    "fptosi.sat"    (OtherFloat)        Int;
    FpToUiSat    "fptoui.sat"    (OtherFloat)        Int;

    // The operators from here on are rare in an e-graph, so they can share a bit. See `Op::bit`.
    /// Correctly rounded, unless its flags allow an error.
    FDiv         "fdiv"          (Float Float)       Float ARITHMETIC;
    Sqrt         "sqrt"          (Float)             Float ARITHMETIC;
    /// `minnum` and `maxnum` as their instructions are in IEEE mode: a signalling operand gives a NaN.
    FMinIeee     "minnum.ieee"   (Float Float)       Float COMMUTES ARITHMETIC;
    FMaxIeee     "maxnum.ieee"   (Float Float)       Float COMMUTES ARITHMETIC;
    /// `(div.scale x b a)`: `x`, which is `a` or `b`, moved by a power of two so that no step toward `a / b` is denormal.
    DivScale     "div.scale"     (Float Float Float) Float ARITHMETIC;
    /// `(div.moves x b a)`, which ignores `x`: whether `div.scale` moves only one of the two, and so their quotient.
    DivMoves     "div.moves"     (Float Float Float) Bit;
    /// An `fma` that does not flush its operands. It and the next have code only as the two arms of a `select`.
    DivFma       "div.fma"       (Float Float Float) Float COMMUTES ARITHMETIC OPAQUE;
    /// The same, but it moves the quotient back before it rounds.
    DivFmaBack   "div.fma.back"  (Float Float Float) Float COMMUTES ARITHMETIC OPAQUE;
    /// Library functions, from here to the cosine. [`Estimate`](super::Estimate) says how near their code comes.
    Exp2         "exp2"          (Float)             Float ARITHMETIC OPAQUE;
    Exp          "exp"           (Float)             Float ARITHMETIC OPAQUE;
    Exp10        "exp10"         (Float)             Float ARITHMETIC OPAQUE;
    Log2         "log2"          (Float)             Float ARITHMETIC OPAQUE;
    Log          "log"           (Float)             Float ARITHMETIC OPAQUE;
    Log10        "log10"         (Float)             Float ARITHMETIC OPAQUE;
    Sin          "sin"           (Float)             Float ARITHMETIC OPAQUE;
    Cos          "cos"           (Float)             Float ARITHMETIC OPAQUE;

    /// The sum of the products of two words' halves, bytes or nibbles: unsigned, signed, or signed only in the first.
    Dot2U        "dot2.u"        (I32 I32)           I32   COMMUTES;
    Dot2S        "dot2.s"        (I32 I32)           I32   COMMUTES;
    Dot4U        "dot4.u"        (I32 I32)           I32   COMMUTES;
    Dot4S        "dot4.s"        (I32 I32)           I32   COMMUTES;
    Dot4SU       "dot4.su"       (I32 I32)           I32;
    Dot8U        "dot8.u"        (I32 I32)           I32   COMMUTES;
    Dot8S        "dot8.s"        (I32 I32)           I32   COMMUTES;
    Dot8SU       "dot8.su"       (I32 I32)           I32;
    /// The sum of the distances between two words' unsigned bytes, or halves.
    Sad8         "sad.u8"        (I32 I32)           I32   COMMUTES;
    Sad16        "sad.u16"       (I32 I32)           I32   COMMUTES;
    /// Adds the products of two words' f16 halves to an f32. How it rounds is the hardware's own affair.
    Dot2F        "dot2.f"        (I32 I32 F32)       F32   ARITHMETIC;

    /// The value of a word's low byte. The last operand of these three numbers a [format](super::fp8).
    Fp8Widen     "fp8.widen"     (I32 I32)           F32   ARITHMETIC;
    /// The f32 values of two bytes.
    Fp8WidenPair "fp8.widen_pair" (I16 I32)          I64;
    /// The bytes that are nearest to the two f32 values with these bits. Too large a value does not saturate.
    Fp8Narrow    "fp8.narrow"    (I32 I32 I32)       I16;

    /// The word at an address in LDS. Accesses, from here on, happen in the order of their nodes.
    Load         "load"          (I32)               I32;
    /// `(store value address)`. Nothing reads its node.
    Store        "store"         (I32 I32)           I32;
    /// `(atomic_add address value)` gives the word that was there before.
    AtomicAdd    "atomic_add"    (I32 I32)           I32;
}

impl Op {
    #[inline]
    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// Its name in s-expressions.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub(crate) fn operands(self) -> &'static [Slot] {
        self.row().operands
    }

    pub(crate) fn result(self) -> Slot {
        self.row().result
    }

    /// How many operands it takes.
    #[inline]
    pub fn arity(self) -> usize {
        self.row().operands.len()
    }

    /// Whether the first two operands commute.
    #[inline]
    pub fn commutes(self) -> bool {
        self.row().properties & COMMUTES != 0
    }

    /// Whether this is float arithmetic, whose NaNs are quiet but of unknown sign and payload.
    #[inline]
    pub fn is_arithmetic(self) -> bool {
        self.row().properties & ARITHMETIC != 0
    }

    /// Whether this is arithmetic whose operands and result all follow the denormal mode.
    #[inline]
    pub(crate) fn follows_denormal_mode(self) -> bool {
        self.is_arithmetic() && !matches!(self, Op::DivFixup | Op::DivFma | Op::DivFmaBack)
    }

    /// Whether flushing denormals can change the result.
    pub(crate) fn reads_denormal_mode(self) -> bool {
        matches!(self, Op::FCmp | Op::FrexpExp) || (self.is_arithmetic() && self.operands()[0].is_float())
    }

    /// Whether the hardware only approximates the meaning, so that nothing may be folded or deduced.
    #[inline]
    pub fn is_opaque(self) -> bool {
        self.row().properties & OPAQUE != 0
    }

    /// Whether it reads or writes LDS, and so is no function of its operands. No [`Domain`](super::Domain) that
    /// computes can apply it.
    #[inline]
    pub fn is_access(self) -> bool {
        self >= Op::Load
    }

    /// The width `w` of the operator's [`Slot`]s, given those of its result and its first operand.
    #[inline]
    pub(crate) fn own_width(self, result: u8, first: u8) -> u8 {
        if matches!(self.operands()[0], Slot::Bit | Slot::Half) { result } else { first }
    }

    /// Which operand of an access is the address. Any other is the data.
    pub(crate) fn address_operand(self) -> usize {
        usize::from(self == Op::Store)
    }

    /// Whether its last operand numbers a format of 8-bit floats.
    pub(crate) fn converts_fp8(self) -> bool {
        matches!(self, Op::Fp8Widen | Op::Fp8WidenPair | Op::Fp8Narrow)
    }

    /// This operator as a member of a set of operators. The rare ones are one member, and the accesses another.
    #[inline]
    pub(crate) const fn bit(self) -> u128 {
        const RARE: usize = Op::FDiv as usize;
        const { assert!(RARE < 127) };
        const BITS: [u128; Op::ALL.len()] = {
            let mut bits = [0; _];
            let mut number = 0;
            while number < bits.len() {
                bits[number] = 1 << if number < RARE { number } else { RARE + (number >= Op::Load as usize) as usize };
                number += 1;
            }
            bits
        };
        BITS[self as usize]
    }
}
