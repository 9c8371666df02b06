//! The modes that programs set and reset, the alternate screen, and the kitty keyboard stack.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Terminal;
use super::cursor::{Caret, Margins};
use crate::grid::Grid;
use crate::input_modes::{InputModes, MouseEncoding, MouseTracking};

/// Deeper than programs nest. Beyond it the oldest entry goes, as the protocol asks.
const MAX_KEYBOARD_STACK: usize = 16;
const KEYBOARD_FLAGS: u16 = 0b1_1111;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Modes {
    pub input: InputModes,
    pub insert: bool,
    pub origin: bool,
    pub autowrap: bool,
    pub reverse_wrap: bool,
    pub side_margins: bool,
    pub cursor_visible: bool,
    pub theme_reports: bool,
    pub size_reports: bool,
    cursor_blink: bool,
    reverse_video: bool,
    synchronized: bool,
    /// What XTSAVE kept.
    saved: BTreeMap<u16, bool>,
}

impl Default for Modes {
    fn default() -> Self {
        Self {
            // As in most terminals, the wheel scrolls less and man without their asking.
            input: InputModes { alternate_scroll: true, ..InputModes::default() },
            insert: false,
            origin: false,
            autowrap: true,
            reverse_wrap: false,
            side_margins: false,
            cursor_visible: true,
            theme_reports: false,
            size_reports: false,
            cursor_blink: false,
            reverse_video: false,
            synchronized: false,
            saved: BTreeMap::new(),
        }
    }
}

impl Modes {
    pub fn ansi_switch(&mut self, mode: u16) -> Option<&mut bool> {
        match mode {
            4 => Some(&mut self.insert),
            20 => Some(&mut self.input.newline),
            _ => None,
        }
    }

    fn private_switch(&mut self, mode: u16) -> Option<&mut bool> {
        Some(match mode {
            1 => &mut self.input.application_cursor,
            5 => &mut self.reverse_video,
            6 => &mut self.origin,
            7 => &mut self.autowrap,
            12 => &mut self.cursor_blink,
            25 => &mut self.cursor_visible,
            45 => &mut self.reverse_wrap,
            66 => &mut self.input.application_keypad,
            69 => &mut self.side_margins,
            1004 => &mut self.input.focus_reports,
            1007 => &mut self.input.alternate_scroll,
            2004 => &mut self.input.bracketed_paste,
            2026 => &mut self.synchronized,
            2031 => &mut self.theme_reports,
            2048 => &mut self.size_reports,
            _ => return None,
        })
    }
}

fn mouse_tracking(mode: u16) -> Option<MouseTracking> {
    match mode {
        9 => Some(MouseTracking::Presses),
        1000 => Some(MouseTracking::Clicks),
        1002 => Some(MouseTracking::Drags),
        1003 => Some(MouseTracking::Motion),
        _ => None,
    }
}

fn mouse_encoding(mode: u16) -> Option<MouseEncoding> {
    match mode {
        1005 => Some(MouseEncoding::Utf8),
        1006 => Some(MouseEncoding::Sgr),
        1015 => Some(MouseEncoding::Urxvt),
        1016 => Some(MouseEncoding::SgrPixels),
        _ => None,
    }
}

impl Terminal {
    /// Whether the program is in the middle of a frame (mode 2026), which should not be painted yet.
    pub fn synchronized(&self) -> bool {
        self.modes.synchronized
    }

    /// Gives up on a frame whose end never came.
    pub fn end_synchronized(&mut self) {
        self.modes.synchronized = false;
    }

    /// Mode 5: the default colours are swapped. Every row gets a new version when it changes.
    pub fn reverse_video(&self) -> bool {
        self.modes.reverse_video
    }

    pub(super) fn set_ansi_mode(&mut self, mode: u16, on: bool) {
        if let Some(switch) = self.modes.ansi_switch(mode) {
            *switch = on;
        }
    }

    /// `None` for a mode that has no state here.
    pub(super) fn private_mode(&mut self, mode: u16) -> Option<bool> {
        let input = self.modes.input;
        (self.modes.private_switch(mode).copied())
            .or(mouse_tracking(mode).map(|tracking| tracking == input.mouse_tracking))
            .or(mouse_encoding(mode).map(|encoding| encoding == input.mouse_encoding))
            .or(matches!(mode, 47 | 1047 | 1049).then_some(self.alternate))
            .or((mode == 1048).then_some(self.screen.saved_cursor.is_some()))
    }

