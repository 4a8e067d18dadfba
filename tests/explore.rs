//! The page of `gcnsat explore`, used in headless Chromium.

use std::process::Command;

use serde_json::Value;

use crate::common::tools::{LANGUAGES, clang};

fn run(command: &str, input: &str, options: &[&str]) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let output =
        Command::new(env!("CARGO_BIN_EXE_gcnsat")).arg(command).arg(file.path()).args(options).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn mentions(texts: &Value, part: &str) -> bool {
    items(texts).any(|item| text(item).contains(part))
}

/// The cells of each instruction in the panel of each line.
fn rivals(seen: &Value) -> impl Iterator<Item = &Value> {
    items(&seen["lines"]).flat_map(|line| items(&line["rivals"]))
}

/// What `explore.js` sees on the input's page, which has what every page must.
fn visit(input: &str, options: &[&str]) -> Option<Value> {
    let script = format!("{}\nreturn useExplorer();", include_str!("explore.js"));
    let seen = crate::common::browser::visit(&run("explore", input, options), &script)?;
    assert_eq!([&seen["injected"], &seen["requests"], &seen["scales"]], [0, 0, 1]);
    assert!(mentions(&seen["opening"]["key"], "chosen code") && mentions(&seen["rules"]["key"], "beats"));
    for line in items(&seen["lines"]) {
        assert!(
            line["isBoxed"] == true && line["isDefined"] == true && items(&line["unlinked"]).count() == 0,
            "{line}"
        );
        assert_eq!(line["rivals"][0][2], "chosen", "{line}");
    }
    assert!(rivals(&seen).all(|cells| cells[2] == "chosen" || text(&cells[2]).ends_with(" in all")));

    let walk = &seen["walk"];
    assert!(walk[0] != walk[1] && walk[1] != walk[2] && walk[3] == walk[1] && walk[4] == walk[0], "{walk}");
    let [name, rule] = [0, 1].map(|index| &seen["searched"][index]);
    assert!(text(&name["panel"]).contains("t3 = "), "{name}");
    assert!(
        rule["heading"] == rule["query"] && ["\n=> ", ".rules:"].iter().all(|part| text(&rule["panel"]).contains(part)),
        "{rule}"
    );
    assert!(text(&seen["expanded"]["title"]).starts_with("Around "));
    assert!((2..=14).contains(&seen["expanded"]["boxes"].as_u64().unwrap()));
    Some(seen)
}

/// The story and the code of the page are in the text of `explain`, name for name.
fn agrees_with_explain(seen: &Value, input: &str, options: &[&str]) {
    let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let explained = run("explain", input, options);
    assert!(explained.contains(text(&seen["opening"]["story"])));
    let code: Vec<_> = items(&seen["opening"]["code"]).map(text).collect();
    assert!(squeezed(&explained).contains(&squeezed(&code.join("\n"))), "{explained}");
}

#[test]
fn the_page_shows_code_history_costs_and_rules_and_names_stay_text() {
    let name = r"\3C/script\3E\3Cimg\20src=x\3E\3Cb\3E\03";
    let dag = format!("(dag {name} (in ({name} i32) (v70 i32)) (out (sra (or (shl {name} 17) (shl v70 19)) 17)))");
    let Some(seen) = visit(&dag, &[]) else { return };
    let shown = r"</script><img src=x><b>\03";
    assert_eq!(seen["opening"]["heading"], shown);
    assert!(mentions(&seen["opening"]["chosen"], "(sbfe ") && mentions(&seen["opening"]["chosen"], shown), "{seen}");
    assert!(seen["shown"][0].as_u64() < seen["shown"][1].as_u64(), "{}", seen["shown"]);
    let first = &seen["lines"][0];
    assert!(text(&first["rivals"][0][0]).ends_with(&format!(", v70, 2, {shown}")), "{first}");
    assert!(items(&first["rivals"]).any(|cells| cells[2] == "1 cycle more in all"), "{first}");
    assert!(items(&first["terms"]).any(|cells| cells[1] == "sbfe-from-or-of-shifts, iteration 1"), "{first}");
    assert!(mentions(&seen["rules"]["links"], "sbfe-from-or-of-shifts enables-by-node sbfe-from-shifts"), "{seen}");
}

