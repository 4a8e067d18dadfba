//! What the source's flags, and the way in which each value is read, leave free.

use std::cell::RefCell;

use crate::ir::bits::only_if;
use crate::ir::float::{Format, class};
use crate::ir::{Dag, Flags, Id, Op};

bitflags::bitflags! {
    /// Kinds of reader that a value has.
    #[derive(Clone, Copy)]
    struct Readers: u8 {
        /// One that needs its bits in a register, and cannot do with a sign modifier.
        const STORE = 1;
        /// A negation that has such a reader.
        const STORED_NEGATION = 2;
        const SUM = 4;
        /// A pair of 16-bit lanes.
        const PAIR = 8;
        /// A pair of lanes of under 16 bits, or work of the same width that leads to one.
        const NARROW_PAIR = 16;
    }
}

/// A DAG, and who reads each of its nodes.
pub(super) struct Source<'d> {
    pub dag: &'d Dag,
    pub uses: Vec<u32>,
    /// How many results and operations read the node as bits, and so can tell one NaN from another.
    bit_readers: Vec<u32>,
    readers: Vec<Readers>,
    /// Each node's own flags, and those that its place in the DAG makes as good as given.
    flags: Vec<Flags>,
    /// The nodes whose integer flags some value rests on.
    relied_on: RefCell<Vec<Id>>,
}

/// For each node, whether no result depends on the sign of a zero there.
fn hidden_zero_signs(dag: &Dag) -> Vec<bool> {
    use Op::*;
    let mut hidden = vec![true; dag.nodes.len()];
    dag.roots().for_each(|root| hidden[usize::from(root)] = false);
    for (index, node) in dag.nodes.iter().enumerate().rev() {
        let has_constant_in = |classes: u16| {
            node.operands()
                .iter()
                .filter_map(|&operand| dag[operand].as_constant())
                .any(|bits| Format::of(node.width).class_of(bits) & classes != 0)
        };
        let hides = match node.op {
            FCmp | FAbs | FpToSi | FpToUi | FpToSiSat | FpToUiSat => true,
            FMul if node[0] == node[1] => true,
            FAdd | FSub if has_constant_in(class::NORMAL) => true,
            FMax if has_constant_in(class::POSITIVE) => true,
            FAdd | FSub | FMul | Fma | FNeg | FMin | FMax | Floor | Ceil | FTrunc | Rint | FpExt | FpTrunc | Select => {
                hidden[index]
            }
            _ => false,
        };
        node.operands().iter().for_each(|&operand| hidden[usize::from(operand)] &= hides);
    }
    hidden
}

/// Gives `nnan` to each compare, minimum and maximum whose operands are poison if they are NaN.
fn spread_nnan(dag: &Dag, flags: &mut [Flags]) {
    use Op::*;
    for (index, node) in dag.nodes.iter().enumerate() {
        let is_number = |&id: &Id| match dag[id].as_constant() {
            Some(bits) => !Format::of(dag[id].width).is_nan(bits),
            None => flags[usize::from(id)].contains(Flags::NNAN) && dag[id].op.result().is_float(),
        };
        if matches!(node.op, FCmp | FMin | FMax | Minimum | Maximum | FAbs | FNeg)
            && node.operands().iter().take(2).all(is_number)
        {
            flags[index] |= Flags::NNAN;
        }
    }
}

impl<'d> Source<'d> {
    pub fn new(dag: &'d Dag) -> Self {
        let mut bit_readers = vec![0; dag.nodes.len()];
        let mut readers = vec![Readers::empty(); dag.nodes.len()];
        for root in dag.roots().map(usize::from) {
            bit_readers[root] += 1;
            readers[root] |= Readers::STORE;
        }
        dag.lane_pairs.iter().flatten().for_each(|&lane| readers[usize::from(lane)] |= Readers::PAIR);
        for (index, node) in dag.nodes.iter().enumerate().rev() {
            let reads_values = node.op.is_arithmetic() || matches!(node.op, Op::FCmp | Op::FpToSi | Op::FpToUi);
            let kind = match node.op {
                Op::FAdd | Op::FSub => Readers::SUM,
                Op::FNeg if readers[index].contains(Readers::STORE) => Readers::STORED_NEGATION,
                Op::FNeg | Op::FAbs | Op::Class => Readers::empty(),
                Op::Select if node.width >= 32 => Readers::empty(),
                _ if reads_values => Readers::empty(),
                _ => Readers::STORE,
            };
            let is_narrow_pair = node.op == Op::Pair && node.width < 32;
            let is_narrow_lane = readers[index].contains(Readers::NARROW_PAIR);
            for &operand in node.operands() {
                bit_readers[usize::from(operand)] += u32::from(!reads_values);
                readers[usize::from(operand)] |= kind;
                if is_narrow_pair || (is_narrow_lane && dag[operand].width == node.width) {
                    readers[usize::from(operand)] |= Readers::NARROW_PAIR;
                }
            }
        }
        let mut flags = dag.flags.clone();
        if flags.iter().any(|flags| flags.contains(Flags::NNAN)) {
            spread_nnan(dag, &mut flags);
        }
        let hidden = flags.iter_mut().zip(hidden_zero_signs(dag)).filter(|&(_, is_hidden)| is_hidden);
        hidden.for_each(|(flags, _)| *flags |= Flags::NSZ);
        Self { dag, uses: dag.use_counts(), bit_readers, readers, flags, relied_on: RefCell::default() }
    }

