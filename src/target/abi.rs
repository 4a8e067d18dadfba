//! Where parameters and results live.

use std::iter::Chain;
use std::ops::Range;

use super::{Bank, Features, M0, Processor, RegisterSet, VCC};
use crate::ir::{Convention, Dag, Scalar};

/// The home of one lane. A lane wider than 32 bits has its high word in a second register.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub low: (Bank, u16),
    pub high: Option<(Bank, u16)>,
    /// A 16-bit lane is in the high half of the register that holds the lane before it.
    pub high_half: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Interface {
    /// One for each of [`Dag::inputs`].
    pub inputs: Vec<Place>,
    /// One for each lane of each of [`Dag::outputs`], poison lanes included.
    pub outputs: Vec<Place>,
    /// Each f16 is passed converted to f32, as LLVM does where there is no 16-bit arithmetic.
    pub widens_halves: bool,
    /// The registers that the code may write.
    pub usable: RegisterSet,
    pub convention: Convention,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Misfit {
    #[error("the calling convention has too few registers for the {0}")]
    TooManyValues(&'static str),
    #[error("`wavefrontsize{wanted}` is not supported on {processor}: its code is for waves of {lanes} lanes")]
    WaveSize { wanted: u8, processor: &'static str, lanes: u8 },
}

/// The registers that are not yet taken.
struct Supply {
    sgprs: Chain<Range<u16>, Range<u16>>,
    vgprs: Range<u16>,
    /// Uniform values go on in VGPRs once the SGPRs are used up.
    overflows: bool,
    packs_halves: bool,
    what: &'static str,
}

impl Supply {
    fn take(&mut self, bank: Bank) -> Result<(Bank, u16), Misfit> {
        let sgpr = (bank == Bank::Sgpr).then(|| self.sgprs.next()).flatten();
        match sgpr {
            Some(number) => Some((Bank::Sgpr, number)),
            None if bank == Bank::Vgpr || self.overflows => self.vgprs.next().map(|number| (Bank::Vgpr, number)),
            None => None,
        }
        .ok_or(Misfit::TooManyValues(self.what))
    }

    fn place(&mut self, element: Scalar, lanes: usize, bank: Bank, places: &mut Vec<Place>) -> Result<(), Misfit> {
        for lane in 0..lanes {
            places.push(match places.last() {
                Some(&before) if self.packs_halves && element.width == 16 && lane % 2 == 1 => {
                    Place { high_half: true, ..before }
                }
                _ => {
                    let low = self.take(bank)?;
                    Place { low, high: (element.width > 32).then(|| self.take(bank)).transpose()?, high_half: false }
                }
            });
        }
        Ok(())
    }
}

impl Interface {
    pub fn of(dag: &Dag, processor: &Processor) -> Result<Self, Misfit> {
        if let Some(wanted) = dag.wave_size.filter(|&wanted| wanted != processor.lanes()) {
            return Err(Misfit::WaveSize { wanted, processor: processor.name, lanes: processor.lanes() });
        }
        let (sgprs, vgprs, result_vgprs) = match dag.convention {
            Convention::Bare => ((0..0).chain(0..processor.sgprs), processor.vgprs, processor.vgprs),
            Convention::Shader => ((0..0).chain(0..44), 136, 136),
            Convention::Callable => ((descriptor(processor).end..4).chain(16..30), 31, 32),
        };
        let (overflows, packs_halves) = (dag.convention == Convention::Callable, processor.has(Features::GFX8));
        let widens_halves = !packs_halves && dag.convention != Convention::Bare;
        let mut interface = Self {
            inputs: Vec::with_capacity(dag.inputs.len()),
            outputs: Vec::new(),
            widens_halves,
            usable: processor.usable(dag.convention),
            convention: dag.convention,
        };

        let mut supply = Supply { sgprs: sgprs.clone(), vgprs: 0..vgprs, overflows, packs_halves, what: "parameters" };
        for parameter in &dag.parameters {
            let bank = if parameter.uniform { Bank::Sgpr } else { Bank::Vgpr };
            supply.place(parameter.ty.element, parameter.ty.lanes.into(), bank, &mut interface.inputs)?;
        }
        let mut supply = Supply { sgprs, vgprs: 0..result_vgprs, what: "results", ..supply };
        for output in &dag.outputs {
            // Shaders return doubles, and packed `bfloat`s, as they return integers.
            let is_lone_bfloat = output.element.is_bfloat && (output.lanes.len() == 1 || !packs_halves);
            let is_float = is_lone_bfloat || (output.element.is_float && output.element.width <= 32);
            let is_scalar = dag.convention == Convention::Shader && !is_float;
            let bank = if is_scalar { Bank::Sgpr } else { Bank::Vgpr };
            supply.place(output.element, output.lanes.len(), bank, &mut interface.outputs)?;
        }
        Ok(interface)
    }
}

/// Whether the code is the last that its wave runs. A shader with results falls through to the part that takes them.
pub fn ends_wave(dag: &Dag) -> bool {
    dag.convention == Convention::Shader && dag.outputs.is_empty()
}

/// The SGPRs in which a callable function is given its scratch descriptor.
fn descriptor(processor: &Processor) -> Range<u16> {
    0..if processor.has(Features::FLAT_SCRATCH) { 0 } else { 4 }
}

/// Whether code must leave a register as it found it: the scratch descriptor, the return address, the stack and
/// frame pointers, and the callee-saved registers.
fn is_preserved(processor: &Processor, convention: Convention, bank: Bank, number: u16) -> bool {
    convention == Convention::Callable
        && match bank {
            Bank::Sgpr => {
                descriptor(processor).contains(&number) || matches!(number, 30..40 | 48..56 | 64..72 | 80..88 | 96..106)
            }
            Bank::Vgpr => number >= 40 && number & 8 != 0,
            Bank::Scc => false,
        }
}

impl Processor {
    /// The registers that code may write under a calling convention.
    pub fn usable(&self, convention: Convention) -> RegisterSet {
        let vgprs = (0..self.vgprs).map(|number| (Bank::Vgpr, number));
        let sgprs = (0..self.sgprs).chain([VCC, VCC + 1, M0]).map(|number| (Bank::Sgpr, number));
        let all = vgprs.chain(sgprs).chain([(Bank::Scc, 0)]);
        all.filter(|&(bank, number)| !is_preserved(self, convention, bank, number)).collect()
    }
}
