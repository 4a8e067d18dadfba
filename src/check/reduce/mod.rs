//! Shrinks a function that `llc` compiles wrongly to a test for a bug report.
//!
//! It works on the text of the IR, since a fault often needs vectors or flags that a DAG does not keep as they were.

mod outline;
mod types;

use std::io;
use std::mem::discriminant;

use self::outline::ReducedFunction;
use super::{CheckedListing, Compiler, Judgement};
use crate::compare::llc::LlcFunction;
use crate::write::llvm_identifier;

/// How many candidates one run of `llc` compiles, and how many are compiled for one function in all.
const CANDIDATES_A_RUN: usize = 48;
const MAX_CANDIDATES: usize = 5000;
/// A function of more instructions is left as it is: there are several candidates for each, and each is as long.
const MAX_INSTRUCTIONS: usize = 1000;

/// The smallest wrong function that was found.
#[derive(Debug, Clone)]
pub struct Reduced {
    function: LlcFunction,
    pub finding: CheckedListing,
}

/// `finding` is the function's own. The test that comes of it has this name.
pub fn reduce(
    compiler: &Compiler,
    function: &LlcFunction,
    finding: &CheckedListing,
    name: &str,
) -> io::Result<Reduced> {
    let whole = Reduced { function: function.clone(), finding: finding.clone() };
    let outline = ReducedFunction::read(function.definition()).filter(|outline| outline.size().0 <= MAX_INSTRUCTIONS);
    let Some(mut best) = outline else { return Ok(whole) };
    let mut budget = MAX_CANDIDATES;
    'shrinking: loop {
        let mut candidates = best.simpler();
        candidates.truncate(budget);
        for group in candidates.chunks(CANDIDATES_A_RUN) {
            budget -= group.len();
            let numbered =
                group.iter().enumerate().map(|(number, outline)| named(function, outline, &format!("f{number}")));
            let functions: Vec<_> = numbered.collect();
            let findings = compiler.check(&functions.iter().collect::<Vec<_>>())?;
            if let Some(number) = findings.iter().position(|found| is_alike(found, finding)) {
                best = group[number].clone();
                continue 'shrinking;
            }
        }
        break;
    }
    let declared = named(function, &best, name);
    for function in [declared.clone().without_declared_intrinsics(), declared] {
        if let Some(finding) = compiler.check(&[&function])?.pop().filter(|found| is_alike(found, finding)) {
            return Ok(Reduced { function, finding });
        }
    }
    Ok(whole)
}

fn named(original: &LlcFunction, outline: &ReducedFunction, name: &str) -> LlcFunction {
    original.with_definition(name.to_owned(), outline.definition(&llvm_identifier(name)))
}

/// A wrong value must not be traded for a broken rule, which is another fault.
fn is_alike(one: &CheckedListing, other: &CheckedListing) -> bool {
    matches!((&one.verdict, &other.verdict), (Judgement::Wrong(one), Judgement::Wrong(other)) if discriminant(one) == discriminant(other))
}

impl Reduced {
    /// A module, whose comments give the command, the fault and the code.
    pub fn test(&self, compiler: &Compiler) -> String {
        let mut test = format!("; RUN: llc {} < %s\n", compiler.selector.options(compiler.processor));
        let verdict = self.finding.verdict.to_string();
        for line in [&compiler.llc.version, &verdict].into_iter().flat_map(|text| text.lines()) {
            test += &format!("; {line}\n");
        }
        for (number, line) in (1..).zip(self.finding.listing.lines()) {
            test += &format!("; {number:>3}  {}\n", line.trim());
        }
        test + self.function.module().trim_end() + "\n"
    }
}
