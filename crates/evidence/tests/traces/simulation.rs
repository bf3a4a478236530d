//! Random systems of services, and their traces with and without faults.

use etiology_evidence::traces::{Kind, Span, Spans, Value, Window};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

const MILLISECOND: f64 = 1e6;
const ENDPOINTS: usize = 3;

/// What goes wrong in a service.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    /// All of its own work takes five times as long.
    Slow,
    /// One request in ten pauses for 300 ms.
    Pauses,
    /// Calls to it lose 40 ms on the way.
    Delay,
    /// Three requests in ten fail, and so do their callers.
    Errors,
    /// Calls to it fail, and it writes no spans.
    Down,
    /// It returns without its last step, and reports nothing.
    EarlyReturn,
    /// Its callers give up after its answer, and report nothing.
    WrongAnswer,
    /// Requests fail when its queue is long, and only their first span says so.
    HiddenErrors,
    /// It runs its query eight times.
    Loop,
}

struct Operation {
    median: f64,
    /// Callee, its operation, and the chance that it is called.
    calls: Vec<(usize, usize, f64)>,
    parallel: bool,
}

/// A span that owns its text.
#[derive(Clone, Debug)]
pub(crate) struct Recorded {
    pub(crate) trace: u64,
    pub(crate) id: u64,
    pub(crate) parent: u64,
    pub(crate) service: usize,
    pub(crate) operation: String,
    pub(crate) start: i64,
    pub(crate) duration: i64,
    pub(crate) kind: Kind,
    pub(crate) error: bool,
    pub(crate) queue: Option<f64>,
    pub(crate) host: Option<usize>,
}

/// Service 0 takes all requests, and each service calls only later ones.
pub(crate) struct System {
    pub(crate) random: Xoshiro256PlusPlus,
    services: Vec<Vec<Operation>>,
    skews: Vec<i64>,
    /// This period's harmless change in each service's speed.
    drifts: Vec<f64>,
    faults: Vec<(usize, Fault)>,
    spans: Vec<Recorded>,
    hidden_error: bool,
}

pub(crate) fn name(service: usize) -> String {
    format!("service-{service}")
}

impl System {
    pub(crate) fn new(count: usize, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut operation = |_| Operation {
            median: MILLISECOND * random.random_range(2.0..12.0),
            calls: Vec::new(),
            parallel: random.random_bool(0.2),
        };
        let mut services: Vec<Vec<_>> = (0..count)
            .map(|s| (0..if s == 0 { ENDPOINTS } else { 1 }).map(&mut operation).collect())
            .collect();
        for callee in 1..count {
            for _ in 0..random.random_range(1..=2) {
                let caller = &mut services[random.random_range(0..callee)];
                let index = random.random_range(0..caller.len());
                let chance = if random.random_bool(0.25) { 0.6 } else { 1.0 };
                caller[index].calls.push((callee, 0, chance));
            }
        }
        let skews = (0..count).map(|_| random.random_range(-5_000_000..5_000_000)).collect();
        let (drifts, faults, spans) = Default::default();
        Self { random, services, skews, drifts, faults, spans, hidden_error: false }
    }

    fn noise(&mut self, spread: f64) -> f64 {
        (spread * self.random.sample::<f64, _>(StandardNormal)).exp()
    }

    /// A period's traces, one a second from `first`. Each period has its own mix of requests.
    pub(crate) fn record(
        &mut self,
        first: u64,
        traces: u64,
        faults: &[(usize, Fault)],
    ) -> Vec<Recorded> {
        self.faults = faults.to_vec();
        self.drifts = (0..self.services.len()).map(|_| self.noise(0.07)).collect();
        let favourite = self.random.random_range(0..ENDPOINTS);
        for trace in first..first + traces {
            let any = self.random.random_range(0..ENDPOINTS);
            let endpoint = if self.random.random_bool(0.3) { favourite } else { any };
            let root = self.spans.len();
            self.hidden_error = false;
            self.serve(trace, 0, (0, endpoint), (trace as i64 + 1) * 1_000_000_000);
            self.spans[root].error |= self.hidden_error;
        }
        std::mem::take(&mut self.spans)
    }

    fn has(&mut self, service: usize, fault: Fault, chance: f64) -> bool {
        self.faults.contains(&(service, fault)) && self.random.random_bool(chance)
    }

