//! LLVM's coverage mapping, as its two sections, and a raw profile.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [covmap, covfun, profile] = etiology_fuzz::parts(data);
    etiology_collect::suite::fuzz::llvm(covmap, covfun, profile);
});
