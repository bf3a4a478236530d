//! Samples that record a failed run. Such a run is often the quickest, and must not be the repair.

use etiology_table::{Column, Direction, Kind, Roles, Table, fold};
use itertools::Itertools;

const STATUSES: [&str; 3] = ["status", "outcome", "result"];
const SUCCESSES: [&str; 7] = ["ok", "pass", "passed", "success", "succeeded", "done", "completed"];
const EXIT_CODES: [&str; 4] = ["exit_code", "exitcode", "exit_status", "returncode"];
/// Parts of the names of quantities that no finished run has at zero.
const TIMES: [&str; 9] =
    ["time", "runtime", "latency", "duration", "elapsed", "seconds", "sec", "s", "ms"];

/// The column that says how each run ended, unless it was given a role; and whether each failed.
pub(crate) fn status<'t>(samples: &'t Table, roles: &Roles) -> Option<(&'t Column, Vec<bool>)> {
    let objectives = roles.objectives.iter().map(|(name, _)| name);
    let named = roles.options.iter().chain(&roles.events).chain(&roles.ignore).chain(objectives);
    let named = named.map(|name| fold(name)).collect_vec();
    samples.columns().iter().find_map(|column| {
        let name = Some(fold(column.name())).filter(|name| !named.contains(name))?;
        let is_success = |level: &String| SUCCESSES.contains(&&*fold(level));
        let successes = column.levels().iter().map(is_success).collect_vec();
        let is_code = EXIT_CODES.contains(&&*name) && column.kind() == Kind::Numeric;
        let failed = |&value: &f64| match is_code {
            _ if value.is_nan() => false,
            true => value != 0.0,
            false => !successes[value as usize],
        };
        (is_code || STATUSES.contains(&&*name) && successes.contains(&true))
            .then(|| (column, column.values().iter().map(failed).collect()))
    })
}

/// The rows that failed, ascending: by their status, or by a stand-in for an objective.
pub(crate) fn failed_rows(samples: &Table, roles: &Roles) -> Vec<usize> {
    let by_status = status(samples, roles).into_iter().flat_map(|(_, failed)| failed);
    let mut by_status = by_status.positions(|failed| failed).collect_vec();
    if are_merely_slow(&by_status, samples, roles) {
        by_status.clear();
    }
    let lowered = roles.objectives.iter().filter(|(_, to)| *to == Direction::Minimize);
    let by_value = lowered.filter_map(|(name, _)| samples.column(name).ok()).flat_map(stand_ins);
    by_status.into_iter().chain(by_value).sorted().dedup().collect()
}

/// Whether the `failed` rows are all worse than most others in some objective. Their status is then
/// a verdict on what they measured, and the fault is among them.
fn are_merely_slow(failed: &[usize], samples: &Table, roles: &Roles) -> bool {
    roles.objectives.iter().any(|(name, direction)| {
        let Ok(column) = samples.column(name) else { return false };
        let cost = |row: usize| direction.sign() * column.values()[row];
        let others = (0..samples.rows()).filter(|row| failed.binary_search(row).is_err());
        let others = others.map(cost).filter(|cost| !cost.is_nan()).sorted_by(f64::total_cmp);
        let usual = others.as_slice().get(others.len() / 2);
        usual.is_some_and(|usual| failed.iter().all(|&row| cost(row) > *usual))
    })
}

/// The few rows with −1, or a time of 0, where all the others are positive and well clear of it.
fn stand_ins(column: &Column) -> Vec<usize> {
    let name = fold(column.name());
    let is_time = name.split(|c: char| !c.is_alphabetic()).any(|word| TIMES.contains(&word));
    let is_stand_in = |value: &f64| *value == -1.0 || is_time && *value == 0.0;
    let rows = column.values().iter().positions(is_stand_in).collect_vec();
    if rows.is_empty() {
        return rows;
    }
    let real = column.values().iter().filter(|value| !(value.is_nan() || is_stand_in(value)));
    let real = real.copied().sorted_by(f64::total_cmp).collect_vec();
    // Zero is clear if it is farther below the least value than the lowest tenth reach above it.
    let is_clear = real.len() >= (4 * rows.len()).max(8) && 2.0 * real[0] > real[real.len() / 10];
    if is_clear && real[0] > 0.0 { rows } else { Vec::new() }
}
