//! The command line, as a user meets it: inputs, outputs, errors and exit statuses.

use std::fs;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::tempdir;

struct Run {
    status: Option<i32>,
    out: String,
    errors: String,
}

impl Run {
    fn names(&self) -> Vec<&str> {
        let headers = self.out.lines().filter(|line| line.starts_with("define"));
        headers.map(|line| line.split(['@', '(']).nth(1).unwrap()).collect()
    }
}

fn start(folder: &Path, arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gcnsat"));
    command.current_dir(folder).args(["opt", "--emit", "llvm"]).args(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn run_in(folder: &Path, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    let (mut child, input) = (start(folder, arguments), input.as_ref().to_vec());
    let mut stdin = child.stdin.take().unwrap();
    std::thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code(), out, errors }
}

fn run(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    run_in(Path::new("."), arguments, input)
}

const FUNCTION: &str = "; größe\ndefine i32 @f(i32 %a) {\n\t%b = add i32 %a, 1\n\tret i32 %b\n}\n";
const FORM: &str = "; größe\n(dag g\n\t(in (a f32)) ; more\n\t(out (fmul a 2)))\n";

#[test]
fn folders_are_read_in_order_without_hidden_files_or_the_output() {
    let folder = tempdir().unwrap();
    fs::create_dir(folder.path().join("b")).unwrap();
    for (name, text) in [("c.dag", "(add a b)"), ("b/x.LL", FUNCTION), ("a.txt", FORM), (".hidden", "junk")] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let all = run_in(folder.path(), &[".", "-", "-e", "(not x)"], "(dag piped (out 1))");
    assert_eq!((all.status, all.names(), &*all.errors), (Some(0), vec!["g", "f", "expr1", "piped", "expr2"], ""));
    for _ in 0..2 {
        assert_eq!(run_in(folder.path(), &[".", "-o", "out.ll"], "").errors, "");
        assert_eq!(fs::read_to_string(folder.path().join("out.ll")).unwrap().matches("define").count(), 3);
    }
}

#[test]
fn text_as_people_save_it_gives_the_same_output() {
    for text in [FUNCTION, FORM] {
        let expected = run(&[], text);
        assert_eq!(expected.names().len(), 1);
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16 = |order: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(order).collect::<Vec<_>>();
        let latin1 = text.chars().map(|character| character as u8).collect();
        for bytes in [windows.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), latin1] {
            let variant = run(&[], bytes);
            assert_eq!((variant.status, variant.out), (Some(0), expected.out.clone()));
        }
    }
}

#[test]
fn a_refusal_shows_its_place_and_loses_nothing_else() {
    let refused = run(&["missing.ll", "-"], "(add a b)\n(dag größe (in x) (out (fad x x)))\n(sub a b)\n");
    assert_eq!((refused.status, refused.names()), (Some(1), vec!["expr1", "expr2"]));
    let (first, rest) = refused.errors.split_once('\n').unwrap();
    assert!(first.starts_with("missing.ll: error: "));
    let expected = "\
<stdin>:2:25: error: in `größe`: unknown operator `fad`
  |
2 | (dag größe (in x) (out (fad x x)))
  |                         ^^^
  |
  = help: did you mean `fadd`?
";
    assert_eq!(rest, expected);
}

#[test]
fn binary_input_is_one_clear_error() {
    for (bytes, words) in [(&b"BC\xc0\xde\x35\x14\0\0"[..], "llvm-dis"), (b"\x7fELF\0\0\n(\n)\n", "not text")] {
        let refused = run(&[], bytes);
        assert_eq!((refused.status, refused.errors.lines().count()), (Some(1), 1));
        assert!(refused.errors.contains(words), "{}", refused.errors);
    }
}

#[test]
fn errors_in_a_long_line_are_short_and_have_their_column() {
    let refused = run(&[], "(add a b) ".repeat(20_000) + &format!("({} a)", "x".repeat(100_000)));
    assert!(
        refused.errors.starts_with("<stdin>:1:200002: error: unknown operator `xxx") && refused.errors.len() < 2000
    );
}

#[test]
fn options_choose_dags_and_modes() {
    let text = "(dag ab (out 1)) (dag ac (denormals ieee) (out 1)) (dag b (out (bad)))";
    let chosen = run(&["--only", "a*", "--denormals", "flush"], text);
    assert_eq!((chosen.status, chosen.names()), (Some(0), vec!["ab", "ac"]));
    assert_eq!(chosen.out.lines().filter(|line| line.contains("preserve-sign")).count(), 1);
    assert_eq!(run(&["--only", "z*"], text).status, Some(1));
    for wrong in [["--only", "["], ["-j", "0"], ["--denormals", "fast"]] {
        assert_eq!(run(&wrong, text).status, Some(2));
    }
}

#[test]
fn output_is_the_same_for_any_number_of_threads() {
    let text: String =
        (0..3000).map(|n| format!("(dag d{} (in (x i8)) (out (add x {})))\n", n % 2900, n % 300)).collect();
    let [one, many] = ["1", "5"].map(|threads| run(&["-j", threads], &text));
    assert_eq!(one.names().into_iter().collect::<std::collections::HashSet<_>>().len(), 2560);
    assert!((one.status, one.out, one.errors) == (many.status, many.out, many.errors));
}

