//! `etiology locate`: which component is at fault?

mod changes;
pub(crate) mod input;
mod sources;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Context;
use etiology_bayes_rank::{Barinel, Diagnoser, GoodnessModels, NoisyOr, Observations, Similarity};
use etiology_evidence::priors::Priors;
use etiology_evidence::traces::Analysis;
use etiology_formats::{atomic, gzoltar};
use etiology_report::goodness::caveats;
use etiology_report::locate::{Case, LocateView, Method, RunKind, ServicesView};
use etiology_spectra::{StateSpectrum, SuiteRun};

use super::goodness::ModelArgs;
use super::output::{Output, usage};
use super::suite::SuiteArgs;
use changes::ChangeArgs;
use input::{Input, InputArgs};
use sources::Sources;

const EXAMPLES: &str = "Examples:
  etiology locate --cargo --since main
  etiology locate coverage.json --junit junit.xml --html locate.html
  etiology locate spans.json --baseline healthy.json
  etiology locate activations.csv --feedback feedback.csv";

#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Files or folders of one run: GZoltar, coverage.py, LCOV, TCM, MHS2, traces or state spectra
    #[arg(value_name = "INPUT", required_unless_present = "runner")]
    inputs: Vec<PathBuf>,
    /// How to rank
    #[arg(long, value_enum, default_value_t = MethodName::Bayes)]
    method: MethodName,
    /// List this many components [default: a few, and all in JSON]
    #[arg(long, value_name = "N")]
    top: Option<NonZeroUsize>,
    /// The project's folder, for source lines and git [default: this folder, or the input's]
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,
    /// Rank by coverage alone: ignore stack traces, test code and the tests' names
    #[arg(long, conflicts_with_all = ["since", "diff"])]
    no_priors: bool,
    #[command(flatten)]
    changes: ChangeArgs,
    #[command(flatten)]
    suite: SuiteArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    models: ModelArgs,
    #[command(flatten)]
    output: Output,
    /// Also write the ranking as GZoltar's CSV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    csv: Option<PathBuf>,
    /// Also write the first suspects as SARIF, for code review tools
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    sarif: Option<PathBuf>,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq)]
enum MethodName {
    /// Calibrated probabilities, for any number of faults and flaky runs
    Bayes,
    /// The NFGE paper's rule, over minimal hitting sets
    Barinel,
    /// Ochiai's coefficient
    Ochiai,
    /// D*, with the exponent 2
    Dstar,
    /// Tarantula's coefficient
    Tarantula,
    /// The coefficient Op2
    Op2,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let method = args.method();
    if args.changes.any_given() && method != Method::Bayes {
        return Err(usage("--since and --diff are priors, which only --method bayes takes"));
    }
    if let Some(path) = args.inputs.first().filter(|_| args.suite.is_wanted()) {
        let path = path.display();
        return Err(usage(format!("a test runner takes no INPUT; to pass it on, write -- {path}")));
    }
    let (models, repeats) =
        args.models.load(method == Method::Barinel, &args.input.hints())?.unzip();
    let repeats = repeats.unwrap_or_default();
    if models.is_some() && matches!(method, Method::Similarity(_)) {
        return Err(usage("--feedback and --models need --method bayes or barinel"));
    }
    let mut sources = Sources::new(args.root.as_deref(), &args.inputs)?;
    // A mistyped revision is better found before the tests run than after.
    let changes = args.changes.read(sources.root())?;
    let input = if args.inputs.is_empty() {
        args.input.refuse_all()?;
        let suite = args.suite.run()?.ok_or_else(|| usage("give an INPUT, --cargo or --pytest"))?;
        sources.prefer(suite.root);
        Input::Tests(suite.run)
    } else {
        args.input.load(&args.inputs)?
    };

