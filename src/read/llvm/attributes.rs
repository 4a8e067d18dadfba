//! The attributes of parameters, arguments and results.

use super::lexer::Lexer;
use super::literal;
use super::types::{IrType, Types};
use crate::ir::float::class;
use crate::ir::{Extension, Promise};
use crate::read::build::is_wide;
use crate::syntax::Diagnostic;

/// What stands beside the type of a parameter, an argument or a result.
#[derive(Debug, Clone, Copy, Default)]
pub struct ValueAttributes {
    pub inreg: bool,
    pub noundef: bool,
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
        // These change where or how the value is passed.
        if matches!(lexer.next.text, "byval" | "byref" | "sret" | "inalloca" | "preallocated" | "nest" | "alignstack")
            || lexer.next.text.starts_with("swift")
        {
            return Err(lexer.next.error(format!("attribute `{}` is not supported", lexer.next.text)));
        }
        Ok(found)
    }

    fn take<'t>(&mut self, lexer: &mut Lexer<'t>, types: &mut Types<'t>) -> Result<(), Diagnostic> {
        match lexer.take().text {
            "inreg" => self.inreg = true,
            "noundef" => self.noundef = true,
            "zeroext" => self.extension = Extension::Zero,
            "signext" => self.extension = Extension::Sign,
            "align" | "captures" | "dereferenceable" | "dereferenceable_or_null" | "initializes" => lexer.skip_item(),
            "range" => {
                lexer.expect("(")?;
                let start = lexer.next;
                let element = match types.parse(lexer)? {
                    IrType::Simple(ty) if ty.element.is_integer() => ty.element,
                    _ => return Err(start.unexpected("an integer type")),
                };
                let low = lexer.take();
                lexer.expect(",")?;
                let high = lexer.take();
                lexer.expect(")")?;
                if is_wide(element.into()) {
                    literal::wide(low, element).and(literal::wide(high, element))?;
                } else {
                    let (low, high) = (literal::scalar(low, element)?, literal::scalar(high, element)?);
                    self.promise = Promise::range(element.width, low.bits, high.bits);
                }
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
