//! `--only`, where it chooses DAGs or functions by name.

use std::fmt;
use std::str::FromStr;

use globset::{Glob, GlobMatcher};

#[derive(Clone)]
pub struct NameGlob(GlobMatcher);

impl FromStr for NameGlob {
    type Err = globset::Error;

    fn from_str(glob: &str) -> Result<Self, Self::Err> {
        Glob::new(glob).map(|glob| Self(glob.compile_matcher()))
    }
}

impl fmt::Display for NameGlob {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.glob().fmt(out)
    }
}

impl NameGlob {
    pub fn matches(&self, name: &str) -> bool {
        self.0.is_match(name)
    }
}

/// Whether any glob matches any of the names that one thing has. With no globs, everything is chosen.
pub fn is_chosen<'n>(only: &[NameGlob], names: impl IntoIterator<Item = &'n str>) -> bool {
    only.is_empty() || names.into_iter().any(|name| only.iter().any(|glob| glob.matches(name)))
}
