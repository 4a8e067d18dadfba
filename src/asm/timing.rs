//! Every instruction that has a cost: the rows, and a few whose meaning no row can state.

use super::opaque::timed;
use crate::target::{Form, Processor, Row, Time, Traits};

#[derive(Debug, Clone)]
pub struct Timing {
    pub mnemonic: String,
    pub form: Form,
    pub time: Time,
    /// `None` if the instruction has no row.
    pub row: Option<&'static Row>,
}

impl Timing {
    /// Whether gcnsat's own code can have the instruction.
    pub fn is_selected(&self) -> bool {
        self.row.is_some_and(|row| !row.has(Traits::UNSELECTED))
    }
}

/// One for each mnemonic, in alphabetical order.
pub fn timings(processor: &'static Processor) -> Vec<Timing> {
    let of_row = |row: &'static Row| Timing {
        mnemonic: row.mnemonic.clone(),
        form: row.form,
        time: processor.time(row.rate),
        row: Some(row),
    };
    let mut all: Vec<Timing> = processor.table().rows.iter().map(of_row).collect();
    let of_opaque = |(name, form, rate): (&str, _, _)| Timing {
        mnemonic: name.into(),
        form,
        time: processor.time(rate),
        row: None,
    };
    all.extend(timed(processor).map(of_opaque));
    all.sort_by_key(|timing| (timing.mnemonic.clone(), !timing.is_selected()));
    all.dedup_by(|later, first| later.mnemonic == first.mnemonic);
    all
}
