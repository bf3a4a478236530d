//! `repair` and `what-if`, as a user runs them.

mod figure_1;
mod folder;
mod measuring;
mod reference;
mod resuming;
mod subjects;
mod traps;
