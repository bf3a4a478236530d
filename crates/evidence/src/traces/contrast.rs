//! What sets the requests that show a symptom apart from those that do not: a service that they
//! reach, or the state that they find it in.

use std::collections::BTreeMap;

use etiology_numeric::ln_add_exp;
use etiology_spectra::Value;
use itertools::Itertools;

use super::bayes_factor::Rate;
use super::forest::Forest;
use super::sites::{ADDRESSES, Target};
use super::wording::duration;

/// How many requests of each kind, and how many spans in all, are looked at.
const REQUESTS: usize = 2000;
const SPANS: usize = 200_000;
/// A log Bayes factor above this is not chance.
pub(super) const DECISIVE: f64 = 7.0;

/// Something that a request's spans in one service may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Trait {
    Reached,
    Operation(usize),
    Label(u32),
    Number(u32),
    SelfTime,
}

/// The requests that have a trait, each with its highest value.
#[derive(Default)]
struct Holders<'a> {
    name: &'a str,
    requests: Vec<(usize, f64)>,
}

/// How well one service's traits tell the two kinds of request apart.
#[derive(Clone, Debug)]
pub(super) struct Lead {
    pub(super) target: Target,
    /// The log Bayes factor against the symptom striking at random.
    pub(super) ln_factor: f64,
    /// The share of affected requests that reach the service.
    pub(super) coverage: f64,
    /// The best trait in words, if it is decisive.
    pub(super) condition: Option<String>,
    /// The requests that have the best trait.
    holders: Vec<usize>,
}

/// A sample of requests: the top node of each, and whether it shows the symptom.
pub(super) struct Contrast<'a> {
    forest: &'a Forest,
    requests: Vec<(usize, bool)>,
}

impl<'a> Contrast<'a> {
    /// `affected` is in ascending order.
    pub(super) fn new(
        forest: &'a Forest,
        all: impl Iterator<Item = usize>,
        affected: &[usize],
    ) -> Self {
        let others = all.filter(|node| affected.binary_search(node).is_err()).collect_vec();
        let sample = |nodes: &[usize], shows: bool| {
            let spans: usize =
                nodes.iter().map(|&node| forest.subtree(node).len().min(SPANS)).sum();
            let step = nodes.len().div_ceil(REQUESTS).max(spans.div_ceil(SPANS)).max(1);
            nodes.iter().step_by(step).map(|&node| (node, shows)).collect_vec()
        };
        Self { forest, requests: [sample(affected, true), sample(&others, false)].concat() }
    }

    /// Leaves only the requests that a lead does not account for.
    pub(super) fn set_aside(&mut self, lead: &Lead) {
        let mut index = 0..;
        self.requests
            .retain(|_| index.next().is_some_and(|i| lead.holders.binary_search(&i).is_err()));
    }

    /// A lead for each service that affected requests reach.
    pub(super) fn leads(&self) -> Vec<Lead> {
        let affected = self.requests.iter().filter(|request| request.1).count();
        let all = Rate::new(affected, self.requests.len());
        let by_service = self.traits().into_iter().chunk_by(|((service, _), _)| *service);
        let lead = |(service, traits): (usize, _)| {
            let traits = Iterator::map(traits, |((_, kind), holders)| (kind, holders));
            self.lead(service, &traits.collect_vec(), all)
        };
        by_service.into_iter().filter_map(lead).collect()
    }

