//! The pipeline in three stages, so that several cost models can share a saturation, and several extractors a selection.

use std::borrow::Cow;

use super::{Error, Extraction, Method, Optimised, Optimiser};
use crate::cost::{Meter, Objective, Prices, Score};
use crate::egraph::{Graph, Journal, View};
use crate::emit::{Code, Cost, Order, Program, finish};
use crate::extract::{Cover, Extractor, Greedy, Shallow};
use crate::ir::{Dag, Id};
use crate::lower::{Imported, Prepared, import, prepare};
use crate::saturate::{Saturation, saturate};
use crate::select::{Selection, select};
use crate::target::{Features, Processor};
use crate::verify::output;

/// A DAG's e-graph once the rules have run.
pub struct Saturated<'s> {
    optimiser: &'s Optimiser,
    pub prepared: Prepared<'s>,
    pub processor: &'static Processor,
    pub imported: Imported,
    pub graph: Graph<'s>,
    pub view: View,
    pub saturation: Saturation,
    measures_before: bool,
    /// For each cost model.
    plain: Vec<Plain>,
}

/// The choice from the graph as it was before the rules ran. It is a report's `before`, and the code to beat.
struct Plain {
    selection: Selection,
    cover: Cover,
}

/// The cover graph of a saturated e-graph under one cost model.
pub struct Selected<'s> {
    source: &'s Saturated<'s>,
    pub prices: &'s Prices,
    plain: &'s Plain,
    pub selection: Cow<'s, Selection>,
}

/// The cover that code was made from.
pub struct Choice<'s> {
    pub selection: &'s Selection,
    pub cover: Cow<'s, Cover>,
    /// It is a cover of the input with no combine applied.
    pub is_plain: bool,
}

/// The code for one cover.
struct Emitted<'s> {
    choice: Choice<'s>,
    /// As the cover gives it, and in its final order.
    unscheduled: Program,
    program: Program,
    code: Code,
    cost: Cost,
    score: Score,
}

impl Optimiser {
    pub fn saturate<'s>(&'s self, dag: &'s Dag) -> Result<Saturated<'s>, Error> {
        self.saturate_with(dag, None)
    }

    pub fn saturate_with<'s>(&'s self, dag: &'s Dag, journal: Option<Journal>) -> Result<Saturated<'s>, Error> {
        self.saturate_for(dag, journal, None)
    }

    /// A number of iterations takes the place of the options' limit.
    pub fn saturate_for<'s>(
        &'s self,
        dag: &'s Dag,
        journal: Option<Journal>,
        iterations: Option<usize>,
    ) -> Result<Saturated<'s>, Error> {
        let processor = self.processor_for(dag)?;
        // An explanation ends with the costs before and after.
        let measures_before = self.options.measure_before || journal.is_some();

        let mut prepared = prepare(dag, processor)?;
        let dag = prepared.dag();
        let mut features = processor.features;
        features.set(Features::ADDRESSES, dag.nodes.iter().any(|node| node.op.is_access()));
        let mut graph = Graph::new(&self.rules, &self.lowering, features, dag.mode).with_journal(journal);
        let imported = import(&prepared, &mut graph)?;
        prepared.keep_integer_flags(&imported.relied_on);
        graph.rebuild();
        let mut view = View::default();
        view.fill(&graph);

        // Saturation cannot be undone, so the plain code must be chosen first.
        let plain = self.choose_plain(processor, &graph, &view, &imported)?;

        let mut limits = self.limits(graph.size());
        limits.iterations = iterations.unwrap_or(limits.iterations);
        let roots = imported.root_classes(&graph);
        let saturation = saturate(&mut graph, &mut view, &roots, &self.rules, &self.matcher, limits);
        if graph.is_contradictory() {
            return Err(Error::Contradiction);
        }
        Ok(Saturated {
            optimiser: self,
            prepared,
            processor,
            imported,
            graph,
            view,
            saturation,
            measures_before,
            plain,
        })
    }

    fn choose_plain(
        &self,
        processor: &'static Processor,
        graph: &Graph,
        view: &View,
        imported: &Imported,
    ) -> Result<Vec<Plain>, Error> {
        let imported = imported.plain();
        let under_model = |model| {
            let prices = self.prices(model, processor);
            let selection = select(self.selector(processor), prices, graph, &mut view.clone(), &imported);
            let cover = choose(&selection, prices, &Greedy::QUICK, processor)?;
            Ok(Plain { selection, cover })
        };
        (0..self.models.len()).map(under_model).collect()
    }
}

