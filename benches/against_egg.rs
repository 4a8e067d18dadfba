//! Our saturation against egg's stock `Runner`, with the same rules, on the same DAGs, for as many iterations.
//!
//! `cargo bench --bench against_egg [-- FILE...]`. Without files, it takes those of the file tests, and a few large DAGs.
//!
//! egg's time is that of `Runner::run` alone, with its default scheduler. Ours is that of `Optimiser::saturate` less
//! that of `Optimiser::import`, which it starts with. Procedures are off, since egg has only the rules.
//!
//! On a small graph, egg spends most of its time on rules that match nothing. So it runs a second time, with only the
//! rewrites that changed the graph in its first run. No user could know those beforehand, but it leaves just the matching.

use std::time::{Duration, Instant};

use gcnsat::egg::Runner;
use gcnsat::language::Rewrite;
use gcnsat::{Dag, DagBuilder, Error, Op, Optimiser, Stop, Type, Value};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const NODE_LIMIT: usize = 100_000;

/// The least of so many times counts. The first also compiles the patterns, on both sides.
const REPEATS: usize = 3;

/// Each row has the DAGs that start with fewer e-nodes than this, and are in no earlier row.
const SIZES: [usize; 3] = [20, 100, usize::MAX];

#[derive(Default, Clone, Copy)]
struct Totals {
    dags: usize,
    nodes: [usize; 2],
    import: Duration,
    ours: Duration,
    /// With all rewrites, and with only the useful ones.
    egg: [Duration; 2],
}

fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed(), result)
}

fn fastest<T>(mut run: impl FnMut() -> (Duration, T)) -> (Duration, T) {
    (0..REPEATS).map(|_| run()).min_by_key(|(time, _)| *time).expect("there is a run")
}

/// Adds one DAG to its row and to the last, unless a limit on size stops our side.
fn race(optimiser: &Optimiser, dag: &Dag, rows: &mut [Totals]) -> Result<(), Error> {
    let (import, start) = fastest(|| timed(|| optimiser.import(dag)));
    let (ours, end) = fastest(|| timed(|| optimiser.saturate(dag)));
    let (start, end) = (start?, end?.saturation());
    if !matches!(end.stop, Stop::Saturated | Stop::IterationLimit) {
        return Ok(());
    }
    let mut rewrites = optimiser.egg_rewrites(&start.to_egg().0.analysis);
    let run_egg = |rewrites: &[Rewrite]| {
        fastest(|| {
            let runner = Runner::default().with_iter_limit(end.iterations).with_node_limit(NODE_LIMIT);
            let runner = runner.with_time_limit(Duration::MAX).with_egraph(start.to_egg().0);
            timed(|| runner.run(rewrites))
        })
    };
    let (with_all, runner) = run_egg(&rewrites);
    rewrites.retain(|rewrite| runner.iterations.iter().any(|iteration| iteration.applied.contains_key(&rewrite.name)));
    let (with_useful, _) = run_egg(&rewrites);
    let row = SIZES.partition_point(|&size| size <= start.saturation().enodes);
    for row in [row, SIZES.len()] {
        let totals = &mut rows[row];
        totals.dags += 1;
        totals.nodes[0] += end.enodes;
        totals.nodes[1] += runner.egraph.total_number_of_nodes();
        totals.import += import;
        totals.ours += ours;
        totals.egg[0] += with_all;
        totals.egg[1] += with_useful;
    }
    Ok(())
}

/// Rounds of the shifts, masks and sums that hashes are made of.
fn hash(rounds: u32) -> Result<Dag, Error> {
    let mut dag = DagBuilder::new("hash");
    let [mut a, mut b] = ["a", "b"].map(|name| dag.parameter(name, Type::I32));
    for round in 1..=rounds {
        let shifted = dag.apply(Op::LShr, &[a, Value::integer(1 + round % 23)]);
        let field = dag.apply(Op::And, &[shifted, Value::integer(0xff)]);
        let scaled = dag.apply(Op::Shl, &[b, Value::integer(1 + round % 7)]);
        let sum = dag.apply(Op::Add, &[scaled, field]);
        (a, b) = (dag.apply(Op::Xor, &[sum, b]), dag.apply(Op::Sub, &[a, sum]));
    }
    Ok(dag.finish(&[a, b])?)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut paths: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let optimiser = Optimiser::builder().disable("procedures")?.node_limit(NODE_LIMIT).build();
    let mut rows = [Totals::default(); SIZES.len() + 1];
    if paths.is_empty() {
        paths.push("tests/files".to_owned());
        for rounds in [20, 100, 400] {
            race(&optimiser, &hash(rounds)?, &mut rows)?;
        }
    }
    for entry in paths.iter().flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name()) {
        let path = entry?.into_path();
        if path.is_file() {
            for dag in Dag::parse_all(&std::fs::read_to_string(&path)?) {
                if let Err(error) = dag.map_err(Error::from).and_then(|dag| race(&optimiser, &dag, &mut rows)) {
                    eprintln!("{}: left out: {error}", path.display());
                }
            }
        }
    }

    println!("e-nodes at first   DAGs  our e-nodes  egg's e-nodes  our ms  egg's ms  speed-up  over useful rules only");
    let labels = [format!("under {}", SIZES[0]), format!("under {}", SIZES[1]), "more".into(), "all".into()];
    for (label, Totals { dags, nodes: [our_nodes, egg_nodes], import, ours, egg }) in labels.into_iter().zip(rows) {
        let [ours, egg, useful] = [ours.saturating_sub(import), egg[0], egg[1]].map(|time| time.as_secs_f64() * 1000.0);
        if dags > 0 {
            let (speed_up, least) = (egg / ours, useful / ours);
            println!(
                "{label:16} {dags:6} {our_nodes:12} {egg_nodes:14} {ours:7.1} {egg:9.1} {speed_up:9.1} {least:23.1}"
            );
        }
    }
    Ok(())
}
