//! Parses a function from `define` to its opening brace.

use super::attributes::ValueAttributes;
use super::lexer::{Lexer, Token};
use super::module::Declarations;
use super::settings::{FunctionAttributes, Scope};
use super::types::{IrType, Types};
use crate::ir::{Convention, Extension};
use crate::syntax::Diagnostic;

/// A parameter, or the result.
pub struct Declared<'t> {
    /// The name, or if there is none, a token beside the type.
    pub token: Token<'t>,
    pub ty: IrType,
    pub attributes: ValueAttributes,
}

pub struct Header<'t> {
    pub name: Token<'t>,
    pub convention: Convention,
    pub result: Declared<'t>,
    pub parameters: Vec<Declared<'t>>,
    pub attributes: FunctionAttributes,
}

pub fn parse<'t>(
    lexer: &mut Lexer<'t>,
    types: &mut Types<'t>,
    module: &Declarations,
) -> Result<Header<'t>, Diagnostic> {
    match lexer.take() {
        Token { text: "define", .. } => {}
        token @ Token { text: "attributes", .. } => return Err(token.error("this attribute group is cut off")),
        token @ Token { text: "(", .. } => {
            return Err(token.unexpected("LLVM IR").with_help("s-expressions go in files that do not end in `.ll`"));
        }
        token => {
            return Err(token
                .unexpected("a definition or a declaration")
                .suggesting(token.text, ["define", "declare"]));
        }
    }
    let convention = convention(lexer)?;
    let attributes = ValueAttributes::parse(lexer, types)?;
    let token = lexer.next;
    let result = checked(Declared { token, ty: types.result(lexer)?, attributes })?;
    let name = lexer.take();
    if name.first() != b'@' || name.name().is_empty() {
        return Err(name.unexpected("the function's name"));
    }

    let mut parameters = Vec::with_capacity(8);
    lexer.expect("(")?;
    while !lexer.accept(")") {
        if !parameters.is_empty() {
            lexer.expect(",")?;
        }
        let (ty, attributes) = (types.parse(lexer)?, ValueAttributes::parse(lexer, types)?);
        let token = if lexer.next.first() == b'%' { lexer.take() } else { lexer.next };
        parameters.push(checked(Declared { token, ty, attributes })?);
    }

    Ok(Header { name, convention, result, parameters, attributes: self::attributes(lexer, name, module)? })
}

/// Reads from the end of the parameters to the opening brace, and refuses what none of the function's code can honour.
pub fn attributes(lexer: &mut Lexer, name: Token, module: &Declarations) -> Result<FunctionAttributes, Diagnostic> {
    let mut attributes = FunctionAttributes::default();
    while !lexer.accept("{") {
        match lexer.next.first() {
            0 | b'%' | b'}' => return Err(lexer.next.unexpected("`{`")),
            // As in LLVM, a group that is not defined is empty.
            b'#' => module.group(lexer.take().text).into_iter().for_each(|group| attributes.include(group)),
            _ => attributes.take(lexer),
        }
    }
    if module.machine.is_big_endian {
        return Err(name.error("a big-endian `target datalayout` is not supported"));
    }
    if !module.machine.is_foreign {
        attributes.check(Scope::Target, name)?;
    }
    attributes.check(Scope::All, name)?;
    Ok(attributes)
}

/// Reads the calling convention, and skips the linkage and visibility around it.
fn convention(lexer: &mut Lexer) -> Result<Convention, Diagnostic> {
    let mut convention = Convention::Callable;
    loop {
        match lexer.next.text {
            "amdgpu_ps" | "amdgpu_vs" | "amdgpu_gs" | "amdgpu_cs" => convention = Convention::Shader,
            "ccc"
            | "fastcc"
            | "dso_local"
            | "dso_preemptable"
            | "default"
            | "hidden"
            | "protected"
            | "private"
            | "internal"
            | "external"
            | "available_externally"
            | "linkonce"
            | "linkonce_odr"
            | "weak"
            | "weak_odr" => {}
            other if other.starts_with("amdgpu_") || other.starts_with("spir_") || other.ends_with("cc") => {
                return Err(lexer.next.error(format!("calling convention `{other}` is not supported")));
            }
            _ => return Ok(convention),
        }
        lexer.take();
    }
}

/// Refuses attributes that do not suit the type.
fn checked(declared: Declared) -> Result<Declared, Diagnostic> {
    let ValueAttributes { extension, promise, range_width, .. } = declared.attributes;
    let ty = match declared.ty {
        IrType::Simple(ty) => Some(ty),
        IrType::Aggregate(_) => None,
    };
    let integer = ty.filter(|ty| ty.element.is_integer());
    let misfit = if extension != Extension::Garbage && integer.is_none_or(|ty| ty.lanes > 1) {
        "`zeroext` and `signext` need a scalar integer"
    } else if range_width.is_some() && range_width != integer.map(|ty| ty.element.width) {
        "`range` needs an integer of its own type"
    } else if promise.never != 0 && integer.is_some() {
        "`nofpclass` needs a float"
    } else {
        return Ok(declared);
    };
    Err(declared.token.error(misfit))
}
