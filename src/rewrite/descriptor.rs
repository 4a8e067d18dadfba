//! What a file says of each function beside its code: the float mode, the registers, and how a kernel starts.

use rustc_hash::FxHashMap;

use crate::analysis::Facts;
use crate::asm::{Function, Listing, Marks};
use crate::ir::FloatMode;
use crate::syntax::Span;
use crate::target::{Bank, FIRST_AGPR, Features, Processor, Register, RegisterSet, VCC};

/// A work-group has at most 1,024 work-items.
const LARGEST_ID: u64 = 1023;
const BITS_PER_PACKED_ID: u64 = 10;

/// The `.amdhsa_` fields of one kernel, without that prefix.
pub type Fields<'t> = FxHashMap<&'t str, &'t str>;

#[derive(Debug, Clone)]
pub struct Descriptor {
    pub is_kernel: bool,
    /// A function that is no kernel runs in its caller's mode, which its text does not show.
    pub mode: Option<FloatMode>,
    pub work_item_ids: Vec<(Register, Facts)>,
    pub preloads_arguments: bool,
    /// The registers that new code may write.
    pub usable: RegisterSet,
    /// How many waves fit on a SIMD as far as registers decide, where a kernel declares them as plain numbers.
    pub occupancy: Option<u16>,
}

/// By kernel, its fields. The error is the start of a descriptor that never ends.
pub fn kernels<'t>(listing: &Listing, text: &'t str) -> Result<FxHashMap<&'t str, Fields<'t>>, Span> {
    let mut kernels = FxHashMap::default();
    let mut open: Option<(&str, Span, Fields)> = None;
    for entry in &listing.directives {
        let words = &text[entry.span.clone()];
        let (name, value) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
        match (name.strip_prefix(".amdhsa_"), &mut open) {
            (Some("kernel"), _) => open = Some((value.trim().trim_matches('"'), entry.span.clone(), Fields::default())),
            (Some(field), Some((_, _, fields))) => _ = fields.insert(field, value.trim()),
            _ if name == ".end_amdhsa_kernel" => kernels.extend(open.take().map(|(name, _, fields)| (name, fields))),
            _ => {}
        }
    }
    open.map_or(Ok(kernels), |(_, span, _)| Err(span))
}

impl Descriptor {
    pub fn of(function: &Function, fields: Option<&Fields>, processor: &Processor) -> Self {
        let Some(fields) = fields else {
            return Self {
                is_kernel: false,
                mode: None,
                work_item_ids: Vec::new(),
                preloads_arguments: false,
                usable: written_by(function) & general_registers(processor),
                occupancy: None,
            };
        };
        // `None` for an expression.
        let number = |field: &str, default: u16| fields.get(field).map_or(Some(default), |value| value.parse().ok());
        Self {
            is_kernel: true,
            mode: mode(number).map(|mode| processor.running_mode(mode)),
            work_item_ids: work_item_ids(number("system_vgpr_workitem_id", 0), processor),
            preloads_arguments: number("user_sgpr_kernarg_preload_length", 0) != Some(0),
            usable: up_to_the_highest(function) & general_registers(processor),
            occupancy: occupancy(number, processor),
        }
    }
}

/// Whether some kernel of a file says that its waves have 64 lanes. The file cannot be read before that is known.
pub fn states_wave64(text: &str) -> bool {
    let values = text.split(".amdhsa_wavefront_size32").skip(1);
    values.filter_map(|rest| rest.split_ascii_whitespace().next()).any(|value| value == "0")
}

/// Whether a kernel's lane masks have another width than the table's.
pub fn has_other_wave_size(fields: &Fields, processor: &Processor) -> bool {
    let own = if processor.is_widened() { "0" } else { "1" };
    processor.has(Features::GFX10) && fields.get("wavefront_size32").is_some_and(|&value| value != own)
}

