//! Random DAGs over all operators, widths, banks and modes, and inputs for them. Failures shrink.

use std::fmt;

use quickcheck::{Arbitrary, Gen, QuickCheck, Testable};

use crate::ir::bits::{mask, sign_bit, signed};
use crate::ir::float::{Format, class};
use crate::ir::{
    Convention, Dag, Domain, Extension, Flags, FloatMode, Id, Node, Op, Output, Parameter, Promise, Scalar, Slot, Type,
};

/// The most operations in a DAG.
const SIZE: usize = 12;

/// Checks a property on a fixed series of cases. `QUICKCHECK_TESTS` asks for more, and `QUICKCHECK_SEED` for others.
pub fn check(cases: u64, property: impl Testable) {
    let (cases, seed) = (setting("QUICKCHECK_TESTS", cases), setting("QUICKCHECK_SEED", 1));
    QuickCheck::new().rng(Gen::from_size_and_seed(SIZE, seed)).tests(cases).max_tests(10 * cases).quickcheck(property);
}

pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect(name))
}

/// A DAG such as a reader could give. It prints as an s-expression, ready to paste.
#[derive(Clone)]
pub struct RandomDag(pub Dag);

impl fmt::Debug for RandomDag {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{}", crate::write::sexpr(&self.0, &Default::default()))
    }
}

impl RandomDag {
    /// Vectors of inputs that keep the parameters' promises, the same on every call.
    pub fn inputs(&self, count: usize) -> Vec<Vec<u64>> {
        let (dag, g) = (&self.0, &mut Gen::from_size_and_seed(SIZE, 0));
        let mut vector = || dag.inputs.iter().map(|input| promised(g, &dag.parameters[input.parameter])).collect();
        (0..count).map(|_| vector()).collect()
    }
}

impl Arbitrary for RandomDag {
    fn arbitrary(g: &mut Gen) -> Self {
        let mode = FloatMode {
            flush_f32: one_in(g, 2),
            flush_f16_f64: one_in(g, 2),
            ieee: one_in(g, 2),
            dx10_clamp: !one_in(g, 8),
            ..FloatMode::default()
        };
        let (name, convention) = ("random".to_owned(), pick(g, &Convention::NAMES).1);
        let uniform_quarters = pick(g, &[0, 0, 2, 4]);
        let mut maker = Maker { g, dag: Dag { name, mode, convention, ..Dag::default() }, uniform_quarters };
        let operations: Vec<_> = (0..=below(maker.g, SIZE)).map(|_| maker.operation()).collect();
        // Whatever nothing reads is a result, so that no operation is wasted.
        for &id in &operations {
            if !maker.dag.nodes.iter().any(|node| node.operands().contains(&id)) || one_in(maker.g, 8) {
                maker.output(id);
            }
        }
        Self(maker.dag)
    }

    /// Every step removes something: a result, a live operation, a flag, a promise or a mode.
    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        let (dag, mut smaller) = (&self.0, Vec::new());
        let mut offer = |change: &dyn Fn(&mut Dag)| {
            let mut copy = dag.clone();
            change(&mut copy);
            smaller.extend((copy != *dag).then_some(Self(copy)));
        };
        for index in (0..dag.outputs.len()).filter(|_| dag.outputs.len() > 1) {
            offer(&|dag| drop(dag.outputs.remove(index)));
        }
        let uses = dag.use_counts();
        for (index, node) in
            dag.nodes.iter().enumerate().rev().filter(|&(index, node)| uses[index] > 0 && node.op.arity() > 0)
        {
            for &operand in node.operands().iter().filter(|&&operand| dag[operand].op.arity() > 0) {
                let element = Scalar::int(dag[operand].width);
                offer(&|dag| {
                    dag.outputs = vec![Output { element, extension: Extension::Garbage, lanes: vec![Some(operand)] }]
                });
            }
            let inputs = (0..index).map(Id::from).filter(|&id| dag[id].op == Op::Input);
            for other in node.operands().iter().copied().chain(inputs).filter(|&id| dag[id].width == node.width) {
                offer(&|dag| redirect(dag, index.into(), other));
            }
            offer(&|dag| dag.flags[index] = Flags::empty());
        }
        for index in 0..dag.parameters.len() {
            offer(&|dag| dag.parameters[index].promise = Promise::default());
        }
        offer(&|dag| dag.mode = FloatMode::default());
        Box::new(smaller.into_iter())
    }
}

/// Makes the users of one node read an earlier one.
fn redirect(dag: &mut Dag, old: Id, new: Id) {
    let replaced = |id: Id| if id == old { new } else { id };
    for node in dag.nodes.iter_mut().filter(|node| node.op.arity() > 0) {
        *node = Node::new(node.op, node.width, &node.operands().iter().map(|&id| replaced(id)).collect::<Vec<_>>());
    }
    dag.outputs.iter_mut().flat_map(|output| output.lanes.iter_mut().flatten()).for_each(|id| *id = replaced(*id));
}

