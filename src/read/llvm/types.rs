//! Types. Structs and arrays are interned, so that a type is small and compares at once.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::lexer::{Lexer, Token};
use super::machine::POINTER_WIDTHS;
use super::module::Declarations;
use crate::ir::{Scalar, Type};
use crate::read::build::{MAX_LANES, MAX_WIDTH, is_wide, stored_lanes};
use crate::syntax::Diagnostic;

/// How deep aggregates may nest, which bounds all recursion over types and constants.
pub const MAX_DEPTH: usize = 16;

/// The address space of LDS.
pub const LDS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum IrType {
    Simple(Type),
    /// A struct or array, by its number in [`Types`].
    Aggregate(u32),
}

type MemberTypes = SmallVec<[IrType; 8]>;

pub struct Types<'t> {
    pub declarations: &'t Declarations,
    /// The members of each aggregate, and their lanes in all.
    aggregates: IndexMap<MemberTypes, usize, FxBuildHasher>,
    /// The last aggregate read, which a chain of `insertvalue`s spells again and again.
    recent: Option<(&'t str, IrType)>,
    /// The address space of the type that was read last, if that is a pointer.
    pub space: Option<usize>,
    /// Other pointers than those into LDS are refused.
    pub only_lds: bool,
}

impl<'t> Types<'t> {
    pub fn new(declarations: &'t Declarations) -> Self {
        Self { declarations, aggregates: IndexMap::default(), recent: None, space: None, only_lds: false }
    }

    /// A scalar or vector has no members.
    pub fn members(&self, ty: IrType) -> &[IrType] {
        match ty {
            IrType::Simple(_) => &[],
            IrType::Aggregate(number) => self.aggregates.get_index(number as usize).map_or(&[], |(members, _)| members),
        }
    }

    #[inline]
    pub fn lanes(&self, ty: IrType) -> usize {
        match ty {
            IrType::Simple(ty) => stored_lanes(ty),
            IrType::Aggregate(number) => self.aggregates[number as usize],
        }
    }

    /// Visits the scalars and vectors within a type, in order.
    pub fn for_each_leaf(&self, ty: IrType, visit: &mut impl FnMut(Type)) {
        match ty {
            IrType::Simple(ty) => visit(ty),
            _ => self.members(ty).iter().for_each(|&member| self.for_each_leaf(member, visit)),
        }
    }

    pub fn describe(&self, ty: IrType) -> String {
        match ty {
            IrType::Simple(ty) => ty.in_llvm().to_string(),
            _ if self.members(ty).is_empty() => "void".to_owned(),
            _ => {
                let members: Vec<_> = self.members(ty).iter().map(|&member| self.describe(member)).collect();
                format!("{{ {} }}", members.join(", "))
            }
        }
    }

    #[inline]
    pub fn parse(&mut self, lexer: &mut Lexer<'t>) -> Result<IrType, Diagnostic> {
        self.nested(lexer, 0)
    }

    fn nested(&mut self, lexer: &mut Lexer<'t>, depth: usize) -> Result<IrType, Diagnostic> {
        let first = lexer.next;
        let mut ty = match first.first() {
            b'p' if lexer.accept("ptr") => return self.pointer(lexer, first).map(IrType::Simple),
            b'<' if !lexer.rest().starts_with("<{") => IrType::Simple(vector(lexer)?),
            b'<' | b'{' | b'[' | b'%' => self.aggregate(lexer, depth)?,
            _ => IrType::Simple(scalar(lexer.take())?.into()),
        };
        self.space = None;
        while matches!(lexer.next.text, "*" | "addrspace") {
            ty = IrType::Simple(self.pointer(lexer, first)?);
        }
        Ok(ty)
    }

    /// The type of a function's result, where `void` is a struct with no members.
    pub fn result(&mut self, lexer: &mut Lexer<'t>) -> Result<IrType, Diagnostic> {
        match lexer.accept("void") {
            true => Ok(IrType::Aggregate(self.aggregates.insert_full(MemberTypes::new(), 0).0 as u32)),
            false => self.parse(lexer),
        }
    }

