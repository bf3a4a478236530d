//! The traces as spectra, for the methods that work on those.

use etiology_spectra::{
    FeedbackSpectrum, HitSpectrum, Outcome, SpectrumError, StateError, StateSpectrum, Value,
};
use foldhash::HashSet;
use itertools::Itertools;

use super::forest::Forest;
use super::selection::{Selection, Side};
use super::{Analysis, Window};

/// The traces behind an analysis.
#[derive(Debug)]
pub(super) struct Transactions {
    pub(super) forest: Forest,
    pub(super) selection: Selection,
    /// Whether each trace fails.
    pub(super) failed: Vec<bool>,
    /// Whether each node is where its trace went wrong.
    pub(super) blamed: Vec<bool>,
}

impl Forest {
    /// The services that a trace runs in or calls, with repeats.
    pub(super) fn services_in(&self, trace: usize) -> impl Iterator<Item = usize> {
        let sites = self.traces[trace].nodes.clone().map(|node| self.site_of(node));
        let ends = sites.flat_map(|site| [Some(site.service), site.callee.map(|to| to.service)]);
        ends.flatten().dedup()
    }
}

impl Transactions {
    /// The diagnosed traces, and then those of the baseline that pass.
    fn runs(&self) -> impl Iterator<Item = usize> {
        let baseline =
            self.selection.roles.iter().positions(|role| role.window == Some(Window::Baseline));
        self.selection.incident().chain(baseline.filter(|&trace| !self.failed[trace]))
    }
}

/// Gives spans as activations. An attribute that is text in any span of a service is a label in all.
struct Activations<'a> {
    forest: &'a Forest,
    /// Services, each with the code of a key.
    labelled: HashSet<(usize, u32)>,
    decimals: Vec<Option<(f64, String)>>,
}

impl<'a> Activations<'a> {
    fn new(forest: &'a Forest) -> Self {
        let labelled = (0..forest.nodes.len()).flat_map(|node| {
            let labels = forest.state(node).filter(|one| matches!(one.value, Value::Category(_)));
            labels.map(move |one| (forest.site_of(node).service, one.key_code))
        });
        Self { forest, labelled: labelled.collect(), decimals: forest.attributes.decimals() }
    }

    /// A span's service and state. Of two attributes with one key, the first counts.
    fn of(&self, node: usize) -> (&str, impl Iterator<Item = (&str, Value<'_>)>) {
        let forest = self.forest;
        let operation = &forest.operations[forest.nodes[node].operation as usize];
        let state = [
            ("operation", Value::Category(&operation.name)),
            ("self_time", Value::Number(forest.self_time(node) / 1e9)),
        ];
        let attributes = forest.state(node).map(move |attribute| {
            let is_label = self.labelled.contains(&(operation.service, attribute.key_code));
            let value = match &self.decimals[attribute.code as usize] {
                Some((_, text)) if is_label => Value::Category(text),
                Some((number, _)) => Value::Number(*number),
                None => attribute.value,
            };
            (attribute.key, value)
        });
        let state = state.into_iter().chain(attributes).unique_by(|&(key, _)| key);
        (&forest.services[operation.service], state)
    }
}

impl Analysis {
    /// The diagnosed traces and the baseline's passing ones, by the services that they touch, in the
    /// order of `services`.
    ///
    /// # Errors
    /// If the spectrum is past its limits.
    pub fn hit_spectrum(&self) -> Result<HitSpectrum, SpectrumError> {
        let Transactions { forest, failed, .. } = &self.transactions;
        let mut spectrum = HitSpectrum::new();
        for service in &self.services {
            spectrum.add_component(&service.name)?;
        }
        let columns =
            forest.services.iter().map(|name| spectrum.component_index(name)).collect_vec();
        for trace in self.transactions.runs() {
            let hits = forest.services_in(trace).filter_map(|service| columns[service]).collect();
            spectrum.add_run(forest.trace_id(trace), Outcome::from_failed(failed[trace]), hits)?;
        }
        Ok(spectrum)
    }

    /// The same traces with each span as an activation of its service. The state is
    /// `operation`, `self_time` in seconds, and the attributes. One that a service has as both
    /// numbers and text is labels.
    ///
    /// # Errors
    /// If a service has more state variables than the limit.
    pub fn state_spectrum(&self) -> Result<StateSpectrum, StateError> {
        let Transactions { forest, failed, .. } = &self.transactions;
        let (mut spectrum, activations) = (StateSpectrum::new(), Activations::new(forest));
        for trace in self.transactions.runs() {
            let outcome = Outcome::from_failed(failed[trace]);
            let transaction = spectrum.add_transaction(forest.trace_id(trace), outcome)?;
            for node in forest.traces[trace].nodes.clone() {
                let (service, state) = activations.of(node);
                spectrum.add_activation(transaction, service, state)?;
            }
        }
        Ok(spectrum)
    }

    /// Feedback on each service, in the state of [`Self::state_spectrum`]. The spans of healthy
    /// traces pass; those where an error starts, or that show a finding, fail.
    ///
    /// # Errors
    /// If a service has more state variables than the limit.
    pub fn feedback(&self) -> Result<FeedbackSpectrum, StateError> {
        let Transactions { forest, selection, failed, blamed } = &self.transactions;
        let (mut feedback, activations) = (FeedbackSpectrum::new(), Activations::new(forest));
        for (node, &blamed) in blamed.iter().enumerate() {
            let role = selection.role(forest, node);
            let healthy = role.window == Some(Window::Baseline)
                || role.side == Some(Side::Healthy) && !failed[forest.trace_of(node)];
            if healthy || blamed && role.window.is_some() {
                let (service, state) = activations.of(node);
                feedback.push(service, state, f64::from(u8::from(blamed)))?;
            }
        }
        Ok(feedback)
    }
}
