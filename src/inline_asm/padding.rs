//! The waits that keep a statement safe among instructions that are not known.

use crate::emit::Issue;
use crate::target::{Features, Form, Placed, Processor, Rate};

pub fn waits_around(code: &[Placed], processor: &Processor) -> [Issue; 2] {
    if processor.has(Features::FORWARDING_HAZARDS) {
        return [Issue::AfterNops(3); 2];
    }
    [is_vector, is_transcendental].map(|is_exposed: fn(&Placed) -> bool| {
        let waits = processor.has(Features::TRANSCENDENTAL_HAZARD) && code.iter().any(is_exposed);
        if waits { Issue::AfterVectorResults } else { Issue::InTurn }
    })
}

fn is_vector(placed: &Placed) -> bool {
    !placed.inst.row.form.is_scalar() && placed.inst.row.form != Form::Ds
}

fn is_transcendental(placed: &Placed) -> bool {
    matches!(placed.inst.row.rate, Rate::Transcendental | Rate::DoubleTranscendental)
}
