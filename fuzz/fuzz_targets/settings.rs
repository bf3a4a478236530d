//! The TOML files of column roles and of configuration spaces.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let path = etiology_fuzz::file("settings.toml", data);
    drop(etiology_formats::roles::read(&path));
    drop(etiology_collect::measure::read_space(&path));
});
