//! CSV as a table of measurements.

#![no_main]

use etiology_formats::{Hints, table};
use etiology_fuzz::file;
use etiology_table::Roles;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(read) = table::read(&file("table.csv", data), &Roles::new(), &Hints::default()) {
        assert!(read.columns().iter().all(|column| column.values().len() == read.rows()));
        table::write(&read, &mut Vec::new()).unwrap();
    }
});
