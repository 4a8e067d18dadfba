//! Float operations that are a few operators each.

use super::{Clash, Toward};
use crate::ir::bits::signed;
use crate::ir::float::relation;
use crate::ir::{Dag, Domain, Flags, Id, Node, Op, term};

/// `powi`. A constant power is made by squaring, and any other through the logarithm.
pub(super) fn power(d: &mut Dag, x: Id, power: Id, flags: Flags) -> Result<Id, Clash> {
    let (width, one) = (d.width(x), d.float(d.width(x), 1.0));
    let Some(power) = d[power].as_constant().map(|bits| signed(bits, d.width(power))) else {
        return variable_power(d, x, power, flags);
    };
    let (mut square, mut product, mut rest) = (x, None, power.unsigned_abs());
    while rest > 0 {
        if rest % 2 == 1 {
            product = Some(product.map_or(square, |so_far| term!(d, (FMul so_far square))));
        }
        (square, rest) = (term!(d, (FMul square square)), rest / 2);
    }
    Ok(match product {
        None => one,
        Some(product) if power < 0 => d.apply(Op::FDiv, width, &[one, product]),
        Some(_) if power == 1 => term!(d, (Canonicalize x)),
        Some(product) => product,
    })
}

fn variable_power(d: &mut Dag, x: Id, power: Id, flags: Flags) -> Result<Id, Clash> {
    match d.width(x) {
        64 => return Err(Clash::new(Some(1), "of f64 needs a constant power")),
        16 => {
            let single = d.apply(Op::FpExt, 32, &[x]);
            let result = variable_power(d, single, power, flags)?;
            return Ok(d.apply(Op::FpTrunc, 16, &[result]));
        }
        _ => {}
    }
    let function = |d: &mut Dag, op, operand| d.push(Node::new(op, 32, &[operand]), flags & Flags::AFN);
    let size = term!(d, (FAbs x));
    let exponent = term!(d, (FMul {function(d, Op::Log2, size)} (SiToFp power)));
    // Only an odd power keeps the sign.
    let result = term!(d, (CopySign {function(d, Op::Exp2, exponent)} (And x [Shl power 31])));
    Ok(term!(d, (Select [Eq power 0] {d.float(32, 1.0)} result)))
}

/// Rounds to nearest, and takes a step back if that went the wrong way.
pub(super) fn narrowed(d: &mut Dag, x: Id, width: u8, toward: Toward) -> Id {
    if (d.width(x), toward) == (32, Toward::Zero) {
        return d.apply(Op::FpTruncRtz, width, &[x]);
    }
    let near = d.apply(Op::FpTrunc, width, &[x]);
    let back = d.apply(Op::FpExt, d.width(x), &[near]);
    let upward = term!(d, [Or [AShr near u64::from(width - 1)] 1]);
    let (is_off, stepped) = match toward {
        Toward::Up => (d.compare(back, x, relation::LESS), term!(d, (Add near upward))),
        Toward::Down => (d.compare(back, x, relation::GREATER), term!(d, (Sub near upward))),
        Toward::Zero => {
            let [rounded, exact] = [back, x].map(|value| term!(d, (FAbs value)));
            (d.compare(rounded, exact, relation::GREATER), term!(d, [Sub near 1]))
        }
    };
    // Where denormals flush, the step may have ended on one.
    term!(d, (Canonicalize (Select is_off stepped near)))
}