struct Maker<'g> {
    g: &'g mut Gen,
    dag: Dag,
    /// How many parameters in four are uniform.
    uniform_quarters: usize,
}

impl Maker<'_> {
    fn operation(&mut self) -> Id {
        let (op, width, widths) = std::iter::repeat_with(|| self.shape()).flatten().next().unwrap();
        let mut operands = Vec::new();
        for (index, (&slot, width)) in op.operands().iter().zip(widths).enumerate() {
            let limit = match (op, slot, index) {
                (Op::FCmp, _, 2) => Some(16),
                (Op::CvtUbyte, _, 1) => Some(4),
                (_, Slot::Count, _) if !one_in(self.g, 3) => Some(self.dag.width(operands[0]).into()),
                _ => None,
            };
            let mut operand = match limit {
                Some(limit) => self.dag.constant(width, below(self.g, limit) as u64),
                None => self.value(Scalar::new(width, slot.is_float()), index > 0),
            };
            // No code promises anything of a division by zero.
            if matches!(op, Op::UDiv | Op::URem | Op::SDiv | Op::SRem) && index == 1 {
                operand = self.dag.op_with(Op::UMax, operand, 1);
            }
            operands.push(operand);
        }
        let flags = match op {
            _ if !one_in(self.g, 4) => Flags::empty(),
            Op::Shl | Op::LShr | Op::AShr | Op::Ctlz | Op::Cttz | Op::FpToSi | Op::FpToUi => Flags::PARTIAL,
            _ if op.takes_fast_math(op.result().is_float()) => {
                Flags::from_bits_truncate(u8::arbitrary(self.g).into()) - Flags::PARTIAL
            }
            _ => Flags::empty(),
        };
        self.dag.push(Node::new(op, width, &operands), flags)
    }

    /// An operator with the widths of its result and operands, unless the draw is ill-typed.
    fn shape(&mut self) -> Option<(Op, u8, Vec<u8>)> {
        // The everyday operators come up more often, since they are what rules match.
        let everyday =
            [Op::Add, Op::Sub, Op::And, Op::Or, Op::Xor, Op::Shl, Op::LShr, Op::AShr, Op::Select, Op::ZExt, Op::Trunc];
        let floats = [Op::FAdd, Op::FMul, Op::FNeg];
        let family = pick(self.g, &[Op::ALL, Op::ALL, Op::ALL, &everyday, &everyday, &floats]);
        let op = pick(self.g, family);
        let slots = || op.operands().iter().copied().chain([op.result()]);
        let own = self.width(slots().any(|slot| slot == Slot::Float));
        let mut widths: Vec<u8> = (slots().map(|slot| match slot {
            Slot::Int | Slot::Float | Slot::Any => own,
            Slot::Count => pick(self.g, &[own, own.min(32), 32]),
            Slot::Half => own / 2,
            Slot::OtherInt | Slot::OtherFloat => self.width(slot.is_float()),
            Slot::Bit => 1,
            Slot::I16 | Slot::F16 => 16,
            Slot::I64 => 64,
            Slot::I32 | Slot::F32 => 32,
        }))
        .collect();
        let result = widths.pop()?;
        let is_valid = match op {
            Op::Const | Op::Input | Op::DivFma | Op::DivFmaBack => false,
            _ if op.is_access() => false,
            // The meaning of these depends on the processor.
            _ if op == Op::Dot2F || op.converts_fp8() || crate::ir::library_function(op).is_some() => false,
            Op::ZExt | Op::SExt | Op::FpExt => widths[0] < result,
            Op::Trunc | Op::FpTrunc => widths[0] > result,
            Op::Rcp => own <= 32,
            Op::Bswap => own.is_multiple_of(8),
            Op::Exp2Estimate | Op::Log2Estimate | Op::SinEstimate | Op::CosEstimate => own < 64,
            _ => own.is_multiple_of(2) || slots().all(|slot| slot != Slot::Half),
        };
        is_valid.then_some((op, result, widths))
    }

    fn width(&mut self, is_float: bool) -> u8 {
        let odd = 1 + below(self.g, 64) as u8;
        let integers = [1, 8, 16, 16, 32, 32, 32, 32, 32, 64, 64, odd];
        pick(self.g, if is_float { &[16, 32, 32, 64] } else { &integers })
    }

    /// An earlier value of this width, a constant or a new parameter.
    fn value(&mut self, ty: Scalar, may_be_constant: bool) -> Id {
        if may_be_constant && one_in(self.g, 3) {
            return self.dag.constant(ty.width, interesting(self.g, ty));
        }
        let known = (0..self.dag.nodes.len()).map(Id::from).rev();
        let known: Vec<_> =
            known.filter(|&id| self.dag[id].width == ty.width && self.dag[id].op != Op::Const).collect();
        match known.first() {
            Some(&latest) if !may_be_constant && !one_in(self.g, 3) => latest,
            Some(_) if self.dag.inputs.len() > 6 || one_in(self.g, 2) => pick(self.g, &known),
            _ => self.parameter(ty),
        }
    }

    fn parameter(&mut self, element: Scalar) -> Id {
        let (g, width) = (&mut *self.g, element.width);
        let ty =
            Type { element, lanes: if matches!(width, 8 | 16 | 32) && one_in(g, 5) { pick(g, &[2, 2, 3]) } else { 1 } };
        let promise = match below(g, 16) {
            0 if element.is_float => {
                Promise { never: pick(g, &[class::NAN, class::INF, class::NEGATIVE]), ..Promise::default() }
            }
            0 => Promise::range(width, interesting(g, element), interesting(g, element)),
            1 if !element.is_float => Promise { zeros: interesting(g, element), ..Promise::default() },
            _ => Promise::default(),
        };
        let (name, uniform) = (format!("a{}", self.dag.parameters.len()), below(g, 4) < self.uniform_quarters);
        let lanes = self.dag.add_parameter(Parameter { name, ty, uniform, extension: extension(g, ty), promise });
        pick(g, &lanes)
    }

    fn output(&mut self, id: Id) {
        let width = self.dag.width(id);
        let element = Scalar::new(width, Format::try_of(width).is_some() && one_in(self.g, 2));
        let mut lanes = vec![Some(id)];
        if matches!(width, 16 | 32) && one_in(self.g, 4) {
            let other = (!one_in(self.g, 4)).then(|| self.value(element, true));
            lanes.insert(below(self.g, 2), other);
        }
        let extension = extension(self.g, Type { element, lanes: lanes.len() as u16 });
        self.dag.outputs.push(Output { element, extension, lanes });
    }
}

