//! A measuring campaign's journal, and a measured command's output. No command is run.

#![no_main]

use etiology_collect::measure::{Journal, Program, fuzz_output};
use etiology_repair::{Auto, Domain, Problem, Session, Space};
use etiology_table::Roles;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    fuzz_output(&String::from_utf8_lossy(data));
    let space = Space::new([("size", Domain::choices([1, 2, 4]))]).unwrap();
    let fault = space.configuration([("size", 1.into())]).unwrap();
    let problem = Problem::new(space.clone(), Roles::new().minimize("wait")).fault(fault);
    let program =
        Program::new("true", Session::new(problem, Auto::new(0)).unwrap().evidence()).unwrap();
    let path = etiology_fuzz::file("journal", data);
    let runs = || Journal::open(&path, &program, &space).map(|journal| journal.resumed());
    match runs() {
        Ok(count) => assert_eq!(runs().unwrap(), count),
        Err(_) => assert_eq!(std::fs::read(&path).unwrap(), data, "a refused file was changed"),
    }
});
