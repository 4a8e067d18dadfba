//! Random functions, as LLVM IR, that take words apart into lanes, work on those, and join them again.

use std::fmt;

use quickcheck::{Arbitrary, Gen};

use super::random::{below, one_in, pick};

#[derive(Clone)]
pub struct RandomLanes(pub String);

impl fmt::Debug for RandomLanes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{}", self.0)
    }
}

struct Writer<'g> {
    g: &'g mut Gen,
    count: usize,
    size: usize,
    lines: Vec<String>,
    /// The vectors of lanes so far.
    values: Vec<String>,
}

impl Arbitrary for RandomLanes {
    fn arbitrary(g: &mut Gen) -> Self {
        // A single lane with a single argument is a function of a few bits.
        let (count, size) = pick(g, &[(8, 4), (4, 8), (4, 8), (4, 8), (2, 8), (2, 16), (2, 16), (1, 32), (1, 32)]);
        let arguments = if count == 1 { 1 } else { 1 + below(g, 3) };
        let mut writer = Writer { g, count, size, lines: Vec::new(), values: Vec::new() };
        let (word, ty) = (format!("i{}", count * size), writer.vector(size));
        for argument in 0..arguments {
            let mut lanes = writer.line(format!("bitcast {word} %a{argument} to {ty}"));
            if count == 1 {
                let field = ((2 << below(writer.g, 8)) - 1) << below(writer.g, 8);
                lanes = writer.line(format!("and {ty} {lanes}, splat (i32 {field})"));
            }
            writer.values.push(lanes);
        }
        for _ in 0..1 + below(writer.g, if count == 1 { 8 } else { 4 }) {
            let lanes = writer.operation();
            writer.values.push(lanes);
        }
        let (result_type, result) = writer.result();
        let parameters = format!("{word} %a0, {word} %a1, {word} %a2, i64 %table, i1 %flag");
        let body = writer.lines.join("\n");
        Self(format!("define {result_type} @lanes({parameters}) {{\n{body}\n  ret {result_type} {result}\n}}\n"))
    }
}

