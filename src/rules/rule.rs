//! A rewrite rule, and how it is read.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::deferred::Deferred;
use super::{Licence, licence};
use crate::analysis::{Facts, Transfer};
use crate::ir::{FloatMode, Id, Op};
use crate::pattern::{Draft, Macros, Pattern, Scope, Variable};
use crate::syntax::{Diagnostic, Form, Span};
use crate::target::Guard;

/// Where rules come from. It decides whether they need proof, and with it when they run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The built-in rules that give an operator which lacks an instruction a form that has one.
    Lowering,
    BuiltIn,
    Added,
}

/// When a rule runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// As a node is made. Such a rule cannot be switched off.
    Lowering,
    /// Once, on the input DAG, where its flags are.
    Import,
    Saturation,
}

/// A file of rules. Its name is their group.
#[derive(Debug, PartialEq, Eq)]
pub struct RuleFile {
    pub path: String,
    pub group: String,
    pub origin: Origin,
    pub text: std::borrow::Cow<'static, str>,
}

/// `(rule NAME LEFT RIGHT [:let (?name TERM)...] [:if CONDITION...])`
#[derive(Debug, Clone)]
pub struct Rule {
    pub name: String,
    pub file: Arc<RuleFile>,
    pub span: Span,
    is_licensed: bool,
    deferred: Option<Deferred>,
    body: OnceLock<Body>,
}

/// What a rule says. A [`Rule`] dereferences to it.
#[derive(Debug, Clone)]
pub struct Body {
    pub variables: Vec<Variable>,
    /// These four number terms in the pattern of every instance.
    pub left: Id,
    pub right: Id,
    /// One-bit terms that the analyses must prove true.
    pub conditions: SmallVec<[Id; 4]>,
    /// Terms that must be uniform. This decides only whether the rule is worth firing.
    pub uniform: SmallVec<[Id; 4]>,
    /// The rule is not worth firing where one of these is shown, because another rule does better there.
    pub unless: Vec<Exception>,
    /// The rule at each choice of widths.
    pub instances: Vec<Instance>,
    /// Present if the rule rests on flags. It is then applied to the source, in the form that this gives.
    pub licence: Option<Licence>,
}

/// A member of `(unless ...)`.
#[derive(Debug, Clone)]
pub enum Exception {
    /// A one-bit term is proved true.
    Proved(Id),
    /// All of these terms are uniform.
    Uniform(Vec<Id>),
}

impl std::ops::Deref for Rule {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.body.get_or_init(|| self.deferred.as_ref().expect("a rule is read or deferred").read(self))
    }
}

#[derive(Debug, Clone)]
pub struct Instance {
    pub pattern: Pattern,
    pub guard: Guard,
}

impl Instance {
    /// Whether the facts of the variables prove a one-bit term true.
    #[inline]
    pub fn proves(&self, term: Id, variables: &[Facts], mode: FloatMode) -> bool {
        self.pattern.evaluate(&mut Transfer(mode), term, variables).ones == 1
    }

    #[inline]
    pub fn proves_uniform(&self, term: Id, variables: &[Facts], mode: FloatMode) -> bool {
        self.pattern.evaluate(&mut Transfer(mode), term, variables).uniform
    }
}

const USAGE: &str = "expected `(rule NAME LEFT RIGHT [:let (?name TERM)...] [:if CONDITION...])`";

/// The conditions that are not terms.
pub(super) const KEYWORDS: [&str; 12] = [
    "unless",
    "licensed",
    "unshared",
    "width",
    "uniform",
    "flushes",
    "keeps-denormals",
    "has",
    "lacks",
    "ieee",
    "not-ieee",
    "dx10-clamp",
];

struct Reader<'r, 't> {
    scope: &'r Scope<'t>,
    macros: &'r Macros,
    draft: Draft,
    guard: Guard,
    flushing: Vec<(Id, bool)>,
    licence: Licence,
    conditions: SmallVec<[Id; 4]>,
    uniform: SmallVec<[Id; 4]>,
    unless: Vec<Exception>,
}

impl Rule {
    /// An error that says something of the rule, with its place and source.
    pub fn error(&self, predicate: impl std::fmt::Display) -> String {
        let error = Diagnostic::new(self.span.clone(), format!("rule `{}` {predicate}", self.name));
        error.render(&self.file.path, &self.file.text)
    }

    /// Whether the facts of the variables prove every condition.
    #[inline]
    pub fn holds(&self, instance: &Instance, variables: &[Facts], mode: FloatMode) -> bool {
        self.are_uniform(instance, variables, mode)
            && self.conditions.iter().all(|&term| instance.proves(term, variables, mode))
            && !self.is_excepted(instance, variables, mode)
    }

