//! `gcnsat compare`, `missed`, `costs` and `export`, and `--cost`, as a user meets them.

mod missed;
mod page;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::common::evaluate::evaluate;
use crate::common::tools::or_skip;
use crate::read::{InputFormat, read_all, units};
use crate::write;

struct Run {
    status: Option<i32>,
    out: String,
    errors: String,
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{}", self.errors))
    }

    /// A field of each variant, for one DAG.
    fn results(&self, dag: usize, field: &str) -> Vec<Value> {
        self.json()["dags"][dag]["results"].as_array().unwrap().iter().map(|result| result[field].clone()).collect()
    }

    fn labels(&self) -> Vec<Value> {
        self.json()["variants"].as_array().unwrap().iter().map(|variant| variant["label"].clone()).collect()
    }
}

fn run(folder: &TempDir, arguments: &str) -> Run {
    run_on(Stdio::null(), folder, arguments)
}

fn run_on(input: impl Into<Stdio>, folder: &TempDir, arguments: &str) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gcnsat"));
    command.stdin(input);
    let output = command.current_dir(folder).args(shlex::split(arguments).unwrap()).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code(), out, errors }
}

const DAGS: &str = "
(dag doubled (in (a f32) (b f32)) (out (fadd (fadd a a) b)))
(dag field (in (x i32) (y i32)) (out (and (lshr x 7) 31) y))";

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempdir().unwrap();
    [("in.dag", DAGS)].iter().chain(files).for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[test]
fn by_default_the_input_is_compared_with_three_extractors() {
    let folder = folder_with(&[]);
    let json = run(&folder, "compare in.dag --denormals flush --format json");
    assert_eq!(json.labels(), ["before", "tree", "greedy", "exact"]);
    assert_eq!(json.results(0, "cycles"), [2, 1, 1, 1]);
    assert_eq!(json.results(0, "optimal")[2..], [false, true]);

    let table = run(&folder, "compare in.dag -j 1");
    assert!(table.out.contains("geomean") && table.errors.contains("CPU time"));
    assert_eq!((table.status, table.out), (Some(0), run(&folder, "compare in.dag -j 3").out));
    let listings = run(&folder, "compare in.dag --only doubled --denormals ieee,flush").out;
    assert!(listings.lines().any(|line| line.contains("v_add_f32") && line.contains("v_mad_f32")), "{listings}");
}

#[test]
fn each_variant_gives_what_opt_gives() {
    let folder = folder_with(&[]);
    let all =
        run(&folder, "compare in.dag --denormals ieee,FLUSH,ieee --cost size,latency --effort fast,max --format json");
    assert_eq!(all.labels().len(), 8);
    for (label, score) in all.labels().iter().zip(all.results(0, "score")) {
        let [extractor, mode, cost, effort] = label.as_str().unwrap().split(' ').collect::<Vec<_>>()[..] else {
            panic!()
        };
        let options = format!("--extractor {extractor} --denormals {mode} --cost {cost} --effort {effort}");
        let alone = run(&folder, &format!("opt in.dag --only doubled --emit json {options}"));
        assert_eq!(alone.json()["after"]["score"], score, "{label}");
    }
}

#[test]
fn each_limit_of_a_list_gives_what_it_gives_alone() {
    let folder = folder_with(&[]);
    let input = "-e '(sra (or (shl x 17) (shl y 19)) 17)' --format json";
    let listed = run(&folder, &format!("compare {input} --iter-limit 0,5,0 --node-limit 1,1000"));
    let limits = [(0, 1), (0, 1000), (5, 1), (5, 1000)];
    assert_eq!(listed.labels(), limits.map(|(rounds, nodes)| format!("greedy iter-limit={rounds} node-limit={nodes}")));
    let alone = limits.map(|(rounds, nodes)| {
        let arguments = format!("compare {input} --extractor greedy --iter-limit {rounds} --node-limit {nodes}");
        run(&folder, &arguments).results(0, "asm").remove(1)
    });
    assert_eq!(listed.results(0, "asm"), alone);
    assert_ne!(alone[0], alone[3]);
    assert_eq!(run(&folder, "opt in.dag --iter-limit 1,2").status, Some(2));
}

