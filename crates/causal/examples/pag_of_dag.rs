//! Prints the partial ancestral graph of each DAG on standard input.
//!
//! A line holds `{"nodes": 3, "edges": [[2, 0], [2, 1]], "latent": [2], "selection": []}`, and its
//! answer is a JSON array such as `["0 o-o 1"]`.

use std::error::Error;
use std::io::{self, BufRead, Write};

use etiology_causal::{Admg, DSeparation, Edge, Fci, Knowledge};
use serde::Deserialize;

#[derive(Deserialize)]
struct Dag {
    nodes: u16,
    edges: Vec<(usize, usize)>,
    #[serde(default)]
    latent: Vec<usize>,
    #[serde(default)]
    selection: Vec<usize>,
}

fn pag_of(line: &str) -> Result<String, Box<dyn Error>> {
    let Dag { nodes, edges, latent, selection } = serde_json::from_str(line)?;
    let dag = Admg::from_directed(nodes.into(), edges)?;
    let hidden = |node: &usize| latent.contains(node) || selection.contains(node);
    let observed: Vec<usize> = (0..dag.variables()).filter(|node| !hidden(node)).collect();
    let oracle = DSeparation::new(&dag, &latent, &selection)?;
    let pag = Fci::new().effort(None).run(&oracle, &Knowledge::none(observed.len()))?.graph;
    let spell =
        |edge: Edge| Edge { from: observed[edge.from], to: observed[edge.to], ..edge }.to_string();
    Ok(serde_json::to_string(&pag.edges().map(spell).collect::<Vec<_>>())?)
}

fn main() -> Result<(), Box<dyn Error>> {
    for (line, number) in io::stdin().lock().lines().zip(1..) {
        let line = line?;
        if !line.trim().is_empty() {
            let pag = pag_of(&line).map_err(|error| format!("line {number}: {error}"))?;
            writeln!(io::stdout(), "{pag}")?;
        }
    }
    Ok(())
}
