//! Kernel density estimation: kernels, bandwidth rules, exact and binned densities.
