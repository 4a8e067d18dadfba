//! Every instruction that has a cost: the rows, and a few whose meaning no row can state.

use smallvec::SmallVec;

use super::{Form, Row, Traits};
use crate::pattern::{Scope, for_each_member};
use crate::syntax::{self, Diagnostic, Forms};
use crate::target::{Guard, Processor, Time};

const OPAQUE: &str = include_str!("opaque.table");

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
    let read = Forms::new(OPAQUE).try_for_each(|tree| {
        for_each_member(tree?.root(), &mut |form, scope| {
            all.extend(opaque(form, scope, processor)?);
            Ok(())
        })
    });
    if let Err(error) = read {
        panic!("{}", error.render("the instruction table", OPAQUE));
    }
    all.sort_by_key(|timing| (timing.mnemonic.clone(), !timing.is_selected()));
    all.dedup_by(|later, first| later.mnemonic == first.mnemonic);
    all
}

fn opaque<'t>(form: syntax::Form<'t>, scope: &Scope<'t>, processor: &Processor) -> Result<Option<Timing>, Diagnostic> {
    let members: SmallVec<[_; 8]> = form.members().collect();
    let [mnemonic, encoding, rate, options @ ..] = &members[..] else {
        return Err(form.error("expected `(MNEMONIC FORM RATE OPTION...)`"));
    };
    for option in options.chunks_exact(2) {
        if processor.has(Guard::feature(&scope.word(option[1])?, option[1])?) != (option[0].text() == ":has") {
            return Ok(None);
        }
    }
    Ok(Some(Timing {
        mnemonic: scope.word(*mnemonic)?.into_owned(),
        form: scope.word(*encoding)?.parse().map_err(|_| encoding.error("unknown form"))?,
        time: processor.time(scope.word(*rate)?.parse().map_err(|_| rate.error("unknown rate"))?),
        row: None,
    }))
}
