//! The analysis of arbitrary spans: any parents, times, kinds and attributes.

#![no_main]

use std::time::Duration;

use etiology_evidence::traces::{Kind, Options, Span, Spans, Value, Window};
use etiology_fuzz::{assert_probability, number, show};
use libfuzzer_sys::arbitrary::{Result, Unstructured};

const NAMES: [&str; 8] = ["0", "1", "2", "3", "4", "5", "6", "7"];
const KINDS: [Kind; 4] = [Kind::Unspecified, Kind::Server, Kind::Client, Kind::Consumer];

fn run(input: &mut Unstructured<'_>) -> Result<()> {
    let mut options = Options::new().sampling(*input.choose(&[1.0, 0.5, 1e-9])?, 1.0);
    if input.arbitrary()? {
        options = options.latency_limit(Duration::from_nanos(input.arbitrary::<u16>()?.into()));
    }
    let mut spans = Spans::new();
    while !input.is_empty() {
        let window = *input.choose(&[Window::Incident, Window::Baseline])?;
        let (first, copies) = (input.int_in_range(0..=3)? * 20, input.int_in_range(1..=20)?);
        let process = spans.process(input.choose(&NAMES)?, &[]).unwrap();
        let [start, duration] = [number(input)?, number(input)?].map(|time| (time * 64.0) as i64);
        let attribute = match input.int_in_range(0..=3)? {
            0 => ("peer.service", Value::Category(input.choose(&NAMES)?)),
            1 => ("server.address", Value::Category(input.choose(&NAMES)?)),
            _ => ("size", Value::Number(number(input)?)),
        };
        let span = Span {
            parent: Some(input.choose(&NAMES)?),
            kind: *input.choose(&KINDS)?,
            error: input.arbitrary()?,
            attributes: &[attribute],
            ..Span::new(
                "",
                input.choose(&NAMES)?,
                process,
                input.choose(&NAMES[..2])?,
                start,
                duration,
            )
        };
        show(&(window, first, copies, span));
        for trace in first..first + copies {
            spans.push(window, &Span { trace: &trace.to_string(), ..span }).unwrap();
        }
    }
    let Ok(analysis) = spans.analyse(&options) else { return Ok(()) };
    for service in &analysis.services {
        assert_probability(service.probability);
        service.operations.iter().for_each(|operation| assert_probability(operation.probability));
    }
    assert_probability(analysis.diagnoses.iter().map(|diagnosis| diagnosis.probability).sum());
    assert_eq!(analysis.hit_spectrum().unwrap().failing_runs().count(), analysis.failing);
    Ok(())
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let _ = run(&mut Unstructured::new(data));
});
