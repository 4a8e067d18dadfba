//! The operators that a processor's vector unit computes in one instruction, read off its table.

use std::sync::OnceLock;

use crate::ir::Op;
use crate::target::{Form, Processor, Row, Traits};

/// For each operator, its [own widths](Op::own_width), which are powers of two, added up.
#[derive(Debug)]
pub(super) struct Natives([u8; Op::ALL.len()]);

impl Natives {
    pub fn of(processor: &Processor) -> &'static Self {
        static ALL: [OnceLock<Natives>; Processor::LIMIT] = [const { OnceLock::new() }; Processor::LIMIT];
        ALL[processor.number()].get_or_init(|| Self::read(processor))
    }

    fn read(processor: &Processor) -> Self {
        let mut widths = [0; Op::ALL.len()];
        // The halves of a 64-bit value are its two registers.
        (widths[Op::Hi as usize], widths[Op::Pair as usize]) = (64, 64);
        // A packed row needs two lanes, and some mixed ones a particular mode.
        let is_general =
            |row: &&Row| !row.has(Traits::UNSELECTED) && row.form != Form::Vop3p && row.guard.flush_f32.is_none();
        for row in processor.table().rows.iter().filter(is_general) {
            let uses = row.also.iter().chain([&row.meaning]).map(|using| (&using.pattern, using.term));
            let flag = row.flag.filter(|_| row.has(Traits::SELECTS_FLAG));
            for (pattern, term) in uses.chain(flag.map(|flag| (&row.meaning.pattern, flag))) {
                let node = pattern[term];
                // These take a constant last, and there is a row for each value of it.
                let variables = node.op.arity() - usize::from(matches!(node.op, Op::FCmp | Op::CvtUbyte));
                if variables == 0 || node.operands()[..variables].iter().any(|&id| pattern[id].op != Op::Input) {
                    continue;
                }
                let width = node.op.own_width(node.width, pattern[node[0]].width);
                // Any value may be divergent, and the scalar unit can then do only logic on lane masks.
                if !row.form.is_scalar() || (width == 1 && node.op != Op::Select) {
                    widths[node.op as usize] |= width;
                }
            }
        }
        Self(widths)
    }

    pub fn has(&self, op: Op, width: u8) -> bool {
        width.is_power_of_two() && self.0[op as usize] & width != 0
    }
}
