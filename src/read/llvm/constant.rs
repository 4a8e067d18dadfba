//! Constants, as flat lists of lanes.

use std::iter::repeat_n;

use super::lexer::Lexer;
use super::literal::{scalar, wide};
use super::types::{IrType, Types, simple};
use crate::ir::bits::mask;
use crate::ir::{Scalar, Type, Word};
use crate::read::build::{Lane, is_wide};
use crate::syntax::Diagnostic;

/// Reads a constant of a known type, and adds its lanes to a list.
pub fn parse<'t>(
    lexer: &mut Lexer<'t>,
    types: &mut Types<'t>,
    ty: IrType,
    lanes: &mut Vec<Lane<Word>>,
) -> Result<(), Diagnostic> {
    let (token, count) = (lexer.take(), types.lanes(ty));
    match (token.text, ty) {
        ("poison", _) => lanes.extend(repeat_n(Lane::Poison, count)),
        ("undef", _) => lanes.extend(repeat_n(Lane::Undef, count)),
        ("zeroinitializer", _) => types.for_each_leaf(ty, &mut |leaf| {
            let width = leaf.element.width;
            lanes.extend(repeat_n(Lane::Defined(Word { bits: 0, width: width.min(64) }), leaf.lanes.into()));
            lanes.extend(is_wide(leaf).then(|| Lane::Defined(Word { bits: 0, width: width - 64 })));
        }),
        (_, IrType::Simple(ty)) if is_wide(ty) => lanes.extend(wide(token, ty.element)?),
        ("null", IrType::Simple(Type { element, lanes: 1 })) if types.space.is_some() => {
            lanes.push(Lane::Defined(Word { bits: 0, width: element.width }))
        }
        ("inttoptr", IrType::Simple(Type { element, lanes: 1 })) if types.space.is_some() => {
            lexer.expect("(")?;
            let integer = simple(types.parse(lexer)?, token)?.element;
            let bits = scalar(lexer.take(), Scalar::int(integer.width.min(64)))?.bits & mask(element.width);
            lanes.push(Lane::Defined(Word { bits, width: element.width }));
            lexer.expect("to")?;
            member_type(lexer, types, 0, ty)?;
            lexer.expect(")")?;
        }
        _ if token.first() == b'@' => {
            let error = token.error("the address of a global is not supported");
            return Err(error.with_help("pass the pointer as a parameter"));
        }
        ("splat", IrType::Simple(Type { element, .. })) => {
            lexer.expect("(")?;
            lanes.extend(repeat_n(lane(lexer, types, 0, element)?, count));
            lexer.expect(")")?;
        }
        ("<", IrType::Simple(Type { element, .. })) => {
            for index in 0..count {
                lanes.push(lane(lexer, types, index, element)?);
            }
            lexer.expect(">")?;
        }
        ("{" | "[" | "<", IrType::Aggregate(_)) => {
            let is_packed = token.text == "<" && lexer.accept("{");
            for index in 0..types.members(ty).len() {
                let member = types.members(ty)[index];
                member_type(lexer, types, index, member)?;
                parse(lexer, types, member, lanes)?;
            }
            lexer.expect(if token.text == "[" { "]" } else { "}" })?;
            if is_packed {
                lexer.expect(">")?;
            }
        }
        (_, IrType::Simple(Type { element, lanes: 1 })) => lanes.push(Lane::Defined(scalar(token, element)?)),
        _ => return Err(token.unexpected(&format!("a value of type `{}`", types.describe(ty)))),
    }
    Ok(())
}

/// Reads what stands before the value of a member: a comma, unless it is the first, and its type.
fn member_type<'t>(lexer: &mut Lexer<'t>, types: &mut Types<'t>, index: usize, ty: IrType) -> Result<(), Diagnostic> {
    if index > 0 {
        lexer.expect(",")?;
    }
    let start = lexer.next;
    if types.parse(lexer)? == ty { Ok(()) } else { Err(start.unexpected(&format!("`{}`", types.describe(ty)))) }
}

fn lane<'t>(
    lexer: &mut Lexer<'t>,
    types: &mut Types<'t>,
    index: usize,
    element: Scalar,
) -> Result<Lane<Word>, Diagnostic> {
    member_type(lexer, types, index, IrType::Simple(element.into()))?;
    let token = lexer.take();
    Ok(match token.text {
        "poison" => Lane::Poison,
        "undef" => Lane::Undef,
        _ => Lane::Defined(scalar(token, element)?),
    })
}