#[test]
fn instructions_can_be_the_cost() {
    let compared = run(&folder_with(&[]), "compare -e '(mul a b)' --cost cycles,instructions --format json");
    assert_eq!(compared.labels()[1..], ["greedy cycles", "before instructions", "greedy instructions"]);
    let [scores, instructions, cycles] = ["score", "instructions", "cycles"].map(|field| compared.results(0, field));
    assert_eq!((&scores[3], &instructions[3], &cycles[3]), (&1.0.into(), &1.into(), &4.into()));
    assert_eq!((&scores[1], &instructions[1]), (&3.0.into(), &3.into()));
}

#[test]
fn rule_sets_are_compared_with_and_without() {
    let folder = folder_with(&[]);
    let json = run(&folder, "compare in.dag --denormals flush --disable '*' --format json");
    assert_eq!(json.labels(), ["greedy built-in", "greedy -*"]);
    assert_eq!(json.results(0, "cycles"), [1, 2]);
}

/// Files in the first format must always open: add to these tests, and never change them.
const FIRST_COST_FILE: &str = "\u{feff}format = 1\r\nbase = \"cycles\"\r\n[weights]\r\ncycles = 2\r\nbytes = 0.25\r\n\
    literals = 1\r\nvgprs = 0.5\r\n[instructions]\r\nV_MAD_F32 = 9\r\n\"v_*\" = 2\r\n\"v_{add,sub}_f3?\" = 3\r\n";
const FIRST_BASELINE: &str = r#"{"format": 1, "dags": [{"name": "doubled", "results": [
    {"variant": "greedy mcpu=default denormals=flush cost=cycles effort=default rules=built-in", "score": 0.5}]}]}"#;

#[test]
fn a_cost_file_steers_selection_and_scores_the_code() {
    let folder = folder_with(&[("my.toml", FIRST_COST_FILE)]);
    let table = run(&folder, "costs --cost my.toml").out;
    let cycles = |name| table.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().nth(2)).unwrap();
    assert_eq!(["v_mad_f32 ", "v_add_f32 ", "v_or_b32 ", "s_or_b32 "].map(cycles), ["9", "3", "2", "1"]);

    let folder = folder_with(&[("my.toml", &FIRST_COST_FILE.replace("\"v_*\" = 2", "\"v_*\" = 7"))]);
    let record = run(&folder, "opt in.dag --only doubled --denormals flush --cost my.toml --emit json").json();
    assert_eq!(record["after"]["score"], 2.0 * 6.0 + 0.25 * 8.0 + 0.5 * 2.0, "{record}");
    assert!(record["asm"].as_str().unwrap().contains("approximates"));
}

#[test]
fn a_bad_cost_file_is_wrong_usage_with_its_place() {
    for (text, message) in [
        ("[instructions]\nv_mda_f32 = 2", "did you mean `v_mad_f32`"),
        ("[instructions]\n\"w_*\" = 2", "no instruction matches"),
        ("[instructions]\nv_mad_f32 = 1.5", "whole number"),
        ("[weights]\nbytes = -1", "from 0 to"),
        ("[weights]\nbytes = nan", "from 0 to"),
        ("[weights]\nbyte = 1", "unknown field `byte`"),
        ("\nformat = 3", "only formats 1 and 2"),
        ("\nbase = ", "error"),
    ] {
        let Run { status, errors, .. } = run(&folder_with(&[("bad.toml", text)]), "opt in.dag --cost bad.toml");
        assert!(status == Some(2) && errors.contains("bad.toml:2:") && errors.contains(message), "{errors}");
    }
}

