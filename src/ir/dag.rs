//! A function as the readers give it: scalar operations of any width, and an interface of typed values.

use egg::Id;

use super::bits::{mask, sign_bits, signed};
use super::{Domain, Estimate, FloatMode, Node, Op};

/// The type of one lane.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scalar {
    /// Over 64 only while a text is read: a DAG holds such an integer as two.
    pub width: u8,
    /// It is in the IEEE format of its width, which is how float operators read bits.
    pub is_float: bool,
    /// It is the high half of an f32. That is only a way to store one, so it is not [`Self::is_float`].
    pub is_bfloat: bool,
}

/// The type of a parameter or result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type {
    pub element: Scalar,
    /// 1 for a scalar.
    pub lanes: u16,
}

impl Scalar {
    pub const BFLOAT: Self = Self { width: 16, is_float: false, is_bfloat: true };

    pub const fn new(width: u8, is_float: bool) -> Self {
        Self { width, is_float, is_bfloat: false }
    }

    pub const fn int(width: u8) -> Self {
        Self::new(width, false)
    }

    pub const fn float(width: u8) -> Self {
        Self::new(width, true)
    }

    pub const fn is_integer(self) -> bool {
        !self.is_float && !self.is_bfloat
    }
}

impl From<Scalar> for Type {
    fn from(element: Scalar) -> Self {
        Self { element, lanes: 1 }
    }
}

impl Type {
    /// The same, but with a `bfloat` as the integer of its bits.
    pub fn as_stored(self) -> Self {
        Self { element: Scalar { is_bfloat: false, ..self.element }, ..self }
    }

    /// The width of all lanes together.
    pub fn bits(self) -> usize {
        usize::from(self.element.width) * usize::from(self.lanes)
    }
}

/// What fills the register above a narrow parameter or result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Extension {
    #[default]
    Garbage,
    Zero,
    Sign,
}

/// Where parameters and results live, and how the code ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Convention {
    /// An s-expression DAG: inputs from `v0` and `s0`, results from `v0`, and no return.
    #[default]
    Bare,
    /// `amdgpu_ps` and its kin.
    Shader,
    /// LLVM's default convention.
    Callable,
}

/// What the caller guarantees of each lane of a parameter.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Promise {
    pub zeros: u64,
    pub ones: u64,
    /// How many top bits are copies of the sign bit, itself included; 0 if nothing is known.
    pub sign_bits: u8,
    /// The float [`class`](super::float::class)es that the value is never in.
    pub never: u16,
}

impl Promise {
    /// What holds of the values from `low` up to but not including `high`, wrapping round as LLVM's `range` does.
    pub fn range(width: u8, low: u64, high: u64) -> Self {
        let (mut promise, last) = (Self::default(), high.wrapping_sub(1) & mask(width));
        if low != high && low <= last {
            let shared = mask(width) & !mask(64 - (low ^ last).leading_zeros() as u8);
            (promise.zeros, promise.ones) = (shared & !low, shared & low);
        }
        let copies = sign_bits(low, width).min(sign_bits(last, width));
        if low != high && signed(low, width) <= signed(last, width) && copies > 1 {
            promise.sign_bits = copies;
        }
        promise
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    pub uniform: bool,
    pub extension: Extension,
    pub promise: Promise,
}

/// One lane of a parameter. [`Op::Input`] nodes number these.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Input {
    pub parameter: usize,
    pub lane: u16,
}

/// One result. A struct is returned as one result for each member.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Output {
    pub element: Scalar,
    pub extension: Extension,
    /// `None` is a poison lane, which needs no code.
    pub lanes: Vec<Option<Id>>,
}

bitflags::bitflags! {
    /// The licences that one operation carries.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
    pub struct Flags: u32 {
        /// The result is poison if it or an operand is NaN.
        const NNAN = 1;
        /// The same for an infinity.
        const NINF = 2;
        /// The sign of a zero does not matter.
        const NSZ = 4;
        /// A multiply and an add may be fused.
        const CONTRACT = 8;
        /// It is accepted and not used.
        const REASSOC = 16;
        /// A quotient may be a product with the reciprocal.
        const ARCP = 32;
        /// A function may be approximated.
        const AFN = 64;
        /// The result is poison outside the operator's usual domain: for a shift by the width or more,
        /// `ctlz` or `cttz` of zero, `abs` of the least integer, and `fptosi` or `fptoui` of a value that does not fit.
        const PARTIAL = 128;
        /// The error of an `fdiv` or a `sqrt` may be one unit in the last place, as under LLVM's `!fpmath`.
        const ULP1 = 256;
        /// It may be 2.5 units.
        const ULP2_5 = 512;
        /// A load happens even if nothing reads it.
        const VOLATILE = 1024;
        /// An access is ordered with those that the code around makes to other kinds of memory.
        const FENCED = 2048;

        /// LLVM's integer flags, from here to `SAMESIGN`. Each makes a result poison in some cases.
        const NUW = 1 << 12;
        /// Signed overflow gives poison.
        const NSW = 1 << 13;
        /// A remainder, or a lost bit, gives poison.
        const EXACT = 1 << 14;
        /// A bit that both operands of an `or` have gives poison.
        const DISJOINT = 1 << 15;
        /// A negative operand gives poison.
        const NNEG = 1 << 16;
        /// Operands of different signs give poison.
        const SAMESIGN = 1 << 17;

        /// On `or x x`: the node is `freeze x`. This and the next two are only in a DAG that is read as written: see
        /// [`Dag::refined`].
        const FREEZE = 1 << 18;
        /// On a constant zero: it stands for `undef`.
        const UNDEF = 1 << 19;
        /// On a constant zero: it stands for `poison`.
        const POISON = 1 << 20;
    }
}

