//! Discovery, tested against graphs that are known because they made the data.

mod awkward;
mod invariance;
mod knowledge;
mod oracle;
mod recovery;
mod simulation;
mod statistics;
