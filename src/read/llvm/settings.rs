//! The attributes of a function that bear on its code. Any other is a hint, a promise or a licence, or is about
//! linking, debugging or launching, and so is safe to pass over.

use super::features;
use super::lexer::{Lexer, Token};
use crate::ir::{Flags, FloatMode, Flushing};
use crate::read::stated_denormals;
use crate::syntax::{Diagnostic, unescape};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct FunctionAttributes {
    denormals: Option<Flushing>,
    denormals_f32: Option<Flushing>,
    ieee: Option<bool>,
    dx10_clamp: Option<bool>,
    pub processor: Option<String>,
    wave_size: Option<u8>,
    /// Fast-math flags for every instruction.
    pub flags: Flags,
    /// What cannot be honoured, each with its message.
    refusals: Vec<(Scope, String)>,
}

/// The code that an attribute bears on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    All,
    /// All, unless the module is for another kind of machine, whose features say nothing of ours.
    Target,
    /// A function that is one DAG. A region has registers of its own, and no prologue.
    WholeFunction,
    /// A function of the default convention that has `inreg` parameters.
    ScalarParameters,
}

/// The setting for `RESULTS,INPUTS`, or for one word that stands for both.
fn flushing(value: &str) -> Option<Flushing> {
    let (results, inputs) = value.split_once(',').filter(|(_, inputs)| !inputs.is_empty()).unwrap_or((value, value));
    Some(match [results, inputs].map(|word| if word.is_empty() { "ieee" } else { word }) {
        ["ieee", "ieee"] => Flushing::Never,
        ["preserve-sign", "preserve-sign"] => Flushing::Always,
        ["ieee", "preserve-sign"] => Flushing::Inputs,
        ["preserve-sign", "ieee"] => Flushing::Results,
        ["dynamic", "dynamic" | "ieee" | "preserve-sign"] | ["ieee" | "preserve-sign", "dynamic"] => Flushing::Dynamic,
        _ => return None,
    })
}

/// Whether the attribute takes away a hidden argument, whose SGPRs then go to `inreg` parameters.
fn frees_sgprs(key: &str) -> bool {
    key.strip_prefix("amdgpu-no-").is_some_and(|argument| {
        matches!(argument, "dispatch-ptr" | "queue-ptr" | "implicitarg-ptr" | "dispatch-id" | "lds-kernel-id")
            || argument.starts_with("workgroup-id-")
    })
}

impl FunctionAttributes {
    /// Reads one attribute, or skips whatever else comes next.
    pub fn take(&mut self, lexer: &mut Lexer) {
        let key = lexer.next;
        lexer.skip_item();
        match key.text {
            // Under `strictfp` the rounding mode may be any, and exceptions count.
            "strictfp" | "denormal_fpenv" => self.refuse_attribute(Scope::All, key),
            "naked" | "prefix" | "prologue" => self.refuse_attribute(Scope::WholeFunction, key),
            _ if key.first() == b'"' => {
                let value = if lexer.accept("=") { lexer.take().name() } else { "" };
                self.set(key, value);
            }
            _ => {}
        }
    }

    fn set(&mut self, key: Token, value: &str) {
        let is_true = value == "true";
        match key.name() {
            "denormal-fp-math" | "denormal-fp-math-f32" if flushing(value).is_none() => {
                self.refuse(Scope::All, format!("denormal mode `{}=\"{value}\"` is not supported", key.text));
            }
            "denormal-fp-math" => self.denormals = flushing(value),
            "denormal-fp-math-f32" => self.denormals_f32 = flushing(value),
            "amdgpu-ieee" if !value.is_empty() => self.ieee = Some(is_true),
            "amdgpu-dx10-clamp" if !value.is_empty() => self.dx10_clamp = Some(is_true),
            "target-cpu" => self.processor = Some(unescape(value)).filter(|name| !name.is_empty()),
            "target-features" => match features::wave_size(value) {
                Ok(lanes) => self.wave_size = lanes,
                Err(feature) => self.refuse(Scope::Target, format!("target feature `{feature}` is not supported")),
            },
            "no-nans-fp-math" => self.flags.set(Flags::NNAN, is_true),
            "no-infs-fp-math" => self.flags.set(Flags::NINF, is_true),
            "no-signed-zeros-fp-math" => self.flags.set(Flags::NSZ, is_true),
            "amdgpu-num-vgpr" | "amdgpu-num-sgpr" => self.refuse_attribute(Scope::WholeFunction, key),
            name if name.starts_with("instrument-function-") => self.refuse_attribute(Scope::WholeFunction, key),
            name if frees_sgprs(name) => {
                let message =
                    format!("`inreg` is not supported with `{}`, which moves it to other registers", key.text);
                self.refuse(Scope::ScalarParameters, message);
            }
            _ => {}
        }
    }

    fn refuse_attribute(&mut self, scope: Scope, key: Token) {
        self.refuse(scope, format!("attribute `{}` is not supported", key.text));
    }

    /// The first refusal in each scope is enough.
    pub fn refuse(&mut self, scope: Scope, message: String) {
        if self.refusals.iter().all(|(earlier, _)| *earlier != scope) {
            self.refusals.push((scope, message));
        }
    }

    /// Refuses what cannot be honoured in a scope.
    pub fn check(&self, scope: Scope, place: Token) -> Result<(), Diagnostic> {
        self.refusals.iter().find(|(own, _)| *own == scope).map_or(Ok(()), |(_, message)| Err(place.error(message)))
    }

    /// Adds a group's attributes, which override these.
    pub fn include(&mut self, group: &Self) {
        let group = group.clone();
        self.denormals = group.denormals.or(self.denormals);
        self.denormals_f32 = group.denormals_f32.or(self.denormals_f32);
        self.ieee = group.ieee.or(self.ieee);
        self.dx10_clamp = group.dx10_clamp.or(self.dx10_clamp);
        self.processor = group.processor.or(self.processor.take());
        self.wave_size = group.wave_size.or(self.wave_size);
        self.flags |= group.flags;
        self.refusals.extend(group.refusals);
    }

    pub fn states_denormals(&self) -> bool {
        self.denormals.or(self.denormals_f32).is_some()
    }

    /// The default denormal modes hold only for a function that states neither.
    pub fn mode(&self, is_shader: bool, defaults: FloatMode) -> FloatMode {
        let denormals = stated_denormals(self.denormals_f32.or(self.denormals), self.denormals).unwrap_or(defaults);
        FloatMode { ieee: self.ieee.unwrap_or(!is_shader), dx10_clamp: self.dx10_clamp.unwrap_or(true), ..denormals }
    }

    /// clang always states the size of a wave. Its processor's usual one must not bind another that `--mcpu` chooses.
    pub fn unusual_wave_size(&self) -> Option<u8> {
        self.wave_size.filter(|&lanes| self.processor.as_deref().map(features::usual_wave_size) != Some(lanes))
    }
}
