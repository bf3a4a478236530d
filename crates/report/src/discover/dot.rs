//! The graph in Graphviz's language.

use etiology_causal::Mark;
use etiology_table::Role;

use super::DiscoverView;
use super::view::{Link, Variable};
use crate::wording::printable;

impl DiscoverView {
    /// The graph as DOT text. Each edge is labelled with its bootstrap frequency, if it has one.
    pub fn dot(&self) -> String {
        let nodes = self.columns.iter().filter(|column| column.used).map(node);
        format!(
            "digraph causes {{\n{}}}\n",
            nodes.chain(self.edges.iter().map(edge)).collect::<String>()
        )
    }
}

fn node(column: &Variable) -> String {
    let look = match column.role {
        Role::Option => " [shape=box]",
        Role::Objective(_) => " [shape=box, peripheries=2]",
        _ => "",
    };
    format!("  {}{look};\n", quoted(&column.name))
}

fn edge(link: &Link) -> String {
    let shape = |mark| match mark {
        Mark::Tail => "none",
        Mark::Arrow => "normal",
        Mark::Circle => "odot",
    };
    let (tail, head) = link.edge.kind.marks();
    let sureness = link.frequency.map_or(String::new(), |share| {
        let style = if share < 0.5 { "dashed" } else { "solid" };
        format!(", label=\"{share:.2}\", penwidth={:.1}, style={style}", 0.5 + 1.5 * share)
    });
    let (from, to) = (quoted(&link.from), quoted(&link.to));
    format!(
        "  {from} -> {to} [dir=both, arrowtail={}, arrowhead={}{sureness}];\n",
        shape(tail),
        shape(head)
    )
}

/// A name as a DOT string. Graphviz would otherwise act on `\N` and on `&lt;` in a label.
fn quoted(name: &str) -> String {
    format!(
        "\"{}\"",
        printable(name).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        assert_eq!(quoted("x -> y"), r#""x -> y""#);
        assert_eq!(quoted(r#"a"b\"#), r#""a\"b\\""#);
        assert_eq!(quoted("&lt;\n"), r#""&amp;lt;\\n""#);
    }
}
