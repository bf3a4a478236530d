//! Reading one sparse spectrum from each coverage format.

use std::fs;
use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use etiology_formats::coverage;
use serde_json::json;

const TESTS: usize = 500;
const LINES: usize = 5_000;

/// Each test runs one block of 25 lines in 20.
fn runs(test: usize, line: usize) -> bool {
    (line / 25 * 7 + test).is_multiple_of(20)
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn of_lines_run(test: usize, text: impl Fn(usize) -> String) -> String {
    (0..LINES).filter(|&line| runs(test, line)).map(text).collect()
}

fn coverage_py() -> String {
    let contexts = (0..LINES).map(|line| {
        let tests = (0..TESTS).filter(|&test| runs(test, line));
        ((line + 1).to_string(), tests.map(|t| format!("tests/test_a.py::t{t}|run")).collect())
    });
    let contexts: serde_json::Map<_, _> = contexts.collect();
    json!({"meta": {"format": 3}, "files": {"a.py": {"contexts": contexts}}}).to_string()
}

fn lcov() -> String {
    each(TESTS, |test| {
        let data = of_lines_run(test, |line| format!("DA:{},1\n", line + 1));
        format!("TN:t{test}\nSF:a.py\n{data}end_of_record\n")
    })
}

fn tcm() -> String {
    let tests = each(TESTS, |test| format!("t{test} PASSED\n"));
    let units = each(LINES, |line| format!("a.py:{line}\n"));
    let rows = each(TESTS, |test| of_lines_run(test, |line| format!("{line} 1 ")) + "\n");
    format!("#tests\n{tests}\n#uuts\n{units}\n#matrix\n{rows}")
}

fn mhs2() -> String {
    let row = |test| each(LINES, |line| format!("{} ", u8::from(runs(test, line)))) + ".\n";
    format!("{LINES} {TESTS}\n{}", each(TESTS, row))
}

fn read(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("read coverage");
    let cases = each(TESTS, |test| format!("<testcase classname='tests.test_a' name='t{test}'/>"));
    let files =
        [("a.json", coverage_py()), ("a.info", lcov()), ("a.tcm", tcm()), ("a.mhs2", mhs2())];
    for (name, text) in files {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("junit.xml"), format!("<testsuite>{cases}</testsuite>"))
            .unwrap();
        fs::write(folder.path().join(name), &text).unwrap();
        let inputs = [folder.path().to_owned()];
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(name, |b| b.iter(|| coverage::read(black_box(&inputs), &[]).unwrap()));
    }
    group.finish();
}

criterion_group! { name = benches; config = etiology_benches::brief(); targets = read }
criterion_main!(benches);
