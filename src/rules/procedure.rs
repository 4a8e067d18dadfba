//! The rewrites that no pattern can state, and that are written in Rust (in `saturate/procedures`).

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Procedure {
    RegroupChain,
    TraceBytes,
    ThreeInputLogic,
    GatherDots,
    SkipUnreadBits,
}

impl Procedure {
    /// The group that they are all in.
    pub const GROUP: &str = "procedures";

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::RegroupChain => {
                "orders a chain of one associative operator so that its terms fuse, fold and are shared"
            }
            Self::TraceBytes => {
                "follows each byte of a word to its source, and builds the word by permutes and inserts"
            }
            Self::ThreeInputLogic => "rebuilds a bitwise function of up to three values from its truth table",
            Self::GatherDots => "finds dot products of halves, bytes and nibbles among the terms of a sum",
            Self::SkipUnreadBits => "lets an operation read past whatever changes only bits that it ignores",
        }
    }
}
