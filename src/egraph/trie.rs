//! Matches many patterns at once. Those with a common beginning share the work, and commutativity is built in.

use smallvec::SmallVec;

use super::View;
use crate::ir::{Id, Node, Op};
use crate::pattern::{MAX_VARIABLES, Pattern};

/// The class that each variable stands for.
pub type Bindings = [Id; MAX_VARIABLES];

/// A test of the class in a register. Registers are filled with the operands of matched nodes, in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Test {
    /// Has a node with this operator, whose first operand has this width. Its operands go to the registers from `into`.
    Node {
        op: Op,
        source_width: u8,
        into: u16,
    },
    IsConstant,
    Equals(u64),
    SameAs(u16),
}

#[derive(Debug, Clone)]
struct Edge<T> {
    test: Test,
    next: Branch<T>,
}

/// The edges that test one register.
#[derive(Debug, Clone)]
struct Fan<T> {
    register: u16,
    /// The operators that the class must have one of, which rejects most edges at once: for any edge, and for each.
    any_needs: u128,
    needs: Vec<u128>,
    edges: Vec<Edge<T>>,
}

#[derive(Debug, Clone)]
struct Branch<T> {
    fans: Vec<Fan<T>>,
    /// The patterns that end here, and the register of each variable.
    matched: Vec<(T, [u16; MAX_VARIABLES])>,
}

impl<T> Default for Branch<T> {
    fn default() -> Self {
        Self { fans: Vec::new(), matched: Vec::new() }
    }
}

impl<T> Branch<T> {
    /// What follows a test, which is added if it is new.
    fn after(&mut self, register: u16, test: Test, needs: u128) -> &mut Self {
        let index = self.fans.iter().position(|fan| fan.register == register).unwrap_or_else(|| {
            self.fans.push(Fan { register, any_needs: 0, needs: Vec::new(), edges: Vec::new() });
            self.fans.len() - 1
        });
        let fan = &mut self.fans[index];
        let index = fan.edges.iter().position(|edge| edge.test == test).unwrap_or_else(|| {
            fan.any_needs |= needs;
            fan.needs.push(needs);
            fan.edges.push(Edge { test, next: Branch::default() });
            fan.edges.len() - 1
        });
        &mut fan.edges[index].next
    }
}

/// The widths of a node and of its first operand.
type Shape = (u8, u8);

#[derive(Debug, Clone)]
pub struct Trie<T> {
    /// How many operations deep the deepest pattern is.
    depth: usize,
    /// By operator.
    roots: Vec<Vec<(Shape, Branch<T>)>>,
    registers: usize,
}

impl<T> Default for Trie<T> {
    fn default() -> Self {
        Self { roots: Op::ALL.iter().map(|_| Vec::new()).collect(), registers: 0, depth: 0 }
    }
}

impl<T> Trie<T> {
    /// Adds a term that is an operation.
    pub fn insert(&mut self, pattern: &Pattern, term: Id, item: T) {
        let root = &pattern[term];
        let (roots, shape) = (&mut self.roots[root.op as usize], (root.width, pattern[root[0]].width));
        let index = roots.iter().position(|(known, _)| *known == shape).unwrap_or_else(|| {
            roots.push((shape, Branch::default()));
            roots.len() - 1
        });
        let mut branch = &mut roots[index].1;
        let mut terms: SmallVec<[Id; 16]> = root.operands().into();
        let mut variables = [None; MAX_VARIABLES];
        let mut register = 0;
        while let Some(node) = terms.get(usize::from(register)).map(|&term| &pattern[term]) {
            let test = match node.op {
                Op::Const => Some((Test::Equals(node.payload()), Op::Const.bit())),
                Op::Input => match variables[node.payload() as usize].replace(register) {
                    Some(earlier) => Some((Test::SameAs(earlier), u128::MAX)),
                    None => (pattern.constant_variables >> node.payload() & 1 != 0)
                        .then_some((Test::IsConstant, Op::Const.bit())),
                },
                op => {
                    let into = terms.len() as u16;
                    terms.extend_from_slice(node.operands());
                    Some((Test::Node { op, source_width: pattern[node[0]].width, into }, op.bit()))
                }
            };
            if let Some((test, needs)) = test {
                branch = branch.after(register, test, needs);
            }
            register += 1;
        }
        branch.matched.push((item, variables.map(Option::unwrap_or_default)));
        self.registers = self.registers.max(terms.len());
        self.depth = self.depth.max(pattern.depth(term));
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Whether any pattern starts with this operator at this width.
    pub fn starts_with(&self, op: Op, width: u8) -> bool {
        self.roots[op as usize].iter().any(|((known, _), _)| *known == width)
    }

    /// Reports each match at a node that involves a fresh node; `fresh` says whether this one is.
    /// Each node that is tried uses up one of `work`, and the search ends when none is left.
    #[inline]
    pub fn search(&self, view: &View, node: &Node, fresh: bool, work: &mut u64, found: &mut impl FnMut(&T, Bindings)) {
        let roots = &self.roots[node.op as usize];
        if let Some((_, branch)) = roots.iter().find(|(shape, _)| *shape == (node.width, view.width(node[0]))) {
            // Room for three operands, whatever the arity of the last node.
            let registers = SmallVec::from_elem(Id::default(), self.registers + 2);
            Search { view, registers, work, found }.enter(branch, node, 0, fresh);
        }
    }
}

struct Search<'s, F> {
    view: &'s View,
    registers: SmallVec<[Id; 24]>,
    work: &'s mut u64,
    found: &'s mut F,
}

impl<F> Search<'_, F> {
    #[inline]
    fn enter<T>(&mut self, branch: &Branch<T>, node: &Node, into: usize, fresh: bool)
    where
        F: FnMut(&T, Bindings),
    {
        let Some(left) = self.work.checked_sub(1) else { return };
        *self.work = left;
        self.registers[into..into + 3].copy_from_slice(&[node[0], node[1], node[2]]);
        self.follow(branch, fresh);
        if node.op.commutes() && node[0] != node[1] {
            self.registers.swap(into, into + 1);
            self.follow(branch, fresh);
        }
    }

    fn follow<T>(&mut self, branch: &Branch<T>, fresh: bool)
    where
        F: FnMut(&T, Bindings),
    {
        let view = self.view;
        if fresh {
            for (item, registers) in &branch.matched {
                (self.found)(item, registers.map(|register| self.registers[usize::from(register)]));
            }
        }
        for fan in &branch.fans {
            let class = self.registers[usize::from(fan.register)];
            let ops = view.ops(class);
            if ops & fan.any_needs == 0 {
                continue;
            }
            for (_, edge) in fan.needs.iter().zip(&fan.edges).filter(|(needs, _)| ops & **needs != 0) {
                match edge.test {
                    Test::Node { op, source_width, into } => {
                        for (node, is_fresh) in view.marked_nodes(class) {
                            if node.op == op && view.width(node[0]) == source_width {
                                self.enter(&edge.next, node, into.into(), fresh | is_fresh);
                            }
                        }
                    }
                    Test::Equals(bits) if view.constant(class) != Some(bits) => {}
                    Test::SameAs(other) if self.registers[usize::from(other)] != class => {}
                    _ => self.follow(&edge.next, fresh),
                }
            }
        }
    }
}
