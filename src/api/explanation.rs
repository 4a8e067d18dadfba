//! Why the code is what it is.

use std::fmt;

use egg::{Id, RecExpr};

use super::{Dag, Facts, Node, Optimised};
use crate::explain::story;
use crate::explain::trace::{self, Trace};

/// The rewrites that lead from a DAG to its code. It is displayed as `gcnsat explain` prints it.
///
/// ```
/// use gcnsat::{Cause, Optimiser};
///
/// let explanation = Optimiser::default().explanation(&"(add (shl a 20) b)".parse()?)?;
/// let step = &explanation.steps()[0];
/// assert!(matches!(&step.cause, Cause::Rule { group, .. } if group == "shift-add"));
/// assert_eq!(explanation.term(step.after).to_string(), "(lshl_add $0 20 $1)");
/// # Ok::<(), gcnsat::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Explanation {
    text: String,
    code: Optimised,
    terms: RecExpr<Node>,
    steps: Vec<Step>,
}

/// One term equals another; or, where a rule rests on the source's flags, may be replaced by it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// What made the step.
    pub cause: Cause,
    /// The iteration of saturation, where 0 is the import.
    pub iteration: usize,
    /// The term that was found, among [`Explanation::terms`].
    pub before: Id,
    /// The term that it became.
    pub after: Id,
    /// Each variable of a rule: its name, its term, and what was known of that.
    pub bindings: Vec<(String, Id, Facts)>,
}

/// What made a [`Step`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// A rule or a procedure.
    Rule {
        /// Its name.
        name: String,
        /// Its group.
        group: String,
    },
    /// The analyses knew every bit.
    KnownBits,
    /// The e-graph needs no rule to see through `x + 0`, half of a pair, and the like.
    Shortcut,
}

impl Explanation {
    pub(super) fn of(dag: &Dag, trace: &mut Trace) -> Self {
        let text = story::explain(trace, &[]);
        let steps = trace.used.iter().map(|&step| Step::of(trace, &trace.history.steps[step])).collect();
        let terms = trace.history.terms.nodes().iter().copied().map(Node::of).collect();
        Self { text, code: Optimised::new(dag, trace.optimised.clone()), terms, steps }
    }

    /// The steps that the code rests on, in the order that they were made.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Every term of the run, each after its operands.
    pub fn terms(&self) -> &RecExpr<Node> {
        &self.terms
    }

    /// One of those terms, with only what it reads.
    pub fn term(&self, id: Id) -> RecExpr<Node> {
        egg::Language::build_recexpr(&self.terms[id], |operand| self.terms[operand])
    }

    /// The code, which is that of [`Optimiser::optimise`](crate::Optimiser::optimise).
    pub fn code(&self) -> &Optimised {
        &self.code
    }
}

impl Step {
    fn of(trace: &Trace, step: &trace::Step) -> Self {
        let rules = trace.history.rules;
        let cause = match step.cause {
            trace::Cause::Rewrite(number) => {
                let [name, group] = rules.rewrite(number).names().map(str::to_owned);
                Cause::Rule { name, group }
            }
            trace::Cause::KnownBits => Cause::KnownBits,
            trace::Cause::Shortcut => Cause::Shortcut,
        };
        let mut bindings = Vec::new();
        if let (Some(number), Some(site)) = (step.rewrite(), step.site) {
            let bound = rules[number].variables.iter().zip(&step.variables).zip(&site.variables);
            bindings
                .extend(bound.map(|((variable, &term), &(_, facts))| (variable.name.to_string(), term, Facts(facts))));
        }
        Self { cause, iteration: step.iteration, before: step.left, after: step.right, bindings }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}