/// Runs an extractor, held to the shortest critical path where the cost model asks for that.
pub(super) fn choose(
    selection: &Selection,
    prices: &Prices,
    by: &dyn Extractor,
    processor: &Processor,
) -> Result<Cover, Error> {
    let cover = if prices.model.objective == Objective::Latency {
        let instructions = selection.actions.iter().map(|action| action.instruction());
        let delays: Vec<u32> =
            instructions.map(|inst| inst.map_or(0, |inst| prices.latency(inst.row).into())).collect();
        Shallow { delays: &delays, inner: by }.extract(&selection.graph)
    } else {
        by.extract(&selection.graph)
    };
    cover.map_err(|_| Error::NoCover(processor.name))
}

impl Saturated<'_> {
    /// Takes in equalities that were found elsewhere.
    pub fn extend(&mut self, add: impl FnOnce(&mut Graph)) -> Result<(), Error> {
        add(&mut self.graph);
        self.graph.rebuild();
        self.view.fill(&self.graph);
        self.saturation.enodes = self.view.node_count();
        self.saturation.changed = true;
        if self.graph.is_contradictory() { Err(Error::Contradiction) } else { Ok(()) }
    }

    /// Model 0 is that of the options. [`Optimiser::with_models`] adds others.
    pub fn select(&self, model: usize) -> Selected<'_> {
        self.select_in(model, &mut self.view.clone())
    }

    pub(super) fn select_in(&self, model: usize, view: &mut View) -> Selected<'_> {
        let prices = self.optimiser.prices(model, self.processor);
        let plain = &self.plain[model];
        let selection = if self.saturation.changed || self.imported.is_licensed {
            let selector = self.optimiser.selector(self.processor);
            Cow::Owned(select(selector, prices, &self.graph, view, &self.imported))
        } else {
            Cow::Borrowed(&plain.selection)
        };
        Selected { source: self, prices, plain, selection }
    }
}

