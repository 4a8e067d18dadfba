//! Random s-expression DAGs of the shapes that the rewrites in Rust look for.

use fastrand::Rng;

type Generator = fn(&mut Rng) -> String;

pub const BY_PROCEDURE: [(&str, Generator); 6] = [
    ("decide-cases", nested_selects),
    ("skip-hidden-cases", distant_selects),
    ("collect-terms", polynomials),
    ("gather-distances", sum_of_lanes),
    ("chain-carries", sum_of_limbs),
    ("rank-values", sorting_network),
];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// A DAG whose inputs `x`, `y` and `z` have one type, and `a`, `b` and `c` are words.
fn dag(rng: &mut Rng, ty: &str, body: &str) -> String {
    let (denormals, bank) = (pick(rng, &["ieee", "flush"]), pick(rng, &["", "", "uniform"]));
    let inputs = format!("(x {ty}) (y {ty}) (z {ty} {bank}) (a i32) (b i32) (c i32 {bank})");
    format!("(dag f (denormals {denormals}) (ieee off) (in {inputs}) {body})")
}

const TESTED_TYPES: [&str; 6] = ["f16", "f32", "f32", "f64", "i16", "i32"];

fn test(rng: &mut Rng, ty: &str) -> String {
    let value = pick(rng, &["x", "x", "y"]);
    if ty.starts_with('i') {
        let op = pick(rng, &["eq", "ne", "ult", "ule", "slt", "sle"]);
        let constant = pick(rng, &[0, 0, 1, 2, 5, -1, -7]);
        let value = match rng.u8(..6) {
            0 => format!("(and {value} {})", pick(rng, &[1, 2, 3, 6])),
            1 => format!("(add {value} {})", pick(rng, &[1, -3])),
            _ => value.to_owned(),
        };
        return if rng.bool() { format!("({op} {value} {constant})") } else { format!("({op} {constant} {value})") };
    }
    let value = match rng.u8(..10) {
        0 | 1 => format!("(fabs {value})"),
        2 => format!("(fneg {value})"),
        3 => format!("(fmul {value} 0.5)"),
        4 => format!("(fabs (fmul ({} {value}) 0.5))", pick(rng, &["fabs", "fneg"])),
        _ => value.to_owned(),
    };
    let relation = pick(rng, &["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "ule", "une"]);
    match rng.u8(..8) {
        0 => format!("(class {value} {})", rng.u16(..1024)),
        1 => format!("(fcmp {} x y)", pick(rng, &["ord", "uno"])),
        _ => format!("(fcmp {relation} {value} {})", pick(rng, &["0.0", "0.0", "inf", "inf", "-inf", "1.0", "-2.0"])),
    }
}

fn condition(rng: &mut Rng, ty: &str, depth: u32) -> String {
    if depth == 0 || rng.bool() {
        return test(rng, ty);
    }
    let op = pick(rng, &["and", "and", "or", "or", "xor"]);
    format!("({op} {} {})", condition(rng, ty, depth - 1), condition(rng, ty, depth - 1))
}

/// Selects around `a`, each of whose results goes through one of the `steps` with `b`.
fn selects(rng: &mut Rng, steps: &[&str], depth: u32) -> String {
    let (ty, mut value) = (pick(rng, &TESTED_TYPES), "a".to_owned());
    let mut outputs = String::new();
    for _ in 0..rng.usize(2..6) {
        let mut arms = [value, pick(rng, &["b", "c", "0", "7"]).to_owned()];
        rng.shuffle(&mut arms);
        value = format!("(select {} {} {})", condition(rng, ty, depth), arms[0], arms[1]);
        if let Some(step) = rng.choice(steps) {
            value = format!("({step} {value} b)");
        }
        if rng.u8(..8) == 0 {
            outputs += &value;
        }
    }
    dag(rng, ty, &format!("(out {value} {outputs})"))
}

fn nested_selects(rng: &mut Rng) -> String {
    selects(rng, &[], 2)
}

fn distant_selects(rng: &mut Rng) -> String {
    selects(rng, &["add", "xor", "umin"], 0)
}

fn polynomial(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        return pick(rng, &["x", "x", "y", "z"]).to_owned();
    }
    let (left, lower) = (polynomial(rng, depth - 1), rng.u32(..depth));
    match pick(rng, &["add", "add", "sub", "sub", "mul", "shl", "scale"]) {
        "shl" => format!("(shl {left} {})", rng.u8(1..4)),
        "scale" => format!("(mul {left} {})", pick(rng, &[3, 5, -3, 1000, -32768])),
        op => format!("({op} {left} {})", polynomial(rng, lower)),
    }
}

fn polynomials(rng: &mut Rng) -> String {
    let results: Vec<String> = [2, 3, 4].map(|depth| polynomial(rng, depth)).into();
    let ty = pick(rng, &["i16", "i32", "i64"]);
    dag(rng, ty, &format!("(out {})", results.join(" ")))
}

fn sum_of_lanes(rng: &mut Rng) -> String {
    let (size, mut sum) = (pick(rng, &[8, 8, 16]), "c".to_owned());
    let form = rng.u8(..5);
    for _ in 0..rng.usize(2..9) {
        let at = size * rng.u8(..32 / size);
        // Now and then a lane is signed, or meets another lane.
        let (field, other) = (if rng.u8(..8) == 0 { "sbfe" } else { "ubfe" }, if rng.u8(..8) == 0 { 0 } else { at });
        let (x, y) = (format!("({field} a {at} {size})"), format!("(ubfe b {other} {size})"));
        sum = match form {
            0 => format!("(add {sum} {})", if rng.bool() { x } else { y }),
            1 => format!("(add {sum} (abs (sub {x} {y})))"),
            2 => format!("(add {sum} (zext i32 (abs (sub (trunc i16 {x}) (trunc i16 {y})))))"),
            3 => format!("(add {sum} (and (sub (smax {x} {y}) (smin {x} {y})) {}))", pick(rng, &[127, 255, 65535])),
            _ => format!("(add (sub (umax {x} {y}) (umin {y} {x})) {sum})"),
        };
    }
    dag(rng, "i32", &format!("(out {sum})"))
}

fn sum_of_limbs(rng: &mut Rng) -> String {
    if rng.bool() {
        let mut terms = ["x", "z", "(xor x y)", "(shl y 33)", "(zext i64 a)"];
        rng.shuffle(&mut terms);
        let sum = terms[1..rng.usize(3..6)].iter().fold(terms[0].to_owned(), |sum, term| format!("(add {sum} {term})"));
        return dag(rng, "i64", &format!("(out {sum})"));
    }
    let op = pick(rng, &["add", "sub"]);
    let mut body = format!("(let s0 ({op} (zext i64 x) (zext i64 a)))");
    for (limb, (x, y)) in [("y", "b"), ("z", "c")].into_iter().enumerate() {
        let shift = format!("(lshr s{limb} {})", pick(rng, &[32, 32, 32, 63, 63, 31]));
        let carry = if rng.u8(..3) == 0 { format!("(and {shift} 1)") } else { shift };
        let mut terms = [format!("(zext i64 {x})"), format!("(zext i64 {y})"), carry];
        rng.shuffle(&mut terms);
        body += &format!("(let s{} ({op} ({op} {} {}) {}))", limb + 1, terms[0], terms[1], terms[2]);
    }
    dag(rng, "i32", &format!("{body} (out (trunc i32 s0) (trunc i32 s1) s2)"))
}

fn sorting_network(rng: &mut Rng) -> String {
    let (ty, min, max) = pick(rng, &[("i32", "umin", "umax"), ("i16", "smin", "smax"), ("f32", "minnum", "maxnum")]);
    let count = rng.usize(3..5);
    let fourth = if ty == "f32" { "1.0" } else { "9" };
    let (mut wires, mut body) = (["x", "y", "z", fourth].map(str::to_owned), String::new());
    for step in 0..rng.usize(3..9) {
        let high = rng.usize(1..count);
        let low = rng.usize(..high);
        let operands = format!("{} {}", wires[low], wires[high]);
        body += &format!("(let l{step} ({min} {operands})) (let h{step} ({max} {operands}))");
        (wires[low], wires[high]) = (format!("l{step}"), format!("h{step}"));
    }
    dag(rng, ty, &format!("{body} (out {})", wires[..count].join(" ")))
}

/// A mean or a distance at any width, or one of its near misses.
pub fn mean_or_distance(rng: &mut Rng) -> String {
    let ty = pick(rng, &["i1", "i2", "i7", "i8", "i8", "i16", "i24", "i31", "i32", "i40", "i64"]);
    let usual_shift = pick(rng, &["lshr", "ashr"]);
    let mut mostly = |usual: &'static str, other: &'static str| if rng.u8(..12) == 0 { other } else { usual };
    let [shift, other_shift] = [mostly(usual_shift, "lshr"), mostly(usual_shift, "ashr")];
    let [x, y, other_y] = [mostly("x", "y"), mostly("y", "z"), mostly("y", "x")];
    let [amount, bit] = [mostly("1", "0"), mostly("1", "-1")];
    let [and, or] = [mostly("and", "or"), mostly("or", "xor")];
    let carries = [
        format!("({and} (and {x} {bit}) {y})"),
        format!("(and {bit} ({and} {y} {x}))"),
        format!("(and ({or} {x} {y}) {bit})"),
    ];
    let carry = carries[rng.usize(..carries.len())].clone();
    let mut terms = [format!("({shift} x 1)"), format!("({other_shift} {other_y} {amount})"), carry];
    rng.shuffle(&mut terms);
    let half = format!("({shift} (xor {y} {x}) {amount})");
    let relation = pick(rng, &["ult", "ule", "slt", "sle", "ugt", "sge", "ne"]);
    let body = match rng.u8(..6) {
        0 | 1 => format!("(add (add {} {}) {})", terms[0], terms[1], terms[2]),
        2 => format!("(add {half} ({and} x {other_y}))"),
        3 => format!("(sub ({or} x {other_y}) {half})"),
        4 => format!("(sub {half} (or x y))"),
        _ => format!("(select ({relation} x y) (sub {x} {y}) (sub {other_y} x))"),
    };
    dag(rng, ty, &format!("(out {body})"))
}
