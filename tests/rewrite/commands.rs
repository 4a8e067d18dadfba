//! `gcnsat rewrite` and `gcnsat cc`, on the example kernel.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::tempdir;

use super::rewritten;
use crate::common::tools::or_skip;

const ASSEMBLY: &str = include_str!("../../examples/sha256.s");
const SOURCE: &str = include_str!("../../examples/sha256.hip");
/// What the host side of a kernel calls, and HIP's headers would declare.
const LAUNCH: &str = "struct dim3 { unsigned x, y, z; }; extern \"C\" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);";
const HIP: &str = "clang-22 -x hip -nogpuinc -nogpulib -O3";

fn run(folder: &Path, line: &str) -> Output {
    let mut words = line.split(' ');
    let program = words.next().map(|name| if name == "gcnsat" { env!("CARGO_BIN_EXE_gcnsat") } else { name });
    Command::new(program.unwrap()).args(words).current_dir(folder).output().unwrap()
}

fn errors(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

fn has_clang() -> bool {
    ["clang-22", "ld.lld-22", "clang-offload-bundler-22"]
        .iter()
        .all(|tool| or_skip(tool, Command::new(tool).arg("--version").output()).is_some())
}

#[test]
fn only_instructions_change() {
    let others = |text: &str| -> Vec<String> {
        text.lines().filter(|line| !line.starts_with("\tv_") && !line.starts_with("\ts_")).map(String::from).collect()
    };
    let result = rewritten(ASSEMBLY);
    assert_eq!(others(result.assembly()), others(ASSEMBLY));
    let windows = rewritten(&format!("\u{feff}{}", ASSEMBLY.replace('\n', "\r\n")));
    assert_eq!(windows.assembly(), result.assembly().replace('\n', "\r\n"));
    rewritten(result.assembly());
}

#[test]
fn prove_says_how_many_blocks_it_proved() {
    let folder = tempdir().unwrap();
    let code = "f:\nv_lshlrev_b32 v0, 2, v0\nv_add_u32 v0, v0, v1\ns_setpc_b64 s[30:31]\n";
    fs::write(folder.path().join("f.s"), code).unwrap();
    let proved = run(folder.path(), "gcnsat rewrite f.s --mcpu gfx900 --prove --timeout 60");
    assert!(errors(&proved).contains("1 of 1 changed blocks are proved"), "{}", errors(&proved));
    assert!(!errors(&run(folder.path(), "gcnsat rewrite f.s --mcpu gfx900")).contains("proved"));
}

#[test]
fn the_report_has_figures_loops_and_changes() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("k.s"), ASSEMBLY).unwrap();
    let table = run(folder.path(), "gcnsat rewrite k.s --diff -j 1");
    assert!(
        table.status.success()
            && errors(&table).contains("loop at line")
            && errors(&table).contains("three-input-logic")
    );

    let json = run(folder.path(), "gcnsat rewrite k.s -o k.s --format json --report r.json -j 3");
    assert_eq!((json.status.code(), errors(&json)), (Some(0), String::new()));
    assert_eq!(fs::read(folder.path().join("k.s")).unwrap(), table.stdout);
    let record: Value = serde_json::from_slice(&fs::read(folder.path().join("r.json")).unwrap()).unwrap();
    assert!(record["loops"][0]["after"].as_u64() < record["loops"][0]["before"].as_u64());
    assert_eq!((record["name"].as_str(), record["target"].as_str()), (Some("sha256"), Some("gfx900")));
}

#[test]
fn a_report_never_costs_any_assembly() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("k.s"), ASSEMBLY).unwrap();
    fs::write(folder.path().join("kept.s"), "kept").unwrap();
    for (output, report) in [("kept.s", "no/r"), ("kept.s", "./kept.s"), ("kept.s", "k.s"), ("new.s", "./new.s")] {
        let refused = run(folder.path(), &format!("gcnsat rewrite k.s -o {output} --report {report}"));
        assert!(!refused.status.success() && errors(&refused).contains(report), "{}", errors(&refused));
        let texts = ["k.s", "kept.s"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
        assert_eq!(texts, [ASSEMBLY, "kept"]);
    }
}

