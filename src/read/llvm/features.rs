//! `"target-features"`: each is harmless, gives the size of a wave, or is refused.

/// On or off, these bear on no code that gcnsat writes. A final `*` stands for any ending.
#[rustfmt::skip]
const IRRELEVANT: &[&str] = &[
    // Modes of the memory system and of workgroups.
    "xnack", "sramecc", "sram-ecc", "cumode", "tgsplit", "trap-handler", "clusters", "unaligned-*", "flat-for-global",
    "max-private-element-size-*", "enable-ds128", "enable-prt-strict-null", "kernarg-preload", "code-object-v3",
    // Switches for LLVM's own passes.
    "promote-alloca", "load-store-opt", "si-scheduler", "unsafe-ds-offset-folding", "DumpCode", "dumpcode",
    // Instructions that gcnsat does not select.
    "atomic-*", "dpp*", "permlane*", "gws", "gds", "mai-insts", "image-insts", "extended-image-insts",
    "s-memrealtime", "s-memtime-inst", "flat-address-space",
];

/// Whether it only offers instructions. gcnsat takes those that the processor has.
fn offers_instructions(name: &str) -> bool {
    name.ends_with("-insts")
        || name.ends_with("-inst")
        || matches!(name, "fp64" | "sdwa" | "vopd" | "packed-fp32-ops" | "real-true16")
}

fn is_irrelevant(name: &str) -> bool {
    IRRELEVANT.iter().any(|known| known.strip_suffix('*').map_or(*known == name, |start| name.starts_with(start)))
}

/// The lanes in a wave, if the list gives them; or the first feature that is not supported.
pub fn wave_size(list: &str) -> Result<Option<u8>, &str> {
    let (mut chosen, mut left) = (None, None);
    for feature in list.split(',').map(str::trim).filter(|feature| !feature.is_empty()) {
        match feature {
            "+wavefrontsize32" if chosen != Some(64) => chosen = Some(32),
            "+wavefrontsize64" if chosen != Some(32) => chosen = Some(64),
            "-wavefrontsize32" => (chosen, left) = (chosen.filter(|&lanes| lanes != 32), Some(64)),
            "-wavefrontsize64" => (chosen, left) = (chosen.filter(|&lanes| lanes != 64), Some(32)),
            _ if feature.strip_prefix(['+', '-']).is_some_and(is_irrelevant) => {}
            _ if feature.strip_prefix('+').is_some_and(offers_instructions) => {}
            _ => return Err(feature),
        }
    }
    Ok(chosen.or(left))
}

/// The lanes in a wave of the processor with this name, unless a feature says otherwise: 32 from gfx10 on.
pub fn usual_wave_size(processor: &str) -> u8 {
    if processor.starts_with("gfx1") { 32 } else { 64 }
}