    fn traits(&self) -> BTreeMap<(usize, Trait), Holders<'a>> {
        let forest = self.forest;
        let mut traits = BTreeMap::<_, Holders>::new();
        for (request, &(top, _)) in self.requests.iter().enumerate() {
            for node in forest.subtree(top).take(SPANS) {
                let service = forest.service_of(node);
                let mut note = |kind: Trait, name: &'a str, value: f64| {
                    let holders = traits.entry((service, kind)).or_default();
                    holders.name = name;
                    match holders.requests.last_mut() {
                        Some((last, highest)) if *last == request => *highest = highest.max(value),
                        _ => holders.requests.push((request, value)),
                    }
                };
                if node == top || forest.is_entry(node) {
                    note(Trait::Reached, "", 0.0);
                    note(Trait::Operation(forest.nodes[node].operation as usize), "", 0.0);
                }
                // The service that shows the symptom may be slow because of it.
                if service != forest.service_of(top) {
                    note(Trait::SelfTime, "self time", forest.self_time(node));
                }
                for attribute in forest.state(node).filter(|a| !ADDRESSES.contains(&a.key)) {
                    match attribute.value {
                        Value::Number(n) => {
                            note(Trait::Number(attribute.key_code), attribute.key, n)
                        }
                        _ => note(Trait::Label(attribute.code), attribute.key, 0.0),
                    }
                }
            }
        }
        traits
    }

    fn rate(&self, holders: &[(usize, f64)]) -> Rate {
        let affected = holders.iter().filter(|&&(request, _)| self.requests[request].1);
        Rate::new(affected.count(), holders.len())
    }

    fn lead(&self, service: usize, traits: &[(Trait, Holders)], all: Rate) -> Option<Lead> {
        let coverage = self.rate(&traits.first()?.1.requests).events / all.events.max(1.0);
        let fit = |with: Rate| {
            let rest = Rate { events: all.events - with.events, trials: all.trials - with.trials };
            // The second rate is a second parameter, at Schwarz's price.
            with.ln_ratio_above(rest) - 0.5 * all.trials.ln()
        };
        let splits = traits.iter().map(|(kind, holders)| {
            let (ln_fit, requests, words) = self.best_split(*kind, holders, fit);
            let rivals = if *kind == Trait::Reached { 1 } else { traits.len() };
            (ln_fit - (rivals as f64).ln(), words, requests)
        });
        let (ln_fit, words, holders) =
            splits.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)))?;
        let operations = traits.iter().filter_map(|(kind, holders)| match kind {
            Trait::Operation(operation) => Some((*operation, self.rate(&holders.requests).events)),
            _ => None,
        });
        let operation = operations.max_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0);
        (coverage > 0.0).then(|| Lead {
            target: Target { service, operation },
            ln_factor: ln_add_exp(0.0, ln_fit),
            coverage,
            condition: words.filter(|_| ln_fit > DECISIVE),
            holders,
        })
    }

    /// The fit of a trait, the requests that have it, and its words. A number is cut where it
    /// fits best.
    fn best_split(
        &self,
        kind: Trait,
        holders: &Holders,
        fit: impl Fn(Rate) -> f64,
    ) -> (f64, Vec<usize>, Option<String>) {
        let requests = |part: &[(usize, f64)]| part.iter().map(|held| held.0).sorted().collect();
        let whole = |words| (fit(self.rate(&holders.requests)), requests(&holders.requests), words);
        let signs: &[f64] = match kind {
            Trait::Reached | Trait::Operation(_) => return whole(None),
            Trait::Label(code) => {
                return whole(match self.forest.attributes.get(code).map(|label| label.value) {
                    Some(Value::Category(label)) => Some(format!("{} is {label}", holders.name)),
                    _ => None,
                });
            }
            Trait::Number(_) => &[1.0, -1.0],
            Trait::SelfTime => &[1.0],
        };
        let mut best = (f64::NEG_INFINITY, Vec::new(), None);
        for &sign in signs {
            let mut sorted = holders.requests.clone();
            sorted.sort_by(|a, b| (sign * b.1).total_cmp(&(sign * a.1)));
            let mut with = Rate::default();
            let cuts = sorted.chunk_by(|a, b| a.1 == b.1).map(|equal| {
                equal.iter().for_each(|held| with.add(self.requests[held.0].1, 1.0));
                (fit(with), with.trials as usize)
            });
            let cuts = cuts.collect_vec();
            let Some(&(ln_fit, count)) = cuts.iter().max_by(|a, b| a.0.total_cmp(&b.0)) else {
                continue;
            };
            let ln_fit = ln_fit - (cuts.len() as f64).ln();
            if ln_fit > best.0 {
                let cut = sorted[count - 1].1;
                let cut = if kind == Trait::SelfTime { duration(cut) } else { significant(cut) };
                let side = if sign > 0.0 { "more" } else { "less" };
                let words = format!("{} is {cut} or {side}", holders.name);
                best = (ln_fit, requests(&sorted[..count]), Some(words));
            }
        }
        best
    }
}

/// A number to the three digits that are stored of it.
fn significant(number: f64) -> String {
    format!("{number:.2e}").parse().unwrap_or(number).to_string()
}
