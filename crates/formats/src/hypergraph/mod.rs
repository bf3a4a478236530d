//! Hypergraph.
