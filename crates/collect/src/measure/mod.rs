//! Measures configurations of a real program for a repair.
//!
//! A [`Program`] is a shell command that runs one configuration. A [`Campaign`] runs it as a
//! session asks, with warm-ups, repeats and checks for drift, and keeps a [`Journal`].
//!
//! ```
//! use etiology_collect::measure::{Campaign, Program};
//! use etiology_repair::{Auto, Domain, Problem, Session, Space};
//! use etiology_table::Roles;
//!
//! let space = Space::new([("pool.size", Domain::choices([1, 2, 4]))])?;
//! let fault = space.configuration([("pool.size", 1.into())])?;
//! let problem = Problem::new(space, Roles::new().minimize("wait")).fault(fault);
//! let session = Session::new(problem, Auto::new(0))?;
//!
//! let command = r#"echo "{\"wait\": $((8 / ETIOLOGY_POOL_SIZE))}""#;
//! let program = Program::new(command, session.evidence())?;
//! let (mut session, _summary) = Campaign::new(program, 10).run(session, |_| {})?;
//! assert_eq!(session.diagnose()?.repair.configuration.number("pool.size"), Some(4.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod campaign;
mod drift;
mod error;
mod journal;
mod launcher;
mod program;
mod protocol;
mod space;

pub use campaign::{Campaign, Progress, Summary};
pub use drift::Drift;
pub use error::Error;
pub use journal::Journal;
pub use launcher::launch;
pub use program::Program;
pub use space::read_space;

#[cfg(fuzzing)]
#[doc(hidden)]
pub fn fuzz_output(stdout: &str) {
    drop(protocol::parse(stdout));
}
