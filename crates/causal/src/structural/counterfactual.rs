use super::Estimate;

/// What each variable would have been, as draws from a posterior. The k-th draws of all variables
/// belong together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counterfactual {
    variables: Vec<(String, Vec<f64>)>,
}

impl Counterfactual {
    /// Draws by variable, such as a simulator's. A text is drawn as its level's index.
    pub fn new(variables: Vec<(String, Vec<f64>)>) -> Self {
        Self { variables }
    }

    /// A variable's draws, if the model has it.
    pub fn draws(&self, name: &str) -> Option<&[f64]> {
        self.variables.iter().find(|(own, _)| own == name).map(|(_, draws)| draws.as_slice())
    }

    /// A variable's median and 90% interval, if the model has it.
    pub fn estimate(&self, name: &str) -> Option<Estimate> {
        Estimate::from_draws(self.draws(name)?)
    }
}
