//! The whole pipeline, for one DAG at a time.

use std::sync::OnceLock;

use crate::egraph::{Graph, Lowering, View};
use crate::emit::{Code, Cost, Order, OutOfRegisters, Program, allocate, schedule};
use crate::extract::{Cover, greedy};
use crate::ir::{Dag, Id};
use crate::lower::{Imported, Unsupported, import, resolve_fusion};
use crate::rules::Rules;
use crate::saturate::{Limits, Matcher, Saturation, saturate};
use crate::select::{CostModel, Selection, Selector, select};
use crate::target::{Interface, PROCESSORS, Processor, TooManyValues};
use crate::verify::output::{self, Mismatch};

/// How long to look for cheaper code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, strum::EnumString, strum::Display, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Effort {
    Fast,
    #[default]
    Default,
    Max,
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Without one, gfx900.
    pub processor: Option<&'static Processor>,
    pub effort: Effort,
    pub cost: CostModel,
    /// These override the effort's limits on saturation.
    pub iteration_limit: Option<usize>,
    pub node_limit: Option<usize>,
    /// Report the cost of the input as selected with no combine applied.
    pub measure_before: bool,
    /// Return code without running it against its input.
    pub skip_check: bool,
}

/// Why a DAG got no code.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Interface(#[from] TooManyValues),
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    #[error(transparent)]
    Registers(#[from] OutOfRegisters),
    #[error("the analyses contradict each other: a rule is unsound, or no input can keep the promises made of it")]
    Contradiction,
    #[error("no instructions of {0} can compute a result")]
    NoCover(&'static str),
    #[error("the code failed its check against the input, which is a bug in gcnsat or in a rule: {0}")]
    Mismatch(#[from] Mismatch),
}

/// The code for one DAG.
#[derive(Debug, Clone)]
pub struct Optimised {
    pub processor: &'static Processor,
    pub interface: Interface,
    pub code: Code,
    /// The same code over virtual registers.
    pub program: Program,
    pub after: Cost,
    /// Present if [`Options::measure_before`] asked for it.
    pub before: Option<Cost>,
    pub saturation: Saturation,
}

/// Rules and options, ready to optimise any number of DAGs from any number of threads.
#[derive(Debug)]
pub struct Optimiser {
    rules: Rules,
    options: Options,
    lowering: Lowering,
    matcher: Matcher,
    selectors: [OnceLock<Selector>; PROCESSORS.len()],
}

/// A cover graph and the cover chosen from it.
struct Choice {
    selection: Selection,
    cover: Cover,
}

impl Choice {
    /// No code for this cover has a lower [`Cost::rank`].
    fn least_rank(&self, processor: &Processor) -> (u64, u64) {
        let instructions = self
            .cover
            .choices
            .iter()
            .flatten()
            .filter_map(|&number| self.selection.actions[number as usize].instruction());
        instructions.fold((0, 0), |(cycles, bytes), inst| {
            (cycles + u64::from(inst.row.cycles), bytes + u64::from(inst.least_bytes(processor)))
        })
    }
}

/// What the stages share while they work on one DAG.
struct Job<'j> {
    optimiser: &'j Optimiser,
    dag: &'j Dag,
    processor: &'static Processor,
    imported: Imported,
}

impl Optimiser {
    pub fn new(rules: Rules, options: Options) -> Self {
        let (lowering, matcher) = (Lowering::new(&rules), Matcher::new(&rules));
        Self { rules, options, lowering, matcher, selectors: Default::default() }
    }

    pub fn optimise(&self, dag: &Dag) -> Result<Optimised, Error> {
        let processor = self.options.processor.unwrap_or(&PROCESSORS[0]);
        let dag = &*resolve_fusion(dag, processor);
        let interface = Interface::of(dag, processor)?;
        let mut graph = Graph::new(&self.rules, &self.lowering, processor.features, dag.mode);
        let imported = import(dag, &interface, &mut graph)?;
        let job = Job { optimiser: self, dag, processor, imported };

        let mut view = View::default();
        graph.rebuild();
        view.fill(&graph);
        let plain = job.choose(&graph, &mut view.clone(), 1)?;
        let limits = self.limits(graph.size());
        let saturation = saturate(&mut graph, &mut view, &self.rules, &self.matcher, limits);
        if graph.is_contradictory() {
            return Err(Error::Contradiction);
        }
        let combined = job.choose(&graph, &mut view, 4)?;
        let mut best = job.emit(&combined, &graph);

        // Extraction is a heuristic, so the plain code could still win. Its cover bounds what it can cost.
        let rank =
            |result: &Result<(Program, Code), _>| result.as_ref().map_or((u64::MAX, 0), |(_, code)| code.cost().rank());
        let mut before = None;
        if self.options.measure_before || plain.least_rank(processor) < rank(&best) {
            let plain = job.emit(&plain, &graph);
            before = plain.as_ref().ok().map(|(_, code)| code.cost());
            if rank(&plain) < rank(&best) {
                best = plain;
            }
        }
        let (program, code) = best?;
        if !self.options.skip_check {
            // A seed that varies with the DAG makes a run over many DAGs try many vectors.
            output::check(dag, processor, &interface, &code, dag.nodes.len() as u64)?;
        }
        let before = before.filter(|_| self.options.measure_before);
        Ok(Optimised { processor, interface, after: code.cost(), code, program, before, saturation })
    }

    fn limits(&self, input_nodes: usize) -> Limits {
        let (iterations, growth) = match self.options.effort {
            Effort::Fast => (2, 3),
            Effort::Default => (8, 6),
            Effort::Max => (24, 40),
        };
        Limits {
            iterations: self.options.iteration_limit.unwrap_or(iterations),
            nodes: self.options.node_limit.unwrap_or((input_nodes + 50) * growth),
        }
    }
}

impl Job<'_> {
    fn choose(&self, graph: &Graph, view: &mut View, rounds: usize) -> Result<Choice, Error> {
        let index = PROCESSORS.iter().position(|known| std::ptr::eq(known, self.processor)).unwrap_or(0);
        let selector = self.optimiser.selectors[index].get_or_init(|| Selector::new(self.processor));
        let selection = select(selector, &self.optimiser.options.cost, graph, view, &self.imported);
        let cover = greedy(&selection.graph, rounds).map_err(|_| Error::NoCover(self.processor.name))?;
        Ok(Choice { selection, cover })
    }

    fn emit(&self, choice: &Choice, graph: &Graph) -> Result<(Program, Code), OutOfRegisters> {
        // Nodes are numbered as they are made, so a class's first node says where the source computes it.
        let mut first_node = vec![0; graph.size()];
        (0..graph.size()).rev().for_each(|node| first_node[usize::from(graph.find(node.into()))] = node as u32);
        let program = Program::new(&choice.selection, &choice.cover, &self.imported, |class: Id| {
            first_node[usize::from(graph.find(class))]
        });
        let attempt = |order| {
            let program = schedule(&program, order);
            allocate(&program, self.processor, self.dag.convention).map(|code| (program, code))
        };
        attempt(Order::Results).or_else(|_| attempt(Order::Source))
    }
}