    match (input, models) {
        (Input::Tests(_), Some(_)) => Err(usage(
            "--feedback and --models need state spectra or traces; coverage has no state",
        )),
        (Input::Tests(mut run), None) => {
            let priors =
                (method == Method::Bayes && !args.no_priors).then(|| Priors::new(&run, &changes));
            run.warnings.extend(priors.as_ref().and_then(|priors| args.changes.warning(priors)));
            args.rank_hits(&run, priors.as_ref(), RunKind::Test, &sources)
        }
        _ if args.changes.any_given() => {
            Err(usage("--since and --diff need the coverage of tests"))
        }
        (Input::States(mut states), models) => {
            if let Some(models) = &models {
                models.align(&mut states).with_context(|| args.inputs[0].display().to_string())?;
            }
            args.rank_states(&states, models, repeats, &sources)
        }
        (Input::Traces(mut analysis), models) if method == Method::Bayes => {
            if args.sarif.is_some() {
                return Err(usage("--sarif points at source lines, which traces do not have"));
            }
            if let Some(models) = models {
                let (states, mut warnings) = states_of(&analysis, &models)?;
                warnings.extend(caveats(&models, &states));
                *analysis = analysis.with_models(|service| models.support(service, &states));
                analysis.warnings.extend([warnings, repeats].concat());
            }
            let view = ServicesView::new(&analysis, args.top());
            args.output.emit(&view)?;
            Ok(args.csv.iter().try_for_each(|path| gzoltar::write_ranking(path, view.scores()))?)
        }
        (Input::Traces(analysis), None) => {
            let run =
                SuiteRun { warnings: analysis.warnings.clone(), ..analysis.hit_spectrum()?.into() };
            args.rank_hits(&run, None, RunKind::Transaction, &sources)
        }
        (Input::Traces(analysis), Some(models)) => {
            let (states, warnings) = states_of(&analysis, &models)?;
            args.rank_states(
                &states,
                Some(models),
                [analysis.warnings, warnings, repeats].concat(),
                &sources,
            )
        }
    }
}

/// The spans as states for `models`, and a warning if an attribute is not of the kind that they know.
fn states_of(
    analysis: &Analysis,
    models: &GoodnessModels,
) -> anyhow::Result<(StateSpectrum, Vec<String>)> {
    let mut states = analysis.state_spectrum()?;
    let warning = models
        .align(&mut states)
        .err()
        .map(|error| format!("{error}, so the model does without it"));
    Ok((states, Vec::from_iter(warning)))
}

impl Args {
    fn method(&self) -> Method {
        match self.method {
            MethodName::Bayes => Method::Bayes,
            MethodName::Barinel => Method::Barinel,
            MethodName::Ochiai => Method::Similarity(Similarity::Ochiai),
            MethodName::Dstar => Method::Similarity(Similarity::DStar),
            MethodName::Tarantula => Method::Similarity(Similarity::Tarantula),
            MethodName::Op2 => Method::Similarity(Similarity::Op2),
        }
    }

    fn diagnoser(&self) -> Box<dyn Diagnoser> {
        match self.method() {
            Method::Bayes => Box::new(NoisyOr::default().seed(self.output.seed)),
            Method::Barinel => Box::new(Barinel::default()),
            Method::Similarity(coefficient) => Box::new(coefficient),
        }
    }

    fn top(&self) -> Option<usize> {
        self.top.map(NonZeroUsize::get)
    }

    fn rank_hits(
        &self,
        run: &SuiteRun,
        priors: Option<&Priors>,
        runs: RunKind,
        sources: &Sources,
    ) -> anyhow::Result<()> {
        let mut observations = Observations::from_hits(&run.spectrum);
        if let Some(priors) = priors {
            observations = observations.with_priors(priors.factors().to_vec())?;
        }
        self.report(&Case {
            spectrum: &run.spectrum,
            ranking: &self.diagnoser().diagnose(&observations)?,
            method: self.method(),
            runs,
            priors,
            modelled: &[],
            source: &|file| sources.find(file),
            warnings: &run.warnings,
        })
    }

    fn rank_states(
        &self,
        states: &StateSpectrum,
        models: Option<GoodnessModels>,
        mut warnings: Vec<String>,
        sources: &Sources,
    ) -> anyhow::Result<()> {
        warnings.extend(models.iter().flat_map(|models| caveats(models, states)));
        let models = models.unwrap_or_default();
        let observations = Observations::from_states(states, &models)?;
        let spectrum = observations.spectrum();
        let modelled: Vec<usize> =
            models.iter().filter_map(|(name, _)| spectrum.component_index(name)).collect();
        self.report(&Case {
            spectrum,
            ranking: &self.diagnoser().diagnose(&observations)?,
            method: self.method(),
            runs: RunKind::Transaction,
            priors: None,
            modelled: &modelled,
            source: &|file| sources.find(file),
            warnings: &warnings,
        })
    }

    fn report(&self, case: &Case) -> anyhow::Result<()> {
        let view = LocateView::new(case, self.top());
        self.output.emit(&view)?;
        if let Some(path) = &self.csv {
            gzoltar::write_ranking(path, view.scores())?;
        }
        if let Some(path) = &self.sarif {
            atomic::write(path, |out| Ok(serde_json::to_writer_pretty(out, &view.sarif())?))?;
        }
        Ok(())
    }
}
