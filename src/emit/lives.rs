//! What is known of each unit before allocation: when it lives, and where it would like to be.

use super::program::{Program, Unit, Work};
use super::registers::{FOREVER, Time};
use super::twin::Wish;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Life {
    pub written: Time,
    pub last_read: Time,
    /// The output register that it is bound for.
    pub wish: Option<u16>,
    /// The unit that it will first be paired with.
    pub partner: Option<Partner>,
    /// Whether a dual issue would like its register to be odd, or even.
    pub is_odd: Option<bool>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Partner {
    pub unit: Unit,
    /// The partner is the high word of the pair.
    pub is_high: bool,
    /// When the two are gathered, which copies any that is out of place. Twins are not, and so have none.
    pub gathered: Option<Time>,
}

fn pair_up(lives: &mut [Life], [low, high]: [Unit; 2], gathered: Option<Time>) {
    lives[low as usize].partner = Some(Partner { unit: high, is_high: true, gathered });
    lives[high as usize].partner = Some(Partner { unit: low, is_high: false, gathered });
}

/// One for each unit.
pub(super) fn lives(program: &Program, wishes: &[Wish]) -> Vec<Life> {
    let mut lives = vec![Life::default(); program.units.len()];
    for &wish in wishes {
        match wish {
            Wish::Neighbours(units) => pair_up(&mut lives, units, None),
            Wish::Parity { unit, is_odd } => lives[unit as usize].is_odd = Some(is_odd),
        }
    }
    for &(unit, (_, register)) in program.outputs.iter().rev() {
        lives[unit as usize].last_read = FOREVER;
        lives[unit as usize].wish = Some(register);
    }
    // Going backward, the first read that is met is the last, and the first pair is the one that stays.
    for (index, step) in program.steps.iter().enumerate().rev() {
        let now = index as Time + 1;
        step.writes().for_each(|unit| lives[unit as usize].written = now);
        step.for_each_read(|unit| lives[unit as usize].last_read = lives[unit as usize].last_read.max(now));
        if let Work::Gather(words) = &step.work
            && let &[low, high] = words.units()
        {
            pair_up(&mut lives, [low, high], Some(now));
        }
        // A result that takes over its operand's register passes its plans on to that operand.
        for (from, to) in step.handovers() {
            let heir = lives[to as usize];
            let life = &mut lives[from as usize];
            if life.last_read == now {
                life.wish = life.wish.or(heir.wish);
            }
        }
    }
    lives
}
