//! The extractors against brute force, on small random cover graphs with cycles and goals that cannot be met.

use crate::extract::{Candidate, Cover, CoverGraph, Exact, Extractor, Goal, Greedy, Shallow, Tree};

fn random_graph(random: &mut fastrand::Rng, goals: u32) -> CoverGraph {
    let (mut graph, is_cyclic) = (CoverGraph::default(), random.bool());
    for goal in 0..goals {
        let start = graph.candidates.len() as u32;
        for _ in 0..if random.u8(..16) == 0 { 0 } else { random.u8(1..4) } {
            let readable = if is_cyclic && random.bool() { goals } else { goal };
            let reads: Vec<Goal> = (0..random.u32(..4).min(readable)).map(|_| random.u32(..readable)).collect();
            // Leaves are dear, so that sharing and cycles are worth having.
            let cycles = if reads.is_empty() { random.u32(2..12) } else { random.u32(..3) };
            graph.candidates.push(Candidate::new(cycles * (1000 + random.u32(..3)), reads));
        }
        graph.goals.push(start..graph.candidates.len() as u32);
    }
    graph.roots = (0..random.u8(1..4)).map(|_| random.u32(goals / 2..goals)).collect();
    graph
}

fn small_graphs() -> impl Iterator<Item = CoverGraph> {
    let mut random = fastrand::Rng::with_seed(6);
    (0..1500).map(move |round| random_graph(&mut random, 2 + round % 8))
}

fn delay(candidate: &Candidate) -> u32 {
    candidate.cost % 7 % 4
}

#[derive(Debug, Clone, Copy, Default)]
struct Measures {
    dag: u64,
    tree: u64,
    depth: u64,
}

/// `None` if the roots need a cycle, or a goal without a choice.
fn measure(graph: &CoverGraph, choices: &[Option<u32>]) -> Option<Measures> {
    fn visit(
        graph: &CoverGraph,
        choices: &[Option<u32>],
        goal: Goal,
        path: u64,
        needed: &mut u64,
    ) -> Option<(u64, u64)> {
        let number = choices[goal as usize].filter(|_| path & 1 << goal == 0)?;
        assert!(graph.goals[goal as usize].contains(&number));
        let candidate = &graph.candidates[number as usize];
        *needed |= 1 << goal;
        let (mut tree, mut depth) = (0, 0);
        for &read in candidate.reads() {
            let below = visit(graph, choices, read, path | 1 << goal, needed)?;
            (tree, depth) = (tree + below.0, depth.max(below.1));
        }
        Some((tree + u64::from(candidate.cost), depth + u64::from(delay(candidate))))
    }
    let (mut measures, mut needed) = (Measures::default(), 0);
    for &root in &graph.roots {
        let (tree, depth) = visit(graph, choices, root, 0, &mut needed)?;
        (measures.tree, measures.depth) = (measures.tree + tree, measures.depth.max(depth));
    }
    let paid = choices.iter().enumerate().filter(|(goal, _)| needed & 1 << goal != 0).filter_map(|(_, choice)| *choice);
    measures.dag = paid.map(|number| u64::from(graph.candidates[number as usize].cost)).sum();
    Some(measures)
}

/// The least of each measure over all choices.
fn brute_force(graph: &CoverGraph) -> Option<Measures> {
    let combinations: usize = graph.goals.iter().map(|range| range.len().max(1)).product();
    let choices = |mut code: usize| -> Vec<Option<u32>> {
        let choose = |range: &std::ops::Range<u32>| {
            let choice = range.clone().nth(code % range.len().max(1));
            code /= range.len().max(1);
            choice
        };
        graph.goals.iter().map(choose).collect()
    };
    (0..combinations).filter_map(|code| measure(graph, &choices(code))).reduce(|a, b| Measures {
        dag: a.dag.min(b.dag),
        tree: a.tree.min(b.tree),
        depth: a.depth.min(b.depth),
    })
}

/// Checks that the extractor gives a valid cover, at its true cost, whenever there is one.
fn check(graph: &CoverGraph, extractor: &dyn Extractor, more: impl Fn(&Cover, Measures, Measures)) {
    let (cover, least) = (extractor.extract(graph), brute_force(graph));
    assert_eq!(cover.is_ok(), least.is_some(), "{graph:?}");
    if let (Ok(cover), Some(least)) = (cover, least) {
        let found = measure(graph, &cover.choices).unwrap_or_else(|| panic!("no cover of {graph:?}"));
        assert_eq!(cover.cost, found.dag, "{graph:?}");
        assert!(cover.lower_bound.is_none_or(|bound| bound <= least.dag), "{graph:?}");
        more(&cover, found, least);
    }
}

#[test]
fn exact_finds_and_proves_the_least_dag_cost() {
    for graph in small_graphs() {
        check(&graph, &Exact::DEFAULT, |cover, found, least| {
            assert!(found.dag == least.dag && cover.is_optimal(), "{graph:?}");
        });
    }
}

#[test]
fn exact_out_of_work_gives_a_true_bound_and_no_worse_than_greedy() {
    for (round, graph) in small_graphs().enumerate() {
        check(&graph, &Exact { work: round as u64 % 200 }, |cover, found, _| {
            assert!(cover.lower_bound.is_some() && found.dag <= Greedy::THOROUGH.extract(&graph).unwrap().cost);
        });
    }
}

#[test]
fn tree_finds_the_least_tree_cost() {
    for graph in small_graphs() {
        check(&graph, &Tree, |_, found, least| assert_eq!(found.tree, least.tree, "{graph:?}"));
    }
}

#[test]
fn shallow_finds_the_shortest_critical_path() {
    for graph in small_graphs() {
        let delays: Vec<u32> = graph.candidates.iter().map(delay).collect();
        for inner in [&Greedy::THOROUGH as &dyn Extractor, &Exact::DEFAULT] {
            let shallow = Shallow { delays: &delays, inner };
            check(&graph, &shallow, |_, found, least| assert_eq!(found.depth, least.depth, "{graph:?}"));
        }
    }
}

/// These are too large for brute force, and large enough that the solver often has to beat its first cover.
#[test]
fn exact_is_never_beaten_on_larger_graphs() {
    let (mut random, mut improved) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..500 {
        let mut graph = random_graph(&mut random, 40);
        graph.roots.extend(35..40);
        let Ok(exact) = Exact::DEFAULT.extract(&graph) else { continue };
        assert!(exact.is_optimal() && measure(&graph, &exact.choices).unwrap().dag == exact.cost);
        for other in [&Tree as &dyn Extractor, &Greedy::QUICK, &Greedy::THOROUGH] {
            let cover = other.extract(&graph).unwrap();
            assert_eq!(measure(&graph, &cover.choices).unwrap().dag, cover.cost);
            assert!(exact.cost <= cover.cost);
        }
        improved += usize::from(exact.cost < Greedy::THOROUGH.extract(&graph).unwrap().cost);
    }
    assert!(improved > 0);
}

#[test]
fn a_deep_chain_needs_no_deep_stack() {
    let mut graph = CoverGraph { roots: vec![99_999], ..CoverGraph::default() };
    for goal in 0..100_000u32 {
        let start = graph.candidates.len() as u32;
        graph.candidates.push(Candidate::new(2, goal.saturating_sub(2)..goal));
        graph.candidates.push(Candidate::new(3, goal.saturating_sub(1)..goal));
        graph.goals.push(start..start + 2);
    }
    for extractor in [&Tree as &dyn Extractor, &Greedy::THOROUGH, &Exact { work: 1_000_000 }] {
        assert!((200_000..=300_000).contains(&extractor.extract(&graph).unwrap().cost));
    }
}
