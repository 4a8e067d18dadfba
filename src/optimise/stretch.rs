//! The middle of the pipeline, for a DAG that is lifted from code and goes back among other code.

use super::stages::choose;
use super::{Error, Optimiser};
use crate::cost::Prices;
use crate::egraph::{Graph, Journal, Value, View};
use crate::extract::{Cover, Extractor};
use crate::ir::{Dag, Id};
use crate::lower::import_stretch;
use crate::saturate::saturate;
use crate::select::{Key, Selection, select};
use crate::target::{Bank, Processor};

/// A saturated e-graph and its cover graph, whose prices the caller may still change.
pub struct Stretch<'s> {
    optimiser: &'s Optimiser,
    processor: &'static Processor,
    pub graph: Graph<'s>,
    pub selection: Selection,
    /// By node of the DAG, if a result depends on it.
    values: Vec<Option<Value>>,
}

impl Optimiser {
    /// Each input and each result is one register, lane mask or SCC, in the bank that is given for it.
    pub fn stretch(
        &self,
        dag: &Dag,
        inputs: &[Bank],
        results: &[Bank],
        processor: &'static Processor,
        journal: Option<Journal>,
    ) -> Result<Stretch<'_>, Error> {
        let mut graph = Graph::new(&self.rules, &self.lowering, processor.features, dag.mode).with_journal(journal);
        let (imported, values) = import_stretch(dag, inputs, results, processor, &mut graph)?;
        let mut view = View::default();
        graph.rebuild();
        view.fill(&graph);
        let (limits, roots) = (self.limits(graph.size()), imported.root_classes(&graph));
        saturate(&mut graph, &mut view, &roots, &self.rules, &self.matcher, limits);
        if graph.is_contradictory() {
            return Err(Error::Contradiction);
        }
        let selection = select(self.selector(processor), self.prices(0, processor), &graph, &mut view, &imported);
        Ok(Stretch { optimiser: self, processor, graph, selection, values })
    }
}

impl Stretch<'_> {
    /// The e-node that a node of the DAG became, unless it is dead or a constant.
    pub fn node(&self, node: Id) -> Option<Id> {
        if let Value::Class { id, .. } = self.values[usize::from(node)]? { Some(id) } else { None }
    }

    /// What the goal for a node of the DAG in a bank would stand for.
    pub fn key(&self, node: Id, bank: Bank) -> Option<Key> {
        let facts = self.graph.facts(self.values[usize::from(node)]?);
        Some(match facts.as_constant() {
            Some(bits) => Key::Constant { bits, width: facts.width, bank },
            None => Key::Class(self.graph.find(self.node(node)?), bank),
        })
    }

    pub fn cover(&self) -> Result<Cover, Error> {
        let extractor: &dyn Extractor = match &self.optimiser.options.own_extractor {
            Some(own) => &*own.0,
            None => self.optimiser.method().extractor(self.optimiser.options.effort),
        };
        let prices: &Prices = self.optimiser.prices(0, self.processor);
        choose(&self.selection, prices, extractor, self.processor)
    }
}
