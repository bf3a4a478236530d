//! Log-space sums and vectorised exponentials.
