//! Which units must be in even registers and which in odd ones: a union-find that can take its last steps back.

use crate::emit::program::Unit;

/// Two units whose registers have the same parity, or unlike ones.
#[derive(Debug, Clone, Copy)]
pub(super) struct Relation {
    pub units: [Unit; 2],
    pub is_unlike: bool,
}

impl Relation {
    pub fn like(x: Unit, y: Unit) -> Self {
        Self { units: [x, y], is_unlike: false }
    }

    pub fn unlike(x: Unit, y: Unit) -> Self {
        Self { units: [x, y], is_unlike: true }
    }
}

pub(super) struct Parities {
    /// For each unit, and last for register 0: its parent, and whether the two are unlike.
    parents: Vec<(Unit, bool)>,
    sizes: Vec<u32>,
    /// The roots that were given a parent, in order.
    joined: Vec<Unit>,
}

impl Parities {
    pub fn new(units: usize) -> Self {
        let parents = (0..=units as Unit).map(|unit| (unit, false)).collect();
        Self { parents, sizes: vec![1; units + 1], joined: Vec::new() }
    }

    /// Stands for register 0.
    fn zero(&self) -> Unit {
        self.parents.len() as Unit - 1
    }

    /// What follows from a unit's being in this register.
    pub fn placed(&self, unit: Unit, register: u16) -> Relation {
        Relation { units: [unit, self.zero()], is_unlike: register % 2 == 1 }
    }

    /// The unit that stands for all that are related to this one, and whether the two are unlike.
    pub fn root(&self, mut unit: Unit) -> (Unit, bool) {
        let mut is_unlike = false;
        while let (parent, flips) = self.parents[unit as usize]
            && parent != unit
        {
            (unit, is_unlike) = (parent, is_unlike ^ flips);
        }
        (unit, is_unlike)
    }

    /// A parity for the unit that keeps every relation.
    pub fn is_odd(&self, unit: Unit) -> bool {
        let [(root, is_unlike), (root_of_zero, zero_is_unlike)] = [unit, self.zero()].map(|unit| self.root(unit));
        is_unlike ^ (root == root_of_zero && zero_is_unlike)
    }

    /// Adds a relation, unless it contradicts the others. Returns whether it holds.
    pub fn add(&mut self, relation: Relation) -> bool {
        let [(x, x_flips), (y, y_flips)] = relation.units.map(|unit| self.root(unit));
        let is_unlike = relation.is_unlike ^ x_flips ^ y_flips;
        if x == y {
            return !is_unlike;
        }
        let (child, parent) = if self.sizes[x as usize] < self.sizes[y as usize] { (x, y) } else { (y, x) };
        self.parents[child as usize] = (parent, is_unlike);
        self.sizes[parent as usize] += self.sizes[child as usize];
        self.joined.push(child);
        true
    }

    /// Whether all the relations could be added.
    pub fn admits(&mut self, relations: &[Relation]) -> bool {
        let before = self.joined.len();
        let all_hold = relations.iter().all(|&relation| self.add(relation));
        for child in self.joined.drain(before..).rev() {
            let (parent, _) = std::mem::replace(&mut self.parents[child as usize], (child, false));
            self.sizes[parent as usize] -= self.sizes[child as usize];
        }
        all_hold
    }
}
