//! Reads what generations changed about rows. A change is
//!
//! ```text
//! (MNEMONIC OPTION...)
//! ```
//!
//! `:has` and `:lacks` choose the processors. On those, each row of that mnemonic is `:named` anew, gets another
//! `:form`, or gains [`Traits`].

use rustc_hash::FxHashMap;

use super::read::Options;
use super::{Form, Row, Traits};
use crate::pattern::for_each_member;
use crate::syntax::{Diagnostic, Forms};
use crate::target::{Features, Processor};

#[derive(Default)]
struct Change {
    name: Option<String>,
    form: Option<Form>,
    traits: Traits,
}

pub(super) fn apply(text: &str, processor: &Processor, rows: &mut [Row]) -> Result<(), Diagnostic> {
    let mut changes = FxHashMap::<String, Change>::default();
    for tree in Forms::new(text) {
        for_each_member(tree?.root(), &mut |form, scope| {
            let members: Vec<_> = form.members().collect();
            let [mnemonic, options @ ..] = &members[..] else {
                return Err(form.error("expected `(MNEMONIC OPTION...)`"));
            };
            let options = Options { scope, options };
            if options.guard()?.admits_features(processor.features) {
                let change = changes.entry(scope.word(*mnemonic)?.into_owned()).or_default();
                change.name = options.word(":named")?.or(change.name.take());
                change.form = options.word(":form")?.or(change.form);
                change.traits |= options.traits(&["named", "form"])?;
            }
            Ok(())
        })?;
    }
    for row in rows {
        if let Some(change) = changes.get(&row.mnemonic) {
            change.name.iter().for_each(|name| row.mnemonic.clone_from(name));
            row.form = change.form.unwrap_or(row.form);
            row.traits |= change.traits;
        }
        row.traits |= implied_traits(row, processor);
        if processor.has(Features::GFX12) {
            // Its minimum and maximum take a signalling NaN as they do a quiet one.
            row.traits -= Traits::QUIET;
        }
    }
    Ok(())
}

/// What a feature changes about all rows of a kind.
fn implied_traits(row: &Row, processor: &Processor) -> Traits {
    let is_vector = !row.form.is_scalar() && !row.has(Traits::SCALAR_OPERANDS);
    let is_plain_vector = is_vector && !matches!(row.form, Form::Vop3p | Form::Mix | Form::Ds);
    let has_half = row.operands.iter().chain([&row.result]).any(|kind| kind.stored_width() == 16);
    let mut traits = Traits::empty();
    traits.set(Traits::KEEPS_HIGH, processor.has(Features::GFX10) && is_vector && row.result.width() == 16);
    traits.set(Traits::NUMBERS_HALVES, processor.has(Features::GFX11) && is_plain_vector && has_half);
    traits.set(Traits::NAMES_HALVES | Traits::OP_SEL, processor.has(Features::TRUE16) && is_plain_vector && has_half);
    traits.set(Traits::WAVE32, processor.has(Features::WAVE32));
    traits.set(Traits::NO_SDWA, !processor.has(Features::SDWA));
    traits
}
