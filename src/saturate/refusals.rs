//! Conditions that have failed in this iteration.
//!
//! Nothing is known of most classes, and a condition cannot tell one of those from another. So most matches of a
//! general rule ask a question that has been answered already.

use rustc_hash::FxHashSet;

use super::InstanceId;
use crate::analysis::Facts;
use crate::egraph::View;
use crate::ir::Id;

/// An instance of a rule, and the one class among its variables of which something is known, with its place.
pub(super) type Question = (InstanceId, Option<(usize, Id)>);

pub(super) struct Refusals {
    /// By class.
    is_blank: Vec<bool>,
    refused: FxHashSet<Question>,
}

impl Refusals {
    pub fn new(view: &View) -> Self {
        let is_blank = |class: usize| view.facts(class.into()) == Facts::unknown(view.width(class.into()));
        let refused = FxHashSet::with_capacity_and_hasher(view.node_count(), Default::default());
        Self { is_blank: (0..view.id_limit()).map(is_blank).collect(), refused }
    }

    /// `None` for a match that is unlikely to be asked about again.
    #[inline]
    pub fn question(&self, instance: InstanceId, variables: &[Id]) -> Option<Question> {
        let mut known = variables.iter().copied().enumerate().filter(|&(_, id)| !self.is_blank[usize::from(id)]);
        let first = known.next();
        known.next().is_none().then_some((instance, first))
    }

    #[inline]
    pub fn has(&self, question: &Question) -> bool {
        self.refused.contains(question)
    }

    #[inline]
    pub fn add(&mut self, question: Question) {
        self.refused.insert(question);
    }
}
