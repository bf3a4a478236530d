//! Which services, and which operations in them, are at fault in a period of traces.

use etiology_evidence::traces::{Analysis, Call, Service};
use itertools::Itertools;
use serde::Serialize;

use super::sections;
use super::view::Candidate;
use crate::picture::{Edge, Graph, Node};
use crate::wording::{count, percent};
use crate::{Cell, Document, Section, Table, View};

/// The map shows this many of the most suspect services.
const MAPPED: usize = 60;
/// This many services have their findings listed.
const DETAILED: usize = 3;
/// A service is named as the culprit from this probability.
const NOTABLE: f64 = 0.2;

/// The result of analysing traces.
#[derive(Debug, Serialize)]
pub struct ServicesView<'a> {
    method: &'static str,
    failing: usize,
    passing: usize,
    baseline_traces: usize,
    components: &'a [Service],
    diagnoses: Vec<Candidate>,
    calls: Vec<NamedCall<'a>>,
    example_trace: Option<&'a str>,
    warnings: &'a [String],
    #[serde(skip)]
    analysis: &'a Analysis,
    #[serde(skip)]
    top: Option<usize>,
}

#[derive(Debug, Serialize)]
struct NamedCall<'a> {
    from: &'a str,
    to: &'a str,
    count: usize,
    errors: usize,
    slow: bool,
}

impl<'a> ServicesView<'a> {
    /// Lists the first `top` services, or all of them.
    pub fn new(analysis: &'a Analysis, top: Option<usize>) -> Self {
        let services = &analysis.services;
        let name = |service: usize| &*services[service].name;
        let diagnoses = analysis.diagnoses.iter().map(|diagnosis| Candidate {
            components: diagnosis
                .services
                .iter()
                .map(|&service| name(service).to_owned())
                .collect(),
            probability: diagnosis.probability,
        });
        let calls = analysis.calls.iter().map(|&Call { from, to, count, errors, slow, .. }| {
            NamedCall { from: name(from), to: name(to), count, errors, slow }
        });
        Self {
            method: "bayes",
            failing: analysis.failing,
            passing: analysis.traces - analysis.failing,
            baseline_traces: analysis.baseline_traces,
            components: &services[..top.unwrap_or(usize::MAX).min(services.len())],
            diagnoses: diagnoses.collect(),
            calls: calls.collect(),
            example_trace: analysis.example_trace.as_deref(),
            warnings: &analysis.warnings,
            analysis,
            top,
        }
    }

    /// The services listed, each with its probability.
    pub fn scores(&self) -> impl Iterator<Item = (&str, f64)> {
        self.components.iter().map(|service| (&*service.name, service.probability))
    }

    fn answer(&self) -> Document {
        let services = &self.analysis.services;
        let traces = count(self.analysis.traces, "trace");
        let is_as_before = self.analysis.is_unchanged
            || self.baseline_traces > 0
                && services.iter().all(|one| one.findings.is_empty() && one.probability < 0.5);
        if self.failing > 0 && is_as_before {
            let why = format!(
                "With {} of the {traces} failing, no service differs from the baseline by more than drift.",
                self.failing
            );
            let next = "Check that the baseline is from a healthy period. To see where the errors start, leave it out.";
            return Document::new("locate", "No service stands out.")
                .fact("Why", why)
                .fact("Next", next);
        }
        let Some(first) =
            services.first().filter(|first| self.failing > 0 || first.probability >= NOTABLE)
        else {
            let next = match self.baseline_traces {
                0 => "To find what is slow, give --baseline, --split-at or --latency-limit.",
                _ => "Check that the traces are from the bad period, or record more of them.",
            };
            return Document::new("locate", "No service stands out.")
                .fact("Why", format!("None of the {traces} fails."))
                .fact("Next", next);
        };
        let tied = services
            .iter()
            .take_while(|service| service.rank == 1)
            .map(|service| &service.name)
            .collect_vec();
        let headline = match tied.len() {
            1 => format!("The likeliest culprit is {}.", first.name),
            _ => format!("The traces cannot tell {} apart.", crate::wording::list(&tied, 3)),
        };
        let rival = services
            .get(tied.len())
            .map(|next| format!("; the next, {}, has {}", next.name, percent(next.probability)));
        let subject = if tied.len() > 1 { "each" } else { "it" };
        let coverage =
            || format!("It is in {} of the {} failing traces.", first.failing, self.failing);
        let operation = first
            .operations
            .first()
            .map_or_else(|| first.name.clone(), |one| format!("{} in {}", one.name, first.name));
        let next = match self.example_trace {
            Some(trace) => format!("Open trace {trace}, and look at {operation}."),
            None => format!("Look at {operation}."),
        };
        Document::new("locate", headline)
            .fact(
                "How sure",
                format!(
                    "{} that {subject} is at fault{}.",
                    percent(first.probability),
                    rival.unwrap_or_default()
                ),
            )
            .fact("Why", first.findings.first().map_or_else(coverage, |finding| sentence(finding)))
            .fact("Next", next)
    }

