//! A function with the few lines of its module that it needs, so that another compiler can take it alone.

use indexmap::IndexMap;

use super::lexer::{Lexer, Token};
use super::module::Declarations;

/// The attachments that can change the code for a function that gcnsat reads.
const KEPT_METADATA: [&str; 2] = ["!fpmath", "!range"];

/// The linkages under which a function that nothing calls need not be compiled.
const DISCARDABLE: [&str; 5] = ["private", "internal", "available_externally", "linkonce", "linkonce_odr"];

#[derive(Debug, Clone, Default)]
pub struct Standalone {
    pub definition: String,
    /// Each line under the name that it declares, such as `#0`, `!7`, `%struct.Point` or `@llvm.fabs.f32`.
    pub declarations: IndexMap<String, String>,
}

/// A function of the module without its debug information, and without what ties it to other functions.
pub fn standalone(function: &str, module: &Declarations) -> Standalone {
    let is_code = |line: &&str| !line.trim_start().starts_with("#dbg_") && !line.contains("(metadata ");
    let text: String = function.split_inclusive(['\n', '\r']).filter(is_code).collect();
    let (mut alone, mut lexer) = (Standalone::default(), Lexer::new(&text, 0..text.len()));
    let (mut copied, mut comma, mut is_named) = (0, None, false);
    while !lexer.next.text.is_empty() {
        let token = lexer.take();
        is_named |= token.first() == b'@';
        let is_dropped = match token.text {
            word if !is_named => DISCARDABLE.contains(&word),
            "comdat" if lexer.next.text != ":" => {
                skip_group(&mut lexer);
                true
            }
            kind if kind.starts_with('!') => !alone.keeps_attachment(kind, &mut lexer, module),
            _ => false,
        };
        if is_dropped {
            alone.definition += &text[copied..comma.unwrap_or(token.start)];
            copied = lexer.taken;
        } else if matches!(token.first(), b'#' | b'@' | b'%') {
            alone.declare(token.text, module);
        }
        comma = (token.text == ",").then_some(token.start);
    }
    alone.definition += &text[copied..];
    alone.definition.push('\n');
    alone
}

fn skip_group(lexer: &mut Lexer) {
    if lexer.next.text == "(" {
        lexer.skip_item();
    }
}

impl Standalone {
    /// Takes the node of an attachment, and declares it if it is to stay.
    fn keeps_attachment(&mut self, kind: &str, lexer: &mut Lexer, module: &Declarations) -> bool {
        let node = lexer.take().text;
        let is_inline = node == "!";
        if is_inline {
            lexer.skip_item();
        }
        skip_group(lexer);
        let is_kept = KEPT_METADATA.contains(&kind) && (is_inline || module.verbatim.get(node).is_some());
        if is_kept {
            self.declare(node, module);
        }
        is_kept
    }

    /// Adds the line that declares a name, if the module has one, and those of the types that the line names.
    fn declare(&mut self, name: &str, module: &Declarations) {
        let mut pending = vec![name.to_owned()];
        while let Some(name) = pending.pop() {
            let body = module.named_type(Token { text: &name, start: 0 }).unwrap_or_default();
            let as_type = body.map(|body| format!("{name} = type {body}"));
            let Some(line) = module.verbatim.get(&name).cloned().or(as_type) else { continue };
            if self.declarations.insert(name, line.clone()).is_none() {
                let mut lexer = Lexer::new(&line, 0..line.len());
                let tokens = std::iter::repeat_with(|| lexer.take().text).take_while(|text| !text.is_empty());
                pending.extend(tokens.filter(|text| text.starts_with('%')).map(str::to_owned));
            }
        }
    }
}
