//! The public API, as a caller sees it.

mod builder;
mod released;
mod with_egg;

use gcnsat::egg::Id;
use gcnsat::{Cause, CostModel, Dag, Error, Node, Op, Optimiser, Place, Stop, Workspace};

fn dag(text: &str) -> Dag {
    text.parse().expect("the DAG parses")
}

#[test]
fn a_groups_name_does_not_decide_when_its_rules_run() {
    let optimiser = Optimiser::builder().rules("lower", "(rule r (sub (add ?x ?y) ?y) ?x)").unwrap().build();
    let instructions = |text| optimiser.optimise(&dag(text)).unwrap().cost().instructions;
    assert_eq!((instructions("(sub a b)"), instructions("(sub (add a b) b)")), (1, 0));
}

#[test]
fn a_rule_that_is_not_proved_needs_trust() {
    let rule = "(rule odd (rcp:32 (fneg ?x)) (fneg (rcp ?x)))";
    let error = Optimiser::builder().rules("mine", rule).unwrap_err();
    assert!(matches!(&error, Error::FaultyRule { fault, .. } if fault.contains("trust_rules")), "{error}");
    assert!(Optimiser::builder().trust_rules().rules("mine", rule).is_ok());
}

/// `a * (b + c) - a * c` is `a * b`.
fn cancel_product(graph: &mut Workspace, node: Node) -> Option<Id> {
    let orders = |graph: &Workspace, class: Id, op: Op| -> Vec<[Id; 2]> {
        let nodes = graph.nodes(class).into_iter().filter(|node| node.op() == op);
        nodes.flat_map(|node| [[0, 1], [1, 0]].map(|order| order.map(|index| node.operands()[index]))).collect()
    };
    let (Op::Sub, &[whole, part]) = (node.op(), node.operands()) else { return None };
    for [a, sum] in orders(graph, whole, Op::Mul) {
        for [b, c] in orders(graph, sum, Op::Add) {
            if orders(graph, part, Op::Mul).contains(&[a, c]) {
                return graph.apply(Op::Mul, node.width(), &[a, b]);
            }
        }
    }
    None
}

#[test]
fn a_callers_procedure_changes_the_code_and_is_named_in_its_explanation() {
    let input = dag("(sub (mul a (add b c)) (mul a c))");
    let plain = Optimiser::builder().disable("procedures").unwrap();
    let builder = plain.clone().procedure("cancel-product", cancel_product);
    let explanation = builder.clone().build().explanation(&input).unwrap();
    assert_eq!(explanation.code().score(), plain.clone().build().optimise(&dag("(mul a b)")).unwrap().score());
    let own = Cause::Rule { name: "cancel-product".into(), group: "added-procedures".into() };
    let step = explanation.steps().iter().find(|step| step.cause == own).unwrap();
    assert_eq!(explanation.term(step.after).to_string(), "(mul $0 $1)");
    assert!(explanation.to_string().contains("cancel-product"));

    let without = builder.disable("cancel-product").unwrap().build().optimise(&input).unwrap();
    assert_eq!(without.assembly(), plain.build().optimise(&input).unwrap().assembly());
}

#[test]
fn a_false_procedure_gives_no_code() {
    let wrong: [fn(&mut Workspace, Node) -> Option<Id>; 3] = [
        |_, node| Some(node.operands()[0]),
        |graph, _| graph.constant(32, 7),
        |graph, node| graph.apply(Op::Trunc, 16, &node.operands()[..1]),
    ];
    for procedure in wrong {
        let only_products =
            move |graph: &mut Workspace, node: Node| (node.op() == Op::Mul).then(|| procedure(graph, node))?;
        let result = Optimiser::builder().procedure("wrong", only_products).build().optimise(&dag("(mul a b)"));
        assert!(matches!(result, Err(Error::Unsound(_))), "{result:?}");
    }
}

#[test]
fn a_procedure_cannot_build_what_is_ill_typed() {
    let attempts = |graph: &mut Workspace, node: Node| {
        let (x, half) = (node.operands()[0], graph.constant(16, 1)?);
        let refused = [
            graph.constant(8, 1),
            graph.apply(Op::Add, 32, &[x, half]),
            graph.apply(Op::Add, 32, &[x]),
            graph.apply(Op::Input, 32, &[]),
            graph.apply(Op::Load, 32, &[x]),
        ];
        assert_eq!(refused, [None; 5]);
        Some(x)
    };
    // The procedure's last word is false, which shows that it ran.
    let result = Optimiser::builder().procedure("attempts", attempts).build().optimise(&dag("(xor a b)"));
    assert!(matches!(result, Err(Error::Unsound(_))), "{result:?}");
}

#[test]
fn a_cost_function_decides_the_code_and_the_score() {
    let dear_fusions = |mnemonic: &str, cycles| if mnemonic == "v_lshl_add_u32" { 9 } else { 2 * cycles };
    let optimiser = Optimiser::builder().cost(CostModel::default().with_cycles("mine", dear_fusions)).build();
    let code = optimiser.optimise(&dag("(add (shl a 20) b)")).unwrap();
    assert_eq!((code.cost().cycles, code.score()), (2, 4.0));
    assert!(code.assembly().contains("cost 4 by \"mine\""));
}

#[test]
fn instructions_add_up_to_the_cost_and_stand_in_the_assembly() {
    let optimiser = Optimiser::builder().measure_before().build();
    let code =
        optimiser.optimise(&dag("(dag f (in (a i64) (k i32 uniform)) (out (add a (zext i64 (xor k 0x12345)))))"));
    let code = code.unwrap();
    let sum = |part: fn(gcnsat::Instruction) -> u64| code.instructions().map(part).sum::<u64>();
    assert_eq!((sum(|it| it.cycles().into()), sum(|it| it.bytes().into())), (code.cost().cycles, code.cost().bytes));
    assert!(code.instructions().all(|instruction| code.assembly().contains(&instruction.to_string())));
    let xor = code.instructions().find(|instruction| instruction.mnemonic() == "s_xor_b32").unwrap();
    assert!(xor.operands().any(|operand| operand.place == Place::Literal(0x12345)));
    assert_eq!(xor.writes().map(|it| it.bank).collect::<Vec<_>>(), [gcnsat::Bank::Sgpr, gcnsat::Bank::Scc]);
    assert!(code.cost_before().unwrap().cycles >= code.cost().cycles);
}

#[test]
fn limits_show_in_the_statistics() {
    let code = Optimiser::builder().iteration_limit(1).build().optimise(&dag("(add (shl a 20) b)")).unwrap();
    assert_eq!((code.saturation().iterations, code.saturation().stop), (1, Stop::IterationLimit));
}
