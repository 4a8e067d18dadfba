//! What an instruction does, told from its opcode or callee alone, so that it works for unsupported ones too.

use crate::read::llvm::intrinsics;
use crate::read::llvm::lexer::Lexer;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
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
    /// A store, a call, or anything else that must stay in order with loads.
    Effect,
    Branch,
    Return,
    /// Informs the optimiser or the debugger.
    Hint,
}

impl Kind {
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
        let (result, callee) = call.split_once('@').unwrap_or_default();
        let Some((name, arguments)) = callee.strip_prefix("llvm.").and_then(|rest| rest.split_once('(')) else {
            return Self::Effect;
        };
        let takes_pointer = || arguments.contains("ptr ") || arguments.contains('*');
        match name.strip_prefix("amdgcn.") {
            _ if intrinsics::is_hint(name) => Self::Hint,
            Some("workgroup.id.x" | "workgroup.id.y" | "workgroup.id.z") => Self::WorkgroupId,
            Some("workitem.id.x" | "workitem.id.y" | "workitem.id.z") => Self::WorkitemId,
            Some(name) if ["buffer.", "image.", ".ptr"].iter().any(|word| name.contains(word)) => Self::Effect,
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

fn is_ordered(word: &str) -> bool {
    matches!(word, "volatile" | "atomic")
}
