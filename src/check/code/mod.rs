//! Holds one function of anyone's assembly against the DAG that it is meant to compute.
//!
//! The code is lifted to a DAG, which the refinement query tests or proves. That DAG allows for more than the hardware
//! can do, so an input on which it fails counts only once the simulator has failed on it too.

mod convention;
mod departure;
mod program;
mod replay;

use std::borrow::Cow;
use std::time::Duration;

use rustc_hash::FxHashMap;

use self::program::StraightCode;
use self::replay::Replay;
use super::{AsmLine, CodeFault, Judgement, decide};
use crate::asm::{Function, Listing};
use crate::ir::float::class;
use crate::ir::{Dag, Domain, Id, Op, term};
use crate::lower::settle_fp8;
use crate::machine::{Fidelity, HALF, Lifted, lift};
use crate::target::{Interface, Processor};
use crate::verify::Semantics;
use crate::verify::refine::{Query, Side, Verdict};

/// Assembly that has been read for one processor.
#[derive(Debug)]
pub struct Assembly<'t> {
    text: &'t str,
    listing: Listing,
    /// The numbers of the functions, by their names in lower case.
    index: FxHashMap<String, Vec<usize>>,
    processor: &'static Processor,
}

impl<'t> Assembly<'t> {
    pub fn read(text: &'t str, processor: &'static Processor) -> Self {
        let listing = Listing::read(text, processor);
        let mut index = FxHashMap::<_, Vec<_>>::default();
        for (number, function) in listing.functions.iter().enumerate() {
            index.entry(function.name.to_ascii_lowercase()).or_default().push(number);
        }
        Self { text, listing, index, processor }
    }

    /// Checks the code under the DAG's name, or all of it if it has no label. With a time, it also tries to prove it.
    pub fn check(&self, source: &Dag, proof_time: Option<Duration>) -> Judgement {
        match self.function(&source.name) {
            Ok(function) => self.check_function(source, function, proof_time),
            Err(reason) => Judgement::Undecided(reason, None),
        }
    }

    fn function(&self, name: &str) -> Result<&Function, String> {
        if let Some(opener) = &self.listing.unclosed {
            return Err(format!("what line {} of the assembly opens is never closed", opener.line));
        }
        let alike = |name: &str| {
            let numbers = self.index.get(&name.to_ascii_lowercase()).into_iter().flatten();
            numbers.map(|&number| &self.listing.functions[number])
        };
        // LLVM gives a private function a local label.
        let mut found: Vec<_> = alike(name).chain(alike(&format!(".L{name}"))).collect();
        if found.iter().any(|function| function.name == name) {
            found.retain(|function| function.name == name);
        }
        match (&found[..], &self.listing.functions[..]) {
            ([only], _) => Ok(only),
            ([], [only]) if only.name.is_empty() => Ok(only),
            ([], _) => Err(format!("the assembly has no label `{name}`")),
            ([first, second, ..], _) => Err(format!("lines {} and {} both have its label", first.line, second.line)),
        }
    }

    /// Checks a text that is all one function's, even if it is empty.
    pub fn check_whole(&self, source: &Dag, proof_time: Option<Duration>) -> Judgement {
        let empty = Function { name: String::new(), line: 1, entries: Vec::new() };
        self.check_function(source, self.listing.functions.first().unwrap_or(&empty), proof_time)
    }

    /// What a text that is all one function's computes from the source's parameters, if all of it is understood.
    /// Nothing is checked.
    pub fn lift_whole(&self, source: &Dag) -> Option<Dag> {
        let program =
            StraightCode::read(self.text, self.listing.functions.first()?, source.mode, self.processor).ok()?;
        let interface = Interface::of(source, self.processor).ok()?;
        Some(lift(program.steps().map(|(_, step)| step), source, &interface, self.processor, Fidelity::Ideal).dag)
    }

