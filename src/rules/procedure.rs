//! The rewrites that no pattern can state, and that are written in Rust (in `saturate/procedures`, and `lower/idioms`).

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[allow(unnameable_types, reason = "only the derived `From` for `&str` reaches it")]
pub enum Procedure {
    RegroupChain,
    TraceBytes,
    ThreeInputLogic,
    GatherDots,
    GatherDistances,
    CollectTerms,
    ChainCarries,
    RankValues,
    DecideCases,
    SkipHiddenCases,
    KeepLanes,
    TabulateBits,
    SkipUnreadBits,
    EquateHalves,
    SourceIdioms,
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
            Self::GatherDistances => "finds the bytes or halves of a word, or their distances from another's, in a sum",
            Self::CollectTerms => "writes a sum of products by Horner's rule, or as one step from another sum",
            Self::ChainCarries => "makes a carry chain of a sum of limbs, and takes scalar terms out of one",
            Self::RankValues => "rebuilds a network of minima and maxima that sorts, by inserting with medians",
            Self::DecideCases => "rebuilds nested selects and their conditions from the cases that they tell apart",
            Self::SkipHiddenCases => {
                "drops a select whose case a later select replaces, however much lies between them"
            }
            Self::KeepLanes => "computes a word whole where its halves, bytes or nibbles are computed alike",
            Self::TabulateBits => "rebuilds a value that depends on a few bits from the table of its values",
            Self::SkipUnreadBits => "lets an operation read past whatever changes only bits that it ignores",
            Self::EquateHalves => "makes the words of two equal 64-bit pairs equal",
            Self::SourceIdioms => "replaces runs of the input's operations, of any width, that have a cheaper form",
        }
    }
}
