//! An empty crate.
