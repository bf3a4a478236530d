//! The handle that a program keeps, and its options.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use etiology_spectra::Outcome;

use crate::fields::FieldFilter;
use crate::{Recording, SpectrumLayer, Transaction};

/// Keeps the latest transactions that its [`layer`](Self::layer) has seen. Clones share them.
#[derive(Clone)]
pub struct Recorder(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) options: RecorderBuilder,
    pub(crate) started: Instant,
    /// One entry for each name of a span in the program.
    invocations: Mutex<HashMap<&'static str, u64>>,
    recording: Mutex<Recording>,
}

/// The options of a [`Recorder`].
///
/// ```
/// use std::time::Duration;
/// use tracing_subscriber::prelude::*;
///
/// let recorder = etiology_tracing::Recorder::builder()
///     .fails_when(|request| request.has_error() || request.duration() > Duration::from_millis(1))
///     .build();
/// tracing::subscriber::with_default(tracing_subscriber::registry().with(recorder.layer()), || {
///     tracing::info_span!("request").in_scope(|| std::thread::sleep(Duration::from_millis(2)));
/// });
/// assert!(recorder.take().spectrum().outcomes()[0].is_fail());
/// ```
#[must_use]
pub struct RecorderBuilder {
    capacity: usize,
    pub(crate) max_spans: usize,
    fails: Box<dyn Fn(&Transaction) -> bool + Send + Sync>,
    pub(crate) fields: Option<Box<FieldFilter>>,
}

impl RecorderBuilder {
    /// Sets how many activations are kept, 200,000 by default. The oldest transactions make room.
    pub fn capacity(self, activations: usize) -> Self {
        Self { capacity: activations, ..self }
    }

    /// Sets how many spans one transaction may have, 10,000 by default. A larger one is left out whole,
    /// since a part of it could lack the span that made it fail.
    pub fn max_spans(self, spans: usize) -> Self {
        Self { max_spans: spans, ..self }
    }

    /// Sets the rule for a failure, in place of [`Transaction::has_error`].
    pub fn fails_when(self, rule: impl Fn(&Transaction) -> bool + Send + Sync + 'static) -> Self {
        Self { fails: Box::new(rule), ..self }
    }

    /// Chooses the fields to record by name. By default that is all of them, except texts whose name
    /// suggests a secret, such as `password`, `token` or `api_key`.
    pub fn fields(self, keep: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        Self { fields: Some(Box::new(keep)), ..self }
    }

    /// The recorder. A state's `age` counts from now.
    pub fn build(self) -> Recorder {
        let (invocations, recording) = Default::default();
        Recorder(Arc::new(Shared {
            options: self,
            started: Instant::now(),
            invocations,
            recording,
        }))
    }
}

impl Recorder {
    /// A recorder with the default options.
    pub fn new() -> Self {
        Self::builder().build()
    }

    /// The default options, to change.
    pub fn builder() -> RecorderBuilder {
        RecorderBuilder {
            capacity: 200_000,
            max_spans: 10_000,
            fails: Box::new(Transaction::has_error),
            fields: None,
        }
    }

    /// The layer that feeds this recorder. A subscriber can have one such layer.
    pub fn layer(&self) -> SpectrumLayer {
        SpectrumLayer(self.clone())
    }

    /// The transactions that are held now.
    pub fn snapshot(&self) -> Recording {
        lock(&self.0.recording).clone()
    }

    /// Removes and returns the transactions that are held now. Counts of invocations and age go on.
    pub fn take(&self) -> Recording {
        lock(&self.0.recording).take()
    }
}

impl Default for Recorder {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Recorder").field(&self.0.options).finish()
    }
}

impl fmt::Debug for RecorderBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut options = f.debug_struct("RecorderBuilder");
        options
            .field("capacity", &self.capacity)
            .field("max_spans", &self.max_spans)
            .finish_non_exhaustive()
    }
}

impl Shared {
    /// Counts an activation, and returns how many there were before it.
    pub(crate) fn invoke(&self, component: &'static str) -> u64 {
        let mut counts = lock(&self.invocations);
        let count = counts.entry(component).or_default();
        std::mem::replace(count, *count + 1)
    }

    /// Keeps a transaction, or counts one that had too many spans.
    pub(crate) fn finish(&self, transaction: Option<Transaction>) {
        let Some(transaction) = transaction else {
            return lock(&self.recording).count_oversized();
        };
        // The user's rule runs outside the lock, so that it may use the recorder.
        let outcome = Outcome::from_failed((self.options.fails)(&transaction));
        let transaction = Arc::new(transaction);
        lock(&self.recording).push(outcome, transaction, self.options.capacity);
    }
}

/// A panic in the program must not stop the recording of it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
