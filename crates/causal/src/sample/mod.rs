//! A table's columns in the forms that tests and scores read.

mod categories;
mod correlations;
mod elimination;
mod features;
mod regression;
mod repeats;
mod shape;

pub use categories::Categories;
pub(crate) use categories::MAX_LEVELS;
pub use correlations::Correlations;
pub(crate) use elimination::{EXACT_FIT, Residuals};
pub(crate) use features::{Features, Variable};
pub(crate) use regression::Regression;
pub(crate) use repeats::{Configurations, Repeats};
pub(crate) use shape::fit_shapes;
