//! Every instruction that has a cost: the rows, and those that only other compilers use.

use smallvec::SmallVec;

use super::{Form, Row};
use crate::pattern::{Scope, for_each_member};
use crate::syntax::{self, Diagnostic, Forms};
use crate::target::{Guard, Processor, Time};

const UNSELECTED: &str = include_str!("unselected.table");

#[derive(Debug, Clone)]
pub struct Timing {
    pub mnemonic: String,
    pub form: Form,
    pub time: Time,
    /// `None` if gcnsat never selects the instruction.
    pub row: Option<&'static Row>,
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
    let read = Forms::new(UNSELECTED).try_for_each(|tree| {
        for_each_member(tree?.root(), &mut |form, scope| {
            all.extend(unselected(form, scope, processor)?);
            Ok(())
        })
    });
    if let Err(error) = read {
        panic!("{}", error.render("the instruction table", UNSELECTED));
    }
    all.sort_by(|a, b| a.mnemonic.cmp(&b.mnemonic));
    all.dedup_by(|later, first| later.mnemonic == first.mnemonic);
    all
}

fn unselected<'t>(
    form: syntax::Form<'t>,
    scope: &Scope<'t>,
    processor: &Processor,
) -> Result<Option<Timing>, Diagnostic> {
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
