//! Removes the sampling noise between components whose places in the evidence mirror each other.
//!
//! Colour refinement finds them: columns start with a colour for their own evidence, each failing run
//! takes on the colours of its columns and each column those of its runs, until no colour splits.

use foldhash::{HashMap, HashSet};

use crate::columns::{Column, Columns, mix};

/// Differences further away than this many runs are lost in the noise anyway.
const MAX_ROUNDS: usize = 8;

/// Gives the members of like-coloured columns the mean of their `blame`.
pub(super) fn equalise(blame: &mut [f64], table: &Columns) {
    let suspects = table.columns.iter().enumerate().filter(|(_, column)| !column.rows.is_empty());
    let (indices, columns): (Vec<usize>, Vec<&Column>) = suspects.unzip();
    let colours = colours(&columns, table.runs.len());
    let mut totals: HashMap<u64, (f64, f64)> = HashMap::default();
    for ((&index, column), &colour) in indices.iter().zip(&columns).zip(&colours) {
        let total = totals.entry(colour).or_default();
        *total = (total.0 + blame[index], total.1 + column.members.len() as f64);
    }
    for ((&index, column), colour) in indices.iter().zip(&columns).zip(&colours) {
        let (all_blame, members) = totals[colour];
        blame[index] = all_blame / members * column.members.len() as f64;
    }
}

fn colours(columns: &[&Column], rows: usize) -> Vec<u64> {
    let mut colours: Vec<u64> = columns.iter().map(|column| own_colour(column)).collect();
    let mut distinct = 0;
    for _ in 0..MAX_ROUNDS {
        let mut row_colours = vec![0_u64; rows];
        for (column, &colour) in columns.iter().zip(&colours) {
            for (row, goodness) in links(column) {
                let each = mix(colour, goodness).wrapping_mul(column.members.len() as u64);
                row_colours[row] = row_colours[row].wrapping_add(each);
            }
        }
        for (column, colour) in columns.iter().zip(&mut colours) {
            let around = links(column).map(|(row, goodness)| mix(row_colours[row], goodness));
            *colour = mix(*colour, around.fold(0, u64::wrapping_add));
        }
        let before = std::mem::replace(&mut distinct, colours.iter().collect::<HashSet<_>>().len());
        if distinct == before || distinct == colours.len() {
            break;
        }
    }
    colours
}

fn own_colour(column: &Column) -> u64 {
    let model = column.profile.iter().filter(|profile| profile.is_modelled);
    let passing = model.flat_map(|profile| &profile.passing).map(|run| run.ln_goodness.to_bits());
    passing.fold(mix(column.tally.passed as u64, column.prior.to_bits()), mix)
}

/// The column's rows, each with the bits of its goodness there.
fn links(column: &Column) -> impl Iterator<Item = (usize, u64)> {
    let failing = column.profile.as_ref().map_or(&[][..], |profile| &profile.failing);
    let goodness = failing.iter().map(|run| run.ln_goodness.to_bits()).chain(std::iter::repeat(0));
    column.rows.iter().map(|&row| row as usize).zip(goodness)
}
