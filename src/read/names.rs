//! Distinct names for the DAGs of a batch, since each becomes a label.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use rustc_hash::FxHashMap;

/// What a DAG with no name is called, before its number.
pub(super) const UNNAMED: &str = "expr";

/// The names given so far. Only hashes are kept: a collision could at worst add a needless suffix.
#[derive(Debug, Default)]
pub struct Names {
    /// One bit a name. Names that differ only in their last two digits share an entry, so that a million
    /// generated names take little room.
    taken: FxHashMap<u64, u128>,
    /// The last suffix given to each repeated name.
    suffixes: FxHashMap<u64, usize>,
    unnamed: usize,
}

impl Names {
    /// The name itself if it is new, and else `name.2`, `name.3` and so on. DAGs without one are `expr1`, `expr2`...
    pub fn assign(&mut self, name: Option<&str>) -> String {
        self.unnamed += usize::from(name.is_none());
        let wanted = name.map_or_else(|| format!("{UNNAMED}{}", self.unnamed), str::to_owned);
        let mut name = wanted.clone();
        while !self.take(&name) {
            let suffix = self.suffixes.entry(hash(&wanted)).or_insert(1);
            *suffix += 1;
            name = format!("{wanted}.{suffix}");
        }
        name
    }

    /// Whether the name was free.
    fn take(&mut self, name: &str) -> bool {
        let digits = name.bytes().rev().take(2).take_while(u8::is_ascii_digit).count();
        let (stem, number) = name.split_at(name.len() - digits);
        let bit = 1 << number.parse::<u32>().unwrap_or(0);
        let entry = self.taken.entry(hash((stem, digits))).or_default();
        std::mem::replace(entry, *entry | bit) & bit == 0
    }
}

fn hash(key: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(key)
}
