//! Boxes and arrows, placed by dugong, a port of dagre.

use dugong::graphlib::{Graph, GraphOptions};
use dugong::{EdgeLabel, GraphLabel, NodeLabel, RankDir};
use serde::Serialize;

/// The page's font and boxes, in pixels.
const CHARACTER: f64 = 7.3;
const ROW: f64 = 18.0;
const PADDING: f64 = 16.0;

/// A box's number, its width in characters and its height in rows.
pub type BoxSize = (usize, usize, usize);

#[derive(Serialize)]
struct PlacedBox {
    id: usize,
    x: i32,
    y: i32,
    width: i32,
    height: i32,
}

#[derive(Serialize)]
struct Arrow {
    from: usize,
    to: usize,
    points: Vec<[i32; 2]>,
}

#[derive(Serialize)]
pub struct Drawing {
    title: String,
    boxes: Vec<PlacedBox>,
    arrows: Vec<Arrow>,
}

/// Where arrows point, as far as they can.
#[derive(Clone, Copy)]
pub enum ArrowDirection {
    Down,
    Right,
}

pub fn draw(
    title: String,
    flow: ArrowDirection,
    shapes: &[BoxSize],
    arrows: &[[usize; 2]],
) -> Result<Drawing, dugong::LayoutError> {
    let mut graph = Graph::new(GraphOptions { multigraph: true, compound: true, ..Default::default() });
    graph.set_graph(GraphLabel {
        // The edges are given backwards: see below.
        rankdir: match flow {
            ArrowDirection::Down => RankDir::BT,
            ArrowDirection::Right => RankDir::RL,
        },
        nodesep: 18.0,
        ranksep: 30.0,
        edgesep: 8.0,
        ..Default::default()
    });
    graph.set_default_edge_label(|| EdgeLabel { weight: 1.0, ..Default::default() });
    for &(id, characters, rows) in shapes {
        let (width, height) = (characters as f64 * CHARACTER + PADDING, rows as f64 * ROW);
        graph.set_node(id.to_string(), NodeLabel { width, height, ..Default::default() });
    }
    // The first order of each rank comes from a walk along the edges, which crosses least if it starts at the results.
    arrows.iter().for_each(|[from, to]| _ = graph.set_edge(to.to_string(), from.to_string()));
    dugong::layout(&mut graph)?;
    let placed = |&(id, ..): &BoxSize| {
        let &NodeLabel { x, y, width, height, .. } = graph.node(&id.to_string())?;
        Some(PlacedBox {
            id,
            x: (x? - width / 2.0) as i32,
            y: (y? - height / 2.0) as i32,
            width: width as i32,
            height: height as i32,
        })
    };
    let routed = |&[from, to]: &[usize; 2]| {
        let points = &graph.edge(&to.to_string(), &from.to_string(), None)?.points;
        Some(Arrow { from, to, points: points.iter().rev().map(|point| [point.x as i32, point.y as i32]).collect() })
    };
    Ok(Drawing {
        title,
        boxes: shapes.iter().filter_map(placed).collect(),
        arrows: arrows.iter().filter_map(routed).collect(),
    })
}
