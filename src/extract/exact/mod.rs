//! The cover of least cost, as a MaxSAT problem.
//!
//! A variable says that a goal is met or a candidate is taken. The clauses allow most cycles at first, and each cycle that
//! the solver leans on is then forbidden: banning back edges beforehand could lose the optimum.

mod maxsat;

use batsat::Lit;

use self::maxsat::{MaxSat, Outcome};
use super::cover::NONE;
use super::order::Shape;
use super::settle::least_first;
use super::{Candidate, Cover, CoverGraph, Extractor, Goal, Greedy};

#[derive(Debug, Clone, Copy)]
pub struct Exact {
    /// The limit on the solver's work, in units of about one propagation.
    pub work: u64,
}

impl Exact {
    pub const DEFAULT: Self = Self { work: 4_000_000 };
}

impl Extractor for Exact {
    fn extract(&self, graph: &CoverGraph) -> Result<Cover, Goal> {
        let (mut best, shape) = (Greedy::THOROUGH.extract(graph)?, Shape::of(graph));
        let mut problem = Problem::new(graph, &shape, self.work);
        while problem.solver.lower_bound() < best.cost && problem.solver.solve(best.cost) == Outcome::Model {
            let choices = problem.founded_choices();
            match Cover::of(graph, &choices) {
                Ok(cover) => {
                    best = if cover.cost < best.cost { cover } else { best };
                    problem.solver.tighten();
                }
                Err(_) => problem.forbid_cycles(&choices),
            }
        }
        Ok(Cover { lower_bound: Some(problem.solver.lower_bound().min(best.cost)), ..best })
    }
}

struct Problem<'p> {
    graph: &'p CoverGraph,
    shape: &'p Shape,
    solver: MaxSat,
    /// For each goal.
    met: Vec<Lit>,
    /// For each candidate.
    taken: Vec<Lit>,
}

impl<'p> Problem<'p> {
    fn new(graph: &'p CoverGraph, shape: &'p Shape, work: u64) -> Self {
        let mut solver = MaxSat::new(work);
        let never = solver.variable();
        solver.require([!never]);
        let (mut met, taken) = (vec![never; graph.goals.len()], vec![never; graph.candidates.len()]);
        shape.order.iter().for_each(|&goal| met[goal as usize] = solver.variable());
        graph.roots.iter().for_each(|&root| solver.require([met[root as usize]]));
        let mut problem = Self { graph, shape, solver, met, taken };
        shape.order.iter().for_each(|&goal| problem.add_goal(goal));
        problem.require_exits(&mut shape.order.clone(), &shape.component);
        problem.solver.tighten();
        problem
    }

    fn add_goal(&mut self, goal: Goal) {
        let Self { graph, solver, met, taken, .. } = self;
        let mut options: Vec<_> = graph.options(goal).filter(|(_, option)| !option.reads().contains(&goal)).collect();
        options.sort_by_key(|(_, candidate)| candidate.cost);
        // Each step up in cost is paid once, by a variable that all the dearer candidates imply.
        let (is_met, mut paid) = (met[goal as usize], 0);
        let mut step = is_met;
        for (index, &(number, candidate)) in options.iter().enumerate() {
            if candidate.cost > paid {
                if index > 0 {
                    let below = std::mem::replace(&mut step, solver.variable());
                    solver.require([!step, below]);
                }
                solver.charge(step, (candidate.cost - paid).into());
                paid = candidate.cost;
            }
            let is_taken = if options.len() == 1 { is_met } else { solver.variable() };
            taken[number as usize] = is_taken;
            solver.require([!is_taken, step]);
            for &read in candidate.reads() {
                let is_common = options.iter().all(|(_, other)| other.reads().contains(&read));
                if index == 0 || !is_common {
                    solver.require([if is_common { !is_met } else { !is_taken }, met[read as usize]]);
                }
            }
        }
        solver.require(options.iter().map(|&(number, _)| taken[number as usize]).chain([!is_met]));
    }

    /// Choices for the goals that the model's candidates meet without a cycle.
    fn founded_choices(&self) -> Vec<u32> {
        let value = |number: u32, candidate: &Candidate, values: &[u64]| {
            let deepest = candidate.reads().iter().map(|&read| values[read as usize]).max().unwrap_or(0);
            self.solver.holds(self.taken[number as usize]).then_some(deepest + u64::from(candidate.cost))
        };
        least_first(self.graph, self.shape, value).choices
    }

    /// For each set of goals that the model meets only through each other, requires a candidate that leads out of it.
    fn forbid_cycles(&mut self, founded: &[u32]) {
        let graph = self.graph;
        let is_unfounded = |goal: Goal| founded[goal as usize] == NONE && self.solver.holds(self.met[goal as usize]);
        let mut unfounded = CoverGraph { goals: vec![0..0; graph.goals.len()], ..CoverGraph::default() };
        for &goal in self.shape.order.iter().filter(|&&goal| is_unfounded(goal)) {
            let start = unfounded.candidates.len() as u32;
            let taken = graph.options(goal).filter(|&(number, _)| self.solver.holds(self.taken[number as usize]));
            unfounded.candidates.extend(taken.map(|(_, candidate)| *candidate));
            unfounded.goals[goal as usize] = start..unfounded.candidates.len() as u32;
            unfounded.roots.push(goal);
        }
        let Shape { mut order, component, .. } = Shape::of(&unfounded);
        self.require_exits(&mut order, &component);
    }

    /// Requires of each component with a cycle that, if any of its goals is met, some candidate leads out of it.
    fn require_exits(&mut self, order: &mut [Goal], component: &[u32]) {
        let graph = self.graph;
        order.sort_by_key(|&goal| component[goal as usize]);
        let cycles = order.chunk_by(|&a, &b| component[a as usize] == component[b as usize]);
        for cycle in cycles.filter(|cycle| cycle.len() > 1) {
            let is_inside = |&read: &Goal| component[read as usize] == component[cycle[0] as usize];
            let options = cycle.iter().flat_map(|&goal| graph.options(goal));
            let exits = options.filter(|(_, candidate)| !candidate.reads().iter().any(is_inside));
            let is_used = self.solver.variable();
            self.solver.require(exits.map(|(number, _)| self.taken[number as usize]).chain([!is_used]));
            cycle.iter().for_each(|&goal| self.solver.require([!self.met[goal as usize], is_used]));
        }
    }
}