#[test]
fn the_shipped_cost_file_opens() {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("costs/clrx.toml")).unwrap();
    let model = crate::cost::CostModel::read("clrx", &text).unwrap();
    let names = ["v_cvt_f32_i32", "v_mul_u32_u24", "v_mul_lo_u32", "v_cvt_f64_u32", "v_lshlrev_b64", "v_fma_f64"];
    assert_eq!(names.map(|name| model.cycles(name, 0)), [1, 1, 4, 8, 8, 16]);
}

#[test]
fn a_baseline_gates_a_later_run() {
    let folder = folder_with(&[("first.json", FIRST_BASELINE)]);
    let compare = |more: &str| run(&folder, &format!("compare in.dag --denormals flush {more}"));
    assert_eq!(compare("-o saved.json").status, Some(0));
    assert_eq!(compare("--baseline saved.json -o saved.json").status, Some(0));
    for worse in [compare("--baseline saved.json --iter-limit 0"), compare("--baseline first.json")] {
        assert!(worse.status == Some(1) && worse.errors.contains("regression: `doubled`"), "{}", worse.errors);
    }
    for _ in 0..2 {
        assert_eq!(compare("--baseline saved.json --iter-limit 0 -o saved.json").status, Some(1));
    }
    let ungated = compare("--baseline saved.json --effort fast");
    assert!(ungated.status == Some(1) && ungated.errors.contains("no result under"), "{}", ungated.errors);
    let unrelated = compare("--baseline saved.json --cost size");
    assert!(unrelated.status == Some(1) && unrelated.errors.contains("none of these"));
    assert_eq!(compare("--baseline in.dag").status, Some(2));
}

#[test]
fn names_stay_text_and_a_bad_dag_costs_only_itself() {
    let function = "define i32 @\"=<script>,\"(i32 %a) {\n  ret i32 %a\n}\n";
    let folder = folder_with(&[("odd.ll", function), ("bad.dag", "(nonsense a)")]);
    let page = run(&folder, "compare odd.ll bad.dag in.dag --format html");
    assert!(page.status == Some(1) && page.errors.contains("bad.dag:1:"));
    assert!(page.out.contains(r"=\u003cscript>") && !page.out.contains("=<script") && page.out.contains("v_bfe_u32"));
    let csv = run(&folder, "compare odd.ll --format csv").out;
    let records: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!((records.len(), &records[0][0]), (4, "'=<script>,"));
}

#[test]
fn exported_graphs_are_read_back_whole() {
    for (graph, op) in [("egraph", "lshr"), ("cover", "v_bfe_u32")] {
        let text = run(&folder_with(&[]), &format!("export in.dag --only field --graph {graph}")).out;
        let graph: egraph_serialize::EGraph = serde_json::from_str(&text).unwrap();
        assert!(graph.nodes.values().flat_map(|node| &node.children).all(|child| graph.nodes.contains_key(child)));
        assert!(graph.root_eclasses.iter().all(|root| graph.classes().contains_key(root)));
        assert!(graph.root_eclasses.len() == 2 && graph.nodes.values().any(|node| node.op == op));
    }
}

#[test]
fn llc_compiles_both_languages_in_each_mode() {
    let Some(_) = or_skip("llc-22", Command::new("llc-22").arg("--version").output()) else { return };
    let module = "define float @\"a b\"(float nofpclass(nan) %a, float %b) local_unnamed_addr #0 {\n\
        %c = fadd float %a, %a\n %d = fadd float %c, %b\n ret float %d\n}\nattributes #0 = { \"target-cpu\"=\"gfx1100\" }\n";
    let json = run(
        &folder_with(&[("m.ll", module)]),
        "compare m.ll in.dag --llc llc-22 --mcpu gfx900 --denormals ieee,flush --format json",
    );
    assert_eq!(json.labels(), ["llc ieee", "greedy ieee", "llc flush", "greedy flush"]);
    assert!(json.status == Some(0) && json.errors.contains("speed-up"), "{}", json.errors);
    for dag in [0, 1] {
        assert_eq!(json.results(dag, "cycles"), [2, 2, 1, 1]);
    }
}

