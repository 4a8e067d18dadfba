//! The supported statements of a function as one scalar graph, with the stage at which each node can be computed.

use super::cut::{BlockDepth, NodeSite};
use super::kind::IrStatementKind;
use super::outline::{NameDefinition, Outline};
use super::uniformity::Uniformity;
use crate::ir::{Dag, Flags, FloatMode, Id, Parameter, Promise};
use crate::read::llvm::function::{Function, Local};
use crate::read::llvm::instruction::Operand;
use crate::read::llvm::lexer::{Lexer, Token};
use crate::read::llvm::module::Declarations;
use crate::read::llvm::types::{IrType, Types};
use crate::syntax::{Diagnostic, unescape};

/// No workgroup is larger.
const MAX_WORKITEMS: u64 = 1024;

pub struct FunctionGraph {
    pub dag: Dag,
    pub mode: FloatMode,
    /// One for each node.
    pub sites: Vec<NodeSite>,
    /// For each node, the statement that made it, and its lane in that statement's result if that has several.
    origins: Vec<(usize, Option<usize>)>,
    /// For each statement, whether it is in the graph.
    pub is_built: Vec<bool>,
}

/// Counts, for each statement, the most times that a path to it leaves the graph within its block.
#[derive(Default)]
struct Depths {
    of_statements: Vec<usize>,
    /// The deepest of the block's loads so far, and of its effects: memory carries paths too.
    loads: usize,
    effects: usize,
}

impl Depths {
    fn push(&mut self, outline: &Outline, is_built: &[bool]) -> BlockDepth {
        let (statements, index) = (&outline.statements, self.of_statements.len());
        let (kind, block) = (statements[index].kind, statements[index].block);
        if index > 0 && statements[index - 1].block != block {
            (self.loads, self.effects) = (0, 0);
        }
        let local = outline.operands(index).filter(|&operand| operand < index && statements[operand].block == block);
        let after = |operand: usize| self.of_statements[operand] + usize::from(is_built[operand] && !is_built[index]);
        let mut depth = local.map(after).max().unwrap_or(0);
        match kind {
            IrStatementKind::Load => {
                depth = depth.max(self.effects);
                self.loads = self.loads.max(depth);
            }
            IrStatementKind::Effect | IrStatementKind::Intrinsic if !is_built[index] => {
                depth = depth.max(self.effects).max(self.loads);
                self.effects = depth;
            }
            _ => {}
        }
        self.of_statements.push(depth);
        BlockDepth { block, depth }
    }
}

impl FunctionGraph {
    /// `inspect` sees the function's values once all are built.
    pub fn build<'t>(
        text: &'t str,
        outline: &Outline<'t>,
        module: &'t Declarations,
        inspect: impl FnOnce(&Function),
    ) -> Result<Self, Diagnostic> {
        let count = outline.statements.len();
        let mut function = Function::new(Lexer::new(text, 0..0), Types::new(module), count);
        function.builder.keeps_choices = false;
        // Other addresses belong with their accesses, which can take a base and an offset apart.
        function.parser.types.only_lds = true;
        let mode = outline.attributes.mode(outline.is_shader, FloatMode::default());
        let uniformity = Uniformity::of(text, outline);
        let (is_frozen, mut is_built, mut depths) = (outline.frozen(), Vec::with_capacity(count), Depths::default());
        let (mut sites, mut origins) = (Vec::new(), Vec::new());
        for (index, statement) in outline.statements.iter().enumerate() {
            function.parser.lexer = Lexer::new(text, statement.span.clone());
            let first = sites.len();
            let mut local = None;
            if statement.kind.may_be_supported() {
                local = execute(&mut function, outline, &uniformity, is_frozen[index])?;
            }
            let nodes = &function.builder.dag.nodes;
            local = local.filter(|_| !nodes[first..].iter().any(|node| mode.rules_out(node, nodes)));
            is_built.push(local.is_some());
            let stage = depths.push(outline, &is_built);
            sites.extend(nodes[first..].iter().map(|node| NodeSite {
                stage,
                escapes: false,
                outlives_loop: false,
                is_float: node.op.result().is_float(),
            }));
            origins.resize(nodes.len(), (index, None));
            if let Some((local, name)) = local.zip(statement.result) {
                let is_scalar = function.parser.types.lanes(local.ty) == 1;
                for_each_node(&function, local, |id, lane, is_float| {
                    sites[id].outlives_loop |= uniformity.outlives_loop[index];
                    if id >= first {
                        (sites[id].is_float, origins[id].1) = (is_float, (!is_scalar).then_some(lane));
                    }
                });
                function.locals.insert(name.name().into(), local);
            }
        }

        // A reader that comes before the definition in the text took the value as an input.
        for reader in 0..count {
            for read in outline.operands(reader).filter(|&read| is_built[read] && (!is_built[reader] || reader <= read))
            {
                if let Some(name) = outline.statements[read].result {
                    for_each_node(&function, function.locals[name.name()], |id, _, _| sites[id].escapes = true);
                }
            }
        }
        inspect(&function);
        let mut dag = function.builder.dag;
        if is_frozen.contains(&true) {
            dag.parameters.iter_mut().for_each(|parameter| parameter.promise = Promise::default());
        }
        Ok(Self { dag, mode, sites, origins, is_built })
    }

    pub fn statement(&self, id: Id) -> usize {
        self.origins[usize::from(id)].0
    }

    /// What a computed node is called where it is an input.
    pub fn name(&self, id: Id, outline: &Outline) -> String {
        let (statement, lane) = self.origins[usize::from(id)];
        let name = outline.statements[statement].result.map_or_else(|| "unnamed".to_owned(), input_name);
        lane.map_or_else(|| name.clone(), |lane| format!("{name}.{lane}"))
    }
}

