//! The types of a DAG's values, and what is said of its inputs.

use std::fmt;

use super::complaint;
use crate::ir::{self, Extension, Scalar};
use crate::read::build::{MAX_LANES, MAX_WIDTH, is_wide};
use crate::read::vocabulary::type_named;
use crate::syntax::Diagnostic;

/// An integer, a float, or a vector of either. It is displayed as in s-expressions.
///
/// ```
/// use gcnsat::Type;
///
/// assert_eq!(Type::F16.vector(2).unwrap().to_string(), "v2f16");
/// assert_eq!(Type::integer(32), Some(Type::I32));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(pub(super) ir::Type);

impl Type {
    /// One bit, as a comparison gives.
    pub const I1: Self = Self::scalar(Scalar::int(1));
    /// An integer of 8 bits.
    pub const I8: Self = Self::scalar(Scalar::int(8));
    /// An integer of 16 bits.
    pub const I16: Self = Self::scalar(Scalar::int(16));
    /// An integer of 32 bits.
    pub const I32: Self = Self::scalar(Scalar::int(32));
    /// An integer of 64 bits.
    pub const I64: Self = Self::scalar(Scalar::int(64));
    /// LLVM's `half`.
    pub const F16: Self = Self::scalar(Scalar::float(16));
    /// LLVM's `bfloat`.
    pub const BF16: Self = Self::scalar(Scalar::BFLOAT);
    /// LLVM's `float`.
    pub const F32: Self = Self::scalar(Scalar::float(32));
    /// LLVM's `double`.
    pub const F64: Self = Self::scalar(Scalar::float(64));

    const fn scalar(element: Scalar) -> Self {
        Self(ir::Type { element, lanes: 1 })
    }

    /// An integer of 1 to 128 bits.
    pub fn integer(width: u8) -> Option<Self> {
        (1..=MAX_WIDTH).contains(&width).then(|| Self::scalar(Scalar::int(width)))
    }

    /// A vector of 1 to 1,024 lanes, each of this scalar type of at most 64 bits.
    pub fn vector(self, lanes: u16) -> Option<Self> {
        let fits = self.0.lanes == 1 && (1..=MAX_LANES).contains(&lanes.into());
        Self::supported(ir::Type { lanes, ..self.0 }).ok().filter(|_| fits)
    }

    /// An input of this type that is the same in every lane of a wave, and so arrives in SGPRs.
    pub fn uniform(self) -> Parameter {
        Parameter::from(self).uniform()
    }

    /// An input of this integer type, with zeros above it in its register.
    pub fn zero_extended(self) -> Parameter {
        Parameter { extension: Extension::Zero, ..self.into() }
    }

    /// An input of this integer type, with copies of its sign above it in its register.
    pub fn sign_extended(self) -> Parameter {
        Parameter { extension: Extension::Sign, ..self.into() }
    }

    pub(super) fn supported(ty: ir::Type) -> Result<Self, Diagnostic> {
        if is_wide(ty) && ty.lanes > 1 {
            return Err(complaint("vectors of integers of over 64 bits are not supported"));
        }
        Ok(Self(ty))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// An input's type, and how it arrives. A plain [`Type`] arrives in VGPRs, with garbage above a narrow value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Parameter {
    pub(super) ty: Type,
    is_uniform: bool,
    extension: Extension,
}

impl From<Type> for Parameter {
    fn from(ty: Type) -> Self {
        Self { ty, is_uniform: false, extension: Extension::Garbage }
    }
}

impl Parameter {
    /// The same input, but the same in every lane of a wave.
    pub fn uniform(self) -> Self {
        Self { is_uniform: true, ..self }
    }

    /// A type and then properties.
    pub(super) fn spelled(text: &str) -> Result<Self, Diagnostic> {
        let mut words = text.split_whitespace();
        let ty = words.next().and_then(type_named).ok_or_else(|| complaint("expected a type, such as `i32`"))?;
        let mut parameter = Self::from(Type::supported(ty)?);
        for word in words {
            match word.to_ascii_lowercase().as_str() {
                "uniform" | "inreg" => parameter.is_uniform = true,
                "divergent" => parameter.is_uniform = false,
                "zeroext" => parameter.extension = Extension::Zero,
                "signext" => parameter.extension = Extension::Sign,
                _ => return Err(complaint(format!("expected `uniform`, `zeroext` or `signext`, found `{word}`"))),
            }
        }
        Ok(parameter)
    }

    pub(super) fn check(self) -> Result<(), Diagnostic> {
        let Type(ty) = self.ty;
        if self.extension != Extension::Garbage && (!ty.element.is_integer() || ty.lanes > 1) {
            return Err(complaint(format!("only a scalar integer can be extended, not {ty}")));
        }
        Ok(())
    }

    pub(super) fn named(self, name: &str) -> ir::Parameter {
        let Self { ty: Type(ty), is_uniform: uniform, extension } = self;
        ir::Parameter { name: name.to_owned(), ty, uniform, extension, promise: Default::default() }
    }
}
