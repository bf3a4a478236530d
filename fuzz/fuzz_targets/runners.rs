//! What the pytest plugin logs, and what Rust's test harness prints. No runner is started.

#![no_main]

use etiology_collect::suite::fuzz;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [events, log] = etiology_fuzz::files(["events", "logs/1"], data);
    fuzz::pytest(&events, log.parent().unwrap());
    fuzz::libtest(&String::from_utf8_lossy(data));
});
