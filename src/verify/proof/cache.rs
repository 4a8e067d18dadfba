//! The outcomes of claims, kept from one run to the next.

use std::hash::BuildHasher;
use std::io::{self, Write};
use std::path::PathBuf;

use rustc_hash::FxBuildHasher;

use super::ClaimOutcome;
use crate::verify::rule::Claim;

/// An outcome holds only for these meanings of the operators.
const MEANINGS: [&str; 3] =
    [include_str!("../../ir/op.rs"), include_str!("../../ir/core.rs"), include_str!("../../ir/derived.rs")];

/// A folder with one file for each claim. The default has none, and remembers nothing.
///
/// A file holds the whole claim, so two that share a name cannot be mistaken for each other. It is put in place all at
/// once, so runs may share a folder. One that cannot be read or written costs only the time to prove it again.
#[derive(Debug, Clone, Default)]
pub struct Cache(pub Option<PathBuf>);

impl Cache {
    /// The claim's file, and what that starts with.
    fn entry(&self, claim: &Claim) -> Option<(PathBuf, String)> {
        let (folder, version) = (self.0.as_ref()?, env!("CARGO_PKG_VERSION"));
        let heading = format!("gcnsat {version} {:016x}\n{}\n", FxBuildHasher.hash_one(MEANINGS), claim.content());
        Some((folder.join(format!("{:016x}", FxBuildHasher.hash_one(&heading))), heading))
    }

    pub(super) fn get(&self, claim: &Claim) -> Option<ClaimOutcome> {
        let (path, heading) = self.entry(claim)?;
        let outcome = serde_json::from_str(std::fs::read_to_string(path).ok()?.strip_prefix(&heading)?).ok()?;
        let is_whole = |unknowns: &Vec<u64>| unknowns.len() == claim.nodes.len();
        Some(outcome).filter(|outcome| !matches!(outcome, ClaimOutcome::Fails(unknowns) if !is_whole(unknowns)))
    }

    pub(super) fn put(&self, claim: &Claim, outcome: &ClaimOutcome) {
        let Some((folder, (path, heading))) = self.0.as_ref().zip(self.entry(claim)) else { return };
        let write = || -> io::Result<()> {
            std::fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all((heading + &serde_json::to_string(outcome)?).as_bytes())?;
            file.persist(path)?;
            Ok(())
        };
        let _ = write();
    }
}