fn has_llc() -> bool {
    or_skip("llc-22", Command::new("llc-22").arg("--version").output()).is_some()
}

const PACKED: &str = r#"
@llvm.compiler.used = appending global [2 x ptr] [ptr @plain, ptr @kernel], section "llvm.metadata"
$plain = comdat any
define linkonce_odr <2 x half> @plain(<2 x half> %a, <2 x half> %b) #0 comdat !dbg !3 {
  %c = fmul <2 x half> %a, %b, !dbg !3
  %d = fadd <2 x half> %c, %b
  ret <2 x half> %d
}
define amdgpu_kernel void @kernel(ptr addrspace(1) %0) #0 {
  %2 = call i32 @llvm.amdgcn.workitem.id.x()
  %3 = getelementptr <4 x half>, ptr addrspace(1) %0, i32 %2
  %4 = load <4 x i16>, ptr addrspace(1) %3
  %5 = bitcast <4 x i16> %4 to <4 x half>
  %6 = fmul <4 x half> %5, %5
  store <4 x half> %6, ptr addrspace(1) %3
  ret void
}
attributes #0 = { noinline optnone }
"#;

#[test]
fn llc_gets_vectors_as_vectors_from_files_pipes_regions_and_forms() {
    if !has_llc() {
        return;
    }
    let form = "(dag form (in (a v2f16) (b v2f16)) (out (fadd (fmul a b) b)))";
    let folder = folder_with(&[("m.ll", PACKED), ("form.dag", form)]);
    for (input, name) in [("m.ll", "plain"), ("-", "plain"), ("m.ll", "kernel"), ("-", "kernel"), ("form.dag", "form")]
    {
        let pipe = fs::File::open(folder.path().join("m.ll")).unwrap();
        let json = run_on(pipe, &folder, &format!("compare {input} --only {name} --llc llc-22 --format json"));
        assert_eq!((json.status, json.results(0, "cycles")), (Some(0), vec![2.into(); 2]), "{name}: {}", json.out);
        assert_eq!(json.json()["dags"][0]["llc_input_as_written"], name != "form");
    }
}

#[test]
fn each_module_gives_llc_its_own_declarations() {
    if !has_llc() {
        return;
    }
    let module = |name: &str, mode: &str, error: &str| {
        format!(
            "define float @{name}(float %a, float %b) #0 {{\n %c = fdiv float %a, %b, !fpmath !0\n ret float %c\n}}\n\
            attributes #0 = {{ \"denormal-fp-math-f32\"=\"{mode}\" }}\n!0 = !{{float {error}}}\n"
        )
    };
    let [exact, loose] = [module("exact", "ieee", "0.5"), module("loose", "preserve-sign", "3.0")];
    let json = run(&folder_with(&[("a.ll", &exact), ("b.ll", &loose)]), "compare a.ll b.ll --llc llc-22 --format json");
    assert_eq!(json.status, Some(0), "{}", json.errors);
    let has_fixup = |dag| json.results(dag, "asm")[0].as_str().unwrap().contains("v_div_fixup");
    assert_eq!([0, 1].map(has_fixup), [true, false]);
}

