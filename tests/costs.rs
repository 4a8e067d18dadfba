//! Cost models on random DAGs: what is promised of scores, and that text and code are costed alike.

use std::sync::LazyLock;

use crate::common::random::{RandomDag, check};
use crate::cost::{Clock, CostModel, Objective};
use crate::emit::measure_text;
use crate::optimise::{Method, Optimiser, Options};
use crate::rules::Rules;
use crate::target::Processor;

static MODELS: LazyLock<[CostModel; 5]> = LazyLock::new(|| {
    let file = "[weights]\nbytes = 0.125\nliterals = 3\nvgprs = 1\n[instructions]\n\"s_*\" = 0\n\"v_*3*\" = 255";
    let [cycles, size, latency] = [Objective::Cycles, Objective::Size, Objective::Latency].map(CostModel::from);
    [cycles, size, latency, Objective::Instructions.into(), CostModel::read("odd", file).unwrap()]
});

static TARGETS: LazyLock<[(Optimiser, &Processor); 4]> = LazyLock::new(|| {
    ["gfx900", "gfx600", "gfx1100", "gfx942"].map(|name| {
        let processor = Processor::named(name).unwrap();
        let options = Options { processor: Some(processor), skip_check: true, ..Options::default() };
        (Optimiser::new(Rules::built_in(), options).with_models(&MODELS[1..]), processor)
    })
});

#[test]
fn no_extractor_loses_to_the_input_and_listings_cost_what_their_code_does() {
    fn property(RandomDag(dag): RandomDag) {
        let (optimiser, processor) = &TARGETS[dag.nodes.len() % TARGETS.len()];
        let Ok(saturated) = optimiser.saturate(&dag) else { return };
        for (model, weights) in MODELS.iter().enumerate() {
            let selected = saturated.select(model);
            let (_, _, before) = selected.before().unwrap();
            let [tree, greedy, exact] = [Method::Tree, Method::Greedy, Method::Exact].map(|method| {
                let optimised = selected.extract(method).unwrap();
                let listing = optimised.code.to_string();
                assert_eq!(
                    measure_text(&listing, processor, weights),
                    Ok((optimised.after, optimised.score)),
                    "{listing}"
                );
                optimised.score
            });
            assert!(tree <= before && greedy <= before && exact <= greedy, "{}", MODELS[model].name);
        }
    }
    check(60, property as fn(RandomDag));
}

#[test]
fn waits_and_copies_are_free_and_a_dual_pair_is_one_instruction() {
    let listing = "s_delay_alu instid0(VALU_DEP_1)\nv_dual_mov_b32 v7, v1 :: v_dual_mul_f32 v0, 0x40400000, v2\n\
        s_mov_b32 s0, vcc_lo\nv_mov_b32_e32 v1, s0\nv_add_f32_e64 v0, -|v0|, v7 clamp\ns_setpc_b64 s[30:31]";
    let (cost, path) = measure_text(listing, TARGETS[2].1, &MODELS[2]).unwrap();
    assert_eq!((cost.cycles, cost.instructions, cost.bytes, cost.copies, cost.vgprs), (3, 3, 24, 2, 8));
    assert_eq!(path.value(), 10.0);
    let (_, path) =
        measure_text("v_dual_mul_f32 v4, v1, v3 :: v_dual_lshlrev_b32 v7, 5, v4", TARGETS[2].1, &MODELS[2]).unwrap();
    assert_eq!(path.value(), 5.0);
}

#[test]
fn the_first_format_counts_latencies_and_no_wait_states() {
    let score = |name: &str, model: &CostModel, listing: &str| {
        measure_text(listing, Processor::named(name).unwrap(), model).unwrap().1.value()
    };
    let sums = "v_mul_lo_u32 v0, v0, v1\ns_add_i32 s0, s0, s1\nv_xor_b32_e32 v0, s0, v0";
    let choice = "v_cmp_eq_u32_e32 vcc, v0, v1\ns_nop 1\nv_cndmask_b32_e32 v0, v2, v3, vcc";
    let read = |text| CostModel::read("file", text).unwrap();
    for first in [read(""), read("format = 1"), CostModel::default().with_clock(Clock::Latency)] {
        assert_eq!([score("gfx1030", &first, sums), score("gfx942", &first, choice)], [15.0, 2.0]);
    }
    for second in [read("format = 2"), CostModel::default()] {
        assert_eq!([score("gfx1030", &second, sums), score("gfx942", &second, choice)], [6.0, 4.0]);
    }
}
