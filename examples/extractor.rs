//! An extractor of one's own: each goal takes the candidate with the shortest chain of instructions below it.

use gcnsat::{CoverGraph, Error, Extractor, Goal, Optimiser};

struct Shortest;

impl Extractor for Shortest {
    fn choose(&self, graph: &CoverGraph) -> Vec<Option<u32>> {
        let mut choices = vec![None; graph.goal_count()];
        // Each round meets the goals that need only those of earlier rounds, so no cycle can be chosen.
        loop {
            let choose = |goal: usize| {
                let is_met = |read: &Goal| choices[*read as usize].is_some();
                let ready = graph.options(goal as Goal).filter(|(_, candidate)| candidate.reads().iter().all(is_met));
                choices[goal].or(ready.min_by_key(|(_, candidate)| candidate.cost).map(|(number, _)| number))
            };
            let next: Vec<_> = (0..choices.len()).map(choose).collect();
            if next == choices {
                return choices;
            }
            choices = next;
        }
    }
}

fn main() -> Result<(), Error> {
    let optimiser = Optimiser::builder().extractor(Shortest).build();
    print!("{}", optimiser.optimise(&"(sra (or (shl x 17) (shl y 19)) 17)".parse()?)?.assembly());
    Ok(())
}
