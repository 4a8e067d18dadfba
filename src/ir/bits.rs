//! Bit patterns of 1 to 64 bits, held in the low bits of a `u64`.

/// The lowest `count` bits, for a count from 0 to 64.
#[inline]
pub const fn mask(count: u8) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

#[inline]
pub const fn sign_bit(width: u8) -> u64 {
    1 << (width - 1)
}

/// The least and the greatest signed value of a width.
#[inline]
pub const fn signed_limits(width: u8) -> (i128, i128) {
    let greatest = mask(width - 1) as i128;
    (!greatest, greatest)
}

/// A set of bits, or the empty one.
#[inline]
pub fn only_if<T: Default>(condition: bool, set: T) -> T {
    if condition { set } else { T::default() }
}

/// The pattern read as two's complement.
#[inline]
pub const fn signed(bits: u64, width: u8) -> i64 {
    (bits as i64) << (64 - width) >> (64 - width)
}

/// How many of the top bits equal the sign bit, itself included.
#[inline]
pub const fn sign_bits(bits: u64, width: u8) -> u8 {
    let value = signed(bits, width);
    (value ^ (value >> 63)).leading_zeros() as u8 - (64 - width)
}