#[test]
fn a_failed_or_killed_run_leaves_an_earlier_file_whole() {
    let folder = tempdir().unwrap();
    let output = folder.path().join("out");
    fs::write(&output, "earlier").unwrap();
    assert_eq!(run_in(folder.path(), &["-o", "out", "missing.ll"], "").status, Some(1));

    // Once this much has been taken from the pipe, results have been written.
    let mut child = start(folder.path(), &["-o", "out", "-j", "1"]);
    child.stdin.as_mut().unwrap().write_all("(add a b)\n".repeat(30_000).as_bytes()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(fs::read_to_string(&output).unwrap(), "earlier");

    assert_eq!(run_in(folder.path(), &["-o", "out"], "(add a b) (bad)").status, Some(1));
    assert!(fs::read_to_string(&output).unwrap().contains("@expr1"));
}

#[test]
fn a_closed_pipe_ends_an_endless_run_quietly() {
    let mut child = start(Path::new("."), &["-j", "2"]);
    let mut stdin = child.stdin.take().unwrap();
    std::thread::spawn(move || while stdin.write_all("(add a b)\n".repeat(1000).as_bytes()).is_ok() {});
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

/// Any command, with nothing on standard input.
fn gcnsat(folder: &Path, arguments: &[&str]) -> Run {
    let output = Command::new(env!("CARGO_BIN_EXE_gcnsat")).current_dir(folder).args(arguments).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code(), out, errors }
}

#[test]
fn no_command_replaces_a_file_when_its_input_is_empty() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("kept"), "earlier").unwrap();
    let commands =
        ["opt", "compare", "export", "explain", "explore", "rules stats", "rules ablate", "rules interactions"];
    for command in commands {
        let arguments: Vec<_> = command.split(' ').chain(["-o", "kept"]).collect();
        let run = gcnsat(folder.path(), &arguments);
        assert!(run.status == Some(1) && run.errors.contains("the input has no DAG"), "{command}: {}", run.errors);
        assert_eq!(fs::read_to_string(folder.path().join("kept")).unwrap(), "earlier", "{command}");
    }
}

#[test]
fn only_export_fills_a_folder() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("in.dag"), "(dag f (out 1)) (dag F (out 2)) (dag ../up (out 3))").unwrap();
    let refused = gcnsat(folder.path(), &["opt", "in.dag", "-o", "out/"]);
    assert!(refused.status == Some(1) && refused.errors.contains("not a folder"), "{}", refused.errors);
    assert!(!folder.path().join("out").exists());
    // The second run finds the folder among its inputs.
    for output in ["out/", "out"] {
        let run = gcnsat(folder.path(), &["export", ".", "-o", output]);
        assert_eq!((run.status, &*run.errors), (Some(0), ""));
        let mut files: Vec<_> =
            fs::read_dir(folder.path().join("out")).unwrap().map(|it| it.unwrap().file_name()).collect();
        files.sort();
        assert_eq!(files, ["F.2.json", "_._up.json", "f.json"]);
    }
    let alone = gcnsat(folder.path(), &["export", "in.dag", "--only", "F"]).out;
    assert_eq!(fs::read_to_string(folder.path().join("out/F.2.json")).unwrap(), alone);
}

#[test]
fn a_guess_at_a_constant_is_reported() {
    let run = run(&[], "t3: f32 = fmul t2, ConstantFP:f32<3.333333e-01>");
    assert!(run.status == Some(0) && run.errors.starts_with("<stdin>:1:1: note: "), "{}", run.errors);
    assert!(run.errors.contains("`3.333333e-01` as 1/3 (0x3eaaaaab)"), "{}", run.errors);
}

/// The files of `tests/saved` were written by or for release 1c4919c, which gave these same answers.
#[test]
fn a_dag_file_of_format_1_still_opens_whole() {
    let folder = Path::new("tests/saved");
    let run = gcnsat(folder, &["opt", "format1.dag"]);
    assert_eq!((run.status, &*run.errors), (Some(0), ""));
    let (shade, bump) = run.out.split_once("bump:").unwrap();
    let mode = "f32 denormals flushed, f16 and f64 denormals kept, IEEE mode off, DX10 clamp off";
    for part in ["shade:", "gfx906", mode, "v_cvt_f32_ubyte1", "s16", "v_ashrrev_i32", "v_pk_add_f16", "s_setpc_b64"] {
        assert!(shade.contains(part), "{part}: {shade}");
    }
    assert!(["ds_read_b32", "ds_write_b32", "ds_add_rtn_u32"].iter().all(|part| bump.contains(part)), "{bump}");
    let parameters =
        "(i32 range(i32 0, 16777216) %pixel, float inreg nofpclass(nan) %scale, i8 signext %n, <2 x half> %v)";
    assert!(gcnsat(folder, &["opt", "format1.dag", "--emit", "llvm"]).out.contains(parameters));
}

#[test]
fn a_rule_file_of_format_1_still_opens_whole() {
    let run = gcnsat(Path::new("tests/saved"), &["rules", "check", "--rules", "format1.rules", "--only", "saved-*"]);
    assert_eq!(run.status, Some(0), "{}", run.errors);
    assert!(run.out.contains("5 passed, 0 failed"), "{}", run.out);
}

#[test]
fn a_cost_file_of_format_1_gives_the_same_scores() {
    for (expression, score) in [("(fptrunc (fmul (f64 a) b))", 61.5), ("(uitofp (xor a 0x12345))", 9.0)] {
        let run =
            gcnsat(Path::new("tests/saved"), &["opt", "--cost", "format1.toml", "--emit", "json", "-e", expression]);
        let record: serde_json::Value = serde_json::from_str(&run.out).unwrap();
        assert_eq!(record["after"]["score"], score, "{expression}");
    }
}
