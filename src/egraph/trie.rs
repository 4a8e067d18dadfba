//! Matches many patterns at once. Those with a common beginning share the work, and commutativity is built in.
//!
//! A match is a run of tests, each of the class in one register. Registers are filled with the operands of the nodes
//! that have matched, in order.

use smallvec::SmallVec;

use super::View;
use crate::ir::{Id, Node, Op};
use crate::pattern::{MAX_VARIABLES, Pattern};

/// The class that each variable stands for.
pub type Bindings = [Id; MAX_VARIABLES];

/// A node's operator, and the width of its first operand.
type Head = (Op, u8);

/// The branches that follow from the tests of one register.
#[derive(Debug, Clone, Default)]
struct Fan {
    register: usize,
    /// The operators that the class must have one of, which rejects most classes at once.
    needs: u128,
    /// If the class has a node with this head. Its operands go to the registers from `into`.
    nodes: Branches<Head>,
    into: usize,
    /// If it is this constant, or with `None`, any.
    constants: Branches<Option<u64>>,
    /// If it is the class in this other register.
    repeats: Branches<usize>,
}

/// Keys lie apart from their branches, so that a search through them touches little memory.
#[derive(Debug, Clone)]
struct Branches<K> {
    keys: Vec<K>,
    branches: Vec<Branch>,
}

impl<K> Default for Branches<K> {
    fn default() -> Self {
        Self { keys: Vec::new(), branches: Vec::new() }
    }
}

impl<K: PartialEq> Branches<K> {
    #[inline]
    fn get(&self, key: K) -> Option<&Branch> {
        self.keys.iter().position(|known| *known == key).map(|index| &self.branches[index])
    }

    fn get_or_add(&mut self, key: K) -> &mut Branch {
        let index = self.keys.iter().position(|known| *known == key).unwrap_or_else(|| {
            self.keys.push(key);
            self.branches.push(Branch::default());
            self.keys.len() - 1
        });
        &mut self.branches[index]
    }
}

#[derive(Debug, Clone, Default)]
struct Branch {
    fans: Vec<Fan>,
    /// The patterns that end here, by number, and the register of each variable.
    matched: Vec<(u32, [u16; MAX_VARIABLES])>,
    /// How many operations deep the tests that remain can look below the registers.
    depth: u8,
}

impl Branch {
    /// The tests of a register, of which one more needs these operators.
    fn fan(&mut self, register: usize, needs: u128) -> &mut Fan {
        let index = self.fans.iter().position(|fan| fan.register == register).unwrap_or_else(|| {
            self.fans.push(Fan { register, ..Fan::default() });
            self.fans.len() - 1
        });
        self.fans[index].needs |= needs;
        &mut self.fans[index]
    }
}

/// Patterns, each known by a number that its owner chooses.
#[derive(Debug, Clone)]
pub struct Trie {
    /// By operator, and then by the widths of the node and of its first operand.
    roots: Vec<Branches<(u8, u8)>>,
    registers: usize,
}

impl Default for Trie {
    fn default() -> Self {
        Self { roots: vec![Branches::default(); Op::ALL.len()], registers: 0 }
    }
}

impl Trie {
    /// Adds a term that is an operation.
    pub fn insert(&mut self, pattern: &Pattern, term: Id, number: u32) {
        let root = &pattern[term];
        let mut branch = self.roots[root.op as usize].get_or_add((root.width, pattern[root[0]].width));
        let mut terms: SmallVec<[Id; 16]> = root.operands().into();
        let mut variables = [None; MAX_VARIABLES];
        let mut register = 0;
        while let Some(node) = terms.get(register).map(|&term| &pattern[term]) {
            let depth = terms[register..].iter().map(|&term| pattern.depth(term)).max().unwrap_or(0);
            branch.depth = branch.depth.max(depth.try_into().unwrap_or(u8::MAX));
            branch = match node.op {
                Op::Const => branch.fan(register, Op::Const.bit()).constants.get_or_add(Some(node.payload())),
                Op::Input => match variables[node.payload() as usize].replace(register) {
                    Some(earlier) => branch.fan(register, u128::MAX).repeats.get_or_add(earlier),
                    None if pattern.constant_variables >> node.payload() & 1 == 0 => branch,
                    None => branch.fan(register, Op::Const.bit()).constants.get_or_add(None),
                },
                op => {
                    let fan = branch.fan(register, op.bit());
                    fan.into = terms.len();
                    terms.extend_from_slice(node.operands());
                    fan.nodes.get_or_add((op, pattern[node[0]].width))
                }
            };
            register += 1;
        }
        branch.matched.push((number, variables.map(|register| register.unwrap_or(0) as u16)));
        self.registers = self.registers.max(terms.len());
    }

