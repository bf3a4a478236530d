#![doc = include_str!("../README.md")]

pub mod priors;
pub mod traces;
