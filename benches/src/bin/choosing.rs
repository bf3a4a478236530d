//! Prints the mean seconds that `auto` takes to choose one of 25 measurements on a recorded space.
//!
//! ```text
//! choosing SPACE.csv SAMPLES.csv CANDIDATES.csv OBJECTIVE min|max
//! ```

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::bail;
use etiology_formats::{Hints, table};
use etiology_repair::{Auto, Problem, Recorded, Session, Space, System};
use etiology_table::Roles;
use itertools::Itertools;

fn main() -> anyhow::Result<()> {
    let Some((recorded, samples, candidates, objective, way)) =
        std::env::args().skip(1).collect_tuple()
    else {
        bail!("usage: choosing SPACE.csv SAMPLES.csv CANDIDATES.csv OBJECTIVE min|max");
    };
    let read = |path: &str| table::read(Path::new(path), &Roles::new(), &Hints::default());
    let space = Space::listed(&read(&candidates)?)?;
    let mut system = Recorded::new(read(&recorded)?, &space)?;
    let roles = if way == "min" {
        Roles::new().minimize(objective)
    } else {
        Roles::new().maximize(objective)
    };
    let problem = Problem::new(space, roles).samples(read(&samples)?).fault_row(0);

    let mut session = Session::new(problem, Auto::new(0))?.budget(25);
    let mut choosing = Duration::ZERO;
    loop {
        let start = Instant::now();
        let Some(asked) = session.ask(1)?.pop() else { break };
        choosing += start.elapsed();
        session.tell(&asked, system.measure(&asked))?;
    }
    println!("{}", choosing.as_secs_f64() / session.spent() as f64);
    Ok(())
}