fn extension(g: &mut Gen, ty: Type) -> Extension {
    let is_narrow_integer = !ty.element.is_float && ty.lanes == 1 && ty.element.width < 32;
    if is_narrow_integer && one_in(g, 3) { pick(g, &Extension::NAMES).1 } else { Extension::Garbage }
}

/// A bit pattern, more often than not an edge case of its type.
pub fn interesting(g: &mut Gen, ty: Scalar) -> u64 {
    // quickcheck's own integers favour 0, 1 and the maximum.
    let (width, random) = (ty.width, u64::arbitrary(g) ^ u64::arbitrary(g).rotate_left(29));
    let (place, sign) = (below(g, width.into()) as u8, sign_bit(width));
    let bits = if ty.is_float {
        let format = Format::of(width);
        let plain = format.encode(pick(g, &[0.0, 0.5, 1.0, 1.0, 2.0, 2.5, 4.0, 255.0, 65504.0, 2147483648.0]));
        let (ordinary, denormal) = (format.encode((random % 4096) as f64 / 37.0), random & mask(format.fraction_bits));
        let special =
            pick(g, &[format.infinity(), format.infinity() - 1, format.infinity() + 1, format.quiet_nan(), denormal]);
        pick(g, &[plain, plain, ordinary, ordinary, special, random]) ^ pick(g, &[0, sign])
    } else {
        let small = pick(g, &[0, 1, 2, 3, 8, 16, 24, 31, 32, 64, 0xff, 0xff00, 0xffff, 0xff_ffff]);
        pick(g, &[small, small, !small, mask(place), !mask(place), 1 << place, sign, sign - 1, random >> place, random])
    };
    bits & mask(width)
}

fn promised(g: &mut Gen, parameter: &Parameter) -> u64 {
    let (ty, promise) = (parameter.ty.element, parameter.promise);
    let mut draws = std::iter::repeat_with(|| {
        let extended = signed(interesting(g, ty), ty.width - promise.sign_bits.saturating_sub(1)) as u64;
        (extended & !promise.zeros | promise.ones) & mask(ty.width)
    });
    let keeps_promises = |&bits: &u64| {
        crate::ir::bits::sign_bits(bits, ty.width) >= promise.sign_bits
            && (promise.never == 0 || Format::of(ty.width).class_of(bits) & promise.never == 0)
    };
    draws.find(keeps_promises).unwrap()
}

pub fn below(g: &mut Gen, limit: usize) -> usize {
    pick(g, &(0..limit).collect::<Vec<_>>())
}

pub fn one_in(g: &mut Gen, chances: usize) -> bool {
    below(g, chances) == 0
}

pub fn pick<T: Copy>(g: &mut Gen, choices: &[T]) -> T {
    *g.choose(choices).unwrap()
}
