//! Traces whose faults are known because they were put there.

mod accuracy;
mod input;
mod simulation;