impl Flags {
    pub(crate) const FPMATH: Self = Self::ULP1.union(Self::ULP2_5);

    /// LLVM's `fast`: all of its flags for floats.
    pub const FAST: Self = Self::from_bits_truncate(Self::PARTIAL.bits() - 1);

    /// What marks `freeze`, `undef` and `poison`. No text spells these as flags.
    pub(crate) const MARKS: Self = Self::FREEZE.union(Self::UNDEF).union(Self::POISON);

    pub(crate) const INTEGER: Self =
        Self::NUW.union(Self::NSW).union(Self::EXACT).union(Self::DISJOINT).union(Self::NNEG).union(Self::SAMESIGN);

    /// The integer flags that LLVM allows on an operator.
    #[inline]
    pub(crate) fn integer_flags_of(op: Op) -> Self {
        match op {
            Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc => Self::NUW | Self::NSW,
            Op::UDiv | Op::SDiv | Op::LShr | Op::AShr => Self::EXACT,
            Op::Or => Self::DISJOINT,
            Op::ZExt | Op::UiToFp => Self::NNEG,
            Op::Eq | Op::Ne | Op::Ult | Op::Ule | Op::Slt | Op::Sle => Self::SAMESIGN,
            _ => Self::empty(),
        }
    }

    /// The flags that mean something on an access.
    pub(crate) fn of_access(op: Op) -> Self {
        if op == Op::Load { Self::VOLATILE | Self::FENCED } else { Self::FENCED }
    }

