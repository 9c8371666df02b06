//! Operating system commands: titles, colours, links, the directory, the clipboard and shell marks.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use super::Terminal;
use crate::event::{Directory, Event, MarkPosition};
use crate::host::{ColorSlot, parse_color};
use crate::row::{Mark, MarkKind};
use crate::style::Rgb;
use crate::tables::Link;

/// Wider than any screen shows. A longer title is cut.
const MAX_TITLE_CHARS: usize = 1024;
/// As in xterm.
const MAX_TITLE_STACK: usize = 10;
/// Every cell can hold its own link, so this bounds a screen's memory. Longer ones leave plain text.
const MAX_LINK_BYTES: usize = 4096;
/// The longest path on Linux, percent-encoded, and a host.
const MAX_DIRECTORY_BYTES: usize = 16 << 10;

/// What OSC 10, 11 and 12 address.
const DYNAMIC_COLORS: [ColorSlot; 3] = [ColorSlot::Foreground, ColorSlot::Background, ColorSlot::Cursor];

impl Terminal {
    /// An answer ends with the `terminator` of its question.
    pub(super) fn operating_system_command(&mut self, string: &[u8], terminator: &str) {
        let string = String::from_utf8_lossy(string);
        let (code, payload) = string.split_once(';').unwrap_or((&string, ""));
        let Ok(code) = code.parse::<u32>() else { return };
        match code {
            0 | 2 => self.set_title(payload),
            // The icon's name has nowhere to show.
            1 => {}
            4 => {
                let mut fields = payload.split(';');
                while let (Some(Ok(index)), Some(spec)) = (fields.next().map(str::parse), fields.next()) {
                    self.color_command(ColorSlot::Indexed(index), spec, format_args!("4;{index}"), terminator);
                }
            }
            7 => self.set_directory(payload),
            8 => self.set_link(payload),
            10..=12 => {
                for (code, spec) in (code..=12).zip(payload.split(';')) {
                    self.color_command(DYNAMIC_COLORS[code as usize - 10], spec, format_args!("{code}"), terminator);
                }
            }
            52 => self.write_clipboard(payload),
            104 if payload.is_empty() => self.reset_colors(|slot| matches!(slot, ColorSlot::Indexed(_))),
            104 => {
                let listed: Vec<_> = payload.split(';').flat_map(str::parse).map(ColorSlot::Indexed).collect();
                self.reset_colors(|slot| listed.contains(&slot));
            }
            110..=112 => self.reset_colors(|slot| slot == DYNAMIC_COLORS[code as usize - 110]),
            133 if let Some(kind) = parse_mark(payload) => self.add_mark(kind),
            // pi reports its state only to a terminal that echoes this.
            7501 if payload == "?" => self.outbox.reply(format_args!("\x1b]7501;?{terminator}")),
            _ => self.outbox.emit(Event::Osc { code, payload: payload.into() }),
        }
    }

    pub(super) fn set_title(&mut self, title: &str) {
        let title: String = title.chars().filter(|character| !character.is_control()).take(MAX_TITLE_CHARS).collect();
        if title != self.title {
            self.title = title;
            self.clock += 1;
            self.outbox.emit(Event::Title);
        }
    }

    pub(super) fn push_title(&mut self) {
        if self.title_stack.len() >= MAX_TITLE_STACK {
            self.title_stack.remove(0);
        }
        self.title_stack.push(self.title.clone());
    }

    pub(super) fn pop_title(&mut self) {
        if let Some(title) = self.title_stack.pop() {
            self.set_title(&title);
        }
    }

    fn color_command(&mut self, slot: ColorSlot, spec: &str, name: std::fmt::Arguments, terminator: &str) {
        if spec == "?" {
            let Rgb(red, green, blue) = self.colors.get(&slot).copied().unwrap_or(self.host.color(slot));
            let [red, green, blue] = [red, green, blue].map(|channel| u16::from(channel) * 0x101);
            self.outbox.reply(format_args!("\x1b]{name};rgb:{red:04x}/{green:04x}/{blue:04x}{terminator}"));
        } else if let Some(color) = parse_color(spec)
            && self.colors.insert(slot, color) != Some(color)
        {
            self.stamp_all_rows();
        }
    }

    fn reset_colors(&mut self, chosen: impl Fn(ColorSlot) -> bool) {
        if self.colors.extract_if(.., |&slot, _| chosen(slot)).count() > 0 {
            self.stamp_all_rows();
        }
    }

    fn set_directory(&mut self, url: &str) {
        if let Some(directory) = parse_directory(url)
            && self.directory.as_ref() != Some(&directory)
        {
            self.directory = Some(directory.clone());
            self.outbox.emit(Event::Directory(directory));
        }
    }

    fn set_link(&mut self, payload: &str) {
        self.collect_if_full();
        let (options, uri) = payload.split_once(';').unwrap_or_default();
        // Links are written to the outer terminal, where a control would end the sequence early.
        let opens = !uri.is_empty() && payload.len() <= MAX_LINK_BYTES && !payload.contains(char::is_control);
        let link = opens.then(|| {
            let id = options.split(':').find_map(|option| option.strip_prefix("id=")).unwrap_or_default();
            self.tables.intern_link(&Link { id: id.into(), uri: uri.into() })
        });
        self.caret.pen.set_link(link);
        self.template = None;
    }

    /// A read (`?`) is not base64, so it is dropped like anything else malformed.
    fn write_clipboard(&mut self, payload: &str) {
        if let Some((selection, data)) = payload.split_once(';')
            && selection.len() <= 12
            && selection.bytes().all(|byte| b"cpqs01234567".contains(&byte))
            && data.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'='))
        {
            self.outbox.emit(Event::Clipboard { selection: selection.into(), payload: data.into() });
        }
    }

    fn add_mark(&mut self, kind: MarkKind) {
        let (y, col) = (self.caret.row, self.caret.col + usize::from(self.caret.pending_wrap));
        self.edit_row(y).add_mark(Mark { kind, col: col as u32 });
        let rows_before = self.screen.grid.iter().take(y).rev().take_while(|row| row.wrapped());
        let cells_before: usize =
            rows_before.map(|row| self.cols - usize::from(row.cell(self.cols - 1).is_wrap_spacer())).sum();
        let position = MarkPosition {
            line: self.line_id(y as u16),
            col: (cells_before + col) as u32,
            tap_offset: self.outbox.tap_len(),
        };
        self.outbox.emit(Event::Mark { kind, position });
    }
}

fn parse_mark(payload: &str) -> Option<MarkKind> {
    let mut fields = payload.split(';');
    match fields.next()? {
        "A" => Some(MarkKind::PromptStart),
        "B" => Some(MarkKind::CommandStart),
        "C" => Some(MarkKind::OutputStart),
        "D" => Some(MarkKind::CommandEnd(fields.next().and_then(|status| status.parse().ok()))),
        _ => None,
    }
}

/// Reads `file://HOST/PATH`, and the form without percent-encoding that kitty's shell scripts send.
fn parse_directory(url: &str) -> Option<Directory> {
    let (scheme, rest) = url.split_once("://").filter(|_| url.len() <= MAX_DIRECTORY_BYTES)?;
    let (host, path) = rest.split_at(rest.find('/')?);
    let path = match scheme {
        "file" => percent_encoding::percent_decode_str(path).collect(),
        "kitty-shell-cwd" => path.as_bytes().to_vec(),
        _ => return None,
    };
    (!path.contains(&0)).then(|| Directory { host: host.into(), path: OsString::from_vec(path).into() })
}
