//! A DAG from calls. They are recorded, and then go to the builder that the readers of text use.

mod assemble;
mod infer;
mod operator;
mod types;

pub use operator::Operator;
pub use types::{Parameter, Type};

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{Dag, TextError};
use crate::ir::{self, Flags};
use crate::read::build::Operation;
use crate::read::vocabulary::Head;
use crate::syntax::{Diagnostic, Position};

/// An input, constant or result of the [`DagBuilder`] that returned it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(ValueOrigin);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum ValueOrigin {
    Step(usize),
    /// The two results of an operator such as `uadd.with.overflow`: this step and the next.
    Struct(usize),
    Integer(i128),
    Float(u64),
}

impl Value {
    /// A constant, which takes the type of its place. It must fit, signed or unsigned.
    pub fn integer(value: impl Into<i128>) -> Self {
        Self(ValueOrigin::Integer(value.into()))
    }

    /// A constant, rounded to the float type of its place.
    pub fn float(value: f64) -> Self {
        Self(ValueOrigin::Float(value.to_bits()))
    }
}

/// Makes a [`Dag`] one operation at a time.
///
/// ```
/// use gcnsat::{DagBuilder, Op, Optimiser, Type, Value};
///
/// let mut dag = DagBuilder::new("index");
/// let row = dag.parameter("row", Type::I32);
/// let base = dag.parameter("base", Type::I32.uniform());
/// let offset = dag.apply(Op::Shl, &[row, Value::integer(4)]);
/// let address = dag.apply(Op::Add, &[offset, base]);
/// let code = Optimiser::default().optimise(&dag.finish(&[address])?)?;
/// assert!(code.assembly().contains("v_lshl_add_u32 v0, v0, 4, s0"));
/// # Ok::<(), gcnsat::Error>(())
/// ```
///
/// A conversion gives the type that [`Operator::giving`] states. Without one, it gives the type that a later
/// operation needs, or else the one nearest to 32 bits.
///
/// No call fails by itself. [`finish`](Self::finish) returns the first mistake, whose `line` is the number of the call.
#[derive(Debug, Clone)]
pub struct DagBuilder {
    name: String,
    steps: Vec<RecordedCall>,
    calls: usize,
    mistake: Option<TextError>,
}

#[derive(Debug, Clone)]
struct RecordedCall {
    call: usize,
    /// The name of the input or of the operator.
    name: Cow<'static, str>,
    action: CallAction,
    stated: Option<ir::Type>,
    operands: SmallVec<[ValueOrigin; 3]>,
}

#[derive(Debug, Clone, Copy)]
enum CallAction {
    Input(Parameter),
    /// The operation on integers, and the one on floats. Most operators have only one, which is both.
    Apply([Operation; 2], Flags),
}

/// A mistake in the call with this number, shown under the words that it is about.
fn mistake(call: usize, words: &str, error: Diagnostic) -> TextError {
    let error = Diagnostic { span: 0..words.len(), ..error };
    TextError::at(Position { line: call, column: 1 }, error, "<builder>", words)
}

fn complaint(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(0..0, message)
}