/// Lanes that part ways, pointers into LDS, an aggregate, numbered values, and a chain that is too long for one region.
fn awkward_kernel() -> String {
    let link = |n: u32| {
        format!(
            "  %c{} = call <3 x i32> @llvm.fshl.v3i32(<3 x i32> %c{n}, <3 x i32> %c0, <3 x i32> splat (i32 7))\n",
            n + 1
        )
    };
    let chain: String = (0..200).map(link).collect();
    format!(
        "%Pair = type {{ i32, float }}
define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(3) %table, <2 x i32> %v, <3 x i32> %c0) {{
  %1 = add nuw <2 x i32> %v, <i32 1, i32 2>
  %2 = extractelement <2 x i32> %1, i32 0
  %3 = getelementptr %Pair, ptr addrspace(3) %table, i32 %2, i32 1
  %4 = load float, ptr addrspace(3) %3
  %5 = bitcast float %4 to <2 x half>
  %6 = fmul nnan <2 x half> %5, %5
  %7 = bitcast <2 x half> %6 to i32
  %8 = insertelement <2 x i32> %1, i32 %7, i32 0
  %9 = mul <2 x i32> %8, %1
  store <2 x i32> %9, ptr addrspace(1) %p
  %both = call {{ i32, i1 }} @llvm.uadd.with.overflow.i32(i32 %7, i32 %2)
  %carry = extractvalue {{ i32, i1 }} %both, 1
  %place = select i1 %carry, ptr addrspace(3) %3, ptr addrspace(3) %table
  store i32 0, ptr addrspace(3) %place
{chain}  store <3 x i32> %c200, ptr addrspace(1) %p
  ret void
}}
"
    )
}

#[test]
fn a_region_s_own_instructions_compute_what_its_dag_does() {
    let (kernel, mut all, mut random) = (awkward_kernel(), String::new(), fastrand::Rng::with_seed(1));
    let (regions, _) = units(&kernel, InputFormat::Llvm).next().unwrap().regions().unwrap().unwrap();
    assert!(regions.len() >= 3);
    for region in regions {
        let dag = region.read(Default::default()).unwrap();
        let alone = region.standalone(&write::llvm_excerpt(&dag, region.excerpt().unwrap())).unwrap();
        let text: String = alone.declarations.values().chain([&alone.definition]).flat_map(|it| [it, "\n"]).collect();
        let again = read_all(&text, InputFormat::Llvm, Default::default()).remove(0).expect(&text);
        for _ in 0..50 {
            // No sum of these wraps, and no half is a NaN.
            let inputs: Vec<_> = dag.inputs.iter().map(|_| random.u64(..) & 0x3fff_3fff).collect();
            assert_eq!(evaluate(&again, &inputs), evaluate(&dag, &inputs), "{text}");
        }
        all += &text;
    }
    for piece in ["add nuw <2 x i32>", "fmul nnan <2 x half>", "getelementptr %Pair", "@llvm.fshl.v3i32"] {
        assert!(all.contains(piece), "no {piece} in\n{all}");
    }
    if has_llc() {
        let table = run(&folder_with(&[("k.ll", &kernel)]), "compare k.ll --llc llc-22");
        assert!(table.status == Some(0) && table.out.contains("store 3"), "{}{}", table.out, table.errors);
    }
}

#[test]
fn mode_switches_branches_and_fences_have_a_cost() {
    if !has_llc() {
        return;
    }
    let module = r#"
define float @quotient(float %a, float %b) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %r = fdiv float %a, %b
  ret float %r
}
define i32 @atomic(ptr addrspace(3) inreg %p, i32 %v) {
  %r = atomicrmw add ptr addrspace(3) %p, i32 %v seq_cst
  %s = atomicrmw add ptr addrspace(3) %p, i32 1 monotonic
  %t = add i32 %r, %s
  ret i32 %t
}
define float @indexed(<16 x float> %v, i32 inreg %i) {
  %r = extractelement <16 x float> %v, i32 %i
  ret float %r
}
define i32 @neighbours(ptr addrspace(3) %p) {
  %q = getelementptr i32, ptr addrspace(3) %p, i32 1
  %x = load i32, ptr addrspace(3) %p
  %y = load i32, ptr addrspace(3) %q
  %z = add i32 %x, %y
  ret i32 %z
}"#;
    let arguments = "compare m.ll --mcpu gfx600,gfx900,gfx942,gfx1030,gfx1100 --effort fast --llc llc-22 --format json";
    let json = run(&folder_with(&[("m.ll", module)]), arguments);
    assert_eq!(json.status, Some(0), "{}", json.errors);
    for mnemonic in ["s_setreg_imm32_b32", "s_denorm_mode", "s_cbranch_", "buffer_gl0_inv", "ds_read2_b32"] {
        assert!(json.out.contains(mnemonic), "llc has no {mnemonic}");
    }
}

