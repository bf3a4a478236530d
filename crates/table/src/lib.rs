//! Typed columns of measurements, and their roles: option, event, objective.
//!
//! ```
//! use etiology_table::{Column, Direction, Role, Roles, Table};
//!
//! let table = Table::new(vec![
//!     Column::categorical("journal", [Some("wal"), Some("delete")]),
//!     Column::numeric("syncs", vec![12.0, 4000.0]),
//!     Column::numeric("seconds", vec![0.2, 3.1]),
//! ])?;
//! let roles = Roles::new().options(["journal"]).minimize("seconds");
//! assert_eq!(
//!     roles.assign(&table)?,
//!     [Role::Option, Role::Event, Role::Objective(Direction::Minimize)],
//! );
//! # Ok::<(), etiology_table::Error>(())
//! ```

mod column;
mod error;
mod names;
mod roles;
mod table;
mod value;

pub use column::{Column, Kind};
pub use error::Error;
#[doc(hidden)]
pub use names::{fold, nearest, position_of};
pub use roles::{Direction, Role, Roles};
pub use table::Table;
pub use value::Value;
