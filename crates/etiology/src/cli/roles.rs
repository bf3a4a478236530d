//! Flags that say what a table's columns are.

use std::path::PathBuf;

use etiology_table::Roles;
use itertools::Itertools;

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Column roles")]
pub(crate) struct RoleArgs {
    /// Settings that you choose; the columns left are events
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    options: Vec<String>,
    /// Things observed during a run; the columns left are options
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    events: Vec<String>,
    /// Columns to leave out
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    ignore: Vec<String>,
    /// An objective that should be low
    #[arg(long, value_name = "COLUMN")]
    minimize: Vec<String>,
    /// An objective that should be high
    #[arg(long, value_name = "COLUMN")]
    maximize: Vec<String>,
    /// FROM does not directly cause TO
    #[arg(long, num_args = 2, value_names = ["FROM", "TO"])]
    forbid: Vec<String>,
    /// FROM directly causes TO
    #[arg(long, num_args = 2, value_names = ["FROM", "TO"])]
    require: Vec<String>,
    /// All of the above, tiers and ordered levels, as a TOML file
    #[arg(long = "roles", value_name = "FILE")]
    roles_file: Option<PathBuf>,
}

impl RoleArgs {
    /// The file's roles, and the flags' added to them.
    pub(crate) fn roles(&self) -> anyhow::Result<Roles> {
        let file = self.roles_file.as_deref().map(etiology_formats::roles::read).transpose()?;
        // pandas's index column has no name and is never read, so naming it is harmless.
        let named =
            |names: &[String]| names.iter().filter(|n| !n.is_empty()).cloned().collect_vec();
        let mut roles = (file.unwrap_or_default())
            .options(named(&self.options))
            .events(named(&self.events))
            .ignore(named(&self.ignore));
        roles = self.minimize.iter().fold(roles, Roles::minimize);
        roles = self.maximize.iter().fold(roles, Roles::maximize);
        roles.forbid.extend(self.forbid.iter().cloned().tuples::<(_, _)>());
        roles.require.extend(self.require.iter().cloned().tuples::<(_, _)>());
        Ok(roles)
    }
}