    fn aggregate(&mut self, lexer: &mut Lexer<'t>, depth: usize) -> Result<IrType, Diagnostic> {
        let first = lexer.next;
        if let Some((text, ty)) = self.recent.filter(|(text, _)| depth == 0 && lexer.rest().starts_with(text)) {
            lexer.jump_to(first.start + text.len());
            return Ok(ty);
        }
        if depth == MAX_DEPTH {
            return Err(first.error(format!("types may nest only {MAX_DEPTH} deep")));
        }
        lexer.take();
        let too_large = || first.error(format!("an aggregate must have from 1 to {MAX_LANES} lanes"));
        let mut members = MemberTypes::new();
        match first.text {
            "[" => {
                let count = lexer.number()?.min(MAX_LANES + 1);
                lexer.expect("x")?;
                members.resize(count, self.nested(lexer, depth + 1)?);
                lexer.expect("]")?;
            }
            "{" | "<" => {
                let is_packed = first.text == "<" && lexer.accept("{");
                let mut lanes = 0;
                while !lexer.accept("}") {
                    if !members.is_empty() {
                        lexer.expect(",")?;
                    }
                    members.push(self.nested(lexer, depth + 1)?);
                    lanes += self.lanes(members[members.len() - 1]);
                    if lanes > MAX_LANES {
                        return Err(too_large());
                    }
                }
                if is_packed {
                    lexer.expect(">")?;
                }
            }
            // What a pointer points to does not matter.
            _ if matches!(lexer.next.text, "*" | "addrspace") => return Ok(IrType::Simple(Scalar::int(8).into())),
            _ => return self.named(first, depth),
        }
        let lanes = members.iter().map(|&member| self.lanes(member)).sum();
        if !(1..=MAX_LANES).contains(&lanes) {
            return Err(too_large());
        }
        let ty = IrType::Aggregate(self.aggregates.insert_full(members, lanes).0 as u32);
        self.recent = Some((lexer.since(first.start), ty));
        Ok(ty)
    }

    fn named(&mut self, name: Token<'t>, depth: usize) -> Result<IrType, Diagnostic> {
        let body = self.declarations.named_type(name)?.ok_or_else(|| name.unexpected("a type"))?;
        // The definition is in another text, so its errors point at the use.
        let ty = self.nested(&mut Lexer::new(body, 0..body.len()), depth + 1);
        ty.map_err(|error| name.error(error.message))
    }

    /// Reads the end of a pointer type that starts with `first`: its address space, and the `*` of LLVM 14.
    pub fn pointer(&mut self, lexer: &mut Lexer, first: Token) -> Result<Type, Diagnostic> {
        let mut space = 0;
        if lexer.accept("addrspace") {
            lexer.expect("(")?;
            space = lexer.number()?;
            lexer.expect(")")?;
        }
        let Some(&width) = POINTER_WIDTHS.get(space).filter(|_| space == LDS || !self.only_lds) else {
            return Err(first.error(format!("a pointer into address space {space} is not supported")));
        };
        if self.declarations.machine.is_foreign || self.declarations.machine.has_other_pointers {
            return Err(
                first.error("pointers are supported only under the `target triple` and `datalayout` of `amdgcn`")
            );
        }
        lexer.accept("*");
        self.space = Some(space);
        Ok(Scalar::int(width).into())
    }
}

fn vector(lexer: &mut Lexer) -> Result<Type, Diagnostic> {
    lexer.take();
    let count = lexer.next;
    let lanes = lexer.number()?;
    if !(1..=MAX_LANES).contains(&lanes) {
        return Err(count.error(format!("a vector must have from 1 to {MAX_LANES} lanes")));
    }
    lexer.expect("x")?;
    let name = lexer.take();
    let element = scalar(name)?;
    if is_wide(element.into()) {
        return Err(name.error("vectors of integers of over 64 bits are not supported"));
    }
    lexer.expect(">")?;
    Ok(Type { element, lanes: lanes as u16 })
}

#[inline]
fn scalar(token: Token) -> Result<Scalar, Diagnostic> {
    match token.text.as_bytes() {
        b"i32" => Ok(Scalar::int(32)),
        b"float" => Ok(Scalar::float(32)),
        b"double" => Ok(Scalar::float(64)),
        b"half" => Ok(Scalar::float(16)),
        [b'i', b'0'..=b'9', ..] => match token.text[1..].parse() {
            Ok(width @ 1..=MAX_WIDTH) => Ok(Scalar::int(width)),
            _ => {
                Err(token.error(format!("type `{}` is not supported: integers have 1 to {MAX_WIDTH} bits", token.text)))
            }
        },
        b"ptr" => Err(token.error("vectors of pointers are not supported")),
        b"bfloat" => Ok(Scalar::BFLOAT),
        b"void" | b"fp128" | b"x86_fp80" | b"ppc_fp128" | b"metadata" | b"token" | b"target" | b"opaque" => {
            Err(token.error(format!("type `{}` is not supported", token.text)))
        }
        _ => Err(token
            .unexpected("a type")
            .suggesting(token.text, ["half", "bfloat", "float", "double", "i16", "i32", "i64"])),
    }
}

/// The scalar or vector that a type must be.
#[inline]
pub fn simple(ty: IrType, place: Token) -> Result<Type, Diagnostic> {
    match ty {
        IrType::Simple(ty) => Ok(ty),
        IrType::Aggregate(_) => Err(place.error("a struct or array is not supported here")),
    }
}
