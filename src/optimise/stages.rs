//! The pipeline in three stages, so that several cost models can share a saturation, and several extractors a selection.

use std::borrow::Cow;

use super::{Error, Extraction, Method, Optimised, Optimiser};
use crate::cost::{Meter, Objective, Prices, Score};
use crate::egraph::{Graph, Journal, View};
use crate::emit::{Code, Cost, Order, Program, finish};
use crate::extract::{Cover, Exact, Extractor, Greedy, Shallow, Tree};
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
    saturation: Saturation,
    measures_before: bool,
    /// For each cost model, the choice from the graph as it was before the rules ran.
    plain: Vec<(Selection, Cover)>,
}

/// The cover graph of a saturated e-graph under one cost model.
pub struct Selected<'s> {
    source: &'s Saturated<'s>,
    pub prices: &'s Prices,
    plain: &'s (Selection, Cover),
    pub selection: Selection,
}

/// The cover that code was made from.
pub struct Choice<'s> {
    pub selection: &'s Selection,
    pub cover: Cow<'s, Cover>,
    /// It is a cover of the input with no combine applied.
    pub is_plain: bool,
}

struct Emitted<'s> {
    choice: Choice<'s>,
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
        let processor = self.processor_for(dag)?;
        // An explanation ends with the costs before and after.
        let measures_before = self.options.measure_before || journal.is_some();
        let prepared = prepare(dag, processor)?;
        let dag = prepared.dag();
        let mut features = processor.features;
        features.set(Features::ADDRESSES, dag.nodes.iter().any(|node| node.op.is_access()));
        let mut graph = Graph::new(&self.rules, &self.lowering, features, dag.mode).with_journal(journal);
        let imported = import(&prepared, &mut graph)?;

        let mut view = View::default();
        graph.rebuild();
        view.fill(&graph);
        let plain = (0..self.models.len()).map(|model| {
            let prices = self.prices(model, processor);
            let selection = select(self.selector(processor), prices, &graph, &mut view.clone(), &imported.plain());
            choose(&selection, prices, &Greedy::QUICK, processor).map(|cover| (selection, cover))
        });
        let plain = plain.collect::<Result<_, _>>()?;
        let limits = self.limits(graph.size());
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
}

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
    /// Model 0 is that of the options. [`Optimiser::with_models`] adds others.
    pub fn select(&self, model: usize) -> Selected<'_> {
        self.select_in(model, &mut self.view.clone())
    }

    pub(super) fn select_in(&self, model: usize, view: &mut View) -> Selected<'_> {
        let (selector, prices) =
            (self.optimiser.selector(self.processor), self.optimiser.prices(model, self.processor));
        let selection = select(selector, prices, &self.graph, view, &self.imported);
        Selected { source: self, prices, plain: &self.plain[model], selection }
    }
}

impl Selected<'_> {
    /// The input, selected with no combine applied.
    pub fn before(&self) -> Result<(Code, Cost, Score), Error> {
        self.emit(&self.plain.0, Cow::Borrowed(&self.plain.1))
            .map(|Emitted { code, cost, score, .. }| (code, cost, score))
    }

    pub fn extract(&self, method: Method) -> Result<Optimised, Error> {
        self.extract_with_choice(method).map(|(optimised, _)| optimised)
    }

    pub fn extract_with_choice(&self, method: Method) -> Result<(Optimised, Choice<'_>), Error> {
        let Saturated { optimiser, processor, saturation, measures_before, ref prepared, .. } = *self.source;
        let (dag, interface) = (prepared.dag(), prepared.interface());
        let choose = |by| choose(&self.selection, self.prices, by, processor);
        let cover = match method {
            _ if let Some(own) = &optimiser.options.own_extractor => Ok(choose(&*own.0).map_err(|_| Error::BadCover)?),
            Method::Tree => choose(&Tree),
            Method::Greedy => choose(&Greedy::THOROUGH),
            Method::Exact => choose(&Exact::DEFAULT),
        };
        // A cover's price is not quite its code's score, and extraction may miss. So the runners-up are emitted too.
        // The cap on a goal's candidates can even leave no cover, and then the plain code stands in.
        let proof = Cover { choices: Vec::new(), ..*cover.as_ref().unwrap_or(&self.plain.1) };
        let emit = |cover| self.emit(&self.selection, Cow::Owned(cover));
        let mut best = cover.and_then(emit);
        if method == Method::Exact {
            best = cheaper(best, choose(&Greedy::THOROUGH).and_then(emit));
        }
        let ((plain_selection, plain_cover), mut before) = (self.plain, None);
        let may_lose = |best: &Emitted| self.least_score(plain_selection, plain_cover) < best.score;
        if measures_before || best.as_ref().map_or(true, may_lose) {
            let plain = self.emit(plain_selection, Cow::Borrowed(plain_cover));
            before = plain.as_ref().ok().map(|plain| (plain.cost, plain.score));
            best = cheaper(best, plain);
        }
        let Emitted { choice, program, code, cost, score } = best?;
        if !optimiser.options.skip_check {
            // A seed that varies with the DAG makes a run over many DAGs try many vectors.
            output::check(prepared, &code, dag.nodes.len() as u64)?;
        }
        let assurance = optimiser.options.proof_time.map(|time| output::prove(prepared, &code, time)).transpose()?;
        let model = &self.prices.model;
        let optimised = Optimised {
            processor,
            interface: interface.clone(),
            code,
            program,
            after: cost,
            score,
            before: before.filter(|_| measures_before),
            model: (!model.is_plain_cycles()).then(|| model.name.clone()),
            saturation,
            extraction: self.verdict(method, &proof, score),
            assurance,
        };
        Ok((optimised, choice))
    }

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

    /// No code for the cover scores less.
    fn least_score(&self, selection: &Selection, cover: &Cover) -> Score {
        let (mut meter, processor) = (Meter::new(&self.prices.model), self.source.processor);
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

    fn emit<'c>(&self, selection: &'c Selection, cover: Cow<'c, Cover>) -> Result<Emitted<'c>, Error> {
        let Saturated { graph, imported, processor, prepared, .. } = self.source;
        // Nodes are numbered as they are made, so a class's first node says where the source computes it.
        let mut first_node = vec![0; graph.size()];
        (0..graph.size()).rev().for_each(|node| first_node[usize::from(graph.find(node.into()))] = node as u32);
        let program = Program::new(selection, &cover, imported, |class: Id| first_node[usize::from(graph.find(class))]);
        let attempt = |order| finish(&program, order, processor, prepared.interface());
        // The source says how far ahead of their readers loads should be.
        let [first, second] = if imported.accesses.is_empty() {
            [Order::Results, Order::Source]
        } else {
            [Order::Source, Order::Results]
        };
        let (program, code) = attempt(first).or_else(|_| attempt(second))?;
        let cost = code.cost();
        let choice = Choice { selection, cover, is_plain: std::ptr::eq(selection, &self.plain.0) };
        Ok(Emitted { choice, score: self.prices.score(code.charges(), cost.vgprs), program, code, cost })
    }
}

/// The first wins a tie.
fn cheaper<'s>(first: Result<Emitted<'s>, Error>, second: Result<Emitted<'s>, Error>) -> Result<Emitted<'s>, Error> {
    match (first, second) {
        (Ok(first), Ok(second)) => Ok(if second.score < first.score { second } else { first }),
        (Err(_), Ok(second)) => Ok(second),
        (first, Err(_)) => first,
    }
}
