//! The attributes of values and of functions.

use super::constant;
use super::lexer::{Lexer, Token};
use super::types::{IrType, Types};
use crate::ir::float::class;
use crate::ir::{Extension, Flags, Promise};
use crate::syntax::{Diagnostic, unescape};

/// What stands beside the type of a parameter, an argument or a result.
#[derive(Debug, Clone, Copy, Default)]
pub struct ValueAttributes {
    pub inreg: bool,
    pub extension: Extension,
    pub promise: Promise,
    /// The width of the `range`, if there is one.
    pub range_width: Option<u8>,
}

impl ValueAttributes {
    #[inline]
    pub fn parse<'t>(lexer: &mut Lexer<'t>, types: &mut Types<'t>) -> Result<Self, Diagnostic> {
        let mut found = Self::default();
        while matches!(lexer.next.text, "inreg" | "zeroext" | "signext" | "range" | "nofpclass")
            || matches!(lexer.next.text, "noundef" | "returned" | "immarg" | "noext")
            || matches!(lexer.next.text, "align" | "captures" | "dereferenceable" | "dereferenceable_or_null")
            || matches!(lexer.next.text, "nocapture" | "noalias" | "nonnull" | "nofree" | "initializes" | "writable")
            || matches!(lexer.next.text, "readonly" | "writeonly" | "readnone" | "dead_on_unwind" | "dead_on_return")
        {
            found.take(lexer, types)?;
        }
        Ok(found)
    }

    fn take<'t>(&mut self, lexer: &mut Lexer<'t>, types: &mut Types<'t>) -> Result<(), Diagnostic> {
        match lexer.take().text {
            "inreg" => self.inreg = true,
            "zeroext" => self.extension = Extension::Zero,
            "signext" => self.extension = Extension::Sign,
            "align" | "captures" | "dereferenceable" | "dereferenceable_or_null" | "initializes" => lexer.skip_item(),
            "range" => {
                lexer.expect("(")?;
                let start = lexer.next;
                let element = match types.parse(lexer)? {
                    IrType::Simple(ty) if !ty.element.is_float => ty.element,
                    _ => return Err(start.unexpected("an integer type")),
                };
                let low = constant::scalar(lexer.take(), element)?;
                lexer.expect(",")?;
                let high = constant::scalar(lexer.take(), element)?;
                lexer.expect(")")?;
                self.promise = Promise::range(element.width, low.bits, high.bits);
                self.range_width = Some(element.width);
            }
            "nofpclass" => {
                lexer.expect("(")?;
                while !lexer.accept(")") {
                    let name = lexer.take();
                    self.promise.never |= class::named(name.text).ok_or_else(|| {
                        name.unexpected("a float class").suggesting(name.text, class::NAMES.map(|(name, _)| name))
                    })?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// The attributes of a function that bear on its code.
#[derive(Debug, Clone, Default)]
pub struct FunctionAttributes {
    pub denormals: Option<Denormals>,
    pub denormals_f32: Option<Denormals>,
    pub ieee: Option<bool>,
    pub dx10_clamp: Option<bool>,
    pub processor: Option<String>,
    /// Fast-math flags for every instruction.
    pub flags: Flags,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Denormals {
    Kept,
    Flushed,
    /// The attribute, for a mode that is neither.
    Other(String),
}

impl FunctionAttributes {
    /// Reads one attribute, or skips whatever else comes next.
    pub fn take(&mut self, lexer: &mut Lexer) {
        let key = lexer.next;
        lexer.skip_item();
        if key.text == "denormal_fpenv" {
            self.denormals = Some(Denormals::Other(key.text.to_owned()));
        } else if key.first() == b'"' && lexer.accept("=") {
            self.set(key, lexer.take());
        }
    }

    fn set(&mut self, key: Token, value: Token) {
        let denormals = || match value.name() {
            "" | "ieee" | "ieee,ieee" => Denormals::Kept,
            "preserve-sign" | "preserve-sign,preserve-sign" => Denormals::Flushed,
            _ => Denormals::Other(format!("{}={}", key.text, value.text)),
        };
        let is_true = value.name() == "true";
        match key.name() {
            "denormal-fp-math" => self.denormals = Some(denormals()),
            "denormal-fp-math-f32" => self.denormals_f32 = Some(denormals()),
            "amdgpu-ieee" => self.ieee = Some(is_true),
            "amdgpu-dx10-clamp" => self.dx10_clamp = Some(is_true),
            "target-cpu" => self.processor = Some(unescape(value.name())).filter(|name| !name.is_empty()),
            "no-nans-fp-math" => self.flags.set(Flags::NNAN, is_true),
            "no-infs-fp-math" => self.flags.set(Flags::NINF, is_true),
            "no-signed-zeros-fp-math" => self.flags.set(Flags::NSZ, is_true),
            _ => {}
        }
    }

    /// Adds a group's attributes, which override these.
    pub fn include(&mut self, group: &Self) {
        let group = group.clone();
        self.denormals = group.denormals.or(self.denormals.take());
        self.denormals_f32 = group.denormals_f32.or(self.denormals_f32.take());
        self.ieee = group.ieee.or(self.ieee);
        self.dx10_clamp = group.dx10_clamp.or(self.dx10_clamp);
        self.processor = group.processor.or(self.processor.take());
        self.flags |= group.flags;
    }
}
