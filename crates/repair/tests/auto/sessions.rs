//! Asking, telling, batches and budgets.

use std::ops::ControlFlow;

use etiology_repair::{Auto, Problem, Recorded, Session, Space, Stop};
use etiology_table::Table;
use itertools::Itertools;

use crate::server::*;

fn session() -> Session {
    Session::new(problem(), Auto::new(1)).unwrap()
}

#[test]
fn the_fault_is_asked_for_first_and_nothing_twice_before_it_is_told() {
    let mut session = session();
    let first = session.ask(12).unwrap();
    assert_eq!(first[0], fault());
    first[..10].iter().for_each(|asked| session.tell(asked, measure(asked)).unwrap());
    let all = [first, session.ask(5).unwrap(), session.ask(5).unwrap()].concat();
    assert_eq!(all.iter().map(ToString::to_string).unique().count(), 22);
}

#[test]
fn batches_find_the_same_repair() {
    let diagnosis = session().budget(48).batch(4).run(&mut measure).unwrap();
    assert_eq!(changed(&diagnosis), ["cache", "index"]);
}

#[test]
fn the_budget_counts_every_repeat_and_warm_up() {
    let mut session = session().budget(20).repeats(3).batch(2);
    session.spend(1);
    let diagnosis = session.run(&mut measure).unwrap();
    assert_eq!((diagnosis.history.len(), diagnosis.stop), (19, Some(Stop::Budget)));
    assert!(diagnosis.history[..3].iter().all(|run| run.configuration == fault()));
}

#[test]
fn an_interrupted_session_resumes_from_its_told_runs() {
    let stop =
        |runs: usize| if runs < 15 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let early =
        session().budget(40).run_observed(&mut measure, |e| stop(e.history().len())).unwrap();
    assert_eq!((early.history.len(), early.stop), (15, Some(Stop::Interrupted)));

    let mut resumed = session().budget(40);
    for run in &early.history {
        resumed.tell(&run.configuration, measure(&run.configuration)).unwrap();
    }
    assert_eq!(resumed.diagnose().unwrap().causes, early.causes);
    let diagnosis = resumed.run(&mut measure).unwrap();
    assert_eq!((diagnosis.history.len(), changed(&diagnosis)), (40, vec!["cache", "index"]));
}

#[test]
fn a_recorded_table_is_searched_only_at_its_rows() {
    let table = samples(300, 5, ["latency"], |c| [latency(c)]);
    let least = table.column("latency").unwrap().distinct()[0];
    let space = Space::listed(&Table::new(table.columns()[..8].to_vec()).unwrap()).unwrap();
    let mut system = Recorded::new(table, &space).unwrap();
    let problem = Problem::new(space, roles()).fault(fault());
    let diagnosis =
        Session::new(problem, Auto::new(1)).unwrap().budget(30).run(&mut system).unwrap();
    assert!(diagnosis.history.iter().all(|run| run.objectives.is_ok()));
    assert!(diagnosis.repair.objectives[0].value <= 1.05 * least);
}
