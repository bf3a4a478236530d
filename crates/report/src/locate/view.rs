//! A ranking of components, as data.

use etiology_spectra::Tally;
use itertools::Itertools;
use serde::Serialize;

use super::overview::Overview;
use super::shortlist::{Entry, Shortlister, Sources};
use super::{Case, Method, RunKind, answer, sections, separation};
use crate::{Document, View};

/// Suspects that are worded for people, unless more are asked for.
const SHORTLIST: usize = 50;
const CANDIDATES: usize = 100;
const EXPLANATIONS: usize = 20;

/// Which components are at fault in a spectrum.
///
/// ```
/// use etiology_bayes_rank::{Diagnoser, NoisyOr, Observations};
/// use etiology_report::locate::{Case, LocateView, Method, RunKind};
/// use etiology_report::{Terminal, View};
/// use etiology_spectra::{HitSpectrum, Outcome};
///
/// let mut spectrum = HitSpectrum::new();
/// spectrum.record("empty", Outcome::Pass, ["mean.py:2"])?;
/// spectrum.record("pair", Outcome::Fail, ["mean.py:2", "mean.py:4"])?;
/// let ranking = NoisyOr::default().diagnose(&Observations::from_hits(&spectrum))?;
/// let case = Case {
///     spectrum: &spectrum,
///     ranking: &ranking,
///     method: Method::Bayes,
///     runs: RunKind::Test,
///     priors: None,
///     modelled: &[],
///     source: &|_| None,
///     warnings: &[],
/// };
/// let text = Terminal::default().render(&LocateView::new(&case, None).document());
/// assert!(text.starts_with("The likeliest culprit is mean.py:4."));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Serialize)]
pub struct LocateView {
    method: String,
    failing: usize,
    passing: usize,
    components: Vec<Component>,
    diagnoses: Vec<Candidate>,
    groups: Vec<Group>,
    unrelated_failures: Vec<String>,
    warnings: Vec<String>,
    #[serde(skip)]
    pub(super) digest: Digest,
}

#[derive(Debug, Serialize)]
struct Component {
    name: String,
    rank: usize,
    #[serde(flatten)]
    score: Score,
    failing: usize,
    passing: usize,
    /// Equal for components that the data cannot separate.
    group: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reasons: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "lowercase")]
enum Score {
    Probability(f64),
    Score(f64),
}

#[derive(Debug, Serialize)]
pub(super) struct Candidate {
    pub(super) components: Vec<String>,
    pub(super) probability: f64,
}

#[derive(Debug, Serialize)]
struct Group {
    group: usize,
    components: Vec<String>,
    separating_run: String,
}

/// What the document and SARIF are written from.
#[derive(Debug)]
pub(super) struct Digest {
    pub(super) method: Method,
    pub(super) runs: RunKind,
    pub(super) total: Tally,
    /// How many components were asked for.
    pub(super) top: Option<usize>,
    /// The first suspects that a failing run went through.
    pub(super) entries: Vec<Entry>,
    /// The components that a failing run went through.
    pub(super) suspected: usize,
    /// The components that share the first rank.
    pub(super) tied: usize,
    /// Whether no suspect is likely, and most failures are put down to something else.
    pub(super) is_mostly_unexplained: bool,
    /// The likeliest diagnoses, each with the titles of its suspects.
    pub(super) explanations: Vec<Candidate>,
    pub(super) sources: Sources,
    pub(super) overview: Overview,
}