impl Selected<'_> {
    /// The input, selected with no combine applied.
    pub fn before(&self) -> Result<(Code, Cost, Score), Error> {
        let Emitted { code, cost, score, .. } = self.emit(self.plain_choice())?;
        Ok((code, cost, score))
    }

    pub fn extract(&self, method: Method) -> Result<Optimised, Error> {
        self.extract_with_choice(method).map(|(optimised, _)| optimised)
    }

    pub fn extract_with_choice(&self, method: Method) -> Result<(Optimised, Choice<'_>), Error> {
        let Saturated { optimiser, processor, saturation, measures_before, ref prepared, .. } = *self.source;
        let options = &optimiser.options;

        let cover = match &options.own_extractor {
            Some(own) => Ok(self.choose(&*own.0).map_err(|_| Error::BadCover)?),
            None => self.choose(method.extractor(options.effort)),
        };
        let bounds = Cover { choices: Vec::new(), ..*cover.as_ref().unwrap_or(&self.plain.cover) };
        let mut best = self.emit_own(cover);

        // A cover's price is not quite its code's score, so even an optimal one can lose to the greedy one.
        if method == Method::Exact {
            best = cheaper(best, self.emit_own(self.choose(&Greedy::THOROUGH)));
        }

        // Local search may miss the plain code, and the cap on a goal's candidates can even leave no cover.
        let mut before = None;
        if measures_before || best.as_ref().map_or(true, |best| self.least_plain_score() < best.score) {
            let choice = self.plain_choice();
            let program = self.program(&choice);
            // Where no rule paid, the plain code is the one in hand.
            if let Some(same) = best.as_ref().ok().filter(|best| best.unscheduled.is_like(&program)) {
                before = Some((same.cost, same.score));
            } else {
                let plain = self.finish(choice, program);
                before = plain.as_ref().ok().map(|plain| (plain.cost, plain.score));
                best = cheaper(best, plain);
            }
        }
        let Emitted { choice, program, code, cost, score, .. } = best?;

        if !options.skip_check {
            // A seed that varies with the DAG makes a run over many DAGs try many vectors.
            let seed = prepared.dag().nodes.len() as u64;
            output::check(prepared, &code, seed)?;
        }
        let assurance = options.proof_time.map(|time| output::prove(prepared, &code, time)).transpose()?;

        let model = &self.prices.model;
        let optimised = Optimised {
            processor,
            interface: prepared.interface().clone(),
            code,
            program,
            after: cost,
            score,
            before: before.filter(|_| measures_before),
            model: (!model.is_plain_cycles()).then(|| model.name.clone()),
            saturation,
            extraction: self.verdict(method, &bounds, score),
            assurance,
        };
        Ok((optimised, choice))
    }

    fn choose(&self, by: &dyn Extractor) -> Result<Cover, Error> {
        choose(&self.selection, self.prices, by, self.source.processor)
    }

    /// What the extractor's bounds on the price say of code with this score.
    fn verdict(&self, extractor: Method, cover: &Cover, score: Score) -> Extraction {
        let model = &self.prices.model;
        let mut verdict =
            Extraction { extractor, optimal: false, lower_bound: None, approximate: model.approximation() };
        let Some(price) = cover.lower_bound.filter(|_| self.selection.is_whole) else { return verdict };
        if model.objective == Objective::Latency {
            verdict.optimal = cover.is_optimal() && model.weights == Objective::Latency.weights();
            return verdict;
        }
        // Allocation can add to a cover: it may have to make a value twice, or take a longer encoding.
        let proved = self.prices.score_of(cover.cost);
        verdict.optimal = cover.is_optimal() && score.value() <= proved;
        let bound = if cover.is_optimal() { proved } else { self.prices.least_score(price).min(score.value()) };
        Extraction { lower_bound: (!verdict.optimal).then_some(bound), ..verdict }
    }

    /// The plain code scores no less than this, which is known without the work of emitting it.
    fn least_plain_score(&self) -> Score {
        let Plain { selection, cover } = self.plain;
        let processor = self.source.processor;
        let mut meter = Meter::new(&self.prices.model);
        let actions = cover.choices.iter().flatten().map(|&number| &selection.actions[number as usize]);
        for inst in actions.filter_map(|action| action.instruction()) {
            let rows = [Some(inst.row), inst.row.shrinks_to.map(|number| &processor.table().rows[number])];
            let cycles = rows.into_iter().flatten().map(|row| self.prices.cycles(row)).min().unwrap_or(0);
            // An instruction that may share its turn with another need add nothing.
            let may_pair = inst.row.packs_to.is_some() || inst.row.can_be_dual();
            if !may_pair {
                meter.count(cycles, inst.least_bytes(processor), false);
            }
        }
        meter.score(0)
    }

    fn plain_choice(&self) -> Choice<'_> {
        Choice { selection: &self.plain.selection, cover: Cow::Borrowed(&self.plain.cover), is_plain: true }
    }

    fn emit_own(&self, cover: Result<Cover, Error>) -> Result<Emitted<'_>, Error> {
        let is_plain = matches!(self.selection, Cow::Borrowed(_));
        self.emit(Choice { selection: &self.selection, cover: Cow::Owned(cover?), is_plain })
    }

    fn emit<'c>(&self, choice: Choice<'c>) -> Result<Emitted<'c>, Error> {
        let program = self.program(&choice);
        self.finish(choice, program)
    }

    fn program(&self, choice: &Choice) -> Program {
        let Saturated { graph, imported, .. } = self.source;
        let first_nodes = first_nodes(graph);
        let source_order = |class: Id| first_nodes[usize::from(graph.find(class))];
        Program::new(choice.selection, &choice.cover, imported, source_order)
    }

    fn finish<'c>(&self, choice: Choice<'c>, unscheduled: Program) -> Result<Emitted<'c>, Error> {
        let Saturated { imported, processor, prepared, .. } = self.source;

        // The source says how far ahead of their readers loads should be. The other order may need fewer registers.
        let [preferred, fallback] = if imported.accesses.is_empty() {
            [Order::Results, Order::Source]
        } else {
            [Order::Source, Order::Results]
        };
        let attempt = |order| finish(&unscheduled, order, processor, prepared.interface());
        let (program, code) = attempt(preferred).or_else(|_| attempt(fallback))?;

        let cost = code.cost();
        let score = self.prices.score(code.charges(), cost.vgprs);
        Ok(Emitted { choice, unscheduled, program, code, cost, score })
    }
}

/// By class, the number of its oldest node. Nodes are numbered as they are made, so that is its place in the source.
fn first_nodes(graph: &Graph) -> Vec<u32> {
    let mut first_nodes = vec![0; graph.size()];
    for node in (0..graph.size()).rev() {
        first_nodes[usize::from(graph.find(node.into()))] = node as u32;
    }
    first_nodes
}

/// The first wins a tie.
fn cheaper<'s>(first: Result<Emitted<'s>, Error>, second: Result<Emitted<'s>, Error>) -> Result<Emitted<'s>, Error> {
    match (first, second) {
        (Ok(first), Ok(second)) => Ok(if second.score < first.score { second } else { first }),
        (Err(_), Ok(second)) => Ok(second),
        (first, Err(_)) => first,
    }
}