#[test]
fn a_drawing_opens_whole_and_follows_the_window_until_it_is_moved() {
    let round = "(dag round
        (let t (add h (xor (rotr e 6) (rotr e 11) (rotr e 25)) (xor (and e f) (and (not e) g)) k w))
        (out (add d t) (add t (xor (rotr a 2) (rotr a 13) (rotr a 22)) (xor (and a b) (and a c) (and b c)))))";
    let script = r#"
        const bounds = (selector) => document.querySelector(selector).getBoundingClientRect();
        const isWhole = () => {
            const [room, it] = [bounds("main"), bounds("svg > g")];
            return it.left >= room.left && it.right <= room.right && it.top >= room.top && it.bottom <= room.bottom;
        };
        const look = () => ({ isWhole: isWhole(), hasNote: !document.getElementById("sight").hidden });
        const resize = (width) => {
            document.body.style.width = width;
            window.dispatchEvent(new Event("resize"));
            return look();
        };
        const [opening, narrowed] = [look(), resize("1100px")];
        document.dispatchEvent(new KeyboardEvent("keydown", { key: "+" }));
        return [opening, narrowed, resize("1090px")];"#;
    let Some(seen) = crate::common::browser::visit(&run("explore", round, &[]), script) else { return };
    let looks: Vec<_> = items(&seen).map(|look| [&look["isWhole"], &look["hasNote"]]).collect();
    assert_eq!(looks, [[true, false], [true, false], [false, true]]);
}

/// Four octaves of hashed noise, in about 100 operations.
const NOISE: &str = "
    double noise(unsigned x, unsigned y, double t) {
        double sum = 0;
        #pragma unroll
        for (int octave = 0; octave < 4; octave++) {
            unsigned h = (x >> octave) * 374761393u + (y >> octave) * 668265263u;
            h = (h ^ h >> 13) * 1274126177u;
            h ^= h >> 16;
            float mixed = (float)(h >> 8 & 255) * (float)((h & 255) + (h >> 24));
            double fade = t * t * (3.0 - t);
            sum += __builtin_fabs(sum - mixed) * fade;
            t = 1.0 - fade;
        }
        return sum;
    }";

#[test]
fn a_real_function_has_whole_instructions_and_the_names_of_explain() {
    let Some(module) = clang(LANGUAGES[0], "gfx900", &["-S", "-emit-llvm"], NOISE).map(Result::unwrap) else { return };
    let Some(seen) = visit(&module, &[]) else { return };
    assert!(items(&seen["lines"]).count() > 60);
    for [mnemonic, part] in
        [["v_add_f64 t", ", -t"], ["v_add_f64 t", ", 1.0"], ["_f64 t", "|t"], ["_sdwa t", "_sel:"], ["v_mul_", "s:0x"]]
    {
        let is_whole = |cells: &Value| text(&cells[0]).contains(mnemonic) && text(&cells[0]).contains(part);
        assert!(rivals(&seen).any(is_whole), "{mnemonic} with {part}");
    }
    agrees_with_explain(&seen, &module, &[]);
}

#[test]
fn a_region_of_a_real_module_is_shown_under_the_cost_model() {
    let source = include_str!("../examples/sha256.hip");
    let Some(module) = clang(LANGUAGES[1], "gfx900", &["-S", "-emit-llvm"], source).map(Result::unwrap) else { return };
    let records: Vec<Value> = run("opt", &module, &["--emit", "json", "--cost", "size"])
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let region = records.iter().find(|record| record["after"]["instructions"].as_u64() > Some(100)).unwrap();
    let options = ["--only", text(&region["name"]), "--cost", "size"];
    let Some(seen) = visit(&module, &options) else { return };

    let scores = format!("{} → {} bytes.", region["before"]["bytes"], region["after"]["bytes"]);
    assert!(text(&seen["opening"]["summary"]).contains(&scores), "{}", seen["opening"]["summary"]);
    assert!(rivals(&seen).all(|cells| text(&cells[1]).ends_with(" bytes")));
    // Long code opens on one of its parts.
    assert!(mentions(&seen["opening"]["sight"], "boxes are in sight"), "{}", seen["opening"]["sight"]);
    assert!((20..=100).contains(&seen["opening"]["boxes"].as_u64().unwrap()));
    agrees_with_explain(&seen, &module, &options);
}
