//! Typed columns of measurements and their roles: option, event, objective.
