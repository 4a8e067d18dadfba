//! Reads the table's text. A row is
//!
//! ```text
//! (MNEMONIC FORM RATE (RESULT OPERAND...) MEANING OPTION...)
//! ```
//!
//! with a [`Form`], a [`Rate`], and a [`Kind`] for the result and each operand. The meaning is a term of the rule
//! language in which `?a`, `?b` and `?c` are the operands. Options are the [`Traits`], and:
//!
//! - `:has FEATURE` and `:lacks FEATURE` limit the row to some processors, and `:flushing` to modes without denormals;
//! - `:also (TERM OPERAND...)` is another term that the instruction computes, by default from `?a ?b ?c`;
//! - `:flag TERM`, `:role ROLE`, `:tied ?x`, `:literal ?x` and `:shrinks MNEMONIC` fill the [`Row`] fields of those names.

use std::str::FromStr;

use smallvec::SmallVec;

use super::{Form, Row, Traits, Use};
use crate::ir::Id;
use crate::pattern::{Draft, Macros, Scope, for_each_member};
use crate::syntax::{self, Diagnostic, Forms};
use crate::target::{Guard, Kind, Processor, Rate};

const OPERANDS: [&str; 3] = ["?a", "?b", "?c"];

pub(super) fn rows(text: &str, processor: &Processor, rows: &mut Vec<Row>) -> Result<(), Diagnostic> {
    let macros = Macros::over_prelude();
    Forms::new(text).try_for_each(|tree| {
        for_each_member(tree?.root(), &mut |form, scope| {
            let row = Reader { scope, macros: &macros }.row(form, processor, rows)?;
            if let Some(longer) = row.as_ref().and_then(|row| row.shrinks) {
                rows[longer].shrinks_to = Some(rows.len());
            }
            rows.extend(row);
            Ok(())
        })
    })
}

struct Reader<'r, 't> {
    scope: &'r Scope<'t>,
    macros: &'r Macros,
}

impl<'t> Reader<'_, 't> {
    fn word<T: FromStr>(&self, form: syntax::Form<'t>) -> Result<T, Diagnostic> {
        self.scope.word(form)?.parse().map_err(|_| form.error("unknown word"))
    }

    /// `None` if the processor lacks the instruction.
    fn row(&self, form: syntax::Form<'t>, processor: &Processor, earlier: &[Row]) -> Result<Option<Row>, Diagnostic> {
        let members: SmallVec<[_; 16]> = form.members().collect();
        let [mnemonic, encoding, rate, kinds, meaning, options @ ..] = &members[..] else {
            return Err(form.error("expected `(MNEMONIC FORM RATE (RESULT OPERAND...) MEANING OPTION...)`"));
        };
        let values =
            |key: &'static str| options.windows(2).filter(move |pair| pair[0].text() == key).map(|pair| pair[1]);
        let features =
            |key| values(key).map(|value| Guard::feature(&self.scope.word(value)?, value)).collect::<Result<_, _>>();
        let mut guard = Guard { has: features(":has")?, lacks: features(":lacks")?, ..Guard::default() };
        if !guard.admits_features(processor.features) {
            return Ok(None);
        }

        let mut traits = Traits::empty();
        for option in options {
            match option.text().strip_prefix(':') {
                None | Some("has" | "lacks" | "also" | "flag" | "role" | "tied" | "literal" | "shrinks") => {}
                Some("flushing") => [16, 32].into_iter().for_each(|width| guard.require_flushing(width, true)),
                Some(name) => {
                    let known = Traits::from_name(&name.to_ascii_uppercase().replace('-', "_"));
                    traits |= known.ok_or_else(|| option.error("unknown option"))?;
                }
            }
        }
        let mut operands: SmallVec<[Kind; 3]> =
            kinds.members().map(|kind| self.word(kind)).collect::<Result<_, _>>()?;
        let result = operands.remove(0);
        let operand = |key| values(key).next().and_then(|value| OPERANDS.iter().position(|name| *name == value.text()));
        let shrunk = |value: syntax::Form<'t>| {
            let mnemonic = self.scope.word(value)?;
            earlier
                .iter()
                .position(|row| row.mnemonic == mnemonic)
                .ok_or_else(|| value.error("no earlier row has this name"))
        };

        let (mut draft, variables) = self.draft(form, operands.len())?;
        variables.iter().zip(&operands).for_each(|(&variable, kind)| draft.restrict(variable, [kind.width()]));
        let term = draft.read(*meaning, self.scope, self.macros)?;
        draft.restrict(term, [result.width()]);
        let flag = values(":flag").next().map(|flag| draft.read(flag, self.scope, self.macros)).transpose()?;
        Ok(Some(Row {
            number: earlier.len(),
            mnemonic: self.scope.word(*mnemonic)?.into_owned(),
            form: self.word::<Form>(*encoding)?,
            cycles: processor.cycles(self.word::<Rate>(*rate)?),
            also: values(":also").map(|also| self.also(also, &operands)).collect::<Result<_, _>>()?,
            result,
            operands,
            meaning: instance(&draft, term, variables, *meaning)?,
            flag,
            traits,
            guard,
            role: values(":role").next().map(|role| self.word(role)).transpose()?,
            tied: operand(":tied"),
            literal: operand(":literal"),
            shrinks: values(":shrinks").next().map(shrunk).transpose()?,
            shrinks_to: None,
        }))
    }

    fn draft(&self, place: syntax::Form, arity: usize) -> Result<(Draft, SmallVec<[Id; 3]>), Diagnostic> {
        let mut draft = Draft::default();
        let variables = OPERANDS[..arity].iter().map(|name| draft.declare(name, place)).collect::<Result<_, _>>()?;
        draft.close();
        Ok((draft, variables))
    }

    fn also(&self, form: syntax::Form<'t>, kinds: &[Kind]) -> Result<Use, Diagnostic> {
        let (mut draft, mut operands) = self.draft(form, kinds.len())?;
        let mut members = form.members();
        let term = draft.read(members.next().unwrap_or(form), self.scope, self.macros)?;
        for ((operand, member), kind) in operands.iter_mut().zip(members).zip(kinds) {
            *operand = draft.read(member, self.scope, self.macros)?;
            if !member.text().contains('?') {
                draft.restrict(*operand, [kind.width()]);
            }
        }
        instance(&draft, term, operands, form)
    }
}

fn instance(draft: &Draft, term: Id, operands: SmallVec<[Id; 3]>, place: syntax::Form) -> Result<Use, Diagnostic> {
    let pattern =
        draft.first_instance().ok_or_else(|| place.error("no choice of widths makes this term well typed"))?;
    Ok(Use { pattern, term, operands })
}
