//! Whole kernels: what gets cheaper, what must not change, and the commands around them.

mod check;
mod commands;
mod flow;
mod gains;

use gcnsat::{Optimiser, Rewritten};

/// A kernel's text. `code` has an instruction or a label between each two semicolons, and `fields` its descriptor's.
fn kernel_with(processor: &str, fields: &str, code: &str) -> String {
    let line =
        |statement: &str| if statement.ends_with(':') { format!("{statement}\n") } else { format!("\t{statement}\n") };
    let lines = |text: &str| text.split(';').map(str::trim).filter(|it| !it.is_empty()).map(line).collect::<String>();
    format!(
        "\t.amdgcn_target \"amdgcn-amd-amdhsa--{processor}\"\n\t.type k,@function\nk:\n{}\ts_endpgm\n\
         \t.section .rodata\n\t.amdhsa_kernel k\n{}\t.end_amdhsa_kernel\n",
        lines(code),
        lines(fields)
    )
}

fn kernel(processor: &str, code: &str) -> String {
    kernel_with(processor, ".amdhsa_next_free_vgpr 16; .amdhsa_next_free_sgpr 16; .amdhsa_float_denorm_mode_32 3", code)
}

fn rewritten(text: &str) -> Rewritten {
    let rewritten = Optimiser::default().rewrite(text).unwrap();
    for function in rewritten.functions() {
        assert_eq!(function.faults, [], "{text}");
        assert!(function.after.cycles <= function.before.cycles, "{}", rewritten.assembly());
    }
    rewritten
}

/// The code of a file, as [`kernel`] takes it.
fn code_of(text: &str) -> String {
    let lines = text.lines().skip_while(|line| *line != "k:").skip(1).take_while(|line| !line.contains("s_endpgm"));
    lines.map(|line| line.trim().replace("_e32", "")).collect::<Vec<_>>().join("; ")
}

fn after(processor: &str, code: &str) -> String {
    let result = rewritten(&kernel(processor, code));
    assert_eq!(result.functions()[0].left, None);
    code_of(result.assembly())
}

fn assert_stays(processor: &str, code: &str) {
    assert_eq!(after(processor, code), code_of(&kernel(processor, code)));
}

fn saving(processor: &str, code: &str) -> u64 {
    let result = rewritten(&kernel(processor, code));
    result.functions()[0].before.cycles - result.functions()[0].after.cycles
}
