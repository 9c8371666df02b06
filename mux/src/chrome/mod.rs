//! Everything on screen that is not a pane.
