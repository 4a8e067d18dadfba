//! The page of `gcnsat explore`, used in headless Chromium.

mod common;

use std::process::Command;

use serde_json::Value;

/// What `explore.js` sees on the DAG's page.
fn visit(dag: &str) -> Option<Value> {
    let folder = tempfile::tempdir().unwrap();
    let (input, page) = (folder.path().join("input.dag"), folder.path().join("page.html"));
    std::fs::write(&input, dag).unwrap();
    assert!(
        Command::new(env!("CARGO_BIN_EXE_gcnsat"))
            .arg("explore")
            .arg(input)
            .arg("-o")
            .arg(&page)
            .status()
            .unwrap()
            .success()
    );
    let script = format!("<script>{}</script></body>", include_str!("explore.js"));
    std::fs::write(&page, std::fs::read_to_string(&page).unwrap().replace("</body>", &script)).unwrap();

    let mut browser = Command::new("chromium");
    browser.args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]);
    browser
        .arg("--host-resolver-rules=MAP * ~NOTFOUND")
        .arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    let dom = String::from_utf8(common::tools::or_skip("Chromium", browser.arg(&page).output())?.stdout).unwrap();
    let title = dom.split_once("<title>").unwrap().1.split_once("</title>").unwrap().0;
    let character = |code: &str| char::from_u32(code.parse().expect("the script ran to its end")).unwrap();
    Some(serde_json::from_str(&title.split(' ').map(character).collect::<String>()).unwrap())
}

fn mentions(texts: &Value, part: &str) -> bool {
    texts.as_array().unwrap().iter().any(|text| text.as_str().unwrap().contains(part))
}

#[test]
fn the_page_shows_code_history_costs_and_rules_and_names_stay_text() {
    let name = r"\3C/script\3E\3Cimg\20src=x\3E\3Cb\3E";
    let dag = format!("(dag {name} (in ({name} i32) (y i32)) (out (sra (or (shl {name} 17) (shl y 19)) 17)))");
    let Some(seen) = visit(&dag) else { return };
    assert_eq!(seen["opening"]["heading"], "</script><img src=x><b>");
    assert_eq!((&seen["injected"], &seen["requests"]), (&0.into(), &0.into()));
    assert!(
        mentions(&seen["opening"]["chosen"], "(sbfe ") && mentions(&seen["opening"]["chosen"], "</script>"),
        "{seen}"
    );
    assert!(seen["shown"][0].as_u64() < seen["shown"][1].as_u64(), "{seen}");
    assert_eq!(seen["linked"][0], seen["linked"][1]);
    for part in ["v_lshl_or_b32", "chosen", "1 cycle more", "sbfe-from-or-of-shifts, iteration 1"] {
        assert!(mentions(&seen["details"], part), "{part}: {seen}");
    }
    assert!(seen["expanded"]["title"].as_str().unwrap().starts_with("Around "));
    assert!(mentions(&seen["links"], "sbfe-from-or-of-shifts enables-by-node sbfe-from-shifts"), "{seen}");
}

#[test]
fn a_graph_of_thousands_of_nodes_opens_on_a_part_of_its_code() {
    let round = |n: usize| format!("(let x{} (add (sra (or (shl x{n} 17) (shl y 19)) 17) (mul x{n} 5)))", n + 1);
    let rounds: String = (0..200).map(round).collect();
    let Some(seen) = visit(&format!("(dag long (in (x0 i32) (y i32)) {rounds} (out x200))")) else { return };
    assert!((20..=100).contains(&seen["opening"]["boxes"].as_u64().unwrap()), "{seen}");
    assert!((2..=14).contains(&seen["expanded"]["boxes"].as_u64().unwrap()), "{seen}");
    assert_eq!(seen["linked"][0], seen["linked"][1]);
}
