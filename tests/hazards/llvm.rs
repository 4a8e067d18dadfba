//! LLVM's hazard recogniser is given random functions. The model must need every wait that it inserts, and no other.

use fastrand::Rng;
use globset::Glob;

use super::{Graph, WAVE64, read};
use crate::asm::{Class, Instruction};
use crate::common::tools::{has_llvm, llvm};
use crate::hazard::{Counters, Event, Hazard, Model, Wait, delay_hints};

const FUNCTIONS: usize = 500;

/// Few registers, so that instructions often share one.
fn registers(word: &str, random: &mut Rng) -> Option<String> {
    let (file, count) = word.split_at_checked(1)?;
    let count: usize = count.parse().ok()?;
    let (name, step) = match file {
        "V" => ("vgpr", count.min(2)),
        "A" => ("agpr", count.min(2)),
        "S" => ("sgpr", count),
        _ => return None,
    };
    let first = random.usize(..6) / step * step;
    Some(format!("${}", (first..first + count).map(|number| format!("{name}{number}")).collect::<Vec<_>>().join("_")))
}

fn instance(template: &str, lanes: u8, random: &mut Rng) -> String {
    let template = template.replace("LANES", if lanes == 32 { "S1" } else { "S2" });
    let mut words = Vec::<String>::new();
    for word in template.split(' ') {
        let name = word.trim_end_matches(',');
        let repeats = name.starts_with(['v', 'a']) && name[1..].parse::<u8>().is_ok();
        let operand = if repeats { Some(words[0].clone()) } else { registers(name, random) };
        words.push(operand.map_or(word.to_owned(), |operand| word.replace(name, &operand)));
    }
    let is_scalar_load = template.contains("LOAD_DWORD") && template.starts_with('S');
    format!("    {}{}\n", words.join(" "), if is_scalar_load { "" } else { ", implicit $mode, implicit $exec" })
}

/// Functions of a few instructions of a few kinds. With `loops`, the second half of each may run again.
fn random_functions(name: &str, lanes: u8, loops: bool) -> String {
    let has = |patterns: &str| Glob::new(&format!("gfx{{{patterns}}}")).unwrap().compile_matcher().is_match(name);
    let text = std::fs::read_to_string("tests/hazards/instructions.txt").unwrap();
    let lines = text.lines().filter(|line| !line.starts_with(';'));
    let templates: Vec<&str> =
        lines.filter_map(|line| line.split_once(' ')).filter(|it| has(it.0)).map(|it| it.1).collect();
    let mut random = Rng::with_seed(1);
    let function = |number| {
        let kinds: Vec<&str> = (0..4).map(|_| random.choice(&templates).unwrap().trim()).collect();
        let mut run =
            || (0..4).map(|_| instance(random.choice(&kinds).unwrap(), lanes, &mut random)).collect::<String>();
        let body = match loops {
            true => format!("{}  bb.1:\n{}    S_CBRANCH_SCC1 %bb.1, implicit $scc\n  bb.2:\n", run(), run()),
            false => run() + &run(),
        };
        format!("---\nname: f{number}\nbody: |\n  bb.0:\n{body}    S_ENDPGM 0\n...\n")
    };
    (0..FUNCTIONS).map(function).collect()
}

fn compiled(name: &str, loops: bool) -> String {
    let lanes = read(name, "").0.lanes();
    recognised(name, &random_functions(name.trim_end_matches(WAVE64), lanes, loops))
}

/// The assembly for functions in machine IR, with LLVM's waits.
fn recognised(name: &str, functions: &str) -> String {
    let mut options = vec!["-x", "mir", "-start-before=post-RA-hazard-rec", "-o", "-"];
    options.extend(name.ends_with(WAVE64).then_some("-mattr=+wavefrontsize64"));
    llvm("llc", name.trim_end_matches(WAVE64), &options, functions).unwrap()
}

/// What the model gets wrong of a compiler's output, and how many waits there are.
fn disagreements(name: &str, text: &str) -> (Vec<String>, usize) {
    let (processor, listing) = read(name, text);
    let (mut faults, mut waits) = (Vec::new(), 0);
    for function in &listing.functions {
        let Graph { instructions, mut blocks } = Graph::new(function, text, processor);
        let mut report = |fault: &str, block: usize, index: usize| {
            let shown = instructions[block].iter().enumerate().skip(index.saturating_sub(8)).take(12);
            let lines: String =
                shown.map(|(at, it)| format!("{} {it}\n", if at == index { '>' } else { ' ' })).collect();
            faults.push(format!("{name}, {}: {fault}\n{lines}", function.name));
        };
        // LLVM 22 looks at only one of the matrix instructions that wrote a register. Later releases look at all.
        let is_overlooked = |Hazard { at, cause, .. }: &Hazard| {
            let is_matrix = |it: &&Instruction| it.footprint.class == Class::Matrix;
            let Some(cause) = cause.filter(|it| is_matrix(&instructions[it.block][it.index])) else { return false };
            let between = instructions[at.block].get(cause.index + 1..at.index).filter(|_| cause.block == at.block);
            between.is_none_or(|between| between.iter().any(is_matrix))
        };
        if let Some(hazard) = Model::agreed(processor).check(&blocks).filter(|hazard| !is_overlooked(hazard)) {
            report(hazard.fault, hazard.at.block, hazard.at.index);
        }
        let model = Model::cautious(processor);
        if model.check(&blocks).is_some() {
            // It breaks a rule of some other release, so the model would reject it with or without its waits.
            continue;
        }
        for (block, index, instruction) in
            instructions.iter().enumerate().flat_map(|(block, all)| (0..).zip(all).map(move |(at, it)| (block, at, it)))
        {
            let Some(wait) = Wait::of(instruction) else { continue };
            let whole = blocks[block].events.clone();
            let shorter = if let Wait::Nops(states @ 2..) = wait { Some(Wait::Nops(states - 1)) } else { None };
            blocks[block].events.splice(index..=index, shorter.map(Event::from));
            if matches!(wait, Wait::Drain(counters) if Counters::SGPRS.contains(counters)) {
                // LLVM waits straight after a write to a lane mask, whatever may read it.
                blocks[block].events.insert(index, Event::leaving());
            }
            if model.check(&blocks).is_none() {
                report("is needless, or longer than need be", block, index);
            }
            waits += 1;
            blocks[block].events = whole;
        }
    }
    (faults, waits)
}

