//! `repair` and `what-if`, as a user runs them.

mod figure_1;
mod measuring;
mod reference;
mod resuming;
mod samples;
mod subjects;
mod system;
mod traps;
