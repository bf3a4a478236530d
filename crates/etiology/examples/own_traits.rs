//! Plugs a kernel, an epsilon policy, an independence test and a system of one's own into the
//! libraries.
//!
//!     cargo run --example own_traits

use std::error::Error;

use etiology::bayes_rank::{Barinel, Diagnoser, EpsilonPolicy, Observations};
use etiology::causal::{Fci, IndependenceTest, Knowledge};
use etiology::kde::{Bandwidth, Kde, Kernel};
use etiology::repair::{Auto, Configuration, Domain, Outcome, Problem, Session, Space, System};
use etiology::spectra::HitSpectrum;
use etiology::spectra::Outcome::{Fail, Pass};
use etiology::table::Roles;

/// The logistic distribution, scaled to unit variance as every kernel is.
struct Logistic;

const STEEPNESS: f64 = 1.813_799_364_234_217_8; // π / √3

impl Kernel for Logistic {
    fn density(&self, z: f64) -> f64 {
        let tail = (-STEEPNESS * z).exp();
        STEEPNESS * tail / (1.0 + tail).powi(2)
    }

    fn reach(&self, nearest: f64) -> f64 {
        nearest + 25.0
    }
}

fn own_kernel() -> Result<(), Box<dyn Error>> {
    let density = Kde::new(&[3.0], Logistic, Bandwidth::new(1.0)?)?.density(3.0);
    println!("density at the centre: {density:.4}");
    assert!((density - STEEPNESS / 4.0).abs() < 1e-12);
    Ok(())
}

/// A suite in which one run in ten fails whatever the code does.
struct FlakySuite;

impl EpsilonPolicy for FlakySuite {
    fn chances(&self, _activations: usize) -> f64 {
        1.0
    }

    fn leak(&self) -> f64 {
        0.1
    }
}

fn own_policy() -> Result<(), Box<dyn Error>> {
    let mut spectrum = HitSpectrum::new();
    spectrum.record("upload", Fail, ["router", "store"])?;
    spectrum.record("download", Fail, ["router", "store"])?;
    spectrum.record("home", Pass, ["router"])?;
    let diagnoser = Barinel::default().policy(FlakySuite);
    let ranking = diagnoser.diagnose(&Observations::from_hits(&spectrum))?;
    let culprit = spectrum.component_name(ranking.suspects[0].components[0]);
    println!("culprit: {culprit}");
    assert_eq!(culprit, "store");
    Ok(())
}

/// What is known of a pipeline: two stages are independent given any stage between them.
struct Pipeline {
    stages: usize,
}

impl IndependenceTest for Pipeline {
    fn variables(&self) -> usize {
        self.stages
    }

    fn p_value(&self, x: usize, y: usize, given: &[usize]) -> Option<f64> {
        let between = x.min(y) + 1..x.max(y);
        Some(if given.iter().any(|stage| between.contains(stage)) { 1.0 } else { 0.0 })
    }
}

fn own_test() -> Result<(), Box<dyn Error>> {
    let found = Fci::new().run(&Pipeline { stages: 3 }, &Knowledge::none(3))?;
    let edges: Vec<_> = found.graph.edges().map(|edge| edge.to_string()).collect();
    println!("graph: {}", edges.join(", "));
    assert_eq!(edges, ["0 o-o 1", "1 o-o 2"]);
    Ok(())
}

/// A simulated server whose latency depends on its workers, and not on its log level.
struct Server;

impl System for Server {
    fn measure(&mut self, configuration: &Configuration) -> Outcome {
        match configuration.number("workers") {
            Some(workers) => Outcome::measured([("latency", 1.0 + 64.0 / workers)]),
            None => Outcome::Failed("it needs a number of workers".into()),
        }
    }
}

fn own_system() -> Result<(), Box<dyn Error>> {
    let space = Space::new([
        ("workers", Domain::choices([1, 2, 4, 8, 16])),
        ("log", Domain::choices(["error", "info", "debug"])),
    ])?;
    let fault = space.configuration([("workers", 1.into()), ("log", "info".into())])?;
    let problem = Problem::new(space, Roles::new().minimize("latency")).fault(fault);
    let diagnosis = Session::new(problem, Auto::new(0))?.budget(15).run(&mut Server)?;
    let changes = diagnosis.repair.changes.iter();
    let changes: Vec<_> =
        changes.map(|change| format!("{}={}", change.option, change.to)).collect();
    println!("repair: {}", changes.join(" "));
    assert_eq!(changes, ["workers=16"]);
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    own_kernel()?;
    own_policy()?;
    own_test()?;
    own_system()
}
