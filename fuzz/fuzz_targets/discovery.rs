//! Every method and test of causal discovery on arbitrary tables.

#![no_main]

use etiology_causal::{Discovery, Knowledge, Method, Test};
use etiology_fuzz::{numbers, show};
use etiology_table::{Column, Roles, Table};
use libfuzzer_sys::arbitrary::{Result, Unstructured};

const METHODS: [Method; 5] =
    [Method::BossFci, Method::Boss, Method::Fci, Method::Notears, Method::Cadet];
const TESTS: [Test; 4] = [Test::Auto, Test::FisherZ, Test::GSquared, Test::FisherExact];

fn run(input: &mut Unstructured<'_>) -> Result<()> {
    let discovery = Discovery::new(*input.choose(&METHODS)?).test(*input.choose(&TESTS)?);
    let discovery =
        discovery.raw_scale(input.arbitrary()?).resamples(Some(input.int_in_range(0..=2)?));
    let (rows, with_roles): (usize, bool) = (input.int_in_range(0..=40)?, input.arbitrary()?);
    let mut columns = Vec::<Column>::new();
    for name in ["a", "b", "c", "d", "e", "f"].into_iter().take(input.int_in_range(1..=6)?) {
        let (parents, categorical): (u8, bool) = input.arbitrary()?;
        let mut values = numbers(input, rows)?;
        // Independent noise alone would leave the rules of orientation idle.
        for (_, parent) in columns.iter().enumerate().filter(|(index, _)| parents >> index & 1 == 1)
        {
            values.iter_mut().zip(parent.values()).for_each(|(value, cause)| *value += cause);
        }
        let level = |value: &f64| (!value.is_nan()).then(|| ["x", "y", "z"][*value as usize % 3]);
        columns.push(match categorical {
            true => Column::categorical(name, values.iter().map(level)),
            false => Column::numeric(name, values),
        });
    }
    show(&(&discovery, with_roles, &columns));
    let Ok(table) = Table::new(columns) else { return Ok(()) };
    let roles = if with_roles { Roles::new().options(["a"]) } else { Roles::new() };
    let Ok(knowledge) = Knowledge::from_roles(&table, &roles) else { return Ok(()) };
    if let Ok(found) = discovery.run(&table, &knowledge) {
        let variables = table.columns().len();
        assert!(found.graph().edges().count() <= variables * (variables - 1) / 2);
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let _ = run(&mut Unstructured::new(data));
});
