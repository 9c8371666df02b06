//! The one table from controls and sequences to what they do.

use super::Terminal;
use super::params::{Function, Params};
use crate::cell::{Cell, StyleId};
use crate::event::Event;

impl Terminal {
    pub(super) fn control(&mut self, byte: u8) {
        match byte {
            0x07 => self.outbox.emit(Event::Bell),
            0x08 => self.move_left(1),
            b'\t' => self.tab_forward(1),
            b'\n' | 0x0b | 0x0c => {
                self.line_feed();
                if self.modes.input.newline {
                    self.return_to_margin();
                }
            }
            b'\r' => self.carriage_return(),
            0x0e => self.caret.charsets.shift(1),
            0x0f => self.caret.charsets.shift(0),
            _ => {}
        }
    }

    pub(super) fn escape_sequence(&mut self, intermediates: &[u8], last: u8) {
        match (intermediates, last) {
            ([], b'7') => self.save_cursor(),
            ([], b'8') => self.restore_cursor(),
            ([], b'=' | b'>') => self.modes.input.application_keypad = last == b'=',
            ([], b'D') => self.line_feed(),
            ([], b'E') => {
                self.line_feed();
                self.return_to_margin();
            }
            ([], b'H') => self.tab_stops[self.caret.col] = true,
            ([], b'M') => self.reverse_index(),
            ([], b'N' | b'O') => self.caret.charsets.shift_once(last - b'N' + 2),
            ([], b'Z') => self.report_attributes(0),
            ([], b'c') => self.hard_reset(),
            ([], b'n' | b'o') => self.caret.charsets.shift(last - b'n' + 2),
            ([slot @ b'('..=b'+'], _) => self.caret.charsets.designate(slot - b'(', last),
            // Those with longer names are read as ASCII, like the other national sets.
            ([slot @ b'('..=b'+', _], _) => self.caret.charsets.designate(slot - b'(', b'B'),
            ([b'#'], b'8') => self.fill_screen(Cell::new('E', StyleId::DEFAULT)),
            _ => {}
        }
    }

    #[inline(always)]
    pub(super) fn control_sequence(&mut self, function: Function, params: &Params) {
        match function {
            Function { marker: 0, intermediate: 0, last: b'm' } => self.select_rendition(params),
            Function { marker: 0, intermediate: 0, last } => self.standard_sequence(last, params),
            _ => self.extended_sequence(function, params),
        }
    }

    fn standard_sequence(&mut self, last: u8, params: &Params) {
        let (first, count) = (params.get(0), params.count(0));
        match last {
            b'@' => self.insert_cells(count),
            b'A' | b'k' => self.move_up(count),
            b'B' => self.move_down(count),
            b'C' => self.move_right(count),
            b'D' | b'j' => self.move_left(count),
            b'E' => {
                self.move_down(count);
                self.return_to_margin();
            }
            b'F' => {
                self.move_up(count);
                self.return_to_margin();
            }
            b'G' | b'`' => self.address(Some(count - 1), None),
            b'H' | b'f' => self.address(Some(params.count(1) - 1), Some(count - 1)),
            b'I' => self.tab_forward(count),
            b'J' => self.erase_in_display(first),
            b'K' => self.erase_in_line(first),
            b'L' => self.insert_lines(count),
            b'M' => self.delete_lines(count),
            b'P' => self.delete_cells(count),
            b'S' => self.scroll_up(count),
            // With more parameters it is xterm's highlight tracking.
            b'T' if params.all().len() == 1 => self.scroll_down(count),
            b'X' => self.erase_cells(count),
            b'Z' => self.tab_backward(count),
            b'^' => self.scroll_down(count),
            b'a' => self.address_further(count, 0),
            b'b' => self.repeat(count),
            b'c' if first == 0 => self.report_attributes(0),
            b'd' => self.address(None, Some(count - 1)),
            b'e' => self.address_further(0, count),
            b'g' if first == 0 => self.tab_stops[self.caret.col] = false,
            b'g' if first == 3 => self.tab_stops.fill(false),
            b'h' | b'l' => params.all().iter().for_each(|&mode| self.set_ansi_mode(mode, last == b'h')),
            b'n' => self.report_status(first, false),
            b'r' => self.set_vertical_margins(count, params.get(1).into()),
            b's' if self.modes.side_margins => self.set_side_margins(count, params.get(1).into()),
            b's' => self.save_cursor(),
            b't' => self.window_operation(first, params.get(1)),
            b'u' => self.restore_cursor(),
            _ => {}
        }
    }

    fn extended_sequence(&mut self, function: Function, params: &Params) {
        let first = params.get(0);
        let each = params.all().iter().copied();
        match (function.marker, function.intermediate, function.last) {
            (b'?', 0, last @ (b'h' | b'l')) => each.for_each(|mode| self.set_private_mode(mode, last == b'h')),
            (b'?', 0, b's') => each.for_each(|mode| self.save_mode(mode)),
            (b'?', 0, b'r') => each.for_each(|mode| self.restore_mode(mode)),
            (b'?', 0, b'n') => self.report_status(first, true),
            (b'?', 0, b'm') if first == 4 => self.report_modify_other_keys(),
            (b'?', 0, b'u') => self.report_keyboard_flags(),
            (b'>', 0, b'u') => self.push_keyboard_flags(first),
            (b'<', 0, b'u') => self.pop_keyboard_flags(params.count(0)),
            (b'=', 0, b'u') => self.change_keyboard_flags(first, params.count(1)),
            (b'>', 0, b'm') if first == 4 || params.all() == [0] => {
                self.modes.input.modify_other_keys = params.get(1).min(2) as u8;
            }
            (b'>', 0, b'n') if first == 4 => self.modes.input.modify_other_keys = 0,
            (b'>' | b'=', 0, b'c') if first == 0 => self.report_attributes(function.marker),
            (b'>', 0, b'q') if first == 0 => self.report_version(),
            (0 | b'?', b'$', b'p') => self.report_mode(first, function.marker == b'?'),
            (0, b' ', b'q') if first <= 6 => self.cursor_shape = first as u8,
            (0, b' ', last @ (b'@' | b'A')) => self.shift_columns(self.margins.left, params.count(0), last == b'A'),
            (0, b'\'', last @ (b'}' | b'~')) => self.shift_columns(self.caret.col, params.count(0), last == b'}'),
            (0, b'!', b'p') => self.soft_reset(),
            _ => {}
        }
    }
}