    /// The flag that uses the most of this allowed error, in units in the last place.
    pub(crate) fn allowing_error(units: f64) -> Self {
        match units {
            2.5.. => Self::ULP2_5,
            1.0.. => Self::ULP1,
            _ => Self::empty(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Dag {
    pub name: String,
    pub mode: FloatMode,
    pub convention: Convention,
    /// The processor that the source names, if any.
    pub processor: Option<String>,
    /// The lanes in a wave, if the source asks for a number that is not its own processor's usual one.
    pub wave_size: Option<u8>,
    /// `file:line` in the program that was compiled, where debug information gives one.
    pub source: Option<String>,
    /// The least and the greatest line that its operations have in that file.
    pub source_lines: Option<[u32; 2]>,
    pub parameters: Vec<Parameter>,
    /// Every lane of every parameter, in order.
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
    /// Operands come before their users. Some nodes may be dead.
    pub nodes: Vec<Node>,
    /// One entry for each node.
    pub flags: Vec<Flags>,
    /// Neighbouring 16-bit lanes of the source's vector operations, low then high: where packed code may pay.
    pub lane_pairs: Vec<[Id; 2]>,
    /// Empty until lowering has chosen the code for quotients and roots that may be inexact.
    pub estimates: Vec<Estimate>,
    /// Something that the source promises and this DAG does not, so that other compilers' code may rightly differ.
    pub dropped_promise: Option<&'static str>,
}

impl Dag {
    pub fn push(&mut self, node: Node, flags: Flags) -> Id {
        self.nodes.push(node);
        self.flags.push(flags);
        Id::from(self.nodes.len() - 1)
    }

    /// Adds a parameter and returns its lanes.
    pub fn add_parameter(&mut self, parameter: Parameter) -> Vec<Id> {
        let ty = parameter.ty;
        self.parameters.push(parameter);
        let lane = |lane| {
            self.inputs.push(Input { parameter: self.parameters.len() - 1, lane });
            self.push(Node::input(ty.element.width, self.inputs.len() - 1), Flags::empty())
        };
        (0..ty.lanes).map(lane).collect()
    }

    /// `file:first-last` in the program that was compiled, or `file:line` if there is only one.
    pub fn source_range(&self) -> Option<String> {
        let source = self.source.as_ref()?;
        Some(match (source.rsplit_once(':'), self.source_lines) {
            (Some((file, _)), Some([first, last])) if first < last => format!("{file}:{first}-{last}"),
            _ => source.clone(),
        })
    }

    /// The parameter that an input is a lane of.
    pub fn parameter_of(&self, input: usize) -> &Parameter {
        &self.parameters[self.inputs[input].parameter]
    }

    /// An input as its parameter's name, with its lane if that is a vector.
    pub fn input_name(&self, number: usize) -> String {
        let Input { parameter, lane } = self.inputs[number];
        let Parameter { name, ty, .. } = &self.parameters[parameter];
        if ty.lanes > 1 { format!("{name}[{lane}]") } else { name.clone() }
    }

    /// The lanes of the results that are not poison.
    pub fn roots(&self) -> impl Iterator<Item = Id> {
        self.outputs.iter().flat_map(|output| output.lanes.iter().flatten().copied())
    }

    /// A copy in which `replace` may stand something else in for each node.
    ///
    /// It is given the new DAG, the node's old id, the node with its new operands, and the new ids of earlier nodes.
    pub fn rewritten(&self, mut replace: impl FnMut(&mut Dag, Id, Node, &[Id]) -> Option<Id>) -> Dag {
        let mut new = self.clone();
        new.nodes.clear();
        new.flags.clear();
        let mut renamed = Vec::with_capacity(self.nodes.len());
        for (index, (node, &flags)) in self.nodes.iter().zip(&self.flags).enumerate() {
            let node = egg::Language::map_children(*node, |operand| renamed[usize::from(operand)]);
            let id = replace(&mut new, index.into(), node, &renamed).unwrap_or_else(|| new.push(node, flags));
            renamed.push(id);
        }
        let lanes = new.outputs.iter_mut().flat_map(|output| output.lanes.iter_mut().flatten());
        let estimates = new.estimates.iter_mut().flat_map(|estimate| [&mut estimate.value, &mut estimate.exact]);
        lanes
            .chain(new.lane_pairs.iter_mut().flatten())
            .chain(estimates)
            .for_each(|id| *id = renamed[usize::from(*id)]);
        new
    }

    /// The DAG with one choice made wherever `freeze`, `undef` and `poison` leave one, as the optimiser needs it.
    ///
    /// `undef` and frozen poison are zero, and a `select` never picks poison. `freeze` leaves no node, so what it
    /// hides must not be poison: its operands lose their licences to be.
    pub fn refined(mut self) -> Dag {
        if !self.flags.iter().any(|flags| flags.intersects(Flags::MARKS)) {
            return self;
        }
        let marks: Vec<Flags> = self.flags.iter().map(|&flags| flags & Flags::MARKS).collect();
        let mut is_frozen: Vec<bool> = marks.iter().map(|mark| mark.contains(Flags::FREEZE)).collect();
        if is_frozen.contains(&true) {
            self.parameters.iter_mut().for_each(|parameter| parameter.promise = Promise::default());
        }
        for (index, node) in self.nodes.iter().enumerate().rev() {
            self.flags[index] -= Flags::MARKS;
            if is_frozen[index] {
                self.flags[index] -= Flags::POISONING;
                node.operands().iter().for_each(|&operand| is_frozen[usize::from(operand)] = true);
            }
        }
        let is_marked = |id: Id, mark: Flags| marks[usize::from(id)].contains(mark);
        self.rewritten(|_, id, node, _| match node.op {
            Op::Or if is_marked(id, Flags::FREEZE) => Some(node[0]),
            Op::Select if is_marked(self[id][1], Flags::POISON) => Some(node[2]),
            Op::Select if is_marked(self[id][2], Flags::POISON) => Some(node[1]),
            _ => None,
        })
    }

    /// Whether a node must be carried out even if nothing reads it.
    #[inline]
    pub fn has_effect(&self, id: Id) -> bool {
        let op = self[id].op;
        op.is_access() && (op != Op::Load || self.flags[usize::from(id)].intersects(Flags::of_access(op)))
    }

    /// For each node, how many live nodes and results read it. An effect counts as one more.
    pub fn use_counts(&self) -> Vec<u32> {
        self.use_counts_from(self.roots())
    }

    /// The same, with these nodes as the results.
    pub fn use_counts_from(&self, roots: impl Iterator<Item = Id>) -> Vec<u32> {
        let mut counts = vec![0; self.nodes.len()];
        roots.for_each(|root| counts[usize::from(root)] += 1);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            counts[index] += u32::from(self.has_effect(index.into()));
            if counts[index] > 0 {
                node.operands().iter().for_each(|&operand| counts[usize::from(operand)] += 1);
            }
        }
        counts
    }
}

impl std::ops::Index<Id> for Dag {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[usize::from(id)]
    }
}

/// Applying an operator appends a node without flags.
impl Domain for Dag {
    type Value = Id;

    fn width(&self, value: Id) -> u8 {
        self[value].width
    }

    fn constant(&mut self, width: u8, bits: u64) -> Id {
        self.push(Node::constant(width, bits), Flags::empty())
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[Id]) -> Id {
        self.push(Node::new(op, width, operands), Flags::empty())
    }
}