#[test]
fn wait_states_are_counted_on_both_sides() {
    if !has_llc() {
        return;
    }
    let arguments = "compare -e '(select (ult a b) c d)' --mcpu gfx942 --llc llc-22";
    let folder = folder_with(&[]);
    let json = run(&folder, &format!("{arguments} --format json"));
    assert_eq!([json.results(0, "cycles"), json.results(0, "nops")], [[2, 2], [2, 2]]);
    assert_eq!(json.results(0, "score"), [4.0, 4.0]);
    let table = run(&folder, arguments).out;
    assert!(table.contains("total nops") && table.contains("geomean cycles+copies+nops"), "{table}");
}

#[test]
fn a_baseline_of_the_first_release_is_compared_on_what_it_recorded() {
    let (dags, saved) = (include_str!("../baseline/costs.dag"), include_str!("../baseline/format-1.json"));
    let lower = saved.replace("\"score\": 8.0", "\"score\": 7.0");
    let folder = folder_with(&[("costs.dag", dags), ("saved.json", saved), ("lower.json", &lower)]);
    let compare = |more: &str| run(&folder, &format!("compare costs.dag --mcpu gfx942,gfx1030 {more}"));
    // On gfx942 a score now has wait states, and on gfx1030 it is far lower than the latency that was saved.
    let same = compare("--baseline saved.json");
    assert!(same.status == Some(0) && same.errors.contains("4 compared, 0 worse, 0 better"), "{}", same.errors);
    let worse = compare("--baseline lower.json");
    assert!(worse.status == Some(1) && worse.errors.contains("cost 7 and now costs 8"), "{}", worse.errors);

    assert!(compare("--baseline saved.json -o saved.json").errors.contains("format 1"));
    let renewed = compare("--baseline saved.json");
    assert!(renewed.status == Some(0) && !renewed.errors.contains("format 1"), "{}", renewed.errors);
}

/// A folder with a stand-in for `llc`, which has a fault for each of the functions `doubled`, `field` and `slow`.
#[cfg(unix)]
fn folder_with_faulty_llc() -> TempDir {
    let mock = "#!/bin/sh\n[ \"$1\" = --version ] && echo 'Mock version 1 amdgcn' && exit\nfor name in $(grep -o '@[a-z]*('); do\n\
        echo '; -- Begin function'\n case $name in @doubled*) printf '\\tv_novel_f32_e32 v0, v0\\n';;\n\
        @field*) echo 'LLVM ERROR: planted' >&2; exit 1;; @slow*) exec sleep 60;;\n\
        *) printf '\\tv_not_b32_e32 v0, v0\\n';; esac\ndone\n";
    let last = "(dag last (in (a i32)) (out (xor a -1)))";
    let folder = folder_with(&[("mock.sh", mock), ("last.dag", last), ("bad.dag", "(nonsense a)")]);
    // A copy made by another process is never open for writing in this one's children.
    assert!(Command::new("install").current_dir(&folder).args(["mock.sh", "llc"]).status().unwrap().success());
    folder
}

