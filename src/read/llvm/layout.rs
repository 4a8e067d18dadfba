//! The sizes and offsets of types in memory, as in the `amdgcn` data layout. Only `getelementptr` needs them.

use super::lexer::Lexer;
use super::types::{MAX_DEPTH, Types, simple};
use crate::syntax::Diagnostic;

/// The most scalars, vectors, arrays and structs that one type may spell, with its named types written out.
const MAX_PARTS: usize = 4096;

/// Sizes and offsets wrap, as addresses do.
pub struct TypeLayout {
    pub size: u64,
    alignment: u64,
    pub inside: Inside,
}

pub enum Inside {
    Nothing,
    Elements(Box<TypeLayout>),
    /// Each with its offset.
    Members(Vec<(u64, TypeLayout)>),
}

pub fn parse<'t>(lexer: &mut Lexer<'t>, types: &mut Types<'t>) -> Result<TypeLayout, Diagnostic> {
    LayoutReader { types, parts: 0 }.layout(lexer, 0)
}

fn leaf(bits: usize) -> TypeLayout {
    let size = bits.div_ceil(8).next_power_of_two() as u64;
    TypeLayout { size, alignment: size, inside: Inside::Nothing }
}

fn aligned(offset: u64, alignment: u64) -> u64 {
    offset.wrapping_add(alignment - 1) & !(alignment - 1)
}

struct LayoutReader<'r, 't> {
    types: &'r mut Types<'t>,
    parts: usize,
}

impl<'t> LayoutReader<'_, 't> {
    fn layout(&mut self, lexer: &mut Lexer<'t>, depth: usize) -> Result<TypeLayout, Diagnostic> {
        let first = lexer.next;
        self.parts += 1;
        if depth == MAX_DEPTH || self.parts > MAX_PARTS {
            return Err(first.error(format!("a type may nest only {MAX_DEPTH} deep, and have {MAX_PARTS} parts")));
        }
        let is_packed = lexer.rest().starts_with("<{") && lexer.accept("<");
        let mut layout = if lexer.accept("[") {
            let count = lexer.number()? as u64;
            lexer.expect("x")?;
            let element = self.layout(lexer, depth + 1)?;
            lexer.expect("]")?;
            let (size, alignment) = (element.size.wrapping_mul(count), element.alignment);
            TypeLayout { size, alignment, inside: Inside::Elements(Box::new(element)) }
        } else if lexer.accept("{") {
            self.members(lexer, is_packed, depth)?
        } else if let Some(body) = self.types.declarations.named_type(first)? {
            lexer.take();
            // The definition is in another text, so its errors point at the use.
            self.layout(&mut Lexer::new(body, 0..body.len()), depth + 1).map_err(|error| first.error(error.message))?
        } else {
            let ty = simple(self.types.parse(lexer)?, first)?;
            let (whole, element) = (leaf(ty.bits()), leaf(ty.element.width.into()));
            let has_elements = first.text == "<" && element.size * 8 == u64::from(ty.element.width);
            // No integer is aligned to more than 64 bits.
            let alignment = if first.text == "<" { whole.alignment } else { whole.alignment.min(8) };
            TypeLayout {
                alignment,
                inside: if has_elements { Inside::Elements(Box::new(element)) } else { Inside::Nothing },
                ..whole
            }
        };
        while matches!(lexer.next.text, "*" | "addrspace") {
            layout = leaf(self.types.pointer(lexer, first)?.bits());
        }
        Ok(layout)
    }

    fn members(&mut self, lexer: &mut Lexer<'t>, is_packed: bool, depth: usize) -> Result<TypeLayout, Diagnostic> {
        let (mut members, mut end, mut widest) = (Vec::new(), 0, 1);
        while !lexer.accept("}") {
            if !members.is_empty() {
                lexer.expect(",")?;
            }
            let member = self.layout(lexer, depth + 1)?;
            let alignment = if is_packed { 1 } else { member.alignment };
            let offset = aligned(end, alignment);
            (end, widest) = (offset.wrapping_add(member.size), widest.max(alignment));
            members.push((offset, member));
        }
        if is_packed {
            lexer.expect(">")?;
        }
        Ok(TypeLayout { size: aligned(end, widest), alignment: widest, inside: Inside::Members(members) })
    }
}