    /// Whether the facts of the variables show one of the cases of `unless`.
    #[inline]
    pub fn is_excepted(&self, instance: &Instance, variables: &[Facts], mode: FloatMode) -> bool {
        self.unless.iter().any(|exception| match exception {
            Exception::Proved(term) => instance.proves(*term, variables, mode),
            Exception::Uniform(terms) => terms.iter().all(|&term| instance.proves_uniform(term, variables, mode)),
        })
    }

    /// Whether the terms that the rule wants uniform are.
    #[inline]
    pub fn are_uniform(&self, instance: &Instance, variables: &[Facts], mode: FloatMode) -> bool {
        self.uniform.iter().all(|&term| instance.proves_uniform(term, variables, mode))
    }

    /// Its name and its group.
    pub fn names(&self) -> [&str; 2] {
        [&self.name, &self.file.group]
    }

    pub fn phase(&self) -> Phase {
        match (self.file.origin, self.is_licensed) {
            (Origin::Lowering, _) => Phase::Lowering,
            (_, true) => Phase::Import,
            (_, false) => Phase::Saturation,
        }
    }

    pub fn saturates(&self) -> bool {
        self.phase() == Phase::Saturation
    }

    /// The outermost operator of the left side.
    pub fn root(&self) -> Op {
        self.deferred.as_ref().map_or_else(|| self.matched_root(), |deferred| deferred.root)
    }

    /// Keeps the instances that pass the test.
    pub fn retain_instances(&mut self, keep: impl FnMut(&Instance) -> bool) {
        let mut body = Body::clone(self);
        body.instances.retain(keep);
        self.body = body.into();
    }

    pub(super) fn read<'t>(
        form: Form<'t>,
        scope: &Scope<'t>,
        macros: &Arc<Macros>,
        file: &Arc<RuleFile>,
    ) -> Result<Self, Diagnostic> {
        let deferred = Deferred::new(form, scope, macros, file);
        let (body, is_licensed) = match deferred {
            Some(_) => (OnceLock::new(), form.members().skip(4).any(|condition| condition.starts_with("licensed"))),
            None => {
                let body = Body::read(form, scope, macros)?;
                let is_licensed = body.licence.is_some();
                (body.into(), is_licensed)
            }
        };
        let name = scope.word(form.members().nth(1).unwrap_or(form))?.into_owned();
        Ok(Self { name, file: file.clone(), span: form.span(), is_licensed, deferred, body })
    }
}

impl Body {
    pub(super) fn matched_root(&self) -> Op {
        self.instances[0].pattern[self.licence.as_ref().map_or(self.left, |licence| licence.left)].op
    }

    pub(super) fn read<'t>(form: Form<'t>, scope: &Scope<'t>, macros: &Macros) -> Result<Self, Diagnostic> {
        let members: SmallVec<[Form; 12]> = form.members().collect();
        let [_, name, left_form, right_form, options @ ..] = &members[..] else { return Err(form.error(USAGE)) };
        if matches!(right_form.atom(), Some("=>" | "<=>" | "->")) {
            return Err(right_form.error("no arrow stands between the sides of a rule").with_help(USAGE));
        }
        let (draft, guard, flushing, licence, conditions, uniform, unless) = Default::default();
        let mut reader = Reader { scope, macros, draft, guard, flushing, licence, conditions, uniform, unless };
        let left = reader.term(*left_form)?;
        reader.draft.close();
        reader.licence.left = left;
        reader.options(options)?;
        let right = reader.term(*right_form)?;
        let Reader { mut draft, guard, flushing, licence, mut conditions, uniform, unless, .. } = reader;
        draft.equate_widths(left, right);
        if licence.flags.is_empty() && !licence.unshared.is_empty() {
            return Err(name
                .error("`unshared` is only for rules that are `licensed`")
                .with_help("extraction weighs sharing"));
        }
        if !licence.flags.is_empty() && !unless.is_empty() {
            return Err(name.error("`unless` is not for rules that are `licensed`"));
        }
        let licence = (!licence.flags.is_empty()).then_some(Licence { right, conditions: conditions.len(), ..licence });
        let sides =
            licence.as_ref().map_or([left, right], |licence| licence.obligation(&mut draft, macros, &mut conditions));

