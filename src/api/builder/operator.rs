//! What a call applies.

use std::borrow::Cow;

use super::{Type, complaint};
use crate::ir::{Flags, Op};
use crate::read::build::Operation;
use crate::read::vocabulary::{Head, flag, head, type_named, with_hint};
use crate::syntax::Diagnostic;

/// An [`Op`], or an operation of the source that leaves no node of its own, with its flags and the type of its result.
///
/// ```
/// use gcnsat::{DagBuilder, Flags, Op, Operator, Type};
///
/// let mut dag = DagBuilder::new("widen");
/// let pair = dag.parameter("pair", Type::F16.vector(2).unwrap());
/// let high = dag.apply(Operator::EXTRACT_LANE, &[pair, gcnsat::Value::integer(1)]);
/// let wide = dag.apply(Operator::from(Op::FpExt).giving(Type::F64), &[high]);
/// let square = dag.apply(Operator::from(Op::FMul).with(Flags::NNAN), &[wide, wide]);
/// assert!(dag.finish(&[square])?.to_llvm().contains("fmul nnan double"));
/// # Ok::<(), gcnsat::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Operator {
    pub(super) name: Cow<'static, str>,
    pub(super) head: Head,
    pub(super) flags: Flags,
    pub(super) result: Option<Type>,
}

impl From<Op> for Operator {
    fn from(op: Op) -> Self {
        Self::new(op.name(), Operation::Plain(op))
    }
}

impl Operator {
    /// Reads a value's bits as another type of the same size.
    pub const BITCAST: Self = Self::new("bitcast", Operation::Bitcast);
    /// Makes a vector of its operands.
    pub const BUILD_VECTOR: Self = Self::new("build_vector", Operation::Build);
    /// Takes a vector and the number of a lane.
    pub const EXTRACT_LANE: Self = Self::new("extractelement", Operation::Extract);
    /// Takes a vector, a new value and the number of its lane.
    pub const INSERT_LANE: Self = Self::new("insertelement", Operation::Insert);

    const fn new(name: &'static str, operation: Operation) -> Self {
        Self { name: Cow::Borrowed(name), head: Head::Operation(operation), flags: Flags::empty(), result: None }
    }

    /// Whether two floats stand in one of these relations. `None` stands for a NaN on either side.
    ///
    /// LLVM's `fcmp ule` is `[None, Some(Less), Some(Equal)]`.
    pub fn float_comparison(relations: &[Option<std::cmp::Ordering>]) -> Self {
        use crate::ir::float::relation;
        let member = |ordering: &Option<std::cmp::Ordering>| match ordering {
            Some(std::cmp::Ordering::Less) => relation::LESS,
            Some(std::cmp::Ordering::Equal) => relation::EQUAL,
            Some(std::cmp::Ordering::Greater) => relation::GREATER,
            None => relation::UNORDERED,
        };
        let set = relations.iter().map(member).fold(0, |set, member| set | member);
        Self::new("fcmp", Operation::Compare(set as u8))
    }

    /// Adds flags. Those that mean nothing on this operator are dropped.
    #[must_use]
    pub fn with(self, flags: Flags) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    /// States the type of the result.
    #[must_use]
    pub fn giving(self, result: Type) -> Self {
        Self { result: Some(result), ..self }
    }

    /// A name, and then any flags, predicate and type.
    pub(super) fn spelled(text: &str) -> Result<Self, Diagnostic> {
        let mut words = text.split_whitespace();
        let name = words.next().ok_or_else(|| complaint("expected an operator"))?;
        let head = head(name)
            .ok_or_else(|| with_hint(complaint(format!("unknown operator `{name}`")), name, std::iter::empty()))?;
        let mut operator = Self { name: name.to_owned().into(), head, flags: Flags::empty(), result: None };
        for word in words {
            if let Head::Comparison(with_predicate) = operator.head
                && let Some(head) = with_predicate(&word.to_ascii_lowercase())
            {
                operator.head = head;
            } else if let Some(flag) = flag(word) {
                operator.flags |= flag;
            } else if let Some(ty) = type_named(word) {
                operator.result = Some(Type::supported(ty)?);
            } else {
                return Err(complaint(format!("`{word}` is no flag, predicate or type of `{name}`")));
            }
        }
        Ok(operator)
    }
}
