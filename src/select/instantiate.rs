//! From a match of a row to its candidates, one for each way of reading the operands.

use super::builder::{Builder, Reads};
use super::goals::Key;
use super::selector::{Feed, Recipe};
use crate::egraph::Bindings;
use crate::extract::Goal;
use crate::ir::Id;
use crate::target::{Bank, Field, Inst, Scale, Traits};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Write {
    pub field: Field,
    pub preserved: Option<Goal>,
    pub clamp: bool,
    pub scale: Option<Scale>,
    pub implied_mask: Option<Goal>,
}

impl Write {
    pub const WHOLE: Self =
        Self { field: Field::Dword, preserved: None, clamp: false, scale: None, implied_mask: None };
    pub const CLAMPED: Self = Self { clamp: true, ..Self::WHOLE };

    /// The same, for an instruction that reads this lane mask from VCC.
    #[inline]
    pub fn implying(self, implied_mask: Option<Goal>) -> Self {
        Self { implied_mask, ..self }
    }

    #[inline]
    pub fn apply(self, inst: &mut Inst<Goal>) {
        inst.implied_mask = self.implied_mask;
        let comes_free = self.field == Field::Word(0) && self.preserved.is_none() && inst.row.clears_high();
        inst.field = if comes_free { Field::Dword } else { self.field };
        (inst.preserved, inst.clamp, inst.scale) = (self.preserved, self.clamp, self.scale);
    }
}

impl Builder<'_> {
    /// Moves of the class from wherever else it can be read.
    pub fn move_candidates(&mut self, class: Id, bank: Bank, write: Write) {
        let selector = self.selector;
        for &recipe in &selector.moves[bank as usize] {
            if selector.recipes[usize::from(recipe)].width() == self.view.width(class) {
                self.instantiate(recipe, &[class; _], write);
            }
        }
    }

    /// Offers a recipe with every way of reading its operands.
    pub fn instantiate(&mut self, recipe: u16, bindings: &Bindings, write: Write) {
        let recipe = &self.selector.recipes[usize::from(recipe)];
        let row = recipe.row;
        // Most operands can be read in only one way, and then the encoding is known already.
        if let Some((plain, encoding)) = &recipe.plain
            && write == Write::WHOLE
            && !self.keeps_denormals
            && !row.has(Traits::READS_VCC)
            && plain
                .read_slots()
                .iter()
                .all(|slot| slot.is_none_or(|variable| self.is_plain[usize::from(bindings[variable])]))
        {
            if recipe.is_swapped(bindings) {
                return;
            }
            let view = self.view;
            let bank = |class: Id| if view.width(class) == 1 { Bank::Sgpr } else { Bank::Vgpr };
            let inst =
                plain.map(|variable| self.goals.number(Key::Class(bindings[variable], bank(bindings[variable]))));
            return self.offer_encoded(&inst, recipe.using, *encoding);
        }
        let mut ways: [Reads; 3] = Default::default();
        for (index, (&feed, ways)) in recipe.feeds.iter().zip(&mut ways).enumerate() {
            match feed {
                Feed::Variable { number, negated } => self.class_reads(row, index, bindings[number], negated, ways),
                Feed::Constant(bits) => self.constant_reads(row, index, bits, row.operands[index].width(), ways),
            }
            if self.keeps_denormals
                && let Feed::Variable { number, negated: false } = feed
            {
                self.unflushed_reads(row, index, bindings[number], ways);
            }
            if ways.is_empty() {
                return;
            }
        }
        let implied_mask = row.has(Traits::READS_VCC).then(|| self.goal(bindings[row.operands.len()], Bank::Sgpr));
        self.offer_all(recipe, &ways, write.implying(implied_mask));
    }

    /// Offers the recipe with each combination of the given operands.
    pub fn offer_all(&mut self, recipe: &Recipe, ways: &[Reads; 3], write: Write) {
        let mut inst = Inst::new(recipe.row, &[]);
        write.apply(&mut inst);
        self.offer_with_operands(inst, recipe.using, ways);
    }
}
