//! One DAG's e-graph, between saturation and selection.

use egg::Id;

use super::language::{self, EGraph};
use super::{Dag, Error, Facts, Optimised, Optimiser};
#[cfg(feature = "cli")]
use crate::compare::exchange;
use crate::optimise::Saturated;
use crate::saturate::Saturation;

/// A DAG's e-graph, from [`Optimiser::import`] or [`Optimiser::saturate`].
///
/// It can go to egg and come back, so that egg's [`Runner`](egg::Runner) does the rewriting and the code is still
/// selected and checked here.
///
/// ```
/// use gcnsat::{Optimiser, egg::Runner};
///
/// let (optimiser, dag) = (Optimiser::default(), "(add (shl a 20) b)".parse()?);
/// let mut graph = optimiser.import(&dag)?;
/// let (egraph, _) = graph.to_egg();
/// let rewrites = optimiser.egg_rewrites(&egraph.analysis);
/// let runner = Runner::default().with_egraph(egraph).with_iter_limit(4).run(&rewrites);
/// graph.absorb(&runner.egraph)?;
/// assert!(graph.extract()?.assembly().contains("v_lshl_add_u32"));
/// # Ok::<(), gcnsat::Error>(())
/// ```
pub struct Graph<'g> {
    pub(super) optimiser: &'g Optimiser,
    pub(super) dag: &'g Dag,
    pub(super) saturated: Saturated<'g>,
}

impl Graph<'_> {
    /// How saturation went.
    pub fn saturation(&self) -> Saturation {
        self.saturated.saturation
    }

    /// What is known of each register of the results.
    pub fn result_facts(&self) -> Vec<Facts> {
        let Saturated { imported, graph, view, .. } = &self.saturated;
        imported.roots.iter().map(|root| Facts(view.facts(graph.find(root.class)))).collect()
    }

    /// A copy as egg's e-graph, and its roots: a class for each register of the results, and then for each access to LDS.
    pub fn to_egg(&self) -> (EGraph, Vec<Id>) {
        let Saturated { imported, graph, view, .. } = &self.saturated;
        language::export(graph, view, &imported.root_classes(graph))
    }

    /// Adds the terms and equalities of an e-graph that started as [this one's copy](Self::to_egg).
    ///
    /// Terms that are ill typed, or that read an input which the DAG lacks, are left out. A false equality gives
    /// [`Error::Unsound`], either here or when the code fails its check.
    pub fn absorb(&mut self, egraph: &EGraph) -> Result<(), Error> {
        if egraph.analysis.is_contradicted() {
            return Err(crate::optimise::Error::Contradiction.into());
        }
        Ok(self.saturated.extend(|graph| language::absorb(graph, egraph))?)
    }

    /// The e-graph as one line of JSON, in the format that extraction-gym and the e-graph visualiser read.
    #[cfg(feature = "cli")]
    pub fn to_json(&self) -> String {
        json_line(&exchange::egraph(&self.saturated))
    }

    /// The instructions that can compute it, with their costs, in the same format. This is what the extractors see.
    #[cfg(feature = "cli")]
    pub fn cover_graph_json(&self) -> String {
        json_line(&exchange::cover_graph(&self.saturated.select(0)))
    }

    /// Selects, extracts and checks code, as [`Optimiser::optimise`] does after saturation.
    pub fn extract(&self) -> Result<Optimised, Error> {
        Ok(Optimised::new(self.dag, self.saturated.select(0).extract(self.optimiser.0.method())?))
    }
}

#[cfg(feature = "cli")]
fn json_line(graph: &egraph_serialize::EGraph) -> String {
    serde_json::to_string(graph).expect("a graph has only strings and numbers") + "\n"
}
