//! Accesses to LDS: the offset field, and the order of accesses.
//!
//! Each candidate also reads the goal of the access before it. So every cover has all accesses, in their order, and no
//! address can be computed from a later load.

use smallvec::SmallVec;

use super::builder::Builder;
use super::goals::Key;
use super::selection::Action;
use crate::extract::{Candidate, Goal};
use crate::ir::{Id, Op};
use crate::target::{Bank, Encoding, Features, Inst, Operand, Role, Source};

impl Builder<'_> {
    pub fn access_candidates(&mut self, class: Id) {
        let (view, graph, accesses) = (self.view, self.graph, self.accesses);
        for node in view.nodes(class).iter().filter(|node| node.op.is_access()) {
            let number = node.access_number();
            // The graph may hold each access twice: with the licensed rules applied to its operands, and without.
            if graph.find(accesses[number].class) != class {
                continue;
            }
            self.record.pass(class, node);
            let row = self.selector.processor.table().playing(match node.op {
                Op::Load => Role::Load,
                Op::Store => Role::Store,
                _ if accesses[number].is_read => Role::FetchAndAdd,
                _ => Role::AtomicAdd,
            });
            let earlier =
                number.checked_sub(1).map(|earlier| self.goal(graph.find(accesses[earlier].class), Bank::Vgpr));
            let data = node.operands().get(1 - node.op.address_operand()).map(|&data| self.goal(data, Bank::Vgpr));
            for (base, offset) in self.addresses(node[node.op.address_operand()]) {
                let registers = [base].into_iter().chain(data).map(|goal| Source::Register(Bank::Vgpr, goal));
                let operands: SmallVec<[_; 3]> =
                    registers.chain([Source::Literal(offset.into())]).map(Operand::from).collect();
                let inst = Inst::new(row, &operands);
                let cost = self.cost.instruction(&inst, Encoding::Long);
                self.offer(Candidate::new(cost, earlier.into_iter().chain(inst.reads())), || {
                    Action::Execute(inst, &row.meaning)
                });
            }
        }
    }

    /// The ways to give an address as a register and an offset.
    fn addresses(&mut self, address: Id) -> SmallVec<[(Goal, u16); 4]> {
        let (view, mut ways) = (self.view, SmallVec::new());
        if let Some(offset) = view.constant(address).and_then(|bits| u16::try_from(bits).ok()) {
            ways.push((self.goals.number(Key::Constant { bits: 0, width: 32, bank: Bank::Vgpr }), offset));
        }
        self.record.pass_each(view, address, Op::Add.bit());
        // The first generation checks the bounds of the base alone.
        let takes_any_base = self.selector.processor.has(Features::GFX8);
        for (base, bits) in view.nodes_of(address, Op::Add).filter_map(|sum| view.with_constant(sum)) {
            if let Ok(offset) = u16::try_from(bits)
                && (takes_any_base || view.facts(base).signed_range().0 >= 0)
            {
                ways.push((self.goal(base, Bank::Vgpr), offset));
            }
        }
        ways.push((self.goal(address, Bank::Vgpr), 0));
        ways
    }
}
