//! Optimises every DAG of a file: `cargo run --example optimise -- FILE`.

use gcnsat::{Dag, Optimiser};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = match std::env::args().nth(1) {
        Some(path) => std::fs::read_to_string(path)?,
        None => "(uitofp (and (lshr pixel 8) 0xff))".to_owned(),
    };
    let optimiser = Optimiser::default();
    for dag in Dag::parse_all(&text) {
        match dag.map_err(Into::into).and_then(|dag| optimiser.optimise(&dag)) {
            Ok(code) => print!("{}", code.assembly()),
            Err(error) => eprintln!("{error}"),
        }
    }
    Ok(())
}