    fn check_function(&self, source: &Dag, function: &Function, proof_time: Option<Duration>) -> Judgement {
        let mut weakest = Judgement::Proved;
        for mode in self.processor.running_mode(source.mode).possibilities() {
            let source =
                if mode == source.mode { Cow::Borrowed(source) } else { Cow::Owned(Dag { mode, ..source.clone() }) };
            match self.check_in_mode(&source, function, proof_time) {
                Ok(Judgement::Proved) => {}
                Ok(pass) => weakest = pass,
                Err(failure) => return *failure,
            }
        }
        weakest
    }

    fn check_in_mode(&self, source: &Dag, function: &Function, proof_time: Option<Duration>) -> OrVerdict<Judgement> {
        let interface = Interface::of(source, self.processor);
        let interface = interface.map_err(|misfit| Judgement::Undecided(misfit.to_string(), None))?;
        let program = StraightCode::read(self.text, function, source.mode, self.processor)?;
        convention::require_ending(&program, source)?;
        let source = settle_fp8(source, self.processor);
        let source = as_passed(&source, &interface);
        let steps = program.steps().map(|(_, step)| step);
        let lifted = lift(steps, &source, &interface, self.processor, Fidelity::Exact);
        convention::require_preserved(&program, &lifted, source.mode)?;
        convention::require_waits(&program, source.convention)?;
        let verdict = results(&source, &program, &lifted, &interface, proof_time)?;
        program.require_encodings()?;
        Ok(verdict)
    }
}

/// The error is a verdict that does not pass.
type OrVerdict<T> = Result<T, Box<Judgement>>;

fn results(
    source: &Dag,
    program: &StraightCode,
    lifted: &Lifted,
    interface: &Interface,
    proof_time: Option<Duration>,
) -> OrVerdict<Judgement> {
    let query = Query {
        source: Side { dag: source, semantics: Semantics::Llvm },
        target: Side { dag: &lifted.dag, semantics: Semantics::Machine },
    };
    let example = match decide(query, proof_time) {
        Verdict::Proved => return Ok(Judgement::Proved),
        Verdict::Tested => return Ok(Judgement::Tested),
        Verdict::Undecided(reason) => return Err(Judgement::Undecided(reason, None).into()),
        Verdict::Wrong(example) => example,
    };
    if let Some(fault) = (Replay { source, program, lifted, interface }).confirm(&example) {
        return Err(Judgement::Wrong(fault).into());
    }
    // The prover stops at its first example, which may be before every choice of fusions and modes has been tested.
    if proof_time.is_some() && query.test(Query::BATCHES).passes() {
        return Ok(Judgement::Tested);
    }
    let reason =
        format!("it may be wrong, depending on other lanes, the bits of a NaN or the order of accesses: {example}");
    Err(Judgement::Undecided(reason, None).into())
}

/// Where an f16 travels as an f32, a NaN arrives as some quiet NaN.
fn as_passed<'d>(source: &'d Dag, interface: &Interface) -> Cow<'d, Dag> {
    if !interface.widens_halves {
        return Cow::Borrowed(source);
    }
    let converted =
        |dag: &mut Dag, half: Id| term!(dag, (Select [Class half class::NAN.into()] (Canonicalize half) half));
    let mut passed = source.rewritten(|new, id, node, _| {
        let parameter = (node.op == Op::Input).then(|| source.inputs[node.payload() as usize].parameter)?;
        let half =
            (source.parameters[parameter].ty.element == HALF).then(|| new.push(node, source.flags[usize::from(id)]))?;
        Some(converted(new, half))
    });
    for parameter in passed.parameters.iter_mut().filter(|parameter| parameter.ty.element == HALF) {
        parameter.promise.never |= class::SIGNALLING;
    }
    let mut outputs = std::mem::take(&mut passed.outputs);
    for output in outputs.iter_mut().filter(|output| output.element == HALF) {
        output.lanes.iter_mut().flatten().for_each(|lane| *lane = converted(&mut passed, *lane));
    }
    Cow::Owned(Dag { outputs, ..passed })
}