fn occupancy(number: impl Fn(&str, u16) -> Option<u16>, processor: &Processor) -> Option<u16> {
    // The most waves, the VGPRs of a SIMD, and how many of them are given out at a time.
    let (most, vgprs, step) = match processor.features {
        features if features.contains(Features::LARGE_VGPR_FILE) => (16, 1536, 24),
        features if features.contains(Features::GFX10) => (16, 1024, 16),
        features if features.contains(Features::EVEN_VGPRS) => (8, 512, 8),
        _ => (10, 256, 4),
    };
    // The figures from gfx10 on are for 32 lanes.
    let (vgprs, step) = if processor.is_widened() { (vgprs / 2, step / 2) } else { (vgprs, step) };
    let by_vgprs = vgprs / number("next_free_vgpr", 0)?.max(1).checked_next_multiple_of(step)?;
    // The most SGPRs for ten waves, for nine, and so on. From gfx10 on there are always enough.
    let limits: &[u16] = match processor.features {
        features if features.contains(Features::GFX10) => return Some(by_vgprs.min(most)),
        features if features.contains(Features::GFX8) => &[80, 88, 100],
        _ => &[48, 56, 64, 72, 80],
    };
    // Each of these lies above those before it, with two registers of its own.
    let reserved = [("reserve_vcc", 1), ("reserve_xnack_mask", 0), ("reserve_flat_scratch", 1)];
    let highest = reserved.iter().rposition(|&(field, default)| number(field, default) != Some(0));
    let sgprs = number("next_free_sgpr", 0)?.saturating_add(highest.map_or(0, |place| 2 * place as u16 + 2));
    let by_sgprs = 10 - limits.iter().filter(|&&limit| sgprs > limit).count() as u16;
    Some(by_vgprs.min(by_sgprs).min(most))
}

fn mode(number: impl Fn(&str, u16) -> Option<u16>) -> Option<FloatMode> {
    let flushes = |field, default| match number(field, default)? {
        0 => Some(true),
        3 => Some(false),
        _ => None,
    };
    let is_usual = ["float_round_mode_32", "float_round_mode_16_64", "fp16_overflow"];
    is_usual.into_iter().all(|field| number(field, 0) == Some(0)).then_some(())?;
    Some(FloatMode {
        flush_f32: flushes("float_denorm_mode_32", 0)?,
        flush_f16_f64: flushes("float_denorm_mode_16_64", 3)?,
        ieee: number("ieee_mode", 1)? == 1,
        dx10_clamp: number("dx10_clamp", 1)? == 1,
        ..FloatMode::default()
    })
}

fn work_item_ids(last_dimension: Option<u16>, processor: &Processor) -> Vec<(Register, Facts)> {
    let bounded = |number, bound| ((Bank::Vgpr, number), Facts::at_most(32, bound).tightened());
    if processor.has(Features::PACKED_IDS) {
        return vec![bounded(0, (1 << (3 * BITS_PER_PACKED_ID)) - 1)];
    }
    (0..=last_dimension.unwrap_or(0).min(2)).map(|number| bounded(number, LARGEST_ID)).collect()
}

fn general_registers(processor: &Processor) -> RegisterSet {
    let vgprs = (0..processor.vgprs).map(|number| (Bank::Vgpr, number));
    let sgprs = (0..processor.sgprs).chain([VCC, VCC + 1]).map(|number| (Bank::Sgpr, number));
    vgprs.chain(sgprs).chain([(Bank::Scc, 0)]).collect()
}

/// A caller may count on every register that its callee's code leaves alone.
fn written_by(function: &Function) -> RegisterSet {
    let footprints = function.instructions().map(|instruction| &instruction.footprint);
    let mut written: RegisterSet =
        footprints.filter(|it| !it.marks.contains(Marks::INDEXED)).flat_map(|it| it.written()).collect();
    written.insert((Bank::Scc, 0));
    written
}

/// A kernel has declared at least these, so new code changes no count and no occupancy.
fn up_to_the_highest(function: &Function) -> RegisterSet {
    let footprints = function.instructions().map(|instruction| &instruction.footprint);
    let footprints = footprints.filter(|footprint| !footprint.marks.contains(Marks::INDEXED));
    let named: RegisterSet = footprints.flat_map(|footprint| footprint.read().chain(footprint.written())).collect();
    let mut usable = named;
    usable.insert((Bank::Scc, 0));
    for (bank, end) in [(Bank::Vgpr, FIRST_AGPR), (Bank::Sgpr, VCC)] {
        let highest = (0..end).rfind(|&number| named.contains((bank, number)));
        usable.extend((0..highest.unwrap_or(0)).map(|number| (bank, number)));
    }
    usable
}
