//! `llc` as a source of terms: where its code for a DAG is the cheaper, its code for each piece is lifted.

use std::io;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::check::{Assembly, LlcAnswer};
use crate::compare::Measured;
use crate::compare::llc::{Llc, LlcFunction};
use crate::cost::CostModel;
use crate::cost::thousandths;
use crate::discover::bench::BenchDag;
use crate::discover::piece::TermPiece;
use crate::discover::term::RuleTerm;
use crate::discover::vectors::SamplePoints;
use crate::ir::{Concrete, Dag, Domain, Op, Word};
use crate::target::Processor;

/// How many functions one run of `llc` gets.
const JOB: usize = 200;
/// A lifted term of more operations than this, with shared ones written out, is given up.
const MAX_SIZE: usize = 40;

/// Each DAG as `llc` was given it, and the cheaper of its selectors' code that is not wrong.
fn compile(
    llc: &Llc,
    dags: impl Iterator<Item = (Dag, &'static Processor)>,
    model: &CostModel,
) -> io::Result<Vec<(LlcFunction, Option<Measured>)>> {
    let function = |(number, (dag, processor)): (usize, (Dag, _))| {
        (LlcFunction::of_dag(&Dag { name: format!("f{number}"), ..dag }), processor)
    };
    let functions: Vec<(LlcFunction, &Processor)> = dags.enumerate().map(function).collect();
    let jobs: Vec<_> = functions.chunk_by(|a, b| std::ptr::eq(a.1, b.1)).flat_map(|alike| alike.chunks(JOB)).collect();
    let run = |job: &[(LlcFunction, &'static Processor)]| {
        let (answers, _) =
            LlcAnswer::ask(llc, &job.iter().map(|(function, _)| function).collect::<Vec<_>>(), job[0].1)?;
        Ok(answers.iter().map(|answer| answer.cheapest(model).ok()).collect())
    };
    let code: Vec<Vec<Option<Measured>>> = jobs.into_par_iter().map(run).collect::<io::Result<_>>()?;
    Ok(functions.into_iter().map(|(function, _)| function).zip(code.into_iter().flatten()).collect())
}

/// For each DAG, whether `llc` has cheaper code.
pub fn where_llc_wins(llc: &Llc, subjects: &[BenchDag], model: &CostModel) -> io::Result<Vec<bool>> {
    let compiled = compile(llc, subjects.iter().map(|subject| (subject.dag.clone(), subject.run.processor)), model)?;
    let wins = |(subject, (_, code)): (&BenchDag, (_, Option<Measured>))| {
        code.is_some_and(|code| thousandths(code.score) < subject.run.score)
    };
    Ok(subjects.iter().zip(compiled).map(wins).collect())
}

/// For each piece, the term of `llc`'s code.
pub fn lifted_terms(llc: &Llc, pieces: &[&TermPiece], model: &CostModel) -> io::Result<Vec<Option<RuleTerm>>> {
    let compiled = compile(llc, pieces.iter().map(|piece| (piece.dag(&piece.term), piece.processor())), model)?;
    let term = |(piece, (function, code)): (&&TermPiece, (LlcFunction, Option<Measured>))| {
        let lifted = Assembly::read(&code?.asm, piece.processor()).lift_whole(&function.source().ok()?)?;
        term_within(&lifted, piece, &SamplePoints::draw(piece, &piece.variables)?)
    };
    Ok(pieces.par_iter().zip(compiled).map(term).collect())
}

/// The term of the first node that agrees with the piece. A node that agrees with an earlier one is taken to be that
/// one, which leaves out whatever only moves a value into a register and out again.
fn term_within(code: &Dag, piece: &TermPiece, vectors: &SamplePoints) -> Option<RuleTerm> {
    let (mut columns, mut terms) = (Vec::<Vec<Word>>::new(), Vec::<Option<(RuleTerm, usize)>>::new());
    let mut earliest = FxHashMap::<(u8, Vec<u64>), usize>::default();
    let mut concrete = Concrete(piece.mode);
    for (index, node) in code.nodes.iter().enumerate() {
        let operands = || node.operands().iter().map(|&operand| usize::from(operand));
        let value = |vector: usize| match node.op {
            Op::Input => vectors.points[vector][node.payload() as usize],
            Op::Const => concrete.constant(node.width, node.payload()),
            op => concrete.apply(op, node.width, &operands().map(|it| columns[it][vector]).collect::<Vec<_>>()),
        };
        let column: Vec<Word> = (0..vectors.points.len()).map(value).collect();
        let bits: Vec<u64> = column.iter().map(|word| word.bits).collect();
        let is_wanted = node.width == piece.term.width && bits == vectors.results;
        let first = *earliest.entry((node.width, bits)).or_insert(index);
        let term = match node.op {
            Op::Const => Some((RuleTerm::literal(node.width, node.payload()), 0)),
            _ if first < index => terms[first].clone(),
            Op::Input => Some((RuleTerm::unknown(node.width, node.payload() as usize), 0)),
            op => {
                let operands: Option<(Vec<RuleTerm>, Vec<usize>)> = operands().map(|it| terms[it].clone()).collect();
                operands.map(|(operands, sizes)| {
                    (RuleTerm::apply(op, node.width, operands), 1 + sizes.iter().sum::<usize>())
                })
            }
        };
        if is_wanted {
            return term.map(|(term, _)| term);
        }
        terms.push(term.filter(|&(_, size)| size <= MAX_SIZE));
        columns.push(column);
    }
    None
}
