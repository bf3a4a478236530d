//! `etiology hitting-sets`: the candidates alone.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use etiology_bayes_rank::{CandidateGenerator, Conflicts, Mmcs, RankError, Staccato, Stop};
use etiology_formats::{coverage, gzoltar, hypergraph};
use etiology_report::wording::{count, printable};
use etiology_spectra::HitSpectrum;
use serde_json::json;

use super::locate::input::{Input, InputArgs};
use super::output::{print, warn};

#[derive(clap::Args, Debug)]
#[command(
    after_help = "Examples:\n  etiology hitting-sets edges.txt --count\n  etiology hitting-sets gzoltar/sfl/txt --max-size 2"
)]
pub(crate) struct Args {
    /// Any input of `locate`, or a hypergraph as text: one set of whole numbers a line
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// Print only how many sets there are
    #[arg(long)]
    count: bool,
    /// Leave out sets of more than K members
    #[arg(long, value_name = "K")]
    max_size: Option<usize>,
    /// Stop after N sets
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// How to search
    #[arg(long, value_enum, default_value_t = Search::Mmcs)]
    method: Search,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum Search {
    /// The fastest way to all the sets
    Mmcs,
    /// The most suspect sets first, for use with --limit
    Staccato,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let mut warnings = Vec::new();
    let (conflicts, spectrum) = args.read(&mut warnings)?;
    let generator = args.generator();
    if args.count {
        let (sets, stop) = generator.count(&conflicts, args.limit)?;
        print(|out| {
            if args.json { write!(out, r#"{{"count":{sets}"#) } else { writeln!(out, "{sets}") }?;
            args.finish(out, stop, warnings)
        })
    } else {
        let labels = Labels::new(&conflicts, spectrum.as_ref(), args.json);
        let mut refusal = Ok(());
        print(|out| match args.list(out, &*generator, &conflicts, &labels) {
            Ok(written) => args.finish(out, written?, warnings),
            Err(error) => {
                refusal = Err(error);
                Ok(())
            }
        })?;
        Ok(refusal?)
    }
}

impl Args {
    /// The conflicts, and the spectrum that names their members if there is one.
    fn read(&self, warnings: &mut Vec<String>) -> anyhow::Result<(Conflicts, Option<HitSpectrum>)> {
        if let [path] = &self.inputs[..]
            && hypergraph::recognises(path)
            && !(coverage::recognises(path) || gzoltar::recognises(path))
        {
            self.input.refuse_all()?;
            return Ok((hypergraph::read(path)?, None));
        }
        let spectrum = match self.input.load(&self.inputs)? {
            Input::Tests(run) => {
                warnings.extend(run.warnings);
                run.spectrum
            }
            Input::States(states) => states.hits()?,
            Input::Traces(analysis) => {
                warnings.extend_from_slice(&analysis.warnings);
                analysis.hit_spectrum()?
            }
        };
        let conflicts = Conflicts::from_spectrum(&spectrum);
        match (spectrum.total().failed, conflicts.iter().len()) {
            (0, _) => {
                warnings.push("no run failed, so the one minimal hitting set is empty".to_owned())
            }
            (all, kept) if kept < all => {
                warnings.push(format!(
                    "left out {} that went through no component",
                    count(all - kept, "failing run")
                ));
            }
            _ => {}
        }
        Ok((conflicts, Some(spectrum)))
    }

    fn generator(&self) -> Box<dyn CandidateGenerator> {
        let max_size = self.max_size.unwrap_or(usize::MAX);
        match self.method {
            Search::Mmcs => Box::new(Mmcs::default().max_size(max_size)),
            Search::Staccato => Box::new(
                Staccato::default().limit(usize::MAX).effort(Mmcs::EFFORT).max_size(max_size),
            ),
        }
    }

    /// Writes each set as it is found, since there may be more than memory holds.
    fn list(
        &self,
        out: &mut impl Write,
        generator: &dyn CandidateGenerator,
        conflicts: &Conflicts,
        labels: &Labels,
    ) -> Result<io::Result<Stop>, RankError> {
        const OPENING: &[u8] = br#"{"sets":["#;
        let (mut listed, mut written, mut line) = (0, Ok(()), Vec::new());
        let stop = generator.for_each(conflicts, &mut |set| {
            if Some(listed) == self.limit {
                return ControlFlow::Break(());
            }
            line.clear();
            if self.json {
                line.extend_from_slice(if listed == 0 { OPENING } else { b"," });
                line.push(b'[');
            }
            labels.join(set, &mut line);
            line.push(if self.json { b']' } else { b'\n' });
            (listed, written) = (listed + 1, out.write_all(&line));
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        if self.json {
            let opening = if listed == 0 { OPENING } else { b"" };
            written = written
                .and_then(|()| out.write_all(opening))
                .and_then(|()| write!(out, r#"],"count":{listed}"#));
        }
        Ok(written.map(|()| stop))
    }

    /// Says whether the search was cut off, and closes the JSON.
    fn finish(
        &self,
        out: &mut impl Write,
        stop: Stop,
        mut warnings: Vec<String>,
    ) -> io::Result<()> {
        let cause = match stop {
            Stop::Complete => None,
            Stop::Limit => Some("by --limit, and there are more sets"),
            Stop::Size => Some("at the largest size allowed, and there may be larger sets"),
            _ => Some("at the limit of its effort, and there may be more sets; try --max-size"),
        };
        warnings.extend(cause.map(|cause| format!("the search was cut off {cause}")));
        out.flush()?;
        warnings.iter().for_each(|warning| warn(warning));
        if self.json {
            writeln!(out, r#","complete":{},"warnings":{}}}"#, cause.is_none(), json!(warnings))?;
        }
        Ok(())
    }
}

/// Each member as it is printed.
struct Labels {
    /// Ascending.
    members: Vec<usize>,
    texts: Vec<String>,
    separator: u8,
}

impl Labels {
    fn new(conflicts: &Conflicts, spectrum: Option<&HitSpectrum>, is_json: bool) -> Self {
        let members = conflicts.members().to_vec();
        let text = |&member: &usize| match spectrum.map(|spectrum| spectrum.component_name(member))
        {
            None => member.to_string(),
            Some(name) if is_json => json!(name).to_string(),
            // In quotes, a name with spaces is still one member.
            Some(name) if name.is_empty() || name.contains([' ', '"']) => format!("{name:?}"),
            Some(name) => printable(name).into_owned(),
        };
        Self {
            texts: members.iter().map(text).collect(),
            members,
            separator: if is_json { b',' } else { b' ' },
        }
    }

    fn join(&self, set: &[usize], line: &mut Vec<u8>) {
        let lowest = self.members.first().copied().unwrap_or(0);
        for (at, &member) in set.iter().enumerate() {
            // Members are mostly numbered without gaps.
            let place = match self.members.get(member - lowest) {
                Some(&found) if found == member => member - lowest,
                _ => self.members.partition_point(|&other| other < member),
            };
            line.extend((at > 0).then_some(self.separator));
            line.extend_from_slice(self.texts[place].as_bytes());
        }
    }
}
