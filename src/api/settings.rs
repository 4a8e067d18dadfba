//! Setting up an optimiser.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egg::Id;

use super::extractor::Checked;
use super::rule_set::{Admission, RuleSet};
use super::{CostModel, Error, Extractor, Node, Optimiser, Workspace};
use crate::cost::Objective;
use crate::optimise::{self, Effort, Method, Options};
use crate::rules::{AddedProcedure, Host};
use crate::target::Processor;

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
    rules: RuleSet,
    options: Options,
    admission: Admission,
}

impl OptimiserBuilder {
    /// Starts from these rules, in place of the built-in ones. It fails if one is not admitted and cannot be proved.
    pub fn with_rules(mut rules: RuleSet) -> Result<Self, Error> {
        let admission = Admission::default();
        rules.admit_all(&admission)?;
        Ok(Self { rules, options: Options::default(), admission })
    }

    /// Compiles for this processor, named as for `llc -mcpu`, whichever one a DAG names.
    pub fn processor(mut self, name: &str) -> Result<Self, Error> {
        self.options.processor = Some(Processor::named(name).ok_or_else(|| Error::UnknownProcessor(name.into()))?);
        Ok(self)
    }

    /// Sets the lanes in a wave, for DAGs that do not say. `None` is the processor's usual number.
    pub fn wave_size(mut self, lanes: impl Into<Option<u8>>) -> Self {
        self.options.wave_size = lanes.into();
        self
    }

    /// Sets how long to look for cheaper code.
    pub fn effort(mut self, effort: Effort) -> Self {
        self.options.effort = effort;
        self
    }

    /// Stops saturating after so many iterations. `None` leaves that to the effort.
    pub fn iteration_limit(mut self, iterations: impl Into<Option<usize>>) -> Self {
        self.options.iteration_limit = iterations.into();
        self
    }

    /// Stops saturating at so many e-nodes. `None` leaves that to the effort.
    pub fn node_limit(mut self, nodes: impl Into<Option<usize>>) -> Self {
        self.options.node_limit = nodes.into();
        self
    }

    /// Also costs each input with no combine applied, for [`Optimised::cost_before`](crate::Optimised::cost_before).
    pub fn measure_before(mut self) -> Self {
        self.options.measure_before = true;
        self
    }

    /// Returns code without running it against its input, as when looking into a failed check.
    pub fn skip_check(mut self) -> Self {
        self.options.skip_check = true;
        self
    }

    /// Lets the [`rules`](Self::rules) that are added after this be used where they are tested but not proved.
    pub fn trust_rules(mut self) -> Self {
        self.admission.trusts = true;
        self
    }

    /// Keeps the proofs of the [`rules`](Self::rules) that are added after this in a folder, for later runs.
    pub fn proof_cache(mut self, folder: impl Into<PathBuf>) -> Self {
        self.admission.proof_cache = Some(folder.into());
        self
    }

    /// Adds the rules in the text of a rule file, as a group. Each is tested and proved first.
    pub fn rules(mut self, group: &str, text: &str) -> Result<Self, Error> {
        if let Some(error) = self.rules.add(&format!("{group}.rules"), text).into_iter().next() {
            return Err(error.into());
        }
        self.rules.admit_all(&self.admission)?;
        Ok(self)
    }

    /// Adds a rewrite that is written in Rust. It is given each operation in each iteration, and may return a class
    /// that equals it.
    ///
    /// Unlike a rule, it is not proved. Code that rests on it is still run against its input, and
    /// [proved](Self::prove) if that is asked for, so a false equality that either finds gives [`Error::Unsound`].
    /// It is in the group `added-procedures`. [The manual](crate#a-rewrite-in-rust) has an example.
    pub fn procedure(
        mut self,
        name: &str,
        propose: impl Fn(&mut Workspace, Node) -> Option<Id> + Send + Sync + 'static,
    ) -> Self {
        let propose = move |host: &mut dyn Host, node: &crate::ir::Node| propose(&mut Workspace(host), Node::of(*node));
        self.rules.rules.add_procedure(AddedProcedure { name: name.to_owned(), propose: Arc::new(propose) });
        self
    }

    /// Switches off the rule or the group with this name.
    pub fn disable(mut self, name: &str) -> Result<Self, Error> {
        if !self.rules.rules().iter().any(|rule| rule.names().contains(&name) && rule.can_be_disabled()) {
            return Err(Error::UnknownRule(name.into()));
        }
        self.rules.disable(|names| names.contains(&name));
        Ok(self)
    }

    /// Tries for so long to prove each DAG's code for all inputs. [`is_proved`](crate::Optimised::is_proved) says what came of it.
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
    pub fn objective(self, objective: Objective) -> Self {
        self.cost(objective.into())
    }

    /// Minimises a model, which may have [a function of the caller's](CostModel::with_cycles).
    pub fn cost(mut self, model: CostModel) -> Self {
        self.options.cost = model.0;
        self
    }

    /// Minimises the cost that the text of a cost file describes.
    ///
    /// ```
    /// let optimiser = gcnsat::Optimiser::builder().cost_model("[instructions]\nv_lshl_add_u32 = 9")?.build();
    /// assert!(!optimiser.optimise(&"(add (shl a 20) b)".parse()?)?.assembly().contains("v_lshl_add_u32"));
    /// # Ok::<(), gcnsat::Error>(())
    /// ```
    pub fn cost_model(self, toml: &str) -> Result<Self, Error> {
        Ok(self.cost(CostModel::read("<cost model>", toml)?))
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
        Optimiser(optimise::Optimiser::new(self.rules.rules, self.options))
    }
}
