//! Flags that settle what a CSV file leaves open.

use etiology_formats::{DecimalMark, Hints};

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Reading CSV")]
pub(crate) struct HintArgs {
    /// The decimal mark, where a file does not show it
    #[arg(long, value_name = "MARK")]
    decimal: Option<Mark>,
    /// What the outcomes 1, true and yes stand for
    #[arg(long, value_name = "OUTCOME")]
    one_means: Option<Outcome>,
    /// Columns to read as categories, exactly as written
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    categorical: Vec<String>,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum Mark {
    Point,
    Comma,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Pass,
    Fail,
}

impl HintArgs {
    pub(crate) fn hints(&self) -> Hints {
        let mut hints = Hints::default();
        hints.decimal = self.decimal.map(|mark| match mark {
            Mark::Point => DecimalMark::Point,
            Mark::Comma => DecimalMark::Comma,
        });
        hints.one_is_failure = self.one_means.map(|outcome| outcome == Outcome::Fail);
        hints.categorical.clone_from(&self.categorical);
        hints
    }
}
