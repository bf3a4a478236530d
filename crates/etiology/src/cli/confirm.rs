//! `etiology confirm`.

use std::path::PathBuf;

use anyhow::{anyhow, bail};
use etiology_bayes_rank::{GoodnessError, GoodnessModels};
use etiology_formats::states;
use etiology_report::goodness::ConfirmView;
use etiology_table::nearest;

use super::locate::input::{Input, InputArgs};
use super::output::Output;

#[derive(clap::Args, Debug)]
#[command(
    after_help = "Example:\n  etiology confirm incident.csv --culprit cache --models models.json"
)]
pub(crate) struct Args {
    /// The state spectra or traces that were diagnosed
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The components that proved to be at fault; name all of them at once
    #[arg(long, required = true, num_args = 1.., value_name = "COMPONENT")]
    culprit: Vec<String>,
    /// The models to update, or to create
    #[arg(long, value_name = "FILE")]
    models: PathBuf,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let (spectrum, is_traces) = match args.input.load(&args.inputs)? {
        Input::States(spectrum) => (spectrum, false),
        Input::Traces(analysis) => (analysis.state_spectrum()?, true),
        Input::Tests(_) => bail!(
            "{} is test coverage, which has no state to learn from; give state spectra or traces",
            args.inputs[0].display()
        ),
    };

    let lock = states::lock_models(&args.models)?;
    // A file that `mktemp` or `touch` made holds nothing to lose.
    let is_new = args
        .models
        .metadata()
        .map_or_else(|error| error.kind() == std::io::ErrorKind::NotFound, |file| file.len() == 0);
    let mut models =
        if is_new { GoodnessModels::default() } else { states::load_models(&args.models)? };
    // Text among a table's numbers is a slip, whereas nobody chooses the kind of an attribute.
    if is_traces {
        args.culprit.iter().try_for_each(|name| models.label_like(name, &spectrum))?;
    }
    let confirmation = models.confirm(&spectrum, &args.culprit).map_err(|error| {
        let guess = match &error {
            GoodnessError::UnknownCulprit(name) => {
                nearest(name, spectrum.components().map(|(known, _)| known))
            }
            _ => None,
        };
        let guess = guess.map(|known| format!("; did you mean {known:?}?")).unwrap_or_default();
        anyhow!("{}: {error}{guess}", args.inputs[0].display())
    })?;
    states::save_models(&args.models, &models)?;
    drop(lock);
    args.output.emit(&ConfirmView::new(&models, &confirmation, &args.models.display().to_string()))
}
