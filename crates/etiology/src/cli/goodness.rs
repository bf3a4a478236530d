//! `etiology goodness`, and the flags by which other commands take goodness models.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use etiology_bayes_rank::{GoodnessModels, GoodnessParams, Smoothing};
use etiology_formats::{Hints, states};
use etiology_report::goodness::GoodnessView;
use etiology_report::wording::count;
use etiology_spectra::FeedbackSpectrum;
use itertools::Itertools;

use super::hints::HintArgs;
use super::locate::input::distinct;
use super::output::{Output, usage};

#[derive(clap::Args, Debug)]
#[command(
    after_help = "Example:\n  etiology goodness feedback.csv --at states.csv --html goodness.html"
)]
pub(crate) struct Args {
    /// Past outcomes (component, outcome, state variables), and at most one file of saved models to add them to
    #[arg(required = true, value_name = "FEEDBACK")]
    inputs: Vec<PathBuf>,
    /// States to give the goodness of (component, state variables)
    #[arg(long, value_name = "STATES")]
    at: Option<PathBuf>,
    /// Save the models, for `locate --models` and `confirm`
    #[arg(long, value_name = "MODELS")]
    save: Option<PathBuf>,
    #[command(flatten)]
    fit: FitArgs,
    #[command(flatten)]
    hints: HintArgs,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Goodness models")]
struct FitArgs {
    /// Smoothing: auto, silverman (the NFGE paper's rule), or a number in the variable's unit [default: auto]
    #[arg(long, value_name = "RULE")]
    bandwidth: Option<Smoothing>,
    /// The state variables to choose from [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    variables: Vec<String>,
}

/// Where a diagnosis gets its goodness models.
#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Goodness models")]
pub(crate) struct ModelArgs {
    /// Past outcomes to learn from (component, outcome, state variables)
    #[arg(long, value_name = "FILE", conflicts_with = "models")]
    feedback: Vec<PathBuf>,
    /// Models that `goodness --save` or `confirm` wrote
    #[arg(long, value_name = "FILE")]
    models: Option<PathBuf>,
    #[command(flatten)]
    fit: FitArgs,
}

impl ModelArgs {
    /// The models, if any were named, and warnings. With `paper_rule`, they follow the paper unless told otherwise.
    pub(crate) fn load(
        &self,
        paper_rule: bool,
        hints: &Hints,
    ) -> anyhow::Result<Option<(GoodnessModels, Vec<String>)>> {
        let inputs = self.feedback.iter().chain(&self.models).collect_vec();
        if inputs.is_empty() {
            if self.fit.bandwidth.is_some() || !self.fit.variables.is_empty() {
                return Err(usage("--bandwidth and --variables need --feedback or --models"));
            }
            return Ok(None);
        }
        self.fit.models(&inputs, paper_rule, hints).map(Some)
    }
}

impl FitArgs {
    fn models(
        &self,
        inputs: &[impl AsRef<Path>],
        paper_rule: bool,
        hints: &Hints,
    ) -> anyhow::Result<(GoodnessModels, Vec<String>)> {
        let (stored, tables): (Vec<_>, Vec<_>) =
            distinct(inputs).map(AsRef::as_ref).partition(|path| states::holds_models(path));
        let mut models = match stored[..] {
            [] => GoodnessModels::default(),
            [path] => states::load_models(path)?,
            _ => return Err(usage("give at most one file of saved models")),
        };
        let (mut feedback, mut warnings) = (FeedbackSpectrum::new(), Vec::new());
        for path in tables {
            let mut more = states::read_feedback(path, hints)?;
            let repeats =
                more.drop_repeats_of(models.feedback())? + more.drop_repeats_of(&feedback)?;
            warnings.extend((repeats > 0).then(|| {
                let (path, rows) = (path.display(), count(repeats, "row"));
                format!("{path} repeats {rows} of earlier feedback, which count once")
            }));
            feedback
                .merge(&more)
                .with_context(|| format!("{} does not fit the files before it", path.display()))?;
        }
        let params = self.params(models.params(), paper_rule, [models.feedback(), &feedback])?;
        if params != *models.params() {
            models = models.refit(params)?;
        }
        models.learn(&feedback).context("the feedback does not fit the saved models")?;
        Ok((models, warnings))
    }

    /// The saved options, with those of the command line in their place.
    fn params(
        &self,
        saved: &GoodnessParams,
        paper_rule: bool,
        feedback: [&FeedbackSpectrum; 2],
    ) -> anyhow::Result<GoodnessParams> {
        let default = match saved.smoothing() {
            Smoothing::Auto if paper_rule => Smoothing::Silverman,
            saved => saved,
        };
        let params = saved.clone().with_smoothing(self.bandwidth.unwrap_or(default));
        if self.variables.is_empty() {
            return Ok(params);
        }
        let components = feedback.into_iter().flat_map(FeedbackSpectrum::components);
        let known = components
            .flat_map(|(_, one)| one.states().columns())
            .map(|(name, _)| name)
            .unique()
            .collect_vec();
        let spelled = |name: &String| {
            etiology_table::position_of(name, known.iter().copied()).map(|at| known[at])
        };
        let variables: Vec<_> =
            self.variables.iter().map(spelled).try_collect().context("--variables")?;
        Ok(params.with_variables(variables))
    }
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let hints = args.hints.hints();
    let lock = args.save.as_deref().map(states::lock_models).transpose()?;
    let (models, warnings) = args.fit.models(&args.inputs, false, &hints)?;
    let mut view = GoodnessView::new(&models).warn(warnings);
    if let Some(path) = &args.at {
        view = view.at(&states::read_states(path, &hints, &models)?);
    }
    if let Some(path) = &args.save {
        refuse_loss(path, &models)?;
        states::save_models(path, &models)?;
    }
    drop(lock);
    args.output.emit(&view)
}

/// Confirmed cases exist only in their file of models, and any other file is not ours to replace.
fn refuse_loss(path: &Path, models: &GoodnessModels) -> anyhow::Result<()> {
    if path.metadata().is_ok_and(|old| old.is_file() && old.len() > 0) {
        let old = states::load_models(path).context("--save would replace this file")?;
        if !models.has_cases_of(&old) {
            bail!(
                "{} holds confirmed cases, which --save would lose; give it as an input too, or save to another file",
                path.display()
            );
        }
    }
    Ok(())
}
