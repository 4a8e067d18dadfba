//! Setting up an optimiser, running it, and reading what it gives.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::extractor::Checked;
use super::{Dag, Error, Extractor, Rewritten, TextError};
use crate::cost::{CostModel, Objective};
use crate::emit::Cost;
use crate::explain::story;
use crate::explain::trace::Trace;
use crate::optimise::{self, Effort, Method, Options};
use crate::report;
use crate::rewrite::{self, Detail};
use crate::rules::{RuleFile, Rules};
use crate::target::Processor;
use crate::verify::output::Assurance;
use crate::verify::proof::{Admission, Cache, Refusal};

/// Rules and settings. Make one and share it: it optimises any number of DAGs, from any number of threads.
///
/// The default has the built-in rules, and counts cycles on the DAG's own processor, or else on gfx900.
#[derive(Debug)]
pub struct Optimiser(optimise::Optimiser);

impl Default for Optimiser {
    fn default() -> Self {
        Self::builder().build()
    }
}

impl Optimiser {
    /// Starts from the defaults.
    pub fn builder() -> OptimiserBuilder {
        OptimiserBuilder { rules: Rules::built_in(), options: Options::default(), admission: Admission::default() }
    }

    /// The cheapest code found, after it has been run against the DAG in a simulator.
    pub fn optimise(&self, dag: &Dag) -> Result<Optimised, Error> {
        let optimised = self.0.optimise(&dag.0)?;
        Ok(Optimised {
            assembly: report::assembly(&dag.0, &optimised),
            cost: optimised.after,
            score: optimised.score.value(),
            is_optimal: optimised.extraction.optimal,
            is_proved: optimised.assurance == Some(Assurance::Proved),
        })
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
}

/// The settings of an [`Optimiser`].
///
/// ```
/// use gcnsat::{Error, Optimiser};
///
/// let optimiser = Optimiser::builder().processor("gfx1030")?.disable("shift-add")?.build();
/// assert_eq!(optimiser.optimise(&"(add (shl a 20) b)".parse()?)?.cost().instructions, 2);
///
/// let refused = Optimiser::builder().rules("mine", "(rule halve (sdiv ?x 2) (ashr ?x 1))");
/// assert!(matches!(refused, Err(Error::FaultyRule { .. })));
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct OptimiserBuilder {
    rules: Rules,
    options: Options,
    admission: Admission,
}

impl OptimiserBuilder {
    /// Compiles for this processor, named as for `llc -mcpu`, whichever one a DAG names.
    pub fn processor(mut self, name: &str) -> Result<Self, Error> {
        self.options.processor = Some(Processor::named(name).ok_or_else(|| Error::UnknownProcessor(name.into()))?);
        Ok(self)
    }

    /// Sets how long to look for cheaper code.
    pub fn effort(mut self, effort: Effort) -> Self {
        self.options.effort = effort;
        self
    }

    /// Lets the [`rules`](Self::rules) that are added after this be used where they are tested but not proved.
    pub fn trust_rules(mut self) -> Self {
        self.admission.trusts = true;
        self
    }

    /// Keeps the proofs of the [`rules`](Self::rules) that are added after this in a folder, for later runs.
    pub fn proof_cache(mut self, folder: impl Into<PathBuf>) -> Self {
        self.admission.cache = Cache(Some(folder.into()));
        self
    }

    /// Adds the rules in the text of a rule file, as a group. Each is tested and proved first.
    pub fn rules(mut self, group: &str, text: &str) -> Result<Self, Error> {
        let file = RuleFile::new(format!("{group}.rules"), text.to_owned());
        if let Some(error) = self.rules.read(&file).into_iter().next() {
            return Err(TextError::new(error, &file.path, text).into());
        }
        let refused = self.admission.admit(&mut self.rules, |rule| Arc::ptr_eq(&rule.file, &file));
        let Some((rule, refusal)) = refused.into_iter().next() else { return Ok(self) };
        let mut fault = refusal.to_string();
        if let Refusal::Undecided(_, Some(error)) = &refusal {
            fault += &format!("\nnote: {error}");
        }
        if refusal.is_for_want_of_proof() {
            fault += "\nhelp: `trust_rules` uses the rule without a proof";
        }
        Err(Error::FaultyRule { name: rule.name, fault })
    }

    /// Switches off the rule or the group with this name.
    pub fn disable(mut self, name: &str) -> Result<Self, Error> {
        if !self.rules.rewrites().any(|rewrite| rewrite.names().contains(&name) && rewrite.can_be_disabled()) {
            return Err(Error::UnknownRule(name.into()));
        }
        self.rules.disable(|names| names.contains(&name));
        Ok(self)
    }

    /// Tries for so long to prove each DAG's code for all inputs. [`Optimised::is_proved`] says what came of it.
    ///
    /// ```
    /// let optimiser = gcnsat::Optimiser::builder().prove(std::time::Duration::from_secs(60)).build();
    /// assert!(optimiser.optimise(&"(xor (and a b) (and (xor a -1) c))".parse()?)?.is_proved());
    /// # Ok::<(), gcnsat::Error>(())
    /// ```
    pub fn prove(mut self, time: Duration) -> Self {
        self.options.proof_time = Some(time);
        self
    }

    /// Minimises one of the built-in measures.
    pub fn objective(mut self, objective: Objective) -> Self {
        self.options.cost = objective.into();
        self
    }

    /// Minimises the cost that the text of a cost file describes.
    ///
    /// ```
    /// let optimiser = gcnsat::Optimiser::builder().cost_model("[instructions]\nv_lshl_add_u32 = 9")?.build();
    /// assert!(!optimiser.optimise(&"(add (shl a 20) b)".parse()?)?.assembly().contains("v_lshl_add_u32"));
    /// # Ok::<(), gcnsat::Error>(())
    /// ```
    pub fn cost_model(mut self, toml: &str) -> Result<Self, Error> {
        const NAME: &str = "<cost model>";
        self.options.cost = CostModel::read(NAME, toml).map_err(|error| TextError::new(error, NAME, toml))?;
        Ok(self)
    }

    /// Extracts with one of the built-in methods, in place of the effort's.
    pub fn method(mut self, method: Method) -> Self {
        (self.options.extractor, self.options.own_extractor) = (Some(method), None);
        self
    }

    /// Extracts with the caller's own code.
    pub fn extractor(mut self, extractor: impl Extractor + 'static) -> Self {
        self.options.own_extractor = Some(optimise::OwnExtractor(Arc::new(Checked(extractor))));
        self
    }

    /// Compiles the rules for matching.
    pub fn build(self) -> Optimiser {
        Optimiser(optimise::Optimiser::new(self.rules, self.options))
    }
}

/// The code for one DAG.
#[derive(Debug, Clone)]
pub struct Optimised {
    assembly: String,
    cost: Cost,
    score: f64,
    is_optimal: bool,
    is_proved: bool,
}

impl Optimised {
    /// The code under a label, with registers allocated, as `gcnsat opt` prints it.
    pub fn assembly(&self) -> &str {
        &self.assembly
    }

    /// The counts by the processor's table, whatever the cost model.
    pub fn cost(&self) -> Cost {
        self.cost
    }

    /// The cost under the cost model.
    pub fn score(&self) -> f64 {
        self.score
    }

    /// Whether the code is proved right for all inputs, as [`OptimiserBuilder::prove`] asks. If not, it is tested.
    pub fn is_proved(&self) -> bool {
        self.is_proved
    }

    /// Whether [`Method::Exact`] proved that the e-graph holds no cheaper code.
    pub fn is_optimal(&self) -> bool {
        self.is_optimal
    }
}
