//! The default method on generated systems, whose causes and best repairs are known.

mod awkward;
mod repairs;
mod server;
mod sessions;
