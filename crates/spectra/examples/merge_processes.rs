//! Builds a spectrum in separate processes and merges the parts, with the same result as one pass.
//!
//!     cargo run -p etiology-spectra --features serde --example merge_processes

use std::error::Error;
use std::ops::Range;
use std::process::{Command, Stdio};

use etiology_spectra::{HitSpectrum, Outcome, SpectrumError};

const WORKERS: usize = 4;
const EACH: usize = 2_500;

/// Stands for reading one partition of a log.
fn record(requests: Range<usize>) -> Result<HitSpectrum, SpectrumError> {
    let mut spectrum = HitSpectrum::new();
    for request in requests {
        let (shard, release) = (request % 7, request / 3_000);
        let outcome = Outcome::from_failed(shard == 3 && request % 2 == 0);
        let path = [format!("shard {shard}"), format!("release {release}"), "router".to_owned()];
        spectrum.record(&format!("request {request}"), outcome, path)?;
    }
    Ok(spectrum)
}

fn main() -> Result<(), Box<dyn Error>> {
    if let Some(worker) = std::env::args().nth(1) {
        let first = worker.parse::<usize>()? * EACH;
        println!("{}", serde_json::to_string(&record(first..first + EACH)?)?);
        return Ok(());
    }

    let program = std::env::current_exe()?;
    let start = |worker: usize| {
        Command::new(&program).arg(worker.to_string()).stdout(Stdio::piped()).spawn()
    };
    let workers = (0..WORKERS).map(start).collect::<Result<Vec<_>, _>>()?;
    let mut merged = HitSpectrum::new();
    for worker in workers {
        merged.merge(serde_json::from_slice(&worker.wait_with_output()?.stdout)?)?;
    }

    assert_eq!(merged, record(0..WORKERS * EACH)?);
    println!("{} runs from {WORKERS} processes equal those of one pass", merged.runs().len());
    Ok(())
}