impl LocateView {
    /// Lists the first `top` components, or all of them.
    pub fn new(case: &Case, top: Option<usize>) -> Self {
        let digest = Digest::new(case, top);
        let name = |component: usize| case.spectrum.component_name(component).to_owned();
        let candidates =
            case.ranking.candidates(CANDIDATES).into_iter().map(|(set, probability)| Candidate {
                components: set.into_iter().map(name).collect(),
                probability,
            });
        let groups = digest.entries.iter().zip(1..).filter_map(|(entry, group)| {
            let components = entry.members.iter().map(|member| member.name.clone()).collect();
            Some(Group {
                group,
                components,
                separating_run: separation::advice(entry, case.runs.noun())?,
            })
        });
        let unrelated = case
            .ranking
            .unrelated_runs
            .iter()
            .map(|&run| case.spectrum.runs()[run].name().to_owned());
        Self {
            method: case.method.name().to_lowercase(),
            failing: digest.total.failed,
            passing: digest.total.passed,
            components: components(case, &digest.entries, top.unwrap_or(usize::MAX)),
            diagnoses: candidates.collect(),
            groups: groups.collect(),
            unrelated_failures: unrelated.sorted().collect(),
            warnings: case.all_warnings(),
            digest,
        }
    }

    /// The components listed, each with its probability or score.
    pub fn scores(&self) -> impl Iterator<Item = (&str, f64)> {
        self.components.iter().map(|component| {
            let (Score::Probability(score) | Score::Score(score)) = component.score;
            (&*component.name, score)
        })
    }
}

fn components(case: &Case, entries: &[Entry], top: usize) -> Vec<Component> {
    let score = if case.method.gives_probabilities() { Score::Probability } else { Score::Score };
    let all = case.ranking.suspects.iter().enumerate().flat_map(|(index, suspect)| {
        let listed = move |name: &str, reasons, source| Component {
            name: name.to_owned(),
            rank: suspect.rank,
            score: score(suspect.score),
            failing: suspect.tally.failed,
            passing: suspect.tally.passed,
            group: index + 1,
            reasons,
            source,
        };
        let is_suspected = suspect.tally.failed > 0;
        (0..suspect.components.len()).map(move |at| {
            match entries.get(index).map(|entry| &entry.members[at]) {
                Some(member) => listed(&member.name, member.reasons.clone(), member.code.clone()),
                None => {
                    let component = suspect.components[at];
                    let reasons = if is_suspected { case.reasons(component) } else { Vec::new() };
                    listed(case.spectrum.component_name(component), reasons, None)
                }
            }
        })
    });
    all.take(top).collect()
}

impl Digest {
    fn new(case: &Case, top: Option<usize>) -> Self {
        let (suspects, total) = (&case.ranking.suspects, case.spectrum.total());
        let suspected =
            suspects.iter().take_while(|suspect| suspect.tally.failed > 0 && suspect.score > 0.0);
        let mut shortlister = Shortlister::new(case);
        let shortlist = suspected.clone().take(top.unwrap_or(0).max(SHORTLIST));
        let entries = shortlist.map(|suspect| shortlister.entry(suspect)).collect_vec();
        let mut title = |&index: &usize| match entries.get(index) {
            Some(entry) => entry.title(),
            None => shortlister.entry(&suspects[index]).title(),
        };
        let explanations =
            case.ranking.diagnoses.iter().take(EXPLANATIONS).map(|diagnosis| Candidate {
                components: diagnosis.suspects.iter().map(&mut title).collect(),
                probability: diagnosis.probability,
            });
        let explanations = explanations.collect();
        Self {
            method: case.method,
            runs: case.runs,
            total,
            top,
            suspected: suspected.clone().map(|suspect| suspect.components.len()).sum(),
            tied: suspected
                .take_while(|suspect| suspect.rank == 1)
                .map(|suspect| suspect.components.len())
                .sum(),
            is_mostly_unexplained: 2 * case.ranking.unrelated_runs.len() > total.failed
                && entries.first().is_some_and(|first| first.total() < 0.2),
            explanations,
            entries,
            sources: shortlister.sources,
            overview: Overview::new(case),
        }
    }
}

impl View for LocateView {
    fn document(&self) -> Document {
        let digest = &self.digest;
        let sections = [
            sections::suspects(digest),
            sections::diagnoses(&digest.explanations),
            sections::unrelated(&self.unrelated_failures, digest.runs),
            sections::source(digest),
            digest.overview.section(digest.method),
        ];
        sections.into_iter().flatten().fold(answer::answer(digest), Document::section)
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
