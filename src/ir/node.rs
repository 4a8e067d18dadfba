//! One operation: the node of a DAG, of a pattern and of the e-graph alike.

use egg::{Id, Language};

use super::{Op, bits::mask};

#[derive(Debug, Clone, Copy, Eq, PartialOrd, Ord)]
pub struct Node {
    pub op: Op,
    /// The width of the result, in bits.
    pub width: u8,
    /// The operands. A leaf keeps its payload here, which holds a node to 16 bytes.
    slots: [Id; 3],
}

impl Node {
    #[inline]
    pub fn new(op: Op, width: u8, operands: &[Id]) -> Self {
        assert_eq!(operands.len(), op.arity());
        Self { op, width, slots: std::array::from_fn(|index| operands.get(index).copied().unwrap_or_default()) }
    }

    #[inline]
    fn leaf(op: Op, width: u8, payload: u64) -> Self {
        let word = |bits: u64| Id::from(bits as u32 as usize);
        Self { op, width, slots: [word(payload), word(payload >> 32), Id::default()] }
    }

    #[inline]
    pub fn constant(width: u8, bits: u64) -> Self {
        Self::leaf(Op::Const, width, bits & mask(width))
    }

    /// An input of a DAG, or a variable of a pattern.
    pub fn input(width: u8, number: usize) -> Self {
        Self::leaf(Op::Input, width, number as u64)
    }

    /// An access with its place among all accesses, which keeps two that look alike apart in the e-graph.
    pub fn numbered(mut self, number: usize) -> Self {
        self.slots[2] = number.into();
        self
    }

    pub fn access_number(&self) -> usize {
        self.slots[2].into()
    }

    /// The bits of a constant, or the number of an input.
    #[inline]
    pub fn payload(&self) -> u64 {
        usize::from(self.slots[0]) as u64 | (usize::from(self.slots[1]) as u64) << 32
    }

    #[inline]
    pub fn as_constant(&self) -> Option<u64> {
        (self.op == Op::Const).then(|| self.payload())
    }

    #[inline]
    pub fn operands(&self) -> &[Id] {
        &self.slots[..self.op.arity()]
    }

    /// Three operands, of which `filler` stands for those that the node lacks. Work on them needs no branch.
    #[inline]
    pub fn operands_or(&self, filler: Id) -> [Id; 3] {
        let arity = self.op.arity();
        std::array::from_fn(|index| if index < arity { self.slots[index] } else { filler })
    }

    #[inline]
    pub fn reads(&self, id: Id) -> bool {
        let arity = self.op.arity();
        (0..3).fold(false, |any, index| any | (index < arity) & (self.slots[index] == id))
    }

    #[inline]
    pub fn is_unsorted(&self) -> bool {
        self.op.commutes() & (self.slots[0] > self.slots[1])
    }

    /// The node with the operands that commute in one fixed order, so that both spellings are one node.
    #[inline]
    pub fn sorted(mut self) -> Self {
        let [a, b, _] = self.slots;
        let is_swapped = self.is_unsorted();
        self.slots[0] = if is_swapped { b } else { a };
        self.slots[1] = if is_swapped { a } else { b };
        self
    }
}

impl std::ops::Index<usize> for Node {
    type Output = Id;

    #[inline]
    fn index(&self, operand: usize) -> &Id {
        &self.slots[operand]
    }
}

impl Node {
    /// All of it as two words, which are quicker to hash and compare than six fields.
    #[inline]
    fn words(&self) -> [u64; 2] {
        let rest = (usize::from(self.slots[2]) as u64) << 16 | u64::from(self.width) << 8 | self.op as u64;
        [self.payload(), rest]
    }
}

impl PartialEq for Node {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let ([a, b], [c, d]) = (self.words(), other.words());
        (a == c) & (b == d)
    }
}

impl std::hash::Hash for Node {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.words().into_iter().for_each(|word| state.write_u64(word));
    }
}

impl Language for Node {
    /// egg indexes classes by this at every rebuild. Our matcher has its own index, so one key is cheapest.
    type Discriminant = ();

    fn discriminant(&self) {}

    fn matches(&self, other: &Self) -> bool {
        (self.op, self.width) == (other.op, other.width) && (self.op.arity() > 0 || self.slots == other.slots)
    }

    #[inline]
    fn children(&self) -> &[Id] {
        self.operands()
    }

    #[inline]
    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.slots[..self.op.arity()]
    }
}
