//! A campaign of measurements, of a command that takes next to no time itself.

use criterion::{Criterion, criterion_group, criterion_main};
use etiology_collect::measure::{Campaign, Program};
use etiology_repair::{Auto, Domain, Problem, Session, Space};
use etiology_table::Roles;

const COMMAND: &str = r#"echo "{\"wait\": $((9000 / ETIOLOGY_POOL + ETIOLOGY_BATCH))}""#;

fn measure(criterion: &mut Criterion) {
    let space = Space::new(["pool", "batch"].map(|name| (name, Domain::integers(1, 100)))).unwrap();
    let problem = Problem::new(space, Roles::new().minimize("wait"));
    for budget in [10, 100] {
        criterion.bench_function(&format!("measure/{budget} runs"), |bencher| {
            bencher.iter(|| {
                let session = Session::new(problem.clone(), Auto::new(0)).unwrap();
                let program = Program::new(COMMAND, session.evidence()).unwrap();
                Campaign::new(program, budget).run(session, |_| {}).unwrap()
            })
        });
    }
}

criterion_group! { name = benches; config = etiology_benches::brief(); targets = measure }
criterion_main!(benches);
