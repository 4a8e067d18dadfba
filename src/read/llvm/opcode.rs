//! LLVM's opcodes, supported or not.

use super::lexer::Token;
use crate::syntax::Diagnostic;

#[rustfmt::skip]
pub const NAMES: [&str; 61] = [
    "add", "sub", "mul", "udiv", "urem", "sdiv", "srem", "and", "or", "xor", "shl", "lshr", "ashr", "fadd", "fsub",
    "fmul", "fdiv", "fneg", "icmp", "fcmp", "select", "zext", "sext", "trunc", "fpext", "fptrunc", "sitofp", "uitofp",
    "fptosi", "fptoui", "bitcast", "freeze", "extractelement", "insertelement", "shufflevector", "extractvalue",
    "insertvalue", "load", "store", "atomicrmw", "getelementptr", "inttoptr", "ptrtoint", "ptrtoaddr", "call", "ret",
    "frem", "alloca", "cmpxchg", "fence", "br", "switch", "indirectbr", "invoke", "callbr", "resume", "unreachable",
    "phi", "addrspacecast", "va_arg", "landingpad",
];

/// A place in [`NAMES`].
#[derive(Debug, Clone, Copy)]
pub struct Opcode(pub usize);

impl Opcode {
    /// Of the first word of an instruction.
    pub fn of(token: Token) -> Result<Self, Diagnostic> {
        let word = if matches!(token.text, "tail" | "notail" | "musttail") { "call" } else { token.text };
        match NAMES.iter().position(|&known| known == word) {
            Some(place) => Ok(Self(place)),
            None if token.first().is_ascii_alphabetic() => {
                Err(token.error(format!("unknown instruction `{word}`")).suggesting(word, NAMES))
            }
            None => Err(token.unexpected("an instruction")),
        }
    }
}
