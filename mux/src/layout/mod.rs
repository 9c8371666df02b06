//! Split trees.
