//! The C types of parameters and results, and their way into and out of registers.

use super::names::variable;
use crate::ir::bits::mask;
use crate::ir::{Extension, Parameter, Scalar, Type};
use crate::target::{Bank, Place};

/// A spelling that HIP and OpenCL C share.
pub fn unsigned(width: u8) -> &'static str {
    match width {
        ..=8 => "unsigned char",
        9..=16 => "unsigned short",
        17..=32 => "unsigned int",
        _ => "__UINT64_TYPE__",
    }
}

fn element_type(element: Scalar) -> &'static str {
    match element {
        Scalar { width: 16, is_float: true, .. } => "_Float16",
        Scalar { width: 32, is_float: true, .. } => "float",
        Scalar { is_float: true, .. } => "double",
        Scalar { width, .. } => unsigned(width),
    }
}

pub fn type_name(ty: Type) -> String {
    match ty.lanes {
        1 if ty.element.width == 1 => "bool".to_owned(),
        1 => element_type(ty.element).to_owned(),
        _ => format!("gcnsat_{ty}"),
    }
}

/// The definition of a vector type, which several functions of one file may give.
pub fn type_definition(ty: Type) -> String {
    let (name, element, lanes) = (type_name(ty), element_type(ty.element), ty.lanes);
    format!(
        "#ifndef {name}\n#define {name} {name}\ntypedef {element} {name} __attribute__((ext_vector_type({lanes})));\n#endif\n"
    )
}

pub fn lane_of(name: &str, ty: Type, lane: u16) -> String {
    if ty.lanes == 1 { name.to_owned() } else { format!("{name}[{lane}]") }
}

/// The statements that put one lane of a parameter in its registers.
pub fn receive(parameter: &Parameter, lane: &str, place: Place) -> Vec<String> {
    let Scalar { width, is_float, .. } = parameter.ty.element;
    let (whole, spare) = (unsigned(width.max(32)), width.next_multiple_of(32) - width);
    let bits = match parameter.extension {
        // The cast makes a value of the lane: clang would take the bits of a vector's first lane for any other's.
        _ if is_float => {
            format!("__builtin_bit_cast({}, ({}){lane})", unsigned(width), element_type(parameter.ty.element))
        }
        Extension::Zero if spare > 0 => format!("({lane} & {:#x})", mask(width)),
        Extension::Sign if spare > 0 => {
            format!("((__INT{}_TYPE__)(({whole}){lane} << {spare}) >> {spare})", width + spare)
        }
        _ => lane.to_owned(),
    };
    let assign = |register: (Bank, u16), word: String| {
        format!("{} {} {word};", variable(register), if place.high_half { "|=" } else { "=" })
    };
    let low = format!("(unsigned int){bits}{}", if place.high_half { " << 16" } else { "" });
    let high = place.high.map(|register| assign(register, format!("(unsigned int)({bits} >> 32)")));
    [assign(place.low, low)].into_iter().chain(high).collect()
}

/// One lane of a result, from its registers.
pub fn result(element: Scalar, place: Place) -> String {
    let (low, ty) = (variable(place.low), unsigned(element.width));
    let bits = match place.high {
        Some(high) => format!("({low} | ({ty}){} << 32)", variable(high)),
        None if place.high_half => format!("({low} >> 16)"),
        None => low,
    };
    match element {
        Scalar { is_float: true, .. } => format!("__builtin_bit_cast({}, ({ty}){bits})", element_type(element)),
        Scalar { width: 32 | 64, .. } => bits,
        Scalar { width, .. } => format!("({ty})({bits} & {:#x})", mask(width)),
    }
}
