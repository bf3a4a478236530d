//! A tracing Layer that records state spectra from a running program.
