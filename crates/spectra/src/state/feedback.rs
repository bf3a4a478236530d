//! Activations whose own outcome is known (NFGE, definition 9).

use std::ops::Range;

use super::{ByName, StateError, StateSpectrum, States, Value, update};

/// One component's past outcomes, each with the state that the component was in.
///
/// An outcome is a share of blame: 0 for a pass, 1 for a failure, and in between for an activation
/// that is one of several which may have failed a transaction.
///
/// ```
/// use etiology_spectra::Feedback;
///
/// let mut feedback = Feedback::new();
/// feedback.extend_pass([5.0, 7.0, 15.0, 20.0, 40.0])?;
/// feedback.extend_fail([40.0, 44.0, 60.0])?;
/// assert_eq!((feedback.passes(), feedback.failures()), (5.0, 3.0));
/// # Ok::<(), etiology_spectra::StateError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Feedback {
    states: States,
    blame: Vec<f64>,
}

impl Feedback {
    /// The name of the variable that [`extend_pass`](Self::extend_pass) and
    /// [`extend_fail`](Self::extend_fail) fill.
    pub const VARIABLE: &str = "state";

    /// Feedback with no observations.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds passes of a component whose state is one number.
    pub fn extend_pass(&mut self, states: impl IntoIterator<Item = f64>) -> Result<(), StateError> {
        self.extend(states, 0.0)
    }

    /// Adds failures of a component whose state is one number.
    pub fn extend_fail(&mut self, states: impl IntoIterator<Item = f64>) -> Result<(), StateError> {
        self.extend(states, 1.0)
    }

    fn extend(
        &mut self,
        states: impl IntoIterator<Item = f64>,
        blame: f64,
    ) -> Result<(), StateError> {
        let mut more = Self::new();
        for state in states {
            more.push([(Self::VARIABLE, state.into())], blame)?;
        }
        self.merge(&more)
    }

    /// Adds one observation with its share of blame.
    pub fn push<'a>(
        &mut self,
        state: impl IntoIterator<Item = (&'a str, Value<'a>)>,
        blame: f64,
    ) -> Result<(), StateError> {
        if !(0.0..=1.0).contains(&blame) {
            return Err(StateError::Blame { blame });
        }
        self.states.push(state)?;
        self.blame.push(blame);
        Ok(())
    }

    /// The number of observations.
    pub fn len(&self) -> usize {
        self.blame.len()
    }

    /// Whether there are no observations.
    pub fn is_empty(&self) -> bool {
        self.blame.is_empty()
    }

    /// Each observation's state.
    pub fn states(&self) -> &States {
        &self.states
    }

    /// Each observation's share of blame.
    pub fn blame(&self) -> &[f64] {
        &self.blame
    }

    /// How many observations passed, counting shares.
    pub fn passes(&self) -> f64 {
        self.blame.iter().fold(0.0, |sum, blame| sum + (1.0 - blame))
    }

    /// How many observations failed, counting shares.
    pub fn failures(&self) -> f64 {
        self.blame.iter().fold(0.0, |sum, blame| sum + blame)
    }

    /// Appends the observations of `other`, matching variables by name.
    pub fn merge(&mut self, other: &Self) -> Result<(), StateError> {
        self.states.append(&other.states)?;
        self.blame.extend(&other.blame);
        Ok(())
    }
}

/// The [`Feedback`] of many components, by name.
///
/// ```
/// use etiology_spectra::FeedbackSpectrum;
///
/// let mut spectrum = FeedbackSpectrum::new();
/// spectrum.push("cache", [("invocations", 17.0.into())], 0.0)?;
/// spectrum.merge(&spectrum.clone())?;
/// assert_eq!(spectrum.feedback("cache").unwrap().passes(), 2.0);
/// # Ok::<(), etiology_spectra::StateError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FeedbackSpectrum {
    components: ByName<Feedback>,
}

impl FeedbackSpectrum {
    /// A spectrum with no components.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one observation of `component`, as [`Feedback::push`] does.
    pub fn push<'a>(
        &mut self,
        component: &str,
        state: impl IntoIterator<Item = (&'a str, Value<'a>)>,
        blame: f64,
    ) -> Result<(), StateError> {
        update(&mut self.components, component, |feedback| feedback.push(state, blame))
    }

    /// Appends observations of `component`.
    pub fn extend(&mut self, component: &str, feedback: &Feedback) -> Result<(), StateError> {
        update(&mut self.components, component, |ours| ours.merge(feedback))
    }

    /// Each component's name and feedback, in the order in which they were first seen.
    pub fn components(&self) -> impl ExactSizeIterator<Item = (&str, &Feedback)> {
        self.components.iter().map(|(name, feedback)| (name.as_str(), feedback))
    }

    /// One component's feedback.
    pub fn feedback(&self, component: &str) -> Option<&Feedback> {
        self.components.get(component)
    }

    /// Takes some of a component's observations out, and the component with its last one.
    pub fn remove(&mut self, component: &str, rows: Range<usize>) -> Result<(), StateError> {
        let Some(ours) = self.components.get_mut(component) else { return Ok(()) };
        let mut rest = Feedback::new();
        for row in (0..ours.len()).filter(|row| !rows.contains(row)) {
            rest.push(ours.states.row(row), ours.blame[row])?;
        }
        *ours = rest;
        self.components.retain(|name, feedback| name != component || !feedback.is_empty());
        Ok(())
    }

    /// Turns the numbers of `component` into labels wherever `spectrum` has labels, and returns
    /// whether that changed anything.
    pub fn label_like(&mut self, component: &str, spectrum: &StateSpectrum) -> bool {
        let both = self.components.get_mut(component).zip(spectrum.activations(component));
        both.is_some_and(|(ours, theirs)| ours.states.label_like(theirs.states()))
    }

    /// Appends the observations of `other`, matching components and variables by name.
    pub fn merge(&mut self, other: &Self) -> Result<(), StateError> {
        for (name, theirs) in other.components() {
            self.feedback(name).map_or(Ok(()), |ours| ours.states.check_append(&theirs.states))?;
        }
        other.components().try_for_each(|(name, theirs)| self.extend(name, theirs))
    }
}
