//! Goodness models of arbitrary feedback.

#![no_main]

use etiology_bayes_rank::{GoodnessModel, GoodnessParams, Smoothing};
use etiology_fuzz::{assert_probability, number, show};
use etiology_spectra::{Feedback, Value};
use libfuzzer_sys::arbitrary::{Result, Unstructured};

fn state(
    input: &mut Unstructured<'_>,
    variables: usize,
) -> Result<Vec<(&'static str, Value<'static>)>> {
    let value = |name| {
        Ok(match name {
            "zone" => (name, *input.choose(&["a".into(), "b".into(), "c".into(), Value::Missing])?),
            _ => (name, Value::Number(number(input)?)),
        })
    };
    ["age", "zone", "load"].into_iter().take(variables).map(value).collect()
}

fn run(input: &mut Unstructured<'_>) -> Result<()> {
    let smoothing = *input.choose(&[Smoothing::Auto, Smoothing::Silverman])?;
    let variables = input.int_in_range(1..=3)?;
    let queries = [state(input, variables)?, state(input, variables)?];
    let mut feedback = Feedback::new();
    while !input.is_empty() && feedback.len() < 80 {
        drop(feedback.push(state(input, variables)?, *input.choose(&[0.0, 1.0, 0.3, 1e-300])?));
    }
    show(&(smoothing, &queries, &feedback));
    if let Ok(model) =
        GoodnessModel::fit_with(&feedback, &GoodnessParams::new().with_smoothing(smoothing))
    {
        let estimates = queries.iter().map(|query| model.estimate(query));
        for estimate in estimates.chain(model.estimates(feedback.states())) {
            [estimate.goodness, estimate.low, estimate.high]
                .into_iter()
                .for_each(assert_probability);
            assert!(estimate.low <= estimate.high, "{estimate:?}");
        }
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let _ = run(&mut Unstructured::new(data));
});
