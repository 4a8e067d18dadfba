//! A region as the instructions that its author wrote, with their vectors and flags.
//!
//! A region is a set of scalar nodes, so it may hold only some lanes of an instruction. Such an instruction is taken
//! whole, and its other lanes are left dead or are replaced by the region's inputs.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cut::CutRegion;
use super::graph::FunctionGraph;
use super::outline::{NameDefinition, Outline};
use crate::ir::{Id, Op, Scalar, Type};
use crate::read::build::{MAX_WIDTH, is_wide};
use crate::read::llvm::function::Function;
use crate::read::llvm::lexer::Lexer;
use crate::read::llvm::types::IrType;

/// The body of a function that has the interface of the region's DAG.
#[derive(Debug, Clone)]
pub struct Excerpt {
    /// Those of the function that it is from, each after a space.
    pub attributes: String,
    pub steps: Vec<ExcerptLine>,
    /// For each lane of each result, the value and the lane of it.
    pub results: Vec<(NamedValue, u16)>,
}

#[derive(Debug, Clone)]
pub enum ExcerptLine {
    Instruction(String),
    /// Defines a value as another, or as `undef`, with some lanes replaced.
    Gather {
        value: NamedValue,
        base: Option<String>,
        lanes: Vec<Option<LaneOrigin>>,
    },
}

/// A scalar or vector in the excerpt.
#[derive(Debug, Clone)]
pub struct NamedValue {
    pub name: String,
    pub ty: Type,
    /// It is a pointer to LDS, which a DAG holds as an `i32`.
    pub is_pointer: bool,
}

impl NamedValue {
    /// The type of its lanes in a DAG.
    pub fn held(&self) -> Type {
        match self.ty {
            ty if is_wide(ty) => Type { element: Scalar::int(64), lanes: 2 },
            ty => ty.as_stored(),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum LaneOrigin {
    /// By its number among the DAG's inputs.
    Input(usize),
    Constant(u64),
}

/// A value of the function.
struct FunctionValue {
    /// An aggregate has none, nor has an integer that is split into unlike lanes.
    ty: Option<Type>,
    lanes: Vec<Option<Id>>,
}

/// Every value that the graph reads or computes, by name.
#[derive(Default)]
pub struct FunctionValues(FxHashMap<String, FunctionValue>);

impl FunctionValues {
    pub fn of(function: &Function) -> Self {
        let values = function.locals.iter().map(|(name, &local)| {
            let leaves = function.leaves(local);
            let lanes = leaves.iter().flat_map(|&leaf| function.builder.lanes_of(leaf)).map(|lane| lane.defined());
            let ty = match local.ty {
                IrType::Simple(ty) if !is_wide(ty) || ty.element.width == MAX_WIDTH => Some(ty),
                _ => None,
            };
            (name.to_string(), FunctionValue { ty, lanes: lanes.collect() })
        });
        Self(values.collect())
    }
}

/// What the regions of one function share.
pub struct CutFunction<'w> {
    text: &'w str,
    outline: &'w Outline<'w>,
    graph: &'w FunctionGraph,
    values: FunctionValues,
    attributes: String,
    /// For each node, the first statement that has it as a lane of a scalar or vector, and which lane.
    holders: FxHashMap<Id, (usize, u16)>,
}

impl<'w> CutFunction<'w> {
    pub fn new(text: &'w str, outline: &'w Outline<'w>, graph: &'w FunctionGraph, values: FunctionValues) -> Self {
        let mut holders = FxHashMap::default();
        for (index, statement) in outline.statements.iter().enumerate() {
            let value = statement.result.and_then(|name| values.0.get(name.name())).filter(|value| value.ty.is_some());
            for (lane, node) in (0..).zip(value.into_iter().flat_map(|value| &value.lanes)) {
                if let Some(node) = node {
                    holders.entry(*node).or_insert((index, lane));
                }
            }
        }
        Self { text, outline, graph, values, attributes: attributes(text, outline), holders }
    }

    /// There is none if the region starts or ends within the nodes of one lane of an instruction.
    pub fn excerpt(&self, piece: &CutRegion) -> Option<Excerpt> {
        let members: FxHashSet<_> = piece.members.iter().copied().collect();
        let nodes: FxHashMap<_, _> = piece.members.iter().map(|id| (piece.renamed[id], *id)).collect();
        let holder = |root: Id| self.holders.get(nodes.get(&root)?).copied();
        let holders: Vec<_> = piece.dag.roots().map(holder).collect::<Option<_>>()?;

        let mut writer = ExcerptWriter { whole: self, piece, members, steps: Vec::new(), taken: FxHashSet::default() };
        let statements = writer.statements(holders.iter().map(|&(statement, _)| statement).collect())?;
        statements.into_iter().try_for_each(|statement| writer.copy(statement))?;
        if writer.taken.len() < piece.dag.inputs.len() {
            return None;
        }
        let results = holders.into_iter().map(|(statement, lane)| Some((self.result(statement)?, lane)));
        let results = results.collect::<Option<_>>()?;
        Some(Excerpt { attributes: self.attributes.clone(), steps: writer.steps, results })
    }

    /// A statement's text after its `=`.
    fn instruction(&self, statement: usize) -> Lexer<'w> {
        let mut lexer = Lexer::new(self.text, self.outline.statements[statement].span.clone());
        lexer.take();
        lexer.take();
        lexer
    }

    /// The values that a statement reads, each with whether it is a pointer.
    fn operands(&self, statement: usize) -> Vec<(&'w str, bool)> {
        let (mut lexer, mut operands, mut is_pointer) = (self.instruction(statement), Vec::new(), false);
        while !lexer.next.text.is_empty() {
            let token = lexer.take();
            if token.first() == b'%' && self.outline.definitions.contains_key(token.name()) {
                operands.push((token.name(), is_pointer));
            }
            is_pointer = starts_type(token.text).unwrap_or(is_pointer);
        }
        operands
    }

    /// A statement's result, unless that is an aggregate.
    fn result(&self, statement: usize) -> Option<NamedValue> {
        let name = self.outline.statements[statement].result?.name();
        let mut lexer = self.instruction(statement);
        let is_pointer = match lexer.take().text {
            "getelementptr" | "inttoptr" => true,
            "select" | "freeze" | "bitcast" => {
                let words = std::iter::repeat_with(|| lexer.take().text).take_while(|word| !word.is_empty());
                words.take_while(|word| !word.starts_with('!')).filter_map(starts_type).last() == Some(true)
            }
            _ => false,
        };
        Some(NamedValue { name: local(name), ty: self.values.0.get(name)?.ty?, is_pointer })
    }
}

/// If a word names a scalar type or makes a pointer of one, whether the type is a pointer.
fn starts_type(word: &str) -> Option<bool> {
    match word {
        "ptr" | "*" => Some(true),
        "half" | "bfloat" | "float" | "double" => Some(false),
        _ => word.strip_prefix('i')?.parse::<u32>().ok().map(|_| false),
    }
}

/// Numbered values must be in sequence, so every value gets a name. The space keeps it from those of the interface.
fn local(name: &str) -> String {
    format!("%\"ir {name}\"")
}

/// The function's attribute groups and string attributes.
fn attributes(text: &str, outline: &Outline) -> String {
    let (mut lexer, mut attributes) = (Lexer::new(text, outline.name.span().end..text.len()), String::new());
    while !matches!(lexer.next.text, "{" | "") {
        let first = lexer.next;
        lexer.skip_item();
        if first.first() == b'#' {
            attributes += &format!(" {}", first.text);
        } else if first.first() == b'"' && lexer.accept("=") {
            attributes += &format!(" {}={}", first.text, lexer.take().text);
        }
    }
    attributes
}

struct ExcerptWriter<'w> {
    whole: &'w CutFunction<'w>,
    piece: &'w CutRegion,
    members: FxHashSet<Id>,
    steps: Vec<ExcerptLine>,
    /// The numbers of the inputs that some step reads.
    taken: FxHashSet<usize>,
}

