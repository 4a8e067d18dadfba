//! `gcnsat compare`, `costs` and `export`, and `--cost`, as a user meets them.

mod common;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::{TempDir, tempdir};

use self::common::tools::or_skip;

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
    let mut command = Command::new(env!("CARGO_BIN_EXE_gcnsat"));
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
    let model = gcnsat::internals::cost::CostModel::read("clrx", &text).unwrap();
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
    assert!(page.out.contains("=&lt;script&gt;") && !page.out.contains("<script") && page.out.contains("v_bfe_u32"));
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

#[cfg(unix)]
#[test]
fn an_unknown_instruction_or_a_crash_of_llc_is_reported_for_its_dag_alone() {
    let mock = "#!/bin/sh\n[ \"$1\" = --version ] && echo amdgcn && exit\ngrep -o '@[a-z]*(' | while read -r name; do\n\
        echo '; -- Begin function'\n case $name in @doubled*) printf '\\tv_novel_f32_e32 v0, v0\\n';;\n\
        @field*) echo 'LLVM ERROR: planted' >&2; exit 1;; *) printf '\\tv_not_b32_e32 v0, v0\\n';; esac\ndone\n";
    let folder = folder_with(&[("mock.sh", mock)]);
    // A copy made by another process is never open for writing in this one's children.
    assert!(Command::new("install").current_dir(&folder).args(["mock.sh", "llc"]).status().unwrap().success());
    let json = run(&folder, "compare in.dag -e '(dag last (in (a i32)) (out (xor a -1)))' --llc ./llc --format json");
    assert!(json.status == Some(1) && json.errors.contains("`v_novel_f32`") && json.errors.contains("planted"));
    assert_eq!([0, 1, 2].map(|dag| json.results(dag, "cycles")[0].as_u64()), [None, None, Some(1)]);
}