#[test]
fn a_file_that_is_not_whole_leaves_the_output_alone() {
    let folder = tempdir().unwrap();
    let up_to = |marker: &str| ASSEMBLY[..ASSEMBLY.find(marker).unwrap()].to_owned();
    for (text, cause) in [
        (up_to("v_alignbit"), "cut short"),
        (up_to("\t.section"), "cut short"),
        (up_to(".amdhsa_ieee_mode"), "cut short"),
        (up_to("\t.amdgpu_metadata"), "cut short"),
        (up_to(".vgpr_count"), "cut short"),
        (String::new(), "no AMDGPU assembly"),
        ("main:\n\tmovl $0, %eax\n\tret\n".to_owned(), "no AMDGPU assembly"),
        (ASSEMBLY.replace("gfx900", "gfx9999"), "unknown processor `gfx9999`"),
    ] {
        fs::write(folder.path().join("k.s"), text).unwrap();
        fs::write(folder.path().join("kept.s"), "kept").unwrap();
        let refused = run(folder.path(), "gcnsat rewrite k.s -o kept.s");
        assert!(errors(&refused).starts_with("k.s:") && errors(&refused).contains(cause), "{}", errors(&refused));
        assert_eq!(
            (refused.status.code(), fs::read_to_string(folder.path().join("kept.s")).unwrap().as_str()),
            (Some(1), "kept")
        );
    }
}

#[test]
fn cc_compiles_each_device_through_rewrite() {
    if !has_clang() {
        return;
    }
    let folder = tempdir().unwrap();
    let read = |name: &str| fs::read(folder.path().join(name)).unwrap();
    fs::write(folder.path().join("k.hip"), format!("{LAUNCH}\n{SOURCE}\n#warning noted\n")).unwrap();
    let options =
        "--offload-arch=gfx900 --offload-arch=gfx942:xnack- --offload-arch=gfx1100 -g -MD -MF k.d -c k.hip -o k.o";
    let own = run(folder.path(), &format!("{HIP} {options}"));
    let (object, dependencies) = (read("k.o"), read("k.d"));
    let ours = run(folder.path(), &format!("gcnsat cc {HIP} {options}"));
    assert_eq!((ours.status.code(), errors(&ours), read("k.d")), (Some(0), errors(&own), dependencies));
    assert_ne!(read("k.o"), object);

    for target in ["gfx900", "gfx1100 -mwavefrontsize64"] {
        let device = format!("--offload-arch={target} --cuda-device-only -w -S k.hip -o -");
        let plain = String::from_utf8(run(folder.path(), &format!("{HIP} -fuse-cuid=none {device}")).stdout).unwrap();
        let ours = run(folder.path(), &format!("gcnsat cc {HIP} -fuse-cuid=none {device}"));
        assert_eq!(String::from_utf8(ours.stdout).unwrap(), rewritten(&plain).assembly());
        assert_ne!(rewritten(&plain).assembly(), plain);
    }

    fs::write(folder.path().join("k.cl"), "kernel void f(global int *p) { *p = (p[0] ^ p[1]) + p[2]; }").unwrap();
    let linked = run(
        folder.path(),
        "gcnsat cc --savings clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -O3 k.cl -o k.hsaco",
    );
    assert!(
        linked.status.success()
            && errors(&linked).contains("gfx1030, static cycles")
            && read("k.hsaco").starts_with(b"\x7fELF")
    );
}

#[test]
fn cc_leaves_to_clang_what_it_cannot_rewrite() {
    if !has_clang() {
        return;
    }
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("k.hip"), SOURCE).unwrap();
    fs::write(folder.path().join("bad.hip"), "int f() { return missing; }").unwrap();
    fs::write(folder.path().join("host.c"), "int f(void) { return 1; }").unwrap();
    let device = format!("{HIP} --cuda-device-only -c");
    for (command, note) in [
        (format!("{device} --offload-arch=gfx900 bad.hip"), ""),
        (format!("{device} --offload-arch=gfx900 absent.hip"), ""),
        ("clang-22 -c host.c".to_owned(), ""),
        ("clang-22 --version".to_owned(), ""),
        (format!("{device} --offload-arch=gfx900 -fgpu-rdc k.hip"), "no assembly step"),
        (format!("{device} --offload-arch=gfx1010 k.hip"), "unknown processor `gfx1010`"),
    ] {
        let [own, ours] = [command.clone(), format!("gcnsat cc {command}")].map(|line| run(folder.path(), &line));
        assert_eq!((ours.status.code(), &ours.stdout), (own.status.code(), &own.stdout), "{command}");
        assert!(
            if note.is_empty() { errors(&ours) == errors(&own) } else { errors(&ours).contains(note) },
            "{}",
            errors(&ours)
        );
    }
}
