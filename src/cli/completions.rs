//! `gcnsat completions`

use std::io;

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::output::Destination;
use super::{Cli, Status};

/// Write a script that completes commands and options in a shell
#[derive(Args)]
pub struct Completions {
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> io::Result<Status> {
        let (mut script, mut output) = (Vec::new(), Destination::create(None)?);
        clap_complete::generate(self.shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
        output.write(&String::from_utf8_lossy(&script))?;
        output.finish().map(|()| Status::Done)
    }
}
