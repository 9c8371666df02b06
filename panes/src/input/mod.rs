//! Keys, mouse reports and pastes.
