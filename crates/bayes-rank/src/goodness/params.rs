//! The choices that go into a goodness model.

use std::fmt;
use std::str::FromStr;

use super::{Bandwidth, GoodnessError};

/// How outcomes in nearby states are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Smoothing {
    /// Chosen from the data, with the variables that matter.
    #[default]
    Auto,
    /// The paper's rule (NFGE, eq. 12 to 14): Gaussian kernels on one numeric variable, with
    /// Silverman's bandwidth for each class.
    Silverman,
    /// The paper's rule with this bandwidth for both classes.
    Fixed(Bandwidth),
}

impl FromStr for Smoothing {
    type Err = GoodnessError;

    /// Reads `auto`, `silverman` or a number.
    fn from_str(text: &str) -> Result<Self, GoodnessError> {
        match text.to_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "silverman" => Ok(Self::Silverman),
            number => (number.parse().ok())
                .and_then(|width| Bandwidth::new(width).ok().map(Self::Fixed))
                .ok_or_else(|| GoodnessError::UnknownSmoothing(text.to_owned())),
        }
    }
}

impl fmt::Display for Smoothing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Silverman => f.write_str("silverman"),
            Self::Fixed(width) => width.get().fmt(f),
        }
    }
}

/// The options of [`GoodnessModel::fit_with`](super::GoodnessModel::fit_with).
///
/// ```
/// use etiology_bayes_rank::{GoodnessModel, GoodnessParams, Smoothing};
///
/// let mut feedback = etiology_spectra::Feedback::new();
/// feedback.extend_pass([5.0, 7.0, 15.0, 20.0, 40.0])?;
/// feedback.extend_fail([40.0, 44.0, 60.0])?;
/// let paper = GoodnessParams::new().with_smoothing(Smoothing::Silverman);
/// let model = GoodnessModel::fit_with(&feedback, &paper)?;
/// assert!((model.goodness(40.0) - 0.3277).abs() < 1e-4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GoodnessParams {
    smoothing: Smoothing,
    variables: Vec<String>,
}

impl GoodnessParams {
    /// The defaults, which choose everything from the data.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the smoothing.
    pub fn with_smoothing(self, smoothing: Smoothing) -> Self {
        Self { smoothing, ..self }
    }

    /// Lets a model choose among these state variables only. With none, it chooses among all.
    pub fn with_variables(self, variables: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { variables: variables.into_iter().map(Into::into).collect(), ..self }
    }

    /// The smoothing.
    pub fn smoothing(&self) -> Smoothing {
        self.smoothing
    }

    /// The variables that a model is confined to.
    pub fn variables(&self) -> &[String] {
        &self.variables
    }

    pub(super) fn allows(&self, variable: &str) -> bool {
        self.variables.is_empty() || self.variables.iter().any(|allowed| allowed == variable)
    }
}
