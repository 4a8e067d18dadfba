//! What an instruction does, told from its opcode or callee alone, so that it works for unsupported ones too.

use crate::read::llvm::intrinsics;
use crate::read::llvm::lexer::Lexer;

/// The starts of the names of the `llvm.amdgcn` intrinsics that depend on other lanes, or on which lane runs them.
#[rustfmt::skip]
const CROSS_LANE: &[&str] = &[
    "readfirstlane", "readlane", "writelane", "ballot", "inverse.ballot", "icmp", "fcmp", "mbcnt", "wave.", "permlane",
    "ds.swizzle", "ds.permute", "ds.bpermute", "mov.dpp", "update.dpp", "set.inactive", "wqm", "softwqm", "wwm", "strict.",
    "mfma", "smfmac", "wmma", "swmmac",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IrStatementKind {
    /// Depends on its operands alone. It may be supported.
    Compute,
    /// An intrinsic that may be supported. If it is not, nothing is known of its effects.
    Intrinsic,
    Freeze,
    /// Computes or allocates an address.
    Address,
    WorkgroupId,
    WorkitemId,
    Phi,
    Load,
    /// A store, a call, an exchange among lanes, or anything else that must stay in order with loads.
    Effect,
    Branch,
    Return,
    /// Informs the optimiser or the debugger.
    Hint,
}

impl IrStatementKind {
    pub fn of(instruction: &str) -> Self {
        let mut lexer = Lexer::new(instruction, 0..instruction.len());
        if lexer.next.first() == b'%' {
            lexer.take();
            lexer.take();
        }
        match lexer.next.text {
            "call" | "tail" | "notail" | "musttail" => Self::of_call(lexer.rest()),
            "freeze" => Self::Freeze,
            "getelementptr" | "alloca" => Self::Address,
            "phi" => Self::Phi,
            "load" if !lexer.rest().split_ascii_whitespace().take(2).any(is_ordered) => Self::Load,
            "load" | "store" | "atomicrmw" | "cmpxchg" | "fence" | "va_arg" => Self::Effect,
            "br" | "switch" | "indirectbr" | "invoke" | "callbr" | "resume" | "unreachable" => Self::Branch,
            "ret" => Self::Return,
            record if record.starts_with("#dbg_") => Self::Hint,
            _ => Self::Compute,
        }
    }

    fn of_call(call: &str) -> Self {
        let Some(IntrinsicCall { result, name, arguments }) = IntrinsicCall::of(call) else { return Self::Effect };
        let takes_pointer = || arguments.contains("ptr ") || arguments.contains('*');
        match name.strip_prefix("amdgcn.") {
            _ if intrinsics::is_hint(name) => Self::Hint,
            Some("workgroup.id.x" | "workgroup.id.y" | "workgroup.id.z") => Self::WorkgroupId,
            Some("workitem.id.x" | "workitem.id.y" | "workitem.id.z") => Self::WorkitemId,
            Some(name) if ["buffer.", "image.", ".ptr"].iter().any(|word| name.contains(word)) => Self::Effect,
            Some(name) if CROSS_LANE.iter().any(|start| name.starts_with(start)) => Self::Effect,
            _ if result.ends_with("void ") || takes_pointer() => Self::Effect,
            _ => Self::Intrinsic,
        }
    }

    /// Whether it is a branch, a call or a memory operation, or asks where in the grid it runs.
    pub fn reaches_outside(self) -> bool {
        !matches!(self, Self::Compute | Self::Intrinsic | Self::Freeze | Self::Return | Self::Hint)
    }

    pub fn may_be_supported(self) -> bool {
        matches!(self, Self::Compute | Self::Intrinsic | Self::Freeze | Self::Address)
    }
}

/// The text of a call to an intrinsic.
pub struct IntrinsicCall<'t> {
    /// All that comes before the callee.
    result: &'t str,
    /// Without `llvm.`
    pub name: &'t str,
    /// All that comes after the opening parenthesis.
    arguments: &'t str,
}

impl<'t> IntrinsicCall<'t> {
    pub fn of(call: &'t str) -> Option<Self> {
        let (result, callee) = call.split_once('@')?;
        let (name, arguments) = callee.strip_prefix("llvm.")?.split_once('(')?;
        Some(Self { result, name, arguments })
    }

    /// Whether the arithmetic after it may round or flush otherwise than the function's attributes say.
    pub fn changes_float_mode(&self) -> bool {
        /// The low six bits of the first argument of `s_setreg` name the register.
        const REGISTERS: i64 = 64;
        const MODE_REGISTER: i64 = 1;
        let first_number = || self.arguments.split([' ', ',']).find_map(|word| word.parse::<i64>().ok());
        match intrinsics::without_types(self.name) {
            "set.rounding" | "set.fpenv" | "set.fpmode" | "reset.fpenv" | "reset.fpmode" => true,
            "amdgcn.s.setreg" => first_number().is_none_or(|field| field.rem_euclid(REGISTERS) == MODE_REGISTER),
            _ => false,
        }
    }
}

fn is_ordered(word: &str) -> bool {
    matches!(word, "volatile" | "atomic")
}
