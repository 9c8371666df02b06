//! Keys and mouse events, reduced to what dialogs tell apart.

use ratatui::layout::Position;
use tau_panes::input::{Key, KeyCode, Modifiers, MouseButton, MouseEvent, MouseKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    Text(char),
    Ctrl(char),
    Alt(char),
    Enter,
    Cancel,
    Tab,
    BackTab,
    Backspace,
    WordBackspace,
    Delete,
    Left,
    Right,
    WordLeft,
    WordRight,
    Up,
    Down,
    Home,
    End,
    PageUp,
    PageDown,
    /// A key that no dialog has a use for.
    Nothing,
}

impl Stroke {
    pub fn of(key: &Key) -> Self {
        if let Some(character) = key.typed() {
            return Self::Text(character);
        }
        let by_word = key.modifiers.is_chord();
        match (key.code, key.modifiers) {
            (KeyCode::Escape, _) | (KeyCode::Char('c' | 'g' | '['), Modifiers::CTRL) => Self::Cancel,
            (KeyCode::Enter | KeyCode::Keypad('\r'), _) | (KeyCode::Char('j' | 'm'), Modifiers::CTRL) => Self::Enter,
            (KeyCode::Char(character), Modifiers::CTRL) => Self::Ctrl(character),
            (KeyCode::Char(character), Modifiers::ALT) => Self::Alt(character),
            (KeyCode::Tab, Modifiers::SHIFT) => Self::BackTab,
            (KeyCode::Tab, _) => Self::Tab,
            (KeyCode::Backspace, _) if by_word => Self::WordBackspace,
            (KeyCode::Backspace, _) => Self::Backspace,
            (KeyCode::Delete, _) => Self::Delete,
            (KeyCode::Left, _) if by_word => Self::WordLeft,
            (KeyCode::Left, _) => Self::Left,
            (KeyCode::Right, _) if by_word => Self::WordRight,
            (KeyCode::Right, _) => Self::Right,
            (KeyCode::Up, _) => Self::Up,
            (KeyCode::Down, _) => Self::Down,
            (KeyCode::Home, _) => Self::Home,
            (KeyCode::End, _) => Self::End,
            (KeyCode::PageUp, _) => Self::PageUp,
            (KeyCode::PageDown, _) => Self::PageDown,
            _ => Self::Nothing,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointer {
    Click(Position),
    /// Notches downwards.
    Wheel(isize),
    Other,
}

impl Pointer {
    pub fn of(event: &MouseEvent) -> Self {
        match (event.kind, event.button) {
            (MouseKind::Press, MouseButton::Left) => Self::Click(Position::new(event.col, event.row)),
            (MouseKind::Wheel, MouseButton::WheelUp) => Self::Wheel(-1),
            (MouseKind::Wheel, MouseButton::WheelDown) => Self::Wheel(1),
            _ => Self::Other,
        }
    }
}
