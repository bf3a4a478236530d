#![doc = include_str!("../README.md")]

mod auto;
pub mod cadet;
mod diagnosis;
mod error;
mod evidence;
mod failures;
mod method;
mod problem;
mod session;
mod space;
mod standings;
mod system;
mod warning;
mod what_if;

pub use auto::Auto;
pub use diagnosis::{Cause, Change, Diagnosis, Edge, Fault, Influence, Path, Repair, Run};
pub use error::Error;
pub use etiology_causal::structural::{Counterfactual, Estimate};
pub use evidence::Evidence;
pub use method::{Method, Proposal, Stop};
pub use problem::{Objective, Problem};
pub use session::Session;
pub use space::{Configuration, Domain, Range, Space};
pub use system::{Outcome, Recorded, System};
pub use warning::Warning;
pub use what_if::{CounterfactualModel, Shift, WhatIf, what_if};
