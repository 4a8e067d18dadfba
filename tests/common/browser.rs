//! Uses a page in headless Chromium.

use std::process::Command;

use serde_json::Value;

use super::tools::or_skip;

/// Runs the body of an async function at the end of the page, and gives what it returns. `None` if the test is skipped.
pub fn visit(page: &str, function: &str) -> Option<Value> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.html");
    // As numbers, the result comes through the title unchanged.
    let report = "(seen) => document.title = [...JSON.stringify(seen)].map((it) => it.codePointAt(0)).join(' ')";
    let script = format!("<script>(async () => {{\n{function}\n}})().then({report});</script></body>");
    std::fs::write(&path, page.replace("</body>", &script)).unwrap();
    let mut browser = Command::new("chromium");
    browser.args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]);
    browser.args(["--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1280,800"]);
    // The function may wait for events, and a page may keep only so many entries of history a second.
    browser.args(["--virtual-time-budget=60000", "--disable-ipc-flooding-protection"]);
    browser.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    let dom = String::from_utf8(or_skip("Chromium", browser.arg(&path).output())?.stdout).unwrap();
    let title = dom.split_once("<title>").unwrap().1.split_once("</title>").unwrap().0;
    let character = |code: &str| char::from_u32(code.parse().expect("the script ran to its end")).unwrap();
    Some(serde_json::from_str(&title.split(' ').map(character).collect::<String>()).unwrap())
}
