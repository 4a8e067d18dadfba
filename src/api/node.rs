//! One operation, as egg and a caller's rewrites see it.

use std::fmt;

use egg::{FromOp, Id, Language, Symbol};

use crate::ir::{self, Op, Slot};
use crate::pattern::{WIDTHS, constant_bits};

/// An operator, the width of its result, and the ids of its operands. It is an [`egg::Language`].
///
/// A value has a width of 1, 16, 32 or 64 bits and no other type: the operator says how its bits are read.
///
/// | text | node |
/// |---|---|
/// | `(add a b)` | an [`Op`] by its name, with the usual width: 32 bits, unless the operator has only one |
/// | `(zext:64 a)`, `x:16`, `1:1` | any node with a result of another width |
/// | `5`, `-1`, `0xff`, `0.5` | a constant. One with a point is a float |
/// | `a` | an input of which nothing is known |
/// | `$0` | an input of a DAG, by the number of its register among those that the DAG is given |
/// | `(load#2 a)` | an access to LDS, with its place among all accesses |
///
/// ```
/// use gcnsat::{Node, Op, egg::RecExpr};
///
/// let term: RecExpr<Node> = "(fmul:16 x:16 0.5:16)".parse()?;
/// assert_eq!(term.to_string(), "(fmul:16 x:16 0x3800:16)");
/// assert_eq!(term[term.root()].op(), Op::FMul);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    pub(super) inner: ir::Node,
    /// Of an input that no DAG numbers.
    pub(super) name: Option<Symbol>,
}

impl Node {
    pub(super) fn of(inner: ir::Node) -> Self {
        Self { inner, name: None }
    }

    /// An operation. `None` if the width or the number of operands is not one that the operator can have.
    pub fn new(op: Op, width: u8, operands: &[Id]) -> Option<Self> {
        let fits = op.arity() == operands.len() && !operands.is_empty() && WIDTHS.contains(&width);
        fits.then(|| Self::of(ir::Node::new(op, width, operands)))
    }

    /// The low bits of a number. `None` if no value has that width.
    pub fn constant(width: u8, bits: u64) -> Option<Self> {
        WIDTHS.contains(&width).then(|| Self::of(ir::Node::constant(width, bits)))
    }

    /// The operator, which for a leaf is [`Op::Const`] or [`Op::Input`].
    pub fn op(&self) -> Op {
        self.inner.op
    }

    /// The width of the result, in bits.
    pub fn width(&self) -> u8 {
        self.inner.width
    }

    /// The classes or terms that it reads.
    pub fn operands(&self) -> &[Id] {
        self.inner.operands()
    }

    /// The bits of a constant.
    pub fn as_constant(&self) -> Option<u64> {
        self.inner.as_constant()
    }
}

/// The width that a node's text leaves out.
fn usual_width(op: Op) -> u8 {
    match op.result() {
        Slot::Bit => 1,
        Slot::I16 | Slot::F16 => 16,
        Slot::I64 => 64,
        _ => 32,
    }
}

impl Language for Node {
    type Discriminant = Op;

    fn discriminant(&self) -> Op {
        self.op()
    }

    fn matches(&self, other: &Self) -> bool {
        let is_same_access = !self.op().is_access() || self.inner.access_number() == other.inner.access_number();
        self.inner.matches(&other.inner) && self.name == other.name && is_same_access
    }

    fn children(&self) -> &[Id] {
        self.inner.children()
    }

    fn children_mut(&mut self) -> &mut [Id] {
        self.inner.children_mut()
    }
}

impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        /// Larger constants are easier to read as bits.
        const LARGEST_DECIMAL: u64 = 64;
        let (op, payload) = (self.op(), self.inner.payload());
        match (op, self.name) {
            (_, Some(name)) => write!(out, "{name}"),
            (Op::Input, _) => write!(out, "${payload}"),
            (Op::Const, _) if payload <= LARGEST_DECIMAL => write!(out, "{payload}"),
            (Op::Const, _) => write!(out, "{payload:#x}"),
            _ if op.is_access() => write!(out, "{}#{}", op.name(), self.inner.access_number()),
            _ => out.write_str(op.name()),
        }?;
        if self.width() == usual_width(op) { Ok(()) } else { write!(out, ":{}", self.width()) }
    }
}

/// Why a word and its operands are no [`Node`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{word}` {cause}")]
pub struct NodeError {
    word: String,
    cause: String,
}

impl FromOp for Node {
    type Error = NodeError;

    fn from_op(word: &str, operands: Vec<Id>) -> Result<Self, NodeError> {
        read(word, &operands).map_err(|cause| NodeError { word: word.to_owned(), cause })
    }
}

fn read(word: &str, operands: &[Id]) -> Result<Node, String> {
    let (name, width) = word.split_once(':').map_or((word, None), |(name, width)| (name, Some(width)));
    let known = |width: &str| width.parse().ok().filter(|width| WIDTHS.contains(width));
    let width = width.map(|width| known(width).ok_or("needs a width of 1, 16, 32 or 64")).transpose()?;
    if operands.is_empty() {
        return read_leaf(name, width.unwrap_or(usual_width(Op::Input)));
    }
    let (name, place) = name.split_once('#').map_or((name, None), |(name, place)| (name, Some(place)));
    let op = Op::spelled(name).ok_or("is no operator")?;
    let node = Node::new(op, width.unwrap_or(usual_width(op)), operands);
    let node = node.ok_or_else(|| format!("needs {} operands, not {}", op.arity(), operands.len()))?;
    match place.map(str::parse::<u32>) {
        None if !op.is_access() => Ok(node),
        Some(Ok(place)) if op.is_access() => Ok(Node::of(node.inner.numbered(place as usize))),
        _ => Err("needs a place, as in `load#0`, if and only if it accesses memory".into()),
    }
}

fn read_leaf(name: &str, width: u8) -> Result<Node, String> {
    if let Some(number) = name.strip_prefix('$') {
        let number: u32 = number.parse().map_err(|_| "is no number of an input")?;
        return Ok(Node::of(ir::Node::input(width, number as usize)));
    }
    if name.starts_with(|first: char| first.is_alphabetic() || first == '_') {
        return Ok(Node { inner: ir::Node::input(width, 0), name: Some(name.into()) });
    }
    let bits = constant_bits(name, width).ok_or_else(|| format!("is no constant of {width} bits"))?;
    Ok(Node::of(ir::Node::constant(width, bits)))
}
