//! The inputs of a DAG, and what is promised of them.

use std::mem::discriminant;

use super::{arguments, keyword, literal, name_of};
use crate::ir::bits::mask;
use crate::ir::float::class;
use crate::ir::{Extension, Parameter, Promise, Scalar, Type};
use crate::read::build::is_wide;
use crate::read::vocabulary::type_named;
use crate::syntax::{Diagnostic, Form};

/// An input as it is written. Its promises are read once its type is known.
pub struct DeclaredInput<'t> {
    pub name: Form<'t>,
    pub ty: Option<Type>,
    properties: Vec<Form<'t>>,
}

#[derive(Clone, Copy, PartialEq)]
enum PropertyWord {
    Uniform(bool),
    Extended(Extension),
}

#[derive(Clone, Copy)]
enum Fact {
    Range,
    Zeros,
    Ones,
    SignBits,
    NoClass,
}

const WORDS: [(&str, PropertyWord); 5] = [
    ("uniform", PropertyWord::Uniform(true)),
    ("inreg", PropertyWord::Uniform(true)),
    ("divergent", PropertyWord::Uniform(false)),
    (Extension::NAMES[0].0, PropertyWord::Extended(Extension::NAMES[0].1)),
    (Extension::NAMES[1].0, PropertyWord::Extended(Extension::NAMES[1].1)),
];

const FACTS: [(&str, Fact); 5] = [
    ("range", Fact::Range),
    ("zeros", Fact::Zeros),
    ("ones", Fact::Ones),
    ("sign-bits", Fact::SignBits),
    ("nofpclass", Fact::NoClass),
];

impl<'t> DeclaredInput<'t> {
    /// `NAME`, or `(NAME TYPE PROPERTY...)` where the type may be left out.
    pub fn parse(form: Form<'t>) -> Result<Self, Diagnostic> {
        let mut members = form.members().peekable();
        let name = members.next().unwrap_or(form);
        let is_word = |form: &Form| WORDS.iter().any(|(word, _)| word.eq_ignore_ascii_case(form.text()));
        let ty = members.next_if(|form| form.atom().is_some() && !is_word(form)).map(|word| {
            let known = ["i1", "i8", "i16", "i32", "i64", "f16", "f32", "f64", "half", "float", "double", "uniform"];
            type_named(word.text()).ok_or_else(|| {
                (word.error(format!("unknown type `{}`", word.text())))
                    .with_help("the types are i1 to i128, f16, bf16, f32, f64, and vectors such as v2f16")
                    .suggesting(word.text(), known.into_iter().filter(|_| !word.text().contains(char::is_numeric)))
            })
        });
        if name.atom() == Some(form.text()) && type_named(form.text()).is_some() {
            return Err(form.error("expected an input, found a type").with_help("an input is written `(x i32)`"));
        }
        Ok(Self { name, ty: ty.transpose()?, properties: members.collect() })
    }

    /// A free name of a bare expression, or of a DAG without `in`.
    pub fn free(name: Form<'t>) -> Self {
        Self { name, ty: None, properties: Vec::new() }
    }

    pub fn parameter(&self, ty: Type) -> Result<Parameter, Diagnostic> {
        let (name, promise) = (name_of(self.name.text()), Promise::default());
        let mut parameter = Parameter { name, ty, uniform: false, extension: Extension::Garbage, promise };
        let mut words = Vec::new();
        for &property in &self.properties {
            match property.members().next() {
                Some(head) => {
                    add_fact(&mut parameter.promise, keyword(head, "a promise", &FACTS)?, property, ty.element)?
                }
                None => {
                    let word = keyword(property, "a property of an input", &WORDS)?;
                    if words.iter().any(|earlier| discriminant(earlier) == discriminant(&word) && *earlier != word) {
                        return Err(property.error("this contradicts an earlier property"));
                    }
                    words.push(word);
                    match word {
                        PropertyWord::Uniform(uniform) => parameter.uniform = uniform,
                        PropertyWord::Extended(extension) => {
                            parameter.extension = checked_extension(extension, ty, property)?
                        }
                    }
                }
            }
        }
        Ok(parameter)
    }
}

pub fn checked_extension(extension: Extension, ty: Type, place: Form) -> Result<Extension, Diagnostic> {
    if extension != Extension::Garbage && (!ty.element.is_integer() || ty.lanes > 1) {
        return Err(place.error(format!("`zeroext` and `signext` need a scalar integer, not {ty}")));
    }
    Ok(extension)
}

fn add_fact(promise: &mut Promise, fact: Fact, form: Form, ty: Scalar) -> Result<(), Diagnostic> {
    let bits = |word| literal::integer(word, ty.width);
    let mut new = Promise::default();
    match fact {
        _ if is_wide(ty.into()) => return Err(form.error(format!("a promise about {ty} is not supported"))),
        Fact::Range | Fact::SignBits if !ty.is_integer() => {
            return Err(form.error(format!("this needs an integer, not {ty}")));
        }
        Fact::NoClass if ty.is_integer() => return Err(form.error(format!("this needs a float, not {ty}"))),
        Fact::Range => {
            let [low, high] = arguments(form, "(range LOW HIGH)")?;
            // The bound is excluded, so it may be one past the largest value.
            let end = if literal::number(high.text()) == Some(1 << ty.width) { 0 } else { bits(high)? };
            new = Promise::range(ty.width, bits(low)?, end);
        }
        Fact::Zeros => new.zeros = arguments(form, "(zeros MASK)").and_then(|[word]| bits(word))?,
        Fact::Ones => new.ones = arguments(form, "(ones MASK)").and_then(|[word]| bits(word))?,
        Fact::SignBits => {
            let [word] = arguments(form, "(sign-bits COUNT)")?;
            let count = word.text().parse().ok().filter(|count| (1..=ty.width).contains(count));
            new.sign_bits = count.ok_or_else(|| word.error(format!("expected a count from 1 to {}", ty.width)))?;
        }
        Fact::NoClass => {
            for word in form.members().skip(1) {
                new.never |= keyword(word, "a float class", &class::NAMES)?;
            }
        }
    }
    *promise = Promise {
        zeros: promise.zeros | new.zeros,
        ones: promise.ones | new.ones,
        sign_bits: promise.sign_bits.max(new.sign_bits),
        never: promise.never | new.never,
    };
    let copies = mask(ty.width) & !mask(ty.width - promise.sign_bits);
    let signs_differ = promise.zeros & copies != 0 && promise.ones & copies != 0;
    if promise.zeros & promise.ones != 0 || signs_differ || promise.never == class::ALL {
        return Err(form.error("no value keeps all these promises"));
    }
    Ok(())
}