#[cfg(unix)]
#[test]
fn an_unknown_instruction_a_crash_or_a_hang_of_llc_costs_only_its_dag() {
    let arguments = "compare in.dag last.dag -e '(dag slow (in a) (out a))' --llc ./llc --llc-timeout 1 --format json";
    let json = run(&folder_with_faulty_llc(), arguments);
    assert_eq!(json.status, Some(1));
    assert!(["`v_novel_f32`", "planted", "was stopped"].iter().all(|it| json.errors.contains(it)), "{}", json.errors);
    assert_eq!([0, 1, 2, 3].map(|dag| json.results(dag, "cycles")[0].as_u64()), [None, None, Some(1), None]);
    for variant in json.json()["variants"].as_array().unwrap() {
        assert_eq!((variant["dags"].as_u64(), variant["totals"][0]["sum"].as_f64()), (Some(1), Some(1.0)));
    }
}

#[cfg(unix)]
#[test]
fn every_format_says_what_was_compared_and_what_was_not() {
    let folder = folder_with_faulty_llc();
    for format in ["table", "json", "csv", "html"] {
        let out =
            run(&folder, &format!("compare in.dag last.dag bad.dag --llc ./llc --cost size --format {format}")).out;
        for fact in ["last.dag", "gfx900", "size", "Mock version 1", "v_novel_f32", "planted", "bad.dag:1:", "nonsense"]
        {
            assert!(out.contains(fact), "no {fact} in\n{out}");
        }
    }
}

#[test]
fn a_list_may_have_spaces_around_its_commas() {
    let folder = folder_with(&[]);
    for (option, first, second) in [
        ("--node-limit", "5", "6"),
        ("--iter-limit", "1", "2"),
        ("--extractor", "tree", "greedy"),
        ("--mcpu", "gfx900", "gfx906"),
        ("--cost", "cycles", "size"),
        ("--effort", "default", "max"),
        ("--denormals", "ieee", "flush"),
    ] {
        let labels = |list: String| run(&folder, &format!("compare in.dag {option} '{list}' --format json")).labels();
        assert_eq!(labels(format!("{first} , {second}")), labels(format!("{first},{second}")));
    }
}

#[cfg(unix)]
#[test]
fn wrong_code_from_llc_is_a_warning_and_no_code_is_an_error() {
    let folder = folder_with_faulty_llc();
    for command in ["compare", "missed"] {
        let of = |name| run(&folder, &format!("{command} -e '(dag {name} (out (add a 1)))' --llc ./llc --format json"));
        let (wrong, failed) = (of("wrong"), of("field"));
        assert!(wrong.status == Some(0) && wrong.errors.contains("warning: in `wrong`"), "{}", wrong.errors);
        assert_eq!(wrong.json()["left_out"][0]["cause"], "`llc` wrote only wrong code");
        assert!(failed.status == Some(1) && failed.errors.contains("error: in `field`"), "{}", failed.errors);
    }
}

#[cfg(unix)]
#[test]
fn a_name_in_a_message_can_neither_start_a_line_nor_steer_the_terminal() {
    let folder = folder_with_faulty_llc();
    let name = r"a\1B[31m\0Az";
    let write = |file: &str, text: String| fs::write(folder.path().join(file), text).unwrap();
    let messages = |arguments: &str| {
        let errors = run(&folder, arguments).errors;
        assert!(!errors.contains(['\x1b', '\u{fffd}']) && !errors.contains("\nz"), "{errors:?}");
        errors.matches(&format!("`{name}")).count()
    };

    // The name is taken, `llc` fails twice, and the last DAG cannot be read.
    let good = format!("(dag {name} (out (sub a 1)))");
    write("names.dag", format!("{good}\n{good}\n(dag {name}c\n(out (nonsense a)))"));
    assert_eq!(messages("compare names.dag --llc ./llc"), 4);
    assert_eq!(messages("missed names.dag --llc ./llc"), 4);

    write("one.dag", good);
    run(&folder, "compare one.dag -o before.json");
    write("one.dag", format!("(dag {name} (out (mul a b)))"));
    assert!(messages("compare one.dag --baseline before.json") > 0);

    let errors = run(&folder, "opt 'no\x1b[31mfile'").errors;
    assert!(errors.contains("no\u{fffd}[31mfile"), "{errors:?}");
}
