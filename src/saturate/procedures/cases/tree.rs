//! Two ways to write nested selects anew.

use smallvec::SmallVec;

use super::formula::{Formula, Guards};
use super::space::{Condition, Pricing};
use super::worlds::Worlds;
use crate::egraph::{Graph, Value, View};
use crate::ir::{Domain, Id, Op};

/// The selects that are taken together, as the input has them.
pub(super) enum Nest {
    Result(Id),
    /// The number of the condition, and the arms.
    Select(usize, Box<[Nest; 2]>),
}

/// What may take their place.
pub(super) enum Tree {
    Result(Id),
    Select(Formula, Box<[Tree; 2]>),
}

/// A result, and where it is the one that is chosen.
type Outcome = (Id, Worlds);

/// About how many instructions, and then how many of those are selects. Logic may be shared with other results, where
/// a select cannot.
pub(super) type Price = (u32, u32);

fn with_select(condition: u32, [yes, no]: [Price; 2]) -> Price {
    (1 + condition + yes.0 + no.0, 1 + yes.1 + no.1)
}

impl Nest {
    pub fn price(&self, conditions: &[Condition], pricing: Pricing) -> Price {
        match self {
            Self::Result(_) => (0, 0),
            Self::Select(number, arms) => with_select(
                conditions[*number].price(pricing),
                arms.each_ref().map(|arm| arm.price(conditions, pricing)),
            ),
        }
    }

    /// The same selects, each with a condition that need only be right in the worlds that reach it.
    pub fn pruned(&self, conditions: &[Condition], guards: &Guards, reached: Worlds) -> Tree {
        let (number, [yes, no]) = match self {
            Self::Result(class) => return Tree::Result(*class),
            Self::Select(number, arms) => (*number, &**arms),
        };
        let (on, off) = (reached & conditions[number].holds, reached & !conditions[number].holds);
        if on.is_empty() || off.is_empty() {
            return if off.is_empty() { yes } else { no }.pruned(conditions, guards, reached);
        }
        let own = guards.as_it_is(number);
        let formula = guards.separate(on, off).filter(|formula| formula.price < own.price).unwrap_or(own);
        Tree::Select(formula, Box::new([yes.pruned(conditions, guards, on), no.pruned(conditions, guards, off)]))
    }

    /// One select for each result but the last.
    pub fn chained(&self, conditions: &[Condition], guards: &Guards, reached: Worlds) -> Option<Tree> {
        let mut outcomes = SmallVec::new();
        self.gather(conditions, reached, &mut outcomes);
        chain(guards, outcomes)
    }

    fn gather(&self, conditions: &[Condition], reached: Worlds, outcomes: &mut SmallVec<[Outcome; 8]>) {
        match self {
            _ if reached.is_empty() => {}
            Self::Result(class) => match outcomes.iter_mut().find(|(known, _)| known == class) {
                Some((_, worlds)) => *worlds = *worlds | reached,
                None => outcomes.push((*class, reached)),
            },
            Self::Select(number, arms) => {
                let holds = conditions[*number].holds;
                let mut arms = [(&arms[0], reached & holds), (&arms[1], reached & !holds)];
                // Outer results come first, and so win ties.
                arms.sort_by_key(|(arm, _)| matches!(arm, Self::Select(..)));
                arms.into_iter().for_each(|(arm, worlds)| arm.gather(conditions, worlds, outcomes));
            }
        }
    }
}

/// The result that is cheapest to pick out goes first.
fn chain(guards: &Guards, mut outcomes: SmallVec<[Outcome; 8]>) -> Option<Tree> {
    if let [(last, _)] = outcomes[..] {
        return Some(Tree::Result(last));
    }
    let open = outcomes.iter().fold(Worlds::default(), |open, &(_, worlds)| open | worlds);
    // Of two, either condition is the inverse of the other.
    let candidates = outcomes.iter().enumerate().take(if outcomes.len() == 2 { 1 } else { usize::MAX });
    let formulas = candidates.filter_map(|(place, &(_, own))| Some((place, guards.separate(own, open & !own)?)));
    let (place, formula) = formulas.min_by_key(|(_, formula)| formula.price)?;
    let result = Tree::Result(outcomes.remove(place).0);
    Some(Tree::Select(formula, Box::new([result, chain(guards, outcomes)?])))
}

impl Tree {
    pub fn price(&self) -> Price {
        match self {
            Self::Result(_) => (0, 0),
            Self::Select(formula, arms) => with_select(formula.price, arms.each_ref().map(Self::price)),
        }
    }

    pub fn build(&self, graph: &mut Graph, view: &View) -> Value {
        match self {
            Self::Result(class) => view.value(*class),
            Self::Select(formula, arms) => {
                let [yes, no] = arms.each_ref().map(|arm| arm.build(graph, view));
                let condition = formula.build(graph, view);
                graph.op(Op::Select, [condition, yes, no])
            }
        }
    }
}
