//! Follows spans from their creation to their close.
//!
//! Spans are tied to their transaction by their parents and not by threads, and a parent closes only
//! after its children, so the root's close ends the transaction on whichever thread it happens.

use std::sync::{Arc, Mutex};

use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::registry::{LookupSpan, SpanRef};

use crate::fields::{Reader, reports_error};
use crate::recorder::lock;
use crate::{Activation, Recorder, Transaction};

/// The layer that [`Recorder::layer`] returns.
#[derive(Debug)]
pub struct SpectrumLayer(pub(crate) Recorder);

/// A transaction's closed spans, or `None` once there are too many.
type Closed = Arc<Mutex<Option<Vec<Activation>>>>;

/// What an open span carries.
struct Open {
    activation: Activation,
    closed: Closed,
    is_root: bool,
}

fn change<'a, S: LookupSpan<'a>>(
    span: Option<SpanRef<'a, S>>,
    change: impl FnOnce(&mut Activation),
) {
    if let Some(span) = span
        && let Some(open) = span.extensions_mut().get_mut::<Open>()
    {
        change(&mut open.activation);
    }
}

impl SpectrumLayer {
    fn reader(&self) -> Reader<'_> {
        Reader::new(self.0.0.options.fields.as_deref())
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for SpectrumLayer {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let Some(span) = context.span(id) else { return };
        let mut reader = self.reader();
        attributes.record(&mut reader);
        let shared = &self.0.0;
        let activation = Activation {
            component: span.name(),
            invocations: shared.invoke(span.name()),
            age: shared.started.elapsed(),
            fields: reader.fields,
            has_error: false,
            encloses_error: false,
        };
        let inherited = span
            .parent()
            .and_then(|parent| Some(parent.extensions().get::<Open>()?.closed.clone()));
        let is_root = inherited.is_none();
        let closed = inherited.unwrap_or_else(|| Arc::new(Mutex::new(Some(Vec::new()))));
        span.extensions_mut().replace(Open { activation, closed, is_root });
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, S>) {
        // Formatting a value runs the program's code, which may trace, so no lock is held yet.
        let mut reader = self.reader();
        values.record(&mut reader);
        change(context.span(id), |activation| activation.record(reader.fields));
    }

    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        if *event.metadata().level() == Level::ERROR {
            change(context.event_span(event), |activation| activation.has_error = true);
        }
    }

    fn on_exit(&self, id: &Id, context: Context<'_, S>) {
        if std::thread::panicking() {
            change(context.span(id), |activation| activation.has_error = true);
        }
    }

    fn on_close(&self, id: Id, context: Context<'_, S>) {
        let Some(span) = context.span(&id) else { return };
        let Some(Open { mut activation, closed, is_root }) = span.extensions_mut().remove() else {
            return;
        };
        let mut fields = activation.fields.iter();
        activation.has_error |= fields
            .any(|(name, value)| value.as_ref().is_some_and(|value| reports_error(name, value)));
        if activation.has_error || activation.encloses_error {
            change(span.parent(), |parent| parent.encloses_error = true);
        }

        let (shared, began) = (&self.0.0, activation.age);
        let mut closed = lock(&closed);
        match &mut *closed {
            Some(activations) if activations.len() < shared.options.max_spans => {
                activations.push(activation)
            }
            _ => *closed = None,
        }
        if is_root {
            let duration = shared.started.elapsed().saturating_sub(began);
            shared.finish(closed.take().map(|activations| Transaction { activations, duration }));
        }
    }
}
