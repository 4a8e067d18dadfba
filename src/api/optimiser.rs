//! Running an optimiser.

use super::language::{self, FactFinder};
use super::{Dag, Error, Explanation, Graph, Optimised, OptimiserBuilder, Rewritten};
use crate::explain::story;
use crate::explain::trace::Trace;
use crate::optimise;
use crate::rewrite::{self, Detail};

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
        OptimiserBuilder::new()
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
        self.rewrite_in(assembly, Detail::Figures)
    }

    /// The same, with the [changed stretches](crate::FunctionReport::changes) and their rules, which takes longer.
    pub fn rewrite_with_changes(&self, assembly: &str) -> Result<Rewritten, Error> {
        self.rewrite_in(assembly, Detail::Changes)
    }

    fn rewrite_in(&self, assembly: &str, detail: Detail) -> Result<Rewritten, Error> {
        let text = assembly.trim_start_matches('\u{feff}');
        Rewritten::of(rewrite::rewrite(text, &self.0, rewrite::Options { only: &[], detail, threads: 1 }), text)
    }

    /// The rewrites that lead from the DAG to its code, and the near misses, as `gcnsat explain` prints them.
    ///
    /// ```
    /// let story = gcnsat::Optimiser::default().explain(&"(add (shl a 20) b)".parse()?)?;
    /// assert!(story.contains("rules/shift-add.rules"));
    /// # Ok::<(), gcnsat::Error>(())
    /// ```
    pub fn explain(&self, dag: &Dag) -> Result<String, Error> {
        Ok(Trace::record(&self.0, &dag.0, |trace| story::explain(trace, &[]))?)
    }

    /// The same as values: each step with its rule, its terms and what was known of them.
    pub fn explanation(&self, dag: &Dag) -> Result<Explanation, Error> {
        Ok(Trace::record(&self.0, &dag.0, |trace| Explanation::of(dag, trace, &[]))?)
    }
}
