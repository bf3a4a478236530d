//! Finds why a system misbehaves: the faulty component, or the options that made it slow.
