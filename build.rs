//! The rule files are compiled into the binary, so a new or changed one must trigger a build.

fn main() {
    println!("cargo::rerun-if-changed=rules");
}