#[test]
fn the_model_needs_the_waits_of_llvm_and_no_others() {
    if !has_llvm() {
        return;
    }
    let mut all = Vec::new();
    for name in [
        "gfx600",
        "gfx803",
        "gfx810",
        "gfx900",
        "gfx908",
        "gfx90a",
        "gfx942",
        "gfx950",
        "gfx1030",
        "gfx1100",
        "gfx1151",
        "gfx1201",
        "gfx1100 wave64",
    ] {
        let (faults, waits) = disagreements(name, &compiled(name, false));
        assert!(waits > 0);
        all.extend(faults.into_iter().take(4));
        // LLVM fills in a loop's waits from the top, so one further down can make an earlier one needless.
        let (faults, _) = disagreements(name, &compiled(name, true));
        all.extend(faults.into_iter().filter(|fault| !fault.contains("needless")).take(2));
    }
    assert!(all.is_empty(), "{}", all.join("\n"));
}

#[test]
fn waves_of_64_on_gfx11_need_the_waits_of_llvm_and_no_others() {
    const FORWARDING: &[&str] = &[
        "V1 = V_MOV_B32_e32 V1",
        "V1 = V_MUL_F32_e32 V1, V1",
        "V1 = V_FMA_F32_e64 0, V1, 0, V1, 0, V1, 0, 0",
        "V2 = V_LSHLREV_B64_e64 V1, V2",
        "V_CMP_LT_U32_e32 V1, V1, implicit-def $vcc",
        "S1 = V_READFIRSTLANE_B32 V1",
        "$exec = S_MOV_B64 S2",
        "S2 = S_AND_SAVEEXEC_B64 S2, implicit-def $exec, implicit-def $scc",
    ];
    const MASKS: &[&str] = &[
        "V1 = V_CNDMASK_B32_e64 0, V1, 0, V1, S2",
        "V1 = V_CNDMASK_B32_e32 V1, V1, implicit $vcc",
        "V1 = V_CNDMASK_B32_dpp v1, 0, V1, 0, V1, 177, 15, 15, 1, implicit $vcc",
        "V1 = V_ADDC_U32_e32 V1, V1, implicit-def $vcc, implicit $vcc",
        "V1 = V_ADD_F32_e32 S1, V1",
        "S2 = V_CMP_EQ_U32_e64 V1, V1",
        "V_CMP_LT_U32_e32 V1, V1, implicit-def $vcc",
        "S1 = S_MOV_B32 S1",
        "$vcc = S_MOV_B64 S2",
        "S2 = S_LOAD_DWORDX2_IMM S2, 0, 0",
    ];
    if !has_llvm() {
        return;
    }
    let (name, mut random) = ("gfx1151 wave64", Rng::with_seed(1));
    for templates in [FORWARDING, MASKS] {
        let function = |number| {
            let body: String = (0..12).map(|_| instance(random.choice(templates).unwrap(), 64, &mut random)).collect();
            format!("---\nname: f{number}\nbody: |\n  bb.0:\n{body}    S_ENDPGM 0\n...\n")
        };
        let (faults, waits) = disagreements(name, &recognised(name, &(0..FUNCTIONS).map(function).collect::<String>()));
        assert!(
            waits > FUNCTIONS / 4 && faults.is_empty(),
            "{waits} waits\n{}",
            faults[..faults.len().min(6)].join("\n")
        );
    }
}

/// How many of a compiler's runs without labels or branches have hints, and those whose hints are not the model's.
fn other_hints(text: &str) -> (usize, Vec<String>) {
    let (processor, listing) = read("gfx1100", text);
    let (mut hinted, mut others) = (0, Vec::new());
    for function in &listing.functions {
        let run = Graph::new(function, text, processor).instructions.swap_remove(0);
        let mut hints = delay_hints(run.iter().copied(), processor).into_iter().peekable();
        hinted += usize::from(hints.peek().is_some());
        let mut ours = String::new();
        for (index, instruction) in run.iter().enumerate().filter(|(_, it)| it.mnemonic() != "s_delay_alu") {
            ours.extend(hints.next_if(|&(at, _)| at == index).map(|(_, hint)| format!("{hint}\n")));
            ours += &format!("{instruction}\n");
        }
        let theirs: String = run.iter().map(|instruction| format!("{instruction}\n")).collect();
        others.extend((ours != theirs).then(|| format!("{ours}-- where LLVM has\n{theirs}")));
    }
    (hinted, others)
}

#[test]
fn delay_hints_are_those_of_llvm() {
    if has_llvm() {
        let (hinted, others) = other_hints(&compiled("gfx1100", false));
        assert!(hinted > FUNCTIONS / 4 && others.is_empty(), "{}", others[..others.len().min(8)].join("\n"));
    }
}
