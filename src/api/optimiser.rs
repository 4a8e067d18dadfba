//! Running an optimiser.

use super::language::{self, FactFinder};
use super::rule_set::{Rule, RuleSet};
use super::{Dag, Error, Explanation, Graph, Optimised, OptimiserBuilder, RewriteOptions, Rewritten};
use crate::explain::story;
use crate::explain::trace::Trace;
use crate::optimise;

/// Rules and settings. Make one and share it: it optimises any number of DAGs, from any number of threads.
///
/// The default has the built-in rules, and counts cycles on the DAG's own processor, or else on gfx900.
#[derive(Debug)]
pub struct Optimiser(pub(super) optimise::Optimiser);

impl Default for Optimiser {
    fn default() -> Self {
        Self::builder().build()
    }
}

impl Optimiser {
    /// Starts from the defaults.
    pub fn builder() -> OptimiserBuilder {
        OptimiserBuilder::with_rules(RuleSet::built_in()).expect("no built-in rule awaits admission")
    }

    /// The rules that it uses, and then the procedures.
    pub fn rules(&self) -> Vec<Rule<'_>> {
        Rule::all(self.0.rules())
    }

    /// The cheapest code found, after it has been run against the DAG in a simulator.
    pub fn optimise(&self, dag: &Dag) -> Result<Optimised, Error> {
        Ok(Optimised::new(dag, self.0.optimise(&dag.0)?))
    }

    /// The DAG's e-graph once the rules have run.
    pub fn saturate<'g>(&'g self, dag: &'g Dag) -> Result<Graph<'g>, Error> {
        Ok(Graph { optimiser: self, dag, saturated: self.0.saturate(&dag.0)? })
    }

    /// The DAG's e-graph before saturation. It is lowered, and the rules that rest on flags have been applied.
    pub fn import<'g>(&'g self, dag: &'g Dag) -> Result<Graph<'g>, Error> {
        Ok(Graph { optimiser: self, dag, saturated: self.0.saturate_for(&dag.0, None, Some(0))? })
    }

    /// The rules for egg, under the processor and the float mode of an e-graph's analysis.
    ///
    /// There is a rewrite for each rule at each choice of widths, called `name`, `name#2` and so on. It matches
    /// operands that commute in either order, and lowers the nodes that it makes. One more, `commute`, merges nodes
    /// that differ only in such an order. Procedures are not among them.
    pub fn egg_rewrites(&self, analysis: &FactFinder) -> Vec<language::Rewrite> {
        language::rewrites(self.0.rules(), analysis)
    }

    /// Makes a compiler's whole assembly file cheaper, on one thread, as `gcnsat rewrite` does.
    ///
    /// ```
    /// let text = std::fs::read_to_string("examples/sha256.s")?;
    /// let rewritten = gcnsat::Optimiser::default().rewrite(&text)?;
    /// let kernel = &rewritten.functions()[0];
    /// assert!(kernel.after.cycles < kernel.before.cycles);
    /// assert!(rewritten.assembly().contains(".amdhsa_kernel"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn rewrite(&self, assembly: &str) -> Result<Rewritten, Error> {
        self.rewrite_with(assembly, RewriteOptions::default())
    }

    /// The same on more threads, for only some functions, or with a fuller report.
    pub fn rewrite_with(&self, assembly: &str, options: RewriteOptions) -> Result<Rewritten, Error> {
        Rewritten::of(&self.0, assembly, options)
    }

    /// The rewrites that lead from the DAG to its code, and the near misses, as `gcnsat explain` prints them.
    ///
    /// ```
    /// let story = gcnsat::Optimiser::default().explain(&"(add (shl a 20) b)".parse()?)?;
    /// assert!(story.contains("rules/shift-add.rules"));
    /// # Ok::<(), gcnsat::Error>(())
    /// ```
    pub fn explain(&self, dag: &Dag) -> Result<String, Error> {
        self.explain_why_not(dag, &[])
    }

    /// The same, and also where each of these [rules](Self::rules) was tried, and what came of it.
    pub fn explain_why_not(&self, dag: &Dag, rules: &[Rule]) -> Result<String, Error> {
        let number = |rule: &Rule| {
            let own = self.0.rules().names().position(|names| names == rule.names());
            own.ok_or_else(|| Error::UnknownRule(rule.name().to_owned()))
        };
        let numbers = rules.iter().map(number).collect::<Result<Vec<_>, _>>()?;
        Ok(Trace::record(&self.0, &dag.0, |trace| story::explain(trace, &numbers))?)
    }

    /// Says whether two DAGs are equal: with a counterexample, with the rewrites that join them, or that neither was
    /// found. Inputs of one name are the same. Each one's cost is given, and under
    /// [`measure_before`](OptimiserBuilder::measure_before) also its cost as written.
    pub fn explain_equality(&self, first: &Dag, second: &Dag) -> Result<String, Error> {
        story::compare(&self.0, &first.0, &second.0).map_err(|error| match error {
            story::ComparisonError::Optimiser(error) => error.into(),
            misfit => Error::Unsupported(misfit.to_string()),
        })
    }

    /// The DAG's e-graph and its history, as a page of HTML that needs no network.
    #[cfg(feature = "cli")]
    pub fn explore(&self, dag: &Dag) -> Result<String, Error> {
        let page = Trace::record(&self.0, &dag.0, |trace| crate::explain::page::page(trace))?;
        page.map_err(|error| Error::Unsupported(error.to_string()))
    }

    /// What [`explain`](Self::explain) says, as values: each step with its rule, its terms and what was known of them.
    pub fn explanation(&self, dag: &Dag) -> Result<Explanation, Error> {
        Ok(Trace::record(&self.0, &dag.0, |trace| Explanation::of(dag, trace))?)
    }
}
