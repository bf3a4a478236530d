use std::path::Path;

use etiology_formats::Error;
use etiology_formats::space::{self, SpaceFile, Values};
use etiology_repair::{Configuration, Domain, Range, Space};

/// Reads a space file, as `etiology repair --space` takes it: the space, and the fault if it gives one.
pub fn read_space(path: &Path) -> Result<(Space, Option<Configuration>), Error> {
    build(space::read(path)?).map_err(|error| Error::malformed(path, error))
}

fn build(file: SpaceFile) -> Result<(Space, Option<Configuration>), etiology_repair::Error> {
    let domain = |values| match values {
        Values::Choices(values) => Domain::Choices(values),
        Values::Ordered(values) => Domain::Ordered(values),
        Values::Range { min, max, step, log } => {
            Domain::Range(Range { low: min, high: max, step, log })
        }
    };
    let mut space = Space::new(file.options.into_iter().map(|(name, v)| (name, domain(v))))?;
    for rule in &file.forbid {
        space = space.forbid(rule.iter().map(|(name, values)| (name.as_str(), values.clone())))?;
    }
    let fault = file.fault.map(|fault| {
        space.configuration(fault.iter().map(|(name, value)| (name.as_str(), value.clone())))
    });
    Ok((space, fault.transpose()?))
}