    fn suspects(&self) -> Section {
        let table = Table::new()
            .number("rank")
            .name("service")
            .share("chance")
            .number("fail")
            .number("pass");
        let mut table = table
            .top(self.top.unwrap_or(5))
            .omitting(self.analysis.services.len() - self.components.len());
        for service in self.components {
            let Service { rank, name, probability, failing, passing, .. } = service;
            table.push([
                (*rank).into(),
                name.clone().into(),
                Cell::Share(*probability),
                (*failing).into(),
                (*passing).into(),
            ]);
        }
        Section::new("Suspects")
            .legend(
                "Fail and pass count the failing and the passing traces that go through a service.",
            )
            .table(table)
    }

    fn details(&self) -> impl Iterator<Item = Section> {
        let services = self.components.iter().take(DETAILED).enumerate();
        services.filter(|(_, service)| !service.findings.is_empty()).map(|(place, service)| {
            let mut section = Section::new(format!("In {}", service.name));
            let mut table = Table::new().name("operation").share("chance").text("evidence").top(3);
            for operation in service.operations.iter().filter(|one| one.finding.is_some()) {
                let finding = operation.finding.clone().unwrap_or_default();
                table.push([
                    operation.name.clone().into(),
                    Cell::Share(operation.probability),
                    finding.into(),
                ]);
            }
            if service.operations.iter().any(|one| one.finding.is_some()) {
                section = section.table(table);
            }
            let is_listed = |finding: &&String| {
                service.operations.iter().any(|one| one.finding.as_ref() == Some(finding))
            };
            section = service
                .findings
                .iter()
                .filter(|finding| !is_listed(finding))
                .map(|finding| sentence(finding))
                .take(3)
                .fold(section, Section::text);
            if place == 0 { section } else { section.page_only() }
        })
    }

    fn map(&self) -> Option<Section> {
        self.analysis.calls.first()?;
        let nodes = self.analysis.services.iter().take(MAPPED).map(|service| Node {
            label: service.name.clone(),
            tip: format!("{} likely to be at fault", percent(service.probability)),
            shade: service.probability,
            ..Node::default()
        });
        let edges = self.analysis.calls.iter().map(|call| Edge {
            label: [
                (call.errors > 0).then(|| count(call.errors, "error")),
                call.slow.then(|| "slow".to_owned()),
            ]
            .into_iter()
            .flatten()
            .join(", "),
            tip: count(call.count, "call"),
            highlighted: call.slow || call.errors > 0,
            ..Edge::arrow(call.from, call.to)
        });
        let mut caption = "Arrows run from caller to callee, and stand out where calls fail or spend longer between the two services. The stronger a service's shade, the more suspect it is.".to_owned();
        if self.analysis.services.len() > MAPPED {
            caption += &format!(" Only the {MAPPED} most suspect services are drawn.");
        }
        let picture = Graph { nodes: nodes.collect(), edges: edges.collect() }.draw();
        Some(Section::new("Service map").page_only().picture(picture, caption))
    }
}

fn sentence(finding: &str) -> String {
    // A finding may start with a name, which must keep its case.
    finding
        .strip_prefix("the ")
        .map_or_else(|| format!("{finding}."), |rest| format!("The {rest}."))
}

impl View for ServicesView<'_> {
    fn document(&self) -> Document {
        let sections = [self.suspects()].into_iter().chain(self.map()).chain(self.details());
        sections.chain(sections::diagnoses(&self.diagnoses)).fold(self.answer(), Document::section)
    }

    fn warnings(&self) -> &[String] {
        self.warnings
    }
}
