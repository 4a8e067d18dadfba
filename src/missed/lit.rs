//! A kind as a test in the form of those in `llvm/test/CodeGen/AMDGPU`.

use std::time::Duration;

use super::{Kind, Report};
use crate::check::{Judgement, check_listing};
use crate::syntax::escape;

/// A test that expects the cheaper code, and so fails until `llc` learns the optimisation.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Test {
    /// A module of LLVM IR, with a `RUN` line and `CHECK` lines.
    pub text: String,
    /// What `gcnsat check` says of the expected code: `proved`, `tested`, `undecided` or `wrong`.
    pub verdict: &'static str,
    /// How that code is wrong, if it is. That is a bug in gcnsat or in a rule.
    pub fault: Option<String>,
}

impl Kind {
    /// Writes the example as a test, after trying for so long to prove the code that it expects.
    pub fn test(&self, report: &Report, proof_time: Duration) -> Test {
        let label = format!("missed_{}", self.name.replace('-', "_"));
        let function = self.subject.named(&label);
        let verdict = check_listing(&function, &self.gcnsat.asm, self.subject.processor, Some(proof_time));
        // A colon in a name could make a directive of it.
        let plain = |name: &String| escape(name, |_, letter| letter != ':' && !letter.is_control());
        let rules: Vec<_> = self.rules.iter().map(plain).collect();
        let mut lines = vec![
            format!("RUN: llc {} < %s | FileCheck %s", self.selector.options(self.subject.processor)),
            "XFAIL: *".to_owned(),
            String::new(),
            self.shape.clone(),
            format!(
                "The expected code costs {}. The verdict of `gcnsat check` on it is: {}.",
                self.gcnsat.score,
                verdict.name()
            ),
        ];
        lines.extend((!rules.is_empty()).then(|| format!("It rests on {}.", rules.join(", "))));
        lines.push(format!("The code of {} costs {}.", report.llc, self.llc.score));
        lines.extend(self.llc.asm.lines().map(|line| format!("  {line}")));

        let mut checks = vec![format!("CHECK-LABEL: {label}:"), "CHECK:       ; %bb.0:".to_owned()];
        checks.extend(self.gcnsat.asm.lines().map(|line| format!("CHECK-NEXT:    {line}")));
        checks.push("CHECK-NEXT:    ; return to shader part epilog".to_owned());

        let (header, body) = function.definition().split_once('\n').expect("a function has a body");
        Test {
            text: format!("{}\n{header}\n{}{body}", comments(&lines), comments(&checks)),
            verdict: verdict.name(),
            fault: verdict.reason().filter(|_| matches!(verdict, Judgement::Wrong(_))),
        }
    }
}

fn comments(lines: &[String]) -> String {
    lines.iter().map(|line| format!("; {line}").trim_end().to_owned() + "\n").collect()
}