impl Writer<'_> {
    fn vector(&self, size: usize) -> String {
        format!("<{} x i{size}>", self.count)
    }

    /// Adds an instruction, and returns its name.
    fn line(&mut self, text: String) -> String {
        let name = format!("%v{}", self.lines.len());
        self.lines.push(format!("  {name} = {text}"));
        name
    }

    fn value(&mut self) -> String {
        let index = if one_in(self.g, 2) { self.values.len() - 1 } else { below(self.g, self.values.len()) };
        self.values[index].clone()
    }

    /// A vector of numbers below the limit, more often than not all the same.
    fn constant(&mut self, size: usize, limit: u64) -> String {
        let is_splat = !one_in(self.g, 4);
        let mut draw = || {
            let (random, bit) = (u64::from(u32::arbitrary(self.g)), 1 << below(self.g, size.min(9)));
            pick(self.g, &[0, 1, bit, bit - 1, limit - 1, limit / 2, random, random % 200]) % limit
        };
        let first = draw();
        let lanes: Vec<_> =
            (0..self.count).map(|_| format!("i{size} {}", if is_splat { first } else { draw() })).collect();
        format!("<{}>", lanes.join(", "))
    }

    fn operand(&mut self) -> String {
        if one_in(self.g, 2) { self.constant(self.size, 1 << self.size) } else { self.value() }
    }

    fn condition(&mut self) -> String {
        let (ty, bits) = (self.vector(self.size), self.vector(1));
        let (a, b) = (self.value(), self.operand());
        match below(self.g, 6) {
            0 => {
                let (first, second, op) = (self.condition(), self.condition(), pick(self.g, &["and", "or", "xor"]));
                self.line(format!("{op} {bits} {first}, {second}"))
            }
            1 | 2 if self.size == 16 => {
                let set = pick(self.g, &[3, 516, 264, 96, 144, 504, 519, 240, 759, 1, 2, 64]);
                let halves = self.line(format!("bitcast {ty} {a} to <2 x half>"));
                self.line(format!("call {bits} @llvm.is.fpclass.v2f16(<2 x half> {halves}, i32 {set})"))
            }
            _ => {
                let predicate = pick(self.g, &["eq", "ne", "ult", "ule", "ugt", "slt", "sgt", "sge"]);
                self.line(format!("icmp {predicate} {ty} {a}, {b}"))
            }
        }
    }

    fn operation(&mut self) -> String {
        let (count, size, ty) = (self.count, self.size, self.vector(self.size));
        let (a, b) = (self.value(), self.operand());
        let text = match below(self.g, 13) {
            0..4 => format!("{} {ty} {a}, {b}", pick(self.g, &["add", "sub", "mul", "and", "and", "or", "xor"])),
            4 | 5 => {
                let amount = match one_in(self.g, 4) {
                    true => self.line(format!("and {ty} {b}, splat (i{size} {})", size - 1)),
                    false => self.constant(size, size.min(9) as u64),
                };
                format!("{} {ty} {a}, {amount}", pick(self.g, &["shl", "lshr", "ashr"]))
            }
            6 => {
                let name = pick(self.g, &["umin", "umax", "smin", "smax", "uadd.sat", "usub.sat", "sadd.sat"]);
                format!("call {ty} @llvm.{name}.v{count}i{size}({ty} {a}, {ty} {b})")
            }
            7 => format!("select i1 %flag, {ty} {a}, {ty} {b}"),
            8 | 9 => format!("select {} {}, {ty} {a}, {ty} {b}", self.vector(1), self.condition()),
            10 => {
                let order: Vec<_> = (0..count).map(|_| below(self.g, 2 * count)).collect();
                let order = if one_in(self.g, 2) { vec![order[0]; count] } else { order };
                let order: Vec<_> = order.iter().map(|lane| format!("i32 {lane}")).collect();
                format!("shufflevector {ty} {a}, {ty} {b}, <{count} x i32> <{}>", order.join(", "))
            }
            11 => self.widened(&a, &b),
            _ => return self.looked_up(&a),
        };
        self.line(text)
    }

    /// Some bits of a sum or a product of twice the size.
    fn widened(&mut self, a: &str, b: &str) -> String {
        let (ty, size, wide) = (self.vector(self.size), 2 * self.size, self.vector(2 * self.size));
        let extend = pick(self.g, &["zext", "zext", "sext"]);
        let [a, b] = [a, b].map(|operand| self.line(format!("{extend} {ty} {operand} to {wide}")));
        let (op, addend) = (pick(self.g, &["add", "add", "mul"]), pick(self.g, &[0, 1, 1, 2]));
        let whole = self.line(format!("{op} {wide} {a}, {b}"));
        let rounded = self.line(format!("add {wide} {whole}, splat (i{size} {addend})"));
        let amount = pick(self.g, &[1, 1, 2, self.size]);
        format!("trunc {wide} {} to {ty}", self.line(format!("lshr {wide} {rounded}, splat (i{size} {amount})")))
    }

    fn looked_up(&mut self, codes: &str) -> String {
        let (size, ty, entries) = (self.size, self.vector(self.size), 64 / self.size);
        let table = self.line(format!("bitcast i64 %table to <{entries} x i{size}>"));
        let last = (entries - 1) >> below(self.g, 2);
        let indices = self.line(format!("and {ty} {codes}, splat (i{size} {last})"));
        (0..self.count).fold("zeroinitializer".to_owned(), |so_far, lane| {
            let index = self.line(format!("extractelement {ty} {indices}, i32 {lane}"));
            let entry = self.line(format!("extractelement <{entries} x i{size}> {table}, i{size} {index}"));
            self.line(format!("insertelement {ty} {so_far}, i{size} {entry}, i32 {lane}"))
        })
    }

    /// The type and the name of the last vector, as a word, converted to halves, or in a dot product.
    fn result(&mut self) -> (String, String) {
        let (ty, last) = (self.vector(self.size), self.values[self.values.len() - 1].clone());
        if (self.count, self.size) == (4, 8) && one_in(self.g, 4) {
            let factors = [last, self.values[0].clone()].map(|lanes| {
                let extend = pick(self.g, &["zext", "sext"]);
                self.line(format!("{extend} {ty} {lanes} to <4 x i32>"))
            });
            let products = self.line(format!("mul <4 x i32> {}", factors.join(", ")));
            let sum = self.line(format!("call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> {products})"));
            return ("i32".to_owned(), sum);
        }
        let (op, result_type) = match below(self.g, 4) {
            0 if self.count > 1 => (pick(self.g, &["sitofp", "uitofp"]), format!("<{} x half>", self.count)),
            _ => ("bitcast", format!("i{}", self.count * self.size)),
        };
        let result = self.line(format!("{op} {ty} {last} to {result_type}"));
        if self.count == 1 && one_in(self.g, 2) {
            return (result_type, self.line(format!("or i32 %a0, {result}")));
        }
        (result_type, result)
    }
}
