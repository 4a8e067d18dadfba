//! Operations that move bits between lanes. Each adds the lanes of its result to the builder.

use smallvec::SmallVec;

use super::{Builder, Clash, Lane, Value};
use crate::ir::bits::mask;
use crate::ir::{Domain, Id, Op, Type};

type Lanes = SmallVec<[Lane; 8]>;

impl Builder {
    /// A cast that changes the width of the lanes.
    pub(super) fn bitcast(&mut self, source: Value, ty: Type) {
        let (mut width, new) = (source.ty.element.width, ty.element.width);
        let mut lanes = Lanes::from_slice(self.lanes_of(source));
        if width.max(new) % width.min(new) != 0 || !(width.max(new) / width.min(new)).is_power_of_two() {
            lanes = (0..usize::from(ty.lanes)).map(|index| self.field(&lanes, width, index, new)).collect();
            width = new;
        }
        while width < new {
            lanes = lanes.chunks(2).map(|halves| self.join(halves, width)).collect();
            width *= 2;
        }
        while width > new {
            width /= 2;
            lanes = lanes.iter().flat_map(|&lane| self.split(lane, width)).collect();
        }
        self.lanes.extend_from_slice(&lanes);
    }

    /// A lane with some defined bits keeps them. LLVM would allow poison, but vectors of three are padded this way.
    fn join(&mut self, halves: &[Lane], width: u8) -> Lane {
        without_bits(halves).unwrap_or_else(|| {
            let halves = [0, 1].map(|half| self.read(halves[half], width));
            Lane::Defined(self.dag.apply(Op::Pair, 2 * width, &halves))
        })
    }

    fn split(&mut self, lane: Lane, width: u8) -> [Lane; 2] {
        let Lane::Defined(whole) = lane else { return [lane; 2] };
        [Op::Trunc, Op::Hi].map(|op| Lane::Defined(self.dag.apply(op, width, &[whole])))
    }

    /// Lane `index` of width `new`, from the lanes of width `old` that overlap it.
    pub(super) fn field(&mut self, lanes: &[Lane], old: u8, index: usize, new: u8) -> Lane {
        let (step, start) = (usize::from(old), index * usize::from(new));
        let overlapping = start / step..(start + usize::from(new)).div_ceil(step);
        let mut field = without_bits(&lanes[overlapping.clone()]);
        for source in overlapping {
            let Lane::Defined(mut part) = lanes[source] else { continue };
            let at = source * step;
            if at < start {
                part = self.dag.op_with(Op::LShr, part, (start - at) as u64);
            }
            part = self.dag.resize(part, new);
            if at > start {
                part = self.dag.op_with(Op::Shl, part, (at - start) as u64);
            }
            let so_far = field.and_then(Lane::defined);
            field = Some(Lane::Defined(so_far.map_or(part, |low| self.dag.op(Op::Or, [low, part]))));
        }
        field.unwrap_or(Lane::Undef)
    }

    pub(super) fn extract(&mut self, vector: Value, index: Value) {
        let lanes = Lanes::from_slice(self.lanes_of(vector));
        let lane = match self.position(index) {
            LaneIndex::Fixed(position) => lanes.get(position).copied().unwrap_or(Lane::Poison),
            LaneIndex::Variable(index) => (lanes.into_iter().enumerate())
                .fold(Lane::Poison, |rest, (position, lane)| self.choose(index, position, lane, rest)),
        };
        self.lanes.push(lane);
    }

    pub(super) fn insert(&mut self, vector: Value, new: Value, index: Value) {
        let (new, target, count) = (self.lanes[new.start], self.position(index), usize::from(vector.ty.lanes));
        for position in 0..count {
            let old = self.lanes[vector.start + position];
            let lane = match target {
                LaneIndex::Fixed(target) if target >= count => Lane::Poison,
                LaneIndex::Fixed(target) if target == position => new,
                LaneIndex::Fixed(_) => old,
                LaneIndex::Variable(index) => self.choose(index, position, new, old),
            };
            self.lanes.push(lane);
        }
    }

    pub(super) fn shuffle(&mut self, left: Value, right: Value, order: Value) -> Result<(), Clash> {
        let count = usize::from(left.ty.lanes);
        for index in 0..usize::from(order.ty.lanes) {
            let lane = match self.lanes[order.start + index] {
                Lane::Defined(id) => match self.dag[id].as_constant().map(|position| position as usize) {
                    Some(position) if position < count => self.lanes[left.start + position],
                    Some(position) if position < 2 * count => self.lanes[right.start + position - count],
                    _ => return Err(Clash::new(Some(2), format!("needs constant lane numbers below {}", 2 * count))),
                },
                undefined => undefined,
            };
            self.lanes.push(lane);
        }
        Ok(())
    }

    fn position(&mut self, index: Value) -> LaneIndex {
        let Lane::Defined(id) = self.lanes[index.start] else {
            return LaneIndex::Fixed(if self.lanes[index.start] == Lane::Undef { 0 } else { usize::MAX });
        };
        match self.dag[id].as_constant() {
            Some(position) => LaneIndex::Fixed(usize::try_from(position).unwrap_or(usize::MAX)),
            // An index past the end gives poison, so a high word decides nothing.
            None => LaneIndex::Variable(self.dag.resize(id, index.ty.element.width.min(32))),
        }
    }

    /// `chosen` where the index equals the position, and `other` elsewhere.
    fn choose(&mut self, index: Id, position: usize, chosen: Lane, other: Lane) -> Lane {
        let width = match (chosen, other) {
            _ if position as u64 > mask(self.dag.width(index)) => return other,
            (Lane::Poison, lane) | (lane, Lane::Poison) | (lane @ Lane::Undef, Lane::Undef) => return lane,
            (Lane::Defined(id), _) | (_, Lane::Defined(id)) => self.dag.width(id),
        };
        let operands =
            [self.dag.op_with(Op::Eq, index, position as u64), self.read(chosen, width), self.read(other, width)];
        Lane::Defined(self.dag.op(Op::Select, operands))
    }
}

#[derive(Clone, Copy)]
enum LaneIndex {
    Fixed(usize),
    Variable(Id),
}

/// What lanes make together when none is defined.
fn without_bits(lanes: &[Lane]) -> Option<Lane> {
    let is_poison = lanes.iter().all(|&lane| lane == Lane::Poison);
    lanes.iter().all(|lane| lane.defined().is_none()).then_some(if is_poison { Lane::Poison } else { Lane::Undef })
}
