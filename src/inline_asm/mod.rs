//! Optimised code as a function for HIP and OpenCL C. Each register becomes a variable, so the compiler allocates.

mod body;
mod interface;
mod listing;
mod names;
mod padding;
mod statements;
mod template;

pub use names::Identifiers;
pub use padding::Neighbours;

use std::fmt::Write;

use indexmap::IndexSet;
use serde::Serialize;

use self::interface::{type_definition, type_name};
use self::listing::InlineListing;
use self::names::identifier;
use crate::emit::Cost;
use crate::ir::{Convention, Dag, FloatMode, Type};
use crate::optimise::{Error, Optimised, Optimiser};
use crate::report;
use crate::target::{Features, Processor};

/// A function that lacks only its name, which must differ from the others in its file.
pub struct Function {
    dag_name: String,
    processor: &'static Processor,
    /// Of the statements as they are written, with their padding.
    cost: Cost,
    comments: Vec<String>,
    parameters: Vec<(Type, String)>,
    results: Vec<Type>,
    computation: Vec<String>,
    gathering: Vec<String>,
}

#[derive(Serialize)]
struct InlineRecord<'r> {
    name: &'r str,
    function: &'r str,
    target: &'r str,
    c: String,
    after: Cost,
}

impl Function {
    /// Optimises a DAG, whatever its convention, for the state in which a kernel runs.
    pub(crate) fn new(optimiser: &Optimiser, dag: &Dag, neighbours: Neighbours) -> Result<Self, Error> {
        let mode = FloatMode { ieee: true, dx10_clamp: true, ..dag.mode };
        let dag = Dag { convention: Convention::Bare, mode, ..dag.clone() };
        let optimised = optimiser.optimise(&dag)?;
        if !padding::can_be_padded(&optimised.code.instructions, optimised.processor) {
            return Err(Error::UnsafeInline);
        }
        let listing = InlineListing::new(&optimised, neighbours);
        // The model's score is that of the code before it was padded.
        let optimised = Optimised { after: listing.cost(), model: None, ..optimised };

        let mut comments: Vec<_> = report::comments(&dag, &optimised).collect();
        if neighbours == Neighbours::NoMatrix && optimised.processor.has(Features::MATRIX) {
            comments.push("only for kernels without matrix instructions".to_owned());
        }
        let mut distinct = Identifiers::default();
        let names: Vec<_> =
            dag.parameters.iter().map(|it| distinct.assign(&format!("in_{}", identifier(&it.name)))).collect();
        let results: Vec<_> =
            dag.outputs.iter().map(|it| Type { element: it.element, lanes: it.lanes.len() as u16 }).collect();
        Ok(Self {
            computation: body::computation(&dag, &optimised.interface, &listing, &names),
            gathering: body::gathering(&optimised.interface, &results),
            parameters: dag.parameters.iter().map(|parameter| parameter.ty).zip(names).collect(),
            dag_name: dag.name,
            processor: optimised.processor,
            cost: optimised.after,
            comments,
            results,
        })
    }

    /// The name of the DAG that it computes.
    pub fn dag_name(&self) -> &str {
        &self.dag_name
    }

    /// `gcnsat_NAME`. [`Identifiers`] makes it distinct.
    pub fn usual_name(&self) -> String {
        format!("gcnsat_{}", identifier(&self.dag_name))
    }

    /// One line with the text and its cost.
    pub fn json(&self, name: &str) -> String {
        let (target, c) = (self.processor.name, self.text(name));
        let record = InlineRecord { name: &self.dag_name, function: name, target, c, after: self.cost };
        serde_json::to_string(&record).expect("a record has only strings and numbers") + "\n"
    }

    /// The function in C under this name, with its comments and the types that it needs.
    pub fn text(&self, name: &str) -> String {
        let mut text = String::new();
        for line in &self.comments {
            // A backslash at the end of a line would continue the comment.
            let _ = writeln!(text, "// {}", line.trim_end_matches('\\'));
        }
        text += &self.guard(name);
        let types: IndexSet<_> = self.parameters.iter().map(|(ty, _)| ty).chain(&self.results).copied().collect();
        text.extend(types.into_iter().filter(|ty| ty.lanes > 1).map(type_definition));
        let returned = match self.results[..] {
            [] => "void".to_owned(),
            [only] => type_name(only),
            _ => {
                let members: String =
                    (0..).zip(&self.results).map(|(index, &ty)| format!(" {} r{index};", type_name(ty))).collect();
                let _ = writeln!(text, "struct {name}_results {{{members} }};");
                format!("struct {name}_results")
            }
        };

        let parameters: Vec<_> =
            self.parameters.iter().map(|(ty, name)| format!("{} {name}", type_name(*ty))).collect();
        let parameters = if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
        let _ = writeln!(text, "#ifdef __HIP__\n__attribute__((device))\n#endif");
        let _ = writeln!(text, "static inline __attribute__((always_inline)) {returned} {name}({parameters}) {{");
        let mut lines = self.computation.clone();
        if !self.results.is_empty() {
            lines.push(format!("{returned} out;"));
            lines.extend(self.gathering.iter().cloned());
            lines.push("return out;".to_owned());
        }
        text.extend(lines.iter().map(|line| format!("    {line}\n")));
        text + "}\n\n"
    }

    /// Stops a compilation for another processor, or for waves of another size. HIP's pass for the host has neither.
    fn guard(&self, name: &str) -> String {
        let processor = self.processor.name;
        let fitting = std::iter::once(processor).chain(self.processor.members().iter().copied());
        let tests: Vec<_> = fitting.map(|name| format!("!defined(__{}__)", name.replace('-', "_"))).collect();
        let (mut misfit, mut target) = (tests.join(" && "), processor.to_owned());
        if self.processor.has(Features::GFX10) {
            // No macro gives the size of a wave.
            misfit = if tests.len() > 1 { format!("({misfit})") } else { misfit };
            let not = if self.processor.is_widened() { "" } else { "!" };
            misfit = format!("({misfit} || {not}__has_builtin(__builtin_amdgcn_ballot_w32))");
            target += &format!(", with waves of {}", self.processor.lanes());
        }
        let is_device = "(!defined(__HIP__) || defined(__HIP_DEVICE_COMPILE__))";
        format!("#if {misfit} && {is_device}\n#error \"{name} is code for {target}\"\n#endif\n")
    }
}
