//! GCN terms for egg's own [`Runner`](egg::Runner), schedulers and extractors.
//!
//! [`Node`] is the language, [`FactFinder`] is the analysis, and [`Optimiser::egg_rewrites`](crate::Optimiser::egg_rewrites)
//! gives the rules.
//!
//! ```
//! use gcnsat::egg::{AstSize, Extractor, Runner};
//! use gcnsat::{Optimiser, language::FactFinder};
//!
//! let analysis = FactFinder::default();
//! let rewrites = Optimiser::default().egg_rewrites(&analysis);
//! let term = "(and (lshr x 8) 0xff)".parse()?;
//! let runner: Runner<_, _> = Runner::new(analysis).with_expr(&term).with_iter_limit(3).run(&rewrites);
//! let field = runner.egraph.lookup_expr(&"(ubfe x 8 8)".parse()?);
//! assert_eq!(field, Some(runner.egraph.find(runner.roots[0])));
//! assert_eq!(Extractor::new(&runner.egraph, AstSize).find_best(runner.roots[0]).0, 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To start from a [`Dag`](crate::Dag), and to end with checked code, see [`Graph`](crate::Graph).

mod analysis;
mod copy;
mod rewrites;
mod terms;

pub use analysis::FactFinder;
pub(super) use copy::{absorb, export};
pub(super) use rewrites::rewrites;

use super::Node;

/// egg's e-graph of GCN terms. The `data` of each class is its [`Facts`](crate::Facts).
pub type EGraph = egg::EGraph<Node, FactFinder>;

/// A rule for that e-graph.
pub type Rewrite = egg::Rewrite<Node, FactFinder>;