    /// Whether any pattern starts with this operator at this width.
    pub fn starts_with(&self, op: Op, width: u8) -> bool {
        self.roots[op as usize].keys.iter().any(|&(known, _)| known == width)
    }

    /// Reports each match at a node that involves a fresh node; `fresh` says whether this one is.
    /// Each node that is tried uses up one of `work`, and the search ends when none is left.
    #[inline]
    pub fn search(&self, view: &View, node: &Node, fresh: bool, work: &mut u64, found: &mut dyn FnMut(u32, &Bindings)) {
        let roots = &self.roots[node.op as usize];
        if roots.keys.is_empty() {
            return;
        }
        let Some(branch) = roots.get((node.width, view.width(node[0]))) else { return };
        // There is room for three operands, whatever the arity of the last node.
        let (mut few, mut many) = ([Id::default(); 32], Vec::new());
        let registers = if self.registers + 2 <= few.len() {
            &mut few[..]
        } else {
            many.resize(self.registers + 2, Id::default());
            &mut many[..]
        };
        let news = if fresh { News::Found } else { News::Beyond(u8::MAX) };
        Search { view, registers, work, found }.enter(branch, node, 0, news);
    }
}

/// Whether a match has met a fresh node. One that never does was found in an earlier iteration.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum News {
    Found,
    /// The classes in the registers have none within so many operations.
    Beyond(u8),
}

struct Search<'s> {
    view: &'s View,
    registers: &'s mut [Id],
    work: &'s mut u64,
    found: &'s mut dyn FnMut(u32, &Bindings),
}

impl Search<'_> {
    /// Goes on with the node's operands in the registers from `into`, in each order that they may have.
    #[inline]
    fn enter(&mut self, branch: &Branch, node: &Node, into: usize, mut news: News) {
        if let News::Beyond(depth) = &mut news {
            *depth = node.operands().iter().map(|&operand| self.view.stale_depth(operand)).fold(*depth, u8::min);
            if *depth >= branch.depth {
                return;
            }
        }
        let Some(left) = self.work.checked_sub(1) else { return };
        *self.work = left;
        self.registers[into..into + 3].copy_from_slice(&[node[0], node[1], node[2]]);
        self.follow(branch, news);
        if node.op.commutes() && node[0] != node[1] {
            self.registers.swap(into, into + 1);
            self.follow(branch, news);
        }
    }

    #[inline]
    fn follow(&mut self, branch: &Branch, news: News) {
        if news == News::Found && !branch.matched.is_empty() {
            self.report(branch);
        }
        for fan in &branch.fans {
            let class = self.registers[fan.register];
            if self.view.has(class, fan.needs) {
                self.test(fan, class, news);
            }
        }
    }

    fn report(&mut self, branch: &Branch) {
        for (number, registers) in &branch.matched {
            let bindings = std::array::from_fn(|variable| self.registers[usize::from(registers[variable])]);
            (self.found)(*number, &bindings);
        }
    }

    #[inline(never)]
    fn test(&mut self, fan: &Fan, class: Id, news: News) {
        let view = self.view;
        for (&other, next) in fan.repeats.keys.iter().zip(&fan.repeats.branches) {
            if self.registers[other] == class {
                self.follow(next, news);
            }
        }
        if let Some(bits) = view.constant(class) {
            for next in [None, Some(bits)].into_iter().filter_map(|key| fan.constants.get(key)) {
                self.follow(next, news);
            }
            return;
        }
        for (node, is_fresh) in view.marked_nodes(class) {
            if node.op != Op::Input
                && node.op.bit() & fan.needs != 0
                && let Some(next) = fan.nodes.get((node.op, view.width(node[0])))
            {
                self.enter(next, node, fan.into, if is_fresh { News::Found } else { news });
            }
        }
    }
}
