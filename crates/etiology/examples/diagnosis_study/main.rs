//! The NFGE paper's second study: ageing faults in a real HTTP server, recorded by the tracing layer.
//!
//! `cargo run --release --example diagnosis_study [SEED]`. It fails if a diagnosis is wrong.

mod server;

use std::error::Error;

use etiology::bayes_rank::{
    Barinel, Diagnoser, GoodnessModels, GoodnessParams, NoisyOr, Observations, Smoothing,
};
use etiology::spectra::FeedbackSpectrum;
use etiology::tracing::{Recorder, Recording};
use server::{Fault, Setup, serve};
use tracing::Dispatch;
use tracing_subscriber::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The component that fails in every scenario, and the total at which it does.
const GUILTY: &str = "cache";
const LIFE: f64 = 200.0;

/// The observations that each model learns from, as in the paper.
const OBSERVATIONS: usize = 20;

fn record(setup: Setup, paths: &[&'static str], requests: usize) -> Result<Recording> {
    let recorder = Recorder::new();
    let dispatch = tracing_subscriber::registry().with(recorder.layer()).into();
    serve(setup, &dispatch, paths.iter().copied().cycle().take(requests).collect())?;
    Ok(recorder.take())
}

/// Targets each fault alone, on a new server, until well after it has worn out.
fn gather_feedback(setup: &Setup) -> Result<FeedbackSpectrum> {
    let mut feedback = FeedbackSpectrum::new();
    for &fault in setup.faults.iter().filter(|fault| fault.total.is_finite()) {
        let targeted =
            Setup { faults: vec![fault], is_targeted: true, seed: !setup.seed, ..setup.clone() };
        let recorded = record(targeted, &["/"], (1.6 * fault.total) as usize)?.feedback();
        let own = recorded.feedback(fault.component).ok_or("the fault's component never ran")?;
        for row in (0..own.len()).step_by(own.len() / OBSERVATIONS) {
            feedback.push(fault.component, own.states().row(row), own.blame()[row])?;
        }
    }
    Ok(feedback)
}

/// The probability that a diagnoser gives the guilty component, and how many others it ranks as high.
fn verdict(diagnoser: &dyn Diagnoser, observations: &Observations<'_>) -> Result<(f64, usize)> {
    let scores = diagnoser.diagnose(observations)?.scores();
    let guilty = scores[observations
        .spectrum()
        .component_index(GUILTY)
        .ok_or("the guilty component never ran")?];
    Ok((guilty, scores.iter().filter(|&&score| score >= guilty).count() - 1))
}

/// Prints a scenario's row, and returns the probability that the defaults give the guilty component.
fn scenario(name: &str, setup: Setup, variables: &[&str], paths: &[&'static str]) -> Result<f64> {
    let params = GoodnessParams::new().with_variables(variables.iter().copied());
    let models = GoodnessModels::fit(gather_feedback(&setup)?, params)?;
    let paper =
        GoodnessParams::new().with_smoothing(Smoothing::Silverman).with_variables(["invocations"]);
    let paper = models.clone().refit(paper)?;
    let spectrum = record(setup, paths, (1.3 * LIFE) as usize)?.spectrum();

    let verdicts = [
        verdict(&Barinel::default(), &Observations::from_hits(&spectrum.hits()?))?,
        verdict(&Barinel::default(), &Observations::from_states(&spectrum, &paper)?)?,
        verdict(&NoisyOr::default(), &Observations::from_states(&spectrum, &models)?)?,
    ];
    let cells = verdicts.map(|(probability, rivals)| format!("{probability:.6} ({rivals})"));
    let selected: Vec<_> =
        models.get(GUILTY).into_iter().flat_map(|model| model.variables()).collect();
    println!("| {name} | {} | {} |", cells.join(" | "), selected.join(", "));
    Ok(verdicts[2].0)
}

/// Microseconds for a request of five spans: the least of several rounds that take turns.
fn time_requests() -> Result<[f64; 3]> {
    const REQUESTS: usize = 3000;
    let registry = tracing_subscriber::registry;
    let dispatches =
        [Dispatch::none(), registry().into(), registry().with(Recorder::new().layer()).into()];
    let mut least = [f64::INFINITY; 3];
    for _ in 0..10 {
        for (least, dispatch) in least.iter_mut().zip(&dispatches) {
            let time = serve(Setup::default(), dispatch, vec!["/packed"; REQUESTS])?;
            *least = least.min(time.as_secs_f64() * 1e6 / REQUESTS as f64);
        }
    }
    Ok(least)
}

fn main() -> Result<()> {
    let seed = std::env::args().nth(1).map_or(Ok(0), |seed| seed.parse())?;
    let cache = Fault { component: GUILTY, counter: 0, total: LIFE };
    let disk = Fault { component: "disk", counter: 1, total: 3.0 * LIFE };
    // The spool uses up what the cache needs, and never fails itself.
    let spool = Fault { component: "spool", counter: 0, total: f64::INFINITY };
    let setup = |faults: &[Fault]| Setup { faults: faults.to_vec(), seed, ..Setup::default() };
    let (reads, uploads) = (["/", "/", "/packed"], ["/upload", "/upload", "/upload", "/"]);

    println!("The probability of the guilty component, and how many others rank as high:\n");
    println!(
        "| scenario | hit spectra | the paper's rule | default | its variables |\n|{}",
        " --- |".repeat(5)
    );
    let one = scenario("one fault", setup(&[cache]), &[], &reads)?;
    let pair = scenario("two that run together", setup(&[cache, disk]), &[], &reads)?;
    let shown = Setup { shows_wear: true, ..setup(&[cache, spool]) };
    let recorded = scenario("shared wear, recorded", shown, &[], &uploads)?;
    let hidden = scenario(
        "shared wear, wrong variable",
        setup(&[cache, spool]),
        &["invocations"],
        &uploads,
    )?;

    let [bare, registry, layer] = time_requests()?;
    println!(
        "\nA request of five spans takes {bare:.1} µs untraced, {registry:.1} µs with a bare registry,"
    );
    println!("and {layer:.1} µs with the layer.");

    // With the wrong variable, the data cannot single out the guilty one, and must not clear it.
    let is_right = one.min(pair) > 0.999 && recorded > 0.9 && hidden > 0.02;
    is_right.then_some(()).ok_or_else(|| "the guilty component got too little".into())
}