    fn open(
        &mut self,
        trace: u64,
        parent: u64,
        service: usize,
        what: (&str, Kind),
        now: i64,
    ) -> usize {
        self.spans.push(Recorded {
            trace,
            id: self.spans.len() as u64 + 1,
            parent,
            service,
            operation: what.0.to_owned(),
            start: now + self.skews[service],
            duration: 0,
            kind: what.1,
            error: false,
            queue: None,
            host: None,
        });
        self.spans.len() - 1
    }

    fn work(&mut self, service: usize, median: f64) -> i64 {
        let factor = if self.has(service, Fault::Slow, 1.0) { 5.0 } else { 1.0 };
        let stray = if self.random.random_bool(0.01) { 8.0 } else { 1.0 };
        (median * factor * stray * self.drifts[service] * self.noise(0.3)) as i64
    }

    /// Returns when the request ended, and whether it failed.
    fn serve(
        &mut self,
        trace: u64,
        parent: u64,
        (service, index): (usize, usize),
        start: i64,
    ) -> (i64, bool) {
        let span =
            self.open(trace, parent, service, (&format!("GET /op{index}"), Kind::Server), start);
        let (id, queue) = (self.spans[span].id, self.random.random_range(0.0..100.0));
        self.spans[span].queue = Some(queue);
        self.hidden_error |= queue > 70.0 && self.has(service, Fault::HiddenErrors, 1.0);
        let Operation { median, ref calls, parallel } = self.services[service][index];
        let calls = calls.clone();
        let mut now = start + self.work(service, median);
        now += if self.has(service, Fault::Pauses, 0.1) { 300 * MILLISECOND as i64 } else { 0 };
        let (fork, mut gave_up) = (now, false);
        let mut error = self.has(service, Fault::Errors, 0.3) || self.random.random_bool(0.002);
        for (callee, operation, chance) in calls {
            if !error && !gave_up && self.random.random_bool(chance) {
                let start = if parallel { fork } else { now };
                let (end, failed) = self.call(trace, id, service, (callee, operation), start);
                (now, error) = (now.max(end), failed);
                gave_up = self.has(callee, Fault::WrongAnswer, 0.6);
            }
        }
        if !(error || gave_up || self.has(service, Fault::EarlyReturn, 0.6)) {
            for _ in 0..if self.has(service, Fault::Loop, 1.0) { 8 } else { 1 } {
                let query = self.open(trace, id, service, ("SELECT", Kind::Client), now);
                self.spans[query].duration = self.work(service, MILLISECOND);
                now += self.spans[query].duration;
            }
        }
        (self.spans[span].duration, self.spans[span].error) = (now - start, error);
        (now, error)
    }

    fn call(
        &mut self,
        trace: u64,
        parent: u64,
        caller: usize,
        to: (usize, usize),
        start: i64,
    ) -> (i64, bool) {
        let span = self.open(trace, parent, caller, ("GET", Kind::Client), start);
        self.spans[span].host = Some(to.0);
        let delay = if self.has(to.0, Fault::Delay, 1.0) { 40.0 } else { 0.0 };
        let travel = (MILLISECOND * (delay + self.noise(0.3)) / 2.0) as i64;
        let (end, error) = if self.has(to.0, Fault::Down, 1.0) {
            (start + travel, true)
        } else {
            self.serve(trace, self.spans[span].id, to, start + travel)
        };
        (self.spans[span].duration, self.spans[span].error) = (end + travel - start, error);
        (end + travel, error)
    }
}

pub(crate) fn push(spans: &mut Spans, window: Window, recorded: &[Recorded]) {
    for span in recorded {
        let [trace, id, parent] = [span.trace, span.id, span.parent].map(|id| format!("{id:x}"));
        let process = spans.process(&name(span.service), &[]).unwrap();
        let queue = span.queue.map(|queue| ("queue", Value::Number(queue)));
        let host = span.host.map(name);
        let host = host.as_deref().map(|host| ("server.address", Value::Category(host)));
        let attribute = queue.or(host);
        let plain = Span::new(&trace, &id, process, &span.operation, span.start, span.duration);
        let (kind, error, attributes) = (span.kind, span.error, attribute.as_slice());
        spans
            .push(window, &Span { parent: Some(&parent), kind, error, attributes, ..plain })
            .unwrap();
    }
}