/// Builds the statement at the lexer, if it is supported.
fn execute<'t>(
    function: &mut Function<'t>,
    outline: &Outline<'t>,
    uniformity: &Uniformity,
    is_frozen: bool,
) -> Result<Option<Local>, Diagnostic> {
    let parsed = function.parser.instruction().ok().filter(|_| function.parser.lexer.next.text.is_empty());
    let Some(mut instruction) = parsed else { return Ok(None) };
    instruction.flags |= outline.attributes.flags;
    if is_frozen {
        instruction.flags -= Flags::POISONING;
    }
    for index in 0..function.parser.operands.len() {
        if let Operand { ty, token, constant: None, .. } = function.parser.operands[index] {
            if !function.locals.contains_key(token.name()) {
                add_input(function, outline, uniformity, token, ty)?;
            }
            function.operand(index)?;
        }
    }
    let local = function.execute(&instruction).unwrap_or_default();
    function.builder.check_size().map_err(|clash| function.explain(instruction.name, clash))?;
    Ok(local)
}

/// A value that the graph does not compute has the type that its first reader gives it.
fn add_input<'t>(
    function: &mut Function<'t>,
    outline: &Outline<'t>,
    uniformity: &Uniformity,
    name: Token<'t>,
    ty: IrType,
) -> Result<(), Diagnostic> {
    let (uniform, promise) = match outline.definitions.get(name.name()) {
        Some(&NameDefinition::Parameter { uniform, promise }) => (uniform, promise),
        Some(&NameDefinition::Statement(index)) => match outline.statements[index].kind {
            IrStatementKind::WorkitemId => (false, Promise::range(32, 0, MAX_WORKITEMS)),
            _ => (!uniformity.is_divergent[index], Promise::default()),
        },
        None => {
            let known = outline.definitions.keys().map(|known| format!("%{known}"));
            return Err(name.error(format!("`{}` is not defined", name.text)).suggesting(name.text, known));
        }
    };
    let local = function.input(ty, |ty| Parameter {
        name: input_name(name),
        ty,
        uniform,
        extension: Default::default(),
        promise,
    });
    function.locals.insert(name.name().into(), local);
    Ok(())
}

/// `%12` becomes `x12`.
fn input_name(value: Token) -> String {
    let name = unescape(value.name());
    if name.starts_with(|first: char| first.is_ascii_digit()) { format!("x{name}") } else { name }
}

/// Visits the node of each defined lane, with the lane's number and whether it is a float.
fn for_each_node(function: &Function, local: Local, mut visit: impl FnMut(usize, usize, bool)) {
    for leaf in function.leaves(local) {
        for (lane, number) in function.builder.lanes_of(leaf).iter().zip(leaf.start - local.start..) {
            lane.defined().into_iter().for_each(|id| visit(id.into(), number, leaf.ty.element.is_float));
        }
    }
}