    pub fn flags(&self, id: Id) -> Flags {
        self.flags[usize::from(id)]
    }

    pub fn has(&self, id: Id, flag: Flags) -> bool {
        self.flags(id).contains(flag)
    }

    /// Whether the node has a flag, which the caller will then rest a value on.
    pub fn relies_on(&self, id: Id, flag: Flags) -> bool {
        if self.has(id, flag) && flag.intersects(Flags::INTEGER) {
            self.relied_on.borrow_mut().push(id);
        }
        self.has(id, flag)
    }

    pub fn into_relied_on(self) -> Vec<Id> {
        self.relied_on.into_inner()
    }

    pub fn is_unshared(&self, id: Id) -> bool {
        self.uses[usize::from(id)] == 1
    }

    pub fn is_lane(&self, id: Id) -> bool {
        self.readers[usize::from(id)].contains(Readers::PAIR)
    }

    /// Whether the node is a byte or a nibble that ends up in a word with others.
    pub fn is_narrow_lane(&self, id: Id) -> bool {
        self.readers[usize::from(id)].contains(Readers::NARROW_PAIR)
    }

    pub fn is_addend(&self, id: Id) -> bool {
        self.readers[usize::from(id)].contains(Readers::SUM)
    }

    /// Whether all that sees the node's bits is a negation, and those of that must be in a register.
    pub fn is_stored_negated(&self, id: Id) -> bool {
        self.readers[usize::from(id)].contains(Readers::STORED_NEGATION)
            && self.bit_readers[usize::from(id)] == 1
            && self.dag.mode.is_regular_at(self.dag[id].width)
    }

    /// Whether a negation or a select should count as arithmetic, so that rules may move it into arithmetic.
    /// It may when the NaNs that it passes on come from arithmetic, and nothing else sees their bits.
    pub fn counts_as_arithmetic(&self, id: Id) -> bool {
        let (dag, node) = (self.dag, self.dag[id]);
        let is_private =
            |operand: Id| dag[operand].op.follows_denormal_mode() && self.bit_readers[usize::from(operand)] == 1;
        match node.op {
            // Where only inputs may be flushed, more arithmetic changes the result of arithmetic.
            _ if !dag.mode.is_regular_at(node.width) => false,
            Op::FNeg => self.readers[usize::from(id)].contains(Readers::STORE) && is_private(node[0]),
            Op::Select if is_private(node[1]) && is_private(node[2]) => {
                let (yes, no) = (dag[node[1]], dag[node[2]]);
                let is_shared = |operand: &Id| {
                    no.operands().iter().any(|other| {
                        operand == other || (dag[*operand].op == Op::Const && dag[*operand] == dag[*other])
                    })
                };
                yes.operands().contains(&node[2])
                    || no.operands().contains(&node[1])
                    || (yes.op == no.op && yes.operands().iter().any(is_shared))
            }
            _ => false,
        }
    }

    /// For each node, the float classes that would make every one of its readers poison.
    /// Only an input's may be assumed away: an operation could share its e-class with one that has other readers.
    pub fn poisonous_classes(&self) -> Vec<u16> {
        let dag = self.dag;
        if !dag.flags.iter().any(|flags| flags.intersects(Flags::NNAN | Flags::NINF)) {
            return Vec::new();
        }
        let mut classes = vec![class::NAN | class::INF; dag.nodes.len()];
        dag.roots().for_each(|root| classes[usize::from(root)] = 0);
        for (index, (node, flags)) in dag.nodes.iter().zip(&dag.flags).enumerate().rev() {
            let passes_nan = matches!(node.op, Op::FAdd | Op::FSub | Op::FMul | Op::Fma | Op::FNeg | Op::FAbs);
            let excluded = only_if(flags.contains(Flags::NNAN), class::NAN)
                | only_if(flags.contains(Flags::NINF), class::INF)
                | only_if(passes_nan, classes[index] & class::NAN);
            for (&operand, slot) in node.operands().iter().zip(node.op.operands()) {
                classes[usize::from(operand)] &= only_if(slot.is_float(), excluded);
            }
        }
        classes
    }
}