        let instance = |pattern: Pattern| {
            let mut guard = guard;
            flushing.iter().for_each(|&(term, flushes)| guard.require_flushing(pattern[term].width, flushes));
            Instance { pattern, guard }
        };
        let instances: Vec<_> = draft.instances(left).into_iter().map(instance).collect();
        let first = instances.first().ok_or_else(|| draft.misfit([left, right], *right_form))?;
        if matches!(first.pattern[left].op, Op::Input | Op::Const) {
            return Err(left_form.error("the left side must be an operation on a variable"));
        }
        if let Some(node) = first.pattern.nodes.iter().find(|node| node.op.is_access()) {
            return Err(form.error(format!("a rule cannot have `{}`, which accesses memory", node.op.name())));
        }
        let ([left, right], variables) = (sides, draft.variables().to_vec());
        Ok(Self { variables, left, right, conditions, uniform, unless, instances, licence })
    }
}

impl<'t> Reader<'_, 't> {
    fn term(&mut self, form: Form<'t>) -> Result<Id, Diagnostic> {
        self.draft.read(form, self.scope, self.macros)
    }

    fn options(&mut self, options: &[Form<'t>]) -> Result<(), Diagnostic> {
        let mut section = None;
        for &option in options {
            match (option.atom().map(str::to_ascii_lowercase).as_deref(), section) {
                (Some(":let"), _) => section = Some(Self::binding as fn(&mut Self, _) -> _),
                (Some(":if"), _) => section = Some(Self::condition),
                (_, Some(read)) => read(self, option)?,
                (_, None) => return Err(option.error("expected `:if` or `:let`").with_help(USAGE)),
            }
        }
        match options.last() {
            Some(last) if last.text().starts_with(':') => Err(last.error("nothing follows this keyword")),
            _ => Ok(()),
        }
    }

    fn binding(&mut self, form: Form<'t>) -> Result<(), Diagnostic> {
        let [name, value] = form.members().collect::<SmallVec<[Form; 2]>>()[..] else {
            return Err(form.error("expected `(?name TERM)`"));
        };
        let value = self.term(value)?;
        self.draft.name(&self.scope.word(name)?, value, name)
    }

    fn exception(&mut self, form: Form<'t>) -> Result<Exception, Diagnostic> {
        if form.starts_with("uniform") {
            let terms = form.members().skip(1).map(|member| self.term(member));
            return terms.collect::<Result<_, _>>().map(Exception::Uniform);
        }
        let term = self.term(form)?;
        self.draft.restrict(term, [1]);
        Ok(Exception::Proved(term))
    }

    fn condition(&mut self, form: Form<'t>) -> Result<(), Diagnostic> {
        let mut members = form.members();
        let head = members.next().unwrap_or(form);
        let keyword = self.scope.word(head)?;
        if matches!(
            &*keyword,
            "licensed" | "unshared" | "width" | "uniform" | "unless" | "flushes" | "keeps-denormals" | "has" | "lacks"
        ) && members.clone().next().is_none()
        {
            return Err(head.error(format!("`{keyword}` needs an operand")));
        }
        match &*keyword {
            "width" => {
                let term = self.term(members.next().unwrap_or(form))?;
                let width =
                    |member: Form<'t>| self.scope.word(member)?.parse().map_err(|_| member.error("expected a width"));
                let widths: SmallVec<[u8; 4]> = members.map(width).collect::<Result<_, _>>()?;
                self.draft.restrict(term, widths);
            }
            "uniform" | "flushes" | "keeps-denormals" => {
                for member in members {
                    let term = self.term(member)?;
                    match &*keyword {
                        "uniform" => self.uniform.push(term),
                        _ => self.flushing.push((term, keyword == "flushes")),
                    }
                }
            }
            "unless" => {
                for member in members {
                    let exception = self.exception(member)?;
                    self.unless.push(exception);
                }
            }
            "licensed" => {
                let (name, left) = (members.next().unwrap_or(form), self.licence.left);
                let term = members.next().map_or(Ok(left), |member| self.term(member))?;
                self.licence.flags.push((term, licence::flag(&self.scope.word(name)?, name, &self.draft, term, left)?));
            }
            "unshared" => {
                let term = self.term(members.next().unwrap_or(form))?;
                self.licence.unshared.push(term);
            }
            "has" | "lacks" => {
                let set = if keyword == "has" { &mut self.guard.has } else { &mut self.guard.lacks };
                for member in members {
                    *set |= Guard::feature(&self.scope.word(member)?, member)?;
                }
            }
            "ieee" | "not-ieee" => self.guard.ieee = Some(keyword == "ieee"),
            "dx10-clamp" => self.guard.dx10_clamp = Some(true),
            _ => {
                let term = self.term(form).map_err(|error| match error.span == head.span() {
                    true => error.suggesting(&keyword, KEYWORDS),
                    false => error,
                })?;
                self.draft.restrict(term, [1]);
                self.conditions.push(term);
            }
        }
        Ok(())
    }
}
