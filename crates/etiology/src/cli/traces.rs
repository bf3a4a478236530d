//! The arguments that `locate` takes for traces, and the way from span files to their analysis.

use std::path::PathBuf;
use std::time::Duration;

use etiology_evidence::traces::{Analysis, Options, Spans, Split, Window};
use etiology_formats::{Hints, spans};
use itertools::Itertools;
use jiff::SignedDuration;

use super::progress;

#[derive(clap::Args, Debug, Default, PartialEq)]
#[command(next_help_heading = "Traces")]
pub(crate) struct TraceArgs {
    /// Traces of a healthy period, to compare with; a file or a folder, and may repeat
    #[arg(long, value_name = "FILE")]
    baseline: Vec<PathBuf>,
    /// Take the traces before this time as healthy: 2024-05-17T09:30:00Z, Unix time, or +10m
    /// after the first
    #[arg(long, value_name = "TIME", value_parser = split)]
    split_at: Option<Split>,
    /// A trace that takes longer fails, such as 500ms or 1.5s
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    latency_limit: Option<Duration>,
    /// Leave out traces whose first operation or service has TEXT in its name; may repeat
    #[arg(long, value_name = "TEXT")]
    exclude: Vec<String>,
    /// Leave out probes such as /healthz, /ready and /metrics
    #[arg(long)]
    skip_health_checks: bool,
    /// The share of traces without an error that the sampler kept, such as 0.01 or 1% [default: 1]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    sample_rate: Option<f64>,
    /// The share of traces with an error that it kept [default: 1]
    #[arg(long, value_name = "SHARE", value_parser = share, requires = "sample_rate")]
    error_sample_rate: Option<f64>,
}

impl TraceArgs {
    /// Whether any of these arguments was typed.
    pub(crate) fn any_given(&self) -> bool {
        *self != Self::default()
    }

    pub(crate) fn analyse(&self, inputs: &[PathBuf], hints: &Hints) -> anyhow::Result<Analysis> {
        let (baseline, mut incident) = (files(&self.baseline)?, files(inputs)?);
        // A folder may hold its own baseline.
        let healthy: Vec<_> = baseline.iter().filter_map(|file| file.canonicalize().ok()).collect();
        incident.retain(|file| {
            inputs.contains(file) || !file.canonicalize().is_ok_and(|file| healthy.contains(&file))
        });
        let (mut all, bar) = (Spans::new(), progress::bar(baseline.len() + incident.len()));
        for (window, files) in [(Window::Incident, incident), (Window::Baseline, baseline)] {
            for file in bar.wrap_iter(files.iter()) {
                spans::read(file, hints, window, &mut all)?;
            }
        }
        Ok(all.analyse(&self.options())?)
    }

    fn options(&self) -> Options {
        let mut options = self.exclude.iter().fold(Options::new(), |all, text| all.exclude(text));
        if let Some(split) = self.split_at {
            options = options.split(split);
        }
        if let Some(limit) = self.latency_limit {
            options = options.latency_limit(limit);
        }
        if self.skip_health_checks {
            options = options.skip_health_checks();
        }
        options.sampling(self.sample_rate.unwrap_or(1.0), self.error_sample_rate.unwrap_or(1.0))
    }
}

fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, etiology_formats::Error> {
    paths.iter().map(|path| spans::files(path)).flatten_ok().collect()
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let parsed = text.parse::<SignedDuration>().ok().and_then(|signed| signed.try_into().ok());
    parsed.ok_or("give a length of time with its unit, such as 500ms, 1.5s or 10m")
}

fn split(text: &str) -> Result<Split, &'static str> {
    match text.strip_prefix('+') {
        Some(delay) => duration(delay).map(Split::After),
        None => spans::parse_moment(text)
            .map(Split::At)
            .ok_or("give a time such as 2024-05-17T09:30:00Z, Unix time, or a delay such as +10m"),
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let share = number.parse::<f64>().ok().map(|number| number / whole);
    share.filter(|&share| share > 0.0 && share <= 1.0).ok_or("give a share such as 0.01 or 1%")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_and_shares_are_read_as_people_type_them() {
        assert_eq!(duration("1.5s"), Ok(Duration::from_millis(1500)));
        assert_eq!(split("+10m"), Ok(Split::After(Duration::from_secs(600))));
        assert_eq!(split("1970-01-01 00:00:02"), Ok(Split::At(2_000_000_000)));
        assert_eq!(share("5%"), Ok(0.05));
        assert!(duration("500").is_err() && duration("-1s").is_err() && share("5").is_err());
    }
}