impl ExcerptWriter<'_> {
    /// The statements that the roots need and that have a lane in the region. Other values are gathered on the way.
    fn statements(&mut self, roots: Vec<usize>) -> Option<BTreeSet<usize>> {
        let (mut pending, mut needed, mut gathered) = (roots, BTreeSet::new(), FxHashSet::default());
        while let Some(statement) = pending.pop() {
            if !needed.insert(statement) {
                continue;
            }
            for (name, is_pointer) in self.whole.operands(statement) {
                let value = self.whole.values.0.get(name)?;
                if value.lanes.iter().flatten().any(|node| self.members.contains(node)) {
                    match self.whole.outline.definitions.get(name)? {
                        &NameDefinition::Statement(earlier) if earlier < statement => pending.push(earlier),
                        _ => return None,
                    }
                } else if gathered.insert(name) {
                    let lanes = value.lanes.iter().map(|&node| self.origin(node?)).collect();
                    let value = NamedValue { name: local(name), ty: value.ty?, is_pointer };
                    self.steps.push(ExcerptLine::Gather { value, base: None, lanes });
                }
            }
        }
        Some(needed)
    }

    /// Where a node that the region does not compute comes from. It has no origin if the region does not read it.
    fn origin(&mut self, node: Id) -> Option<LaneOrigin> {
        if let Some(bits) = self.whole.graph.dag[node].as_constant() {
            return Some(LaneOrigin::Constant(bits));
        }
        let own = self.piece.dag[*self.piece.renamed.get(&node)?];
        let number = (own.op == Op::Input).then(|| own.payload() as usize)?;
        self.taken.insert(number);
        Some(LaneOrigin::Input(number))
    }

    fn copy(&mut self, statement: usize) -> Option<()> {
        let whole = self.whole;
        let name = whole.outline.statements[statement].result?.name();
        let (value, mut lexer) = (whole.values.0.get(name)?, whole.instruction(statement));
        let is_elsewhere = |node: &Id| whole.graph.statement(*node) == statement && !self.members.contains(node);
        let elsewhere: Vec<_> = value.lanes.iter().map(|node| node.filter(is_elsewhere)).collect();
        // One undefined lane of a divisor would let LLVM drop every lane.
        if matches!(lexer.next.text, "udiv" | "sdiv" | "urem" | "srem") && elsewhere.iter().any(Option::is_some) {
            return None;
        }

        let (mut instruction, mut copied) = (String::new(), lexer.next.start);
        while !lexer.next.text.is_empty() {
            let token = lexer.take();
            if token.first() == b'%' && whole.outline.definitions.contains_key(token.name()) {
                instruction.extend([&whole.text[copied..token.start], &local(token.name())]);
                copied = token.span().end;
            }
        }
        instruction += &whole.text[copied..whole.outline.statements[statement].span.end];

        let lanes: Vec<_> = elsewhere.into_iter().map(|node| self.origin(value.ty.and(node)?)).collect();
        if lanes.iter().all(Option::is_none) {
            self.steps.push(ExcerptLine::Instruction(format!("{} = {instruction}", local(name))));
        } else {
            let base = format!("%\"part {name}\"");
            self.steps.push(ExcerptLine::Instruction(format!("{base} = {instruction}")));
            self.steps.push(ExcerptLine::Gather { value: whole.result(statement)?, base: Some(base), lanes });
        }
        Some(())
    }
}
