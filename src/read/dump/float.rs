//! LLVM prints an f32 or f64 constant to seven digits, which several floats share.

use std::f64::consts;

use crate::ir::float::Format;

/// A decimal of so few digits, or a whole number so small, was most likely written that way.
const SHORT_DIGITS: usize = 4;
const SMALL_WHOLE: f64 = 100_000.0;

/// The constants of programs and of LLVM's own expansions, other than short decimals and powers of two.
const WELL_KNOWN: [(&str, f64); 20] = [
    ("pi", consts::PI),
    ("2 pi", consts::TAU),
    ("pi/2", consts::FRAC_PI_2),
    ("pi/4", consts::FRAC_PI_4),
    ("1/pi", consts::FRAC_1_PI),
    ("2/pi", consts::FRAC_2_PI),
    ("1/(2 pi)", consts::FRAC_1_PI / 2.0),
    ("e", consts::E),
    ("ln 2", consts::LN_2),
    ("ln 10", consts::LN_10),
    ("log2 e", consts::LOG2_E),
    ("log10 2", consts::LOG10_2),
    ("sqrt 2", consts::SQRT_2),
    ("1/sqrt 2", consts::FRAC_1_SQRT_2),
    ("2/3", 2.0 / 3.0),
    // These print as a power of two does, which makes both doubtful.
    ("2^24 - 1", 16_777_215.0),
    ("2^31 - 1", 2_147_483_647.0),
    ("2^32 - 1", 4_294_967_295.0),
    ("2^32 - 512", 4_294_966_784.0),
    ("2^64 - 2^42", 18_446_739_675_663_040_512.0),
];

/// The divisors whose reciprocals are well known: small ones, and the scales of normalised integers.
const DIVISORS: [u16; 16] = [3, 6, 7, 9, 11, 12, 13, 15, 24, 31, 63, 127, 255, 1023, 32767, 65535];

pub enum FloatReading {
    /// No other float prints alike, or the text is not as LLVM prints it.
    Plain,
    /// The one well-known value that prints alike: its bits and its name.
    WellKnown(u64, String),
    Doubtful,
}

fn seven_digits(value: f64) -> f64 {
    format!("{value:.6e}").parse().unwrap_or(f64::NAN)
}

pub fn reading(text: &str, format: Format) -> FloatReading {
    if text.eq_ignore_ascii_case("nan") {
        return FloatReading::WellKnown(format.quiet_nan(), "the usual quiet NaN".to_owned());
    }
    let digits = text.trim_start_matches('-').split_once(['e', 'E']).map_or("", |(digits, _)| digits);
    let is_as_printed = digits.len() == "1.234567".len() && digits.find('.') == Some(1);
    let size = text.parse().map_or(0.0, f64::abs);
    let nearest = format.encode(size);
    let prints_alike = |bits: u64| seven_digits(format.decode(bits)) == size;
    if !is_as_printed || nearest == 0 || !(prints_alike(nearest - 1) || prints_alike(nearest + 1)) {
        return FloatReading::Plain;
    }

    let is_short = digits.replace('.', "").trim_end_matches('0').len() <= SHORT_DIGITS
        || (size < SMALL_WHOLE && size.fract() == 0.0);
    let exponent = size.log2().round();
    let candidates = (is_short.then(|| (format!("{size:?}"), size)).into_iter())
        .chain([(format!("2^{exponent}"), exponent.exp2())])
        .chain(DIVISORS.map(|divisor| (format!("1/{divisor}"), f64::from(divisor).recip())))
        .chain(WELL_KNOWN.map(|(name, value)| (name.to_owned(), value)));
    let mut alike =
        candidates.map(|(name, value)| (format.encode(value), name)).filter(|&(bits, _)| prints_alike(bits));
    match alike.next() {
        Some((bits, _)) if alike.any(|(other, _)| other != bits) => FloatReading::Doubtful,
        Some((bits, name)) if text.starts_with('-') => {
            FloatReading::WellKnown(bits | format.sign(), format!("-{name}"))
        }
        Some((bits, name)) => FloatReading::WellKnown(bits, name),
        None => FloatReading::Doubtful,
    }
}