impl DagBuilder {
    /// Starts a DAG with this name.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), steps: Vec::new(), calls: 0, mistake: None }
    }

    /// Adds an input: a [`Type`], or a [`Parameter`] that says more of it.
    pub fn parameter(&mut self, name: &str, parameter: impl Into<Parameter>) -> Value {
        let parameter = parameter.into();
        self.call(name, |builder| builder.add_input(name, parameter))
    }

    /// Adds an operation: an [`Op`](crate::Op), or an [`Operator`] with flags or a result type.
    pub fn apply(&mut self, operator: impl Into<Operator>, operands: &[Value]) -> Value {
        let operator = operator.into();
        self.call(&operator.name, |builder| builder.add_operation(&operator, operands))
    }

    /// Adds an input whose type and properties are spelled as in s-expressions: `"v2i16 uniform"`, `"i8 zeroext"`.
    pub fn input(&mut self, name: &str, ty: &str) -> Value {
        self.call(ty, |builder| builder.add_input(name, Parameter::spelled(ty)?))
    }

    /// Adds an operation that is spelled as in s-expressions. Flags, a predicate or a result type may follow its name:
    /// `"fadd nsz"`, `"icmp ugt"`, `"zext i64"`.
    pub fn operation(&mut self, operator: &str, operands: &[Value]) -> Value {
        self.call(operator, |builder| builder.add_operation(&Operator::spelled(operator)?, operands))
    }

    /// Checks the types, and returns the DAG with these results.
    pub fn finish(mut self, results: &[Value]) -> Result<Dag, TextError> {
        if let Some(mistake) = self.mistake.take() {
            return Err(mistake);
        }
        let in_finish = |error| mistake(self.calls + 1, "finish", error);
        let results = self.operands(results).map_err(in_finish)?;
        let dag = assemble::dag(&self.steps, &results, self.calls + 1)?;
        if results.is_empty() && !dag.nodes.iter().any(|node| node.op.is_access()) {
            return Err(in_finish(complaint("this DAG has no results")));
        }
        Ok(Dag::new(ir::Dag { name: self.name, ..dag }))
    }

    /// Counts a call, and keeps its mistake if that is the first.
    fn call(&mut self, words: &str, add: impl FnOnce(&mut Self) -> Result<ValueOrigin, Diagnostic>) -> Value {
        self.calls += 1;
        Value(add(self).unwrap_or_else(|error| {
            self.mistake.get_or_insert_with(|| mistake(self.calls, words, error));
            ValueOrigin::Integer(0)
        }))
    }

    fn push(&mut self, step: RecordedCall) -> usize {
        self.steps.push(step);
        self.steps.len() - 1
    }

    fn add_input(&mut self, name: &str, parameter: Parameter) -> Result<ValueOrigin, Diagnostic> {
        parameter.check()?;
        Ok(ValueOrigin::Step(self.push(RecordedCall {
            call: self.calls,
            name: name.to_owned().into(),
            action: CallAction::Input(parameter),
            stated: Some(parameter.ty.0),
            operands: SmallVec::new(),
        })))
    }

    fn operands(&self, values: &[Value]) -> Result<SmallVec<[ValueOrigin; 3]>, Diagnostic> {
        let checked = |&Value(origin): &Value| match origin {
            ValueOrigin::Step(step) if step >= self.steps.len() => Err(complaint("a value is from another builder")),
            ValueOrigin::Struct(_) => Err(complaint("a value is a struct: read it with `extractvalue` and 0 or 1")),
            _ => Ok(origin),
        };
        values.iter().map(checked).collect()
    }

    fn add_operation(&mut self, operator: &Operator, values: &[Value]) -> Result<ValueOrigin, Diagnostic> {
        if let Head::ExtractValue = operator.head {
            return match values {
                [Value(ValueOrigin::Struct(first)), Value(ValueOrigin::Integer(member @ 0..=1))] => {
                    Ok(ValueOrigin::Step(first + *member as usize))
                }
                _ => Err(complaint("`extractvalue` needs a struct, and 0 or 1")),
            };
        }
        let (call, operands) = (self.calls, self.operands(values)?);
        if let Head::Operation(Operation::Plain(ir::Op::Const | ir::Op::Input)) = operator.head {
            return Err(complaint(format!("`{}` is a leaf, and no operator", operator.name)));
        }
        if operands.is_empty() {
            return Err(complaint(format!("`{}` has no operands", operator.name)));
        }
        let step = |operations, flags| RecordedCall {
            call,
            name: operator.name.clone(),
            action: CallAction::Apply(operations, operator.flags | flags),
            stated: operator.result.map(|ty| ty.0),
            operands: operands.clone(),
        };
        let plain = Flags::empty();
        Ok(match operator.head.given(operands.len()) {
            Head::Operation(operation) => ValueOrigin::Step(self.push(step([operation; 2], plain))),
            Head::Partial(op) => ValueOrigin::Step(self.push(step([Operation::Plain(op); 2], Flags::PARTIAL))),
            Head::Let => return Err(complaint("`let` is no operator: a value can be used any number of times")),
            Head::Overloaded(integer, float) | Head::Arithmetic(integer, float) => {
                ValueOrigin::Step(self.push(step([integer, float], plain)))
            }
            Head::TwoResults([first, second]) => {
                let start = self.push(step([first; 2], plain));
                self.push(step([second; 2], plain));
                ValueOrigin::Struct(start)
            }
            Head::Type(ty) => {
                // `freeze` leaves no node, and holds a constant to the type of its result.
                let typed = match operands[..] {
                    [ValueOrigin::Step(typed)] => typed,
                    _ => self.push(step([Operation::Freeze; 2], plain)),
                };
                if *self.steps[typed].stated.get_or_insert(Type::supported(ty)?.0) != ty {
                    return Err(complaint(format!("expected {ty}, but another type is stated")));
                }
                ValueOrigin::Step(typed)
            }
            Head::Comparison(_) => return Err(complaint(format!("`{}` needs a predicate", operator.name))),
            Head::ExtractValue => unreachable!("it is read above"),
        })
    }
}