    pub(super) fn set_private_mode(&mut self, mode: u16, on: bool) {
        let changed = self.modes.private_switch(mode).is_some_and(|switch| std::mem::replace(switch, on) != on);
        let input = &mut self.modes.input;
        match (mode, on) {
            // DECCOLM cannot change a pane's width, but programs count on its side effects. A reset is part of
            // `tput init`, which clears nothing in xterm.
            (3, true) => {
                self.margins = Margins::whole(self.cols, self.rows);
                self.clear_screen();
                self.move_home();
            }
            (5, _) if changed => self.stamp_all_rows(),
            (6, _) => self.move_home(),
            (7, true) if changed => self.caret.pending_wrap = false,
            (69, false) => (self.margins.left, self.margins.right) = (0, self.cols),
            (47, _) | (1047, true) => self.use_alternate_screen(on),
            (1048, true) => self.save_cursor(),
            (1048, false) => self.restore_cursor(),
            (1049, true) => {
                self.save_cursor();
                self.use_alternate_screen(true);
                self.clear_screen();
            }
            (1047 | 1049, false) => {
                // A stray reset, as from a script that tidies up, must not move the cursor back over newer text.
                let restores = mode == 1049 && self.alternate;
                self.use_alternate_screen(false);
                self.hidden_screen.grid = Grid::default();
                if restores && self.screen.saved_cursor.is_some() {
                    self.restore_cursor();
                }
            }
            (2026, false) => self.parser.frame_ended = true,
            (2048, true) => self.report_size_in_band(),
            _ if let Some(tracking) = mouse_tracking(mode) => {
                input.mouse_tracking = if on { tracking } else { MouseTracking::Off };
            }
            (_, true) if let Some(encoding) = mouse_encoding(mode) => input.mouse_encoding = encoding,
            (_, false) if mouse_encoding(mode) == Some(input.mouse_encoding) => {
                input.mouse_encoding = MouseEncoding::X10;
            }
            _ => {}
        }
    }

    pub(super) fn save_mode(&mut self, mode: u16) {
        if let Some(on) = self.private_mode(mode) {
            self.modes.saved.insert(mode, on);
        }
    }

    pub(super) fn restore_mode(&mut self, mode: u16) {
        if let Some(&on) = self.modes.saved.get(&mode) {
            self.set_private_mode(mode, on);
        }
    }

    pub(super) fn use_alternate_screen(&mut self, alternate: bool) {
        if self.alternate != alternate {
            self.alternate = alternate;
            self.swap_screens();
            self.outbox.tap(|tap| tap.push('\n'));
            self.stamp_all_rows();
        }
    }

    fn swap_screens(&mut self) {
        std::mem::swap(&mut self.screen, &mut self.hidden_screen);
        if self.screen.grid.height() == 0 {
            self.screen.grid = Grid::new(self.rows);
        }
    }

    /// DECSTR.
    pub(super) fn soft_reset(&mut self) {
        let Caret { col, row, pending_wrap, .. } = self.caret;
        self.caret = Caret { col, row, pending_wrap, ..Caret::default() };
        self.template = None;
        self.screen.saved_cursor = None;
        self.margins = Margins::whole(self.cols, self.rows);
        let modes = &mut self.modes;
        (modes.cursor_visible, modes.autowrap) = (true, true);
        (modes.insert, modes.origin, modes.reverse_wrap, modes.side_margins) = (false, false, false, false);
        (modes.input.application_cursor, modes.input.application_keypad) = (false, false);
        modes.input.modify_other_keys = 0;
    }

    pub(super) fn push_keyboard_flags(&mut self, flags: u16) {
        let screen = &mut self.screen;
        if screen.keyboard_stack.len() >= MAX_KEYBOARD_STACK {
            screen.keyboard_stack.remove(0);
        }
        screen.keyboard_stack.push(screen.keyboard_flags);
        screen.keyboard_flags = (flags & KEYBOARD_FLAGS) as u8;
    }

    pub(super) fn pop_keyboard_flags(&mut self, count: usize) {
        for _ in 0..count.min(MAX_KEYBOARD_STACK + 1) {
            self.screen.keyboard_flags = self.screen.keyboard_stack.pop().unwrap_or(0);
        }
    }

    pub(super) fn change_keyboard_flags(&mut self, flags: u16, operation: usize) {
        let flags = (flags & KEYBOARD_FLAGS) as u8;
        match operation {
            1 => self.screen.keyboard_flags = flags,
            2 => self.screen.keyboard_flags |= flags,
            3 => self.screen.keyboard_flags &= !flags,
            _ => {}
        }
    }
}
