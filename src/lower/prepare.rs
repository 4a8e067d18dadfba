//! The choices that are made before the e-graph, because their forms differ in value.

use std::borrow::Cow;

use super::approximate::approximate;
use super::fp8::settle_fp8;
use super::fuse::resolve_fusion;
use super::halves::widen_halves;
use super::library::expand_functions;
use super::mode::{IrregularMode, check_mode};
use super::reassociate::reassociate;
use crate::ir::{Dag, Flags, Id};
use crate::target::{Interface, Misfit, Processor};

/// The DAG that code for one processor must compute bit for bit, and where its values are.
#[derive(Debug, Clone)]
pub struct Prepared<'d> {
    dag: Cow<'d, Dag>,
    processor: &'static Processor,
    interface: Interface,
}

/// Why a processor cannot take a DAG.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Unfit {
    #[error(transparent)]
    Interface(#[from] Misfit),
    #[error(transparent)]
    Mode(#[from] IrregularMode),
}

/// Chooses the code for inexact operations, the family of fp8, the order of loose sums, which multiply-adds are
/// fused, and how f16 is passed.
pub fn prepare<'d>(dag: &'d Dag, processor: &'static Processor) -> Result<Prepared<'d>, Unfit> {
    check_mode(dag, processor)?;
    let dag = then(settle_fp8(dag, processor), |dag| expand_functions(dag, processor));
    let dag = then(then(dag, approximate), reassociate);
    let mut dag = then(dag, |dag| resolve_fusion(dag, processor));
    let mode = processor.running_mode(dag.mode);
    if mode != dag.mode {
        dag.to_mut().mode = mode;
    }
    let interface = Interface::of(&dag, processor)?;
    Ok(Prepared { dag: widen_halves(dag, &interface), processor, interface })
}

/// Runs a pass that may leave the DAG as it is.
fn then<'d>(dag: Cow<'d, Dag>, pass: impl Fn(&Dag) -> Cow<'_, Dag>) -> Cow<'d, Dag> {
    match pass(&dag) {
        Cow::Owned(changed) => Cow::Owned(changed),
        Cow::Borrowed(_) => dag,
    }
}

impl Prepared<'_> {
    pub fn dag(&self) -> &Dag {
        &self.dag
    }

    /// Drops the integer flags of all other nodes, so that the output check skips no input that it need not.
    pub fn keep_integer_flags(&mut self, kept: &[Id]) {
        if self.dag.flags.iter().any(|flags| flags.intersects(Flags::INTEGER)) {
            let mut flags: Vec<Flags> = self.dag.flags.iter().map(|&flags| flags - Flags::INTEGER).collect();
            kept.iter().for_each(|&id| flags[usize::from(id)] = self.dag.flags[usize::from(id)]);
            self.dag.to_mut().flags = flags;
        }
    }

    /// The same in each state that the mode register may be in.
    pub fn in_each_mode(&self) -> impl Iterator<Item = Self> {
        let in_mode = |mode| Self { dag: Cow::Owned(Dag { mode, ..self.dag().clone() }), ..self.clone() };
        self.dag.mode.possibilities().map(in_mode)
    }

    pub fn processor(&self) -> &'static Processor {
        self.processor
    }

    pub fn interface(&self) -> &Interface {
        &self.interface
    }
}
