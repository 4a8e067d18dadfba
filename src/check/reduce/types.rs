//! The type of an instruction's result, from its text. A wrong guess only makes a candidate that `llc` refuses.

use std::sync::LazyLock;

use regex_lite::Regex;

static TYPE: LazyLock<Regex> = LazyLock::new(|| {
    let scalar = r"(?:i\d+|half|bfloat|float|double)\b|ptr\b(?: addrspace\(\d+\))?";
    Regex::new(&format!(r"(?:^|[\s(])(<\d+ x [^>]+>|\{{[^}}]*\}}|{scalar})")).expect("the pattern is valid")
});

pub fn types_in(text: &str) -> Vec<&str> {
    TYPE.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str())).collect()
}

/// The number of lanes and their type.
fn vector(ty: &str) -> Option<(&str, &str)> {
    ty.strip_prefix('<')?.strip_suffix('>')?.split_once(" x ")
}

/// The text is what follows `=`.
pub fn result_type(instruction: &str) -> Option<String> {
    if let Some((before, _)) = instruction.split_once('@') {
        return types_in(before).pop().map(str::to_owned);
    }
    if let Some((_, after)) = instruction.rsplit_once(" to ") {
        return Some(after.trim().to_owned());
    }
    let types = types_in(instruction);
    let first = *types.first()?;
    Some(match instruction.split(' ').next()? {
        "icmp" | "fcmp" => vector(first).map_or_else(|| "i1".to_owned(), |(lanes, _)| format!("<{lanes} x i1>")),
        "select" => (*types_in(instruction.split_once(", ")?.1).first()?).to_owned(),
        "extractelement" => vector(first)?.1.to_owned(),
        "shufflevector" => format!("<{} x {}>", types.iter().rev().find_map(|ty| vector(ty))?.0, vector(first)?.1),
        "extractvalue" => {
            let member: usize = instruction.rsplit(", ").next()?.parse().ok()?;
            first.trim_matches(['{', '}']).split(',').nth(member)?.trim().to_owned()
        }
        _ => first.to_owned(),
    })
}
