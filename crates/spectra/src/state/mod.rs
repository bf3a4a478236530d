//! Spectra that record the state a component was in each time it ran.
//!
//! A [`StateSpectrum`] knows the outcome of whole transactions, and is what gets diagnosed. A
//! [`FeedbackSpectrum`] knows the outcome of single activations, and is what goodness is learned
//! from. Both keep one table of [`States`] for each component, and both merge associatively.

mod error;
mod feedback;
mod repeats;
mod spectrum;
mod states;
#[cfg(feature = "serde")]
mod stored;

pub use error::StateError;
pub use feedback::{Feedback, FeedbackSpectrum};
pub use spectrum::{Activations, StateSpectrum};
pub use states::{Categories, Column, States, Value};

/// Values by name, in the order in which the names were first seen.
type ByName<T> = indexmap::IndexMap<String, T, foldhash::fast::RandomState>;

/// Changes the entry for `name`. A new entry is kept only if the change succeeds.
fn update<T: Default>(
    entries: &mut ByName<T>,
    name: &str,
    change: impl FnOnce(&mut T) -> Result<(), StateError>,
) -> Result<(), StateError> {
    if let Some(entry) = entries.get_mut(name) {
        return change(entry);
    }
    let mut entry = T::default();
    change(&mut entry)?;
    entries.insert(name.to_owned(), entry);
    Ok(())
}
