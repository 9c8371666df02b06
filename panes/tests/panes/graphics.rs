//! The kitty graphics protocol. A cell is 8 by 16 pixels.

use base64::prelude::{BASE64_STANDARD, Engine};
use proptest::prelude::*;
use tau_panes::graphics::{Lack, MAX_HELD_BYTES, MAX_IMAGE_BYTES};
use tau_panes::history::{History, HistoryLimits, MemoryStore};
use tau_panes::{Host, Row, Size, Tables, Terminal};

use crate::term::{Term, term};

const PIXEL: &str = "f=24,s=1,v=1;AAAA";

fn png(width: u32, height: u32) -> Vec<u8> {
    [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], &width.to_be_bytes(), &height.to_be_bytes(), b"the rest"].concat()
}

fn chunks(keys: &str, data: &[u8], chunk_bytes: usize) -> String {
    let encoded = data.chunks(chunk_bytes).map(|chunk| BASE64_STANDARD.encode(chunk));
    format!("\x1b_G{keys},m=1;{}\x1b\\\x1b_Gm=0\x1b\\", encoded.collect::<Vec<_>>().join("\x1b\\\x1b_Gm=1;"))
}

impl Term {
    #[track_caller]
    fn command(self, text: &str) -> Self {
        self.feed(&format!("␛_G{text}␛\\"))
    }

    /// A digit for each cell that shows an image: the image's row there.
    fn drawn(&self, row: &Row, tables: &Tables) -> String {
        let mut cells = vec![b' '; self.size().cols.into()];
        for strip in self.graphics().strips(row, tables) {
            cells
                .iter_mut()
                .take(strip.cols.end.into())
                .skip(strip.cols.start.into())
                .for_each(|cell| *cell = b'0' + strip.from.1 as u8);
        }
        String::from_utf8_lossy(&cells).trim_end().to_owned()
    }

    #[track_caller]
    fn pictures(self, rows: &str) -> Self {
        let drawn: Vec<_> = (0..self.size().rows).map(|y| self.drawn(self.row(y), self.tables())).collect();
        assert_eq!(drawn.join("/").trim_end_matches('/'), rows);
        self
    }

    fn lack(&self, y: u16) -> Option<Lack> {
        self.graphics().strips(self.row(y), self.tables())[0].lack
    }
}

#[test]
fn an_image_takes_the_cells_that_its_size_or_its_keys_give() {
    let data = BASE64_STANDARD.encode(png(20, 17));
    let sizes = [
        ("", " 000/ 111", (4, 1)),
        (",X=5", " 0000/ 1111", (5, 1)),
        (",w=8,h=16", " 0", (2, 0)),
        (",c=2,r=3", " 00/ 11/ 22", (3, 2)),
        (",c=5", " 00000/ 11111/ 22222", (6, 2)),
        (",r=1", " 000", (4, 0)),
        (",c=20,r=1", " 0000000", (0, 1)),
        (",C=1", " 000/ 111", (1, 0)),
    ];
    for (keys, rows, (col, row)) in sizes {
        term(8, 4).feed("a").command(&format!("a=T,f=100{keys};{data}")).pictures(rows).cursor(col, row).shows("a");
    }
}

#[test]
fn data_is_kept_whole_however_it_is_chunked() {
    let data = [png(8, 16), (0..200_000).map(|number| (number % 251) as u8).collect()].concat();
    let compressed = miniz_oxide::deflate::compress_to_vec_zlib(&data, 6);
    for (keys, data, chunk_bytes) in
        [("", &data, 3072), ("", &data, 1000), ("", &data, 1 << 19), (",o=z", &compressed, 7)]
    {
        let term = term(4, 2).feed(&chunks(&format!("a=T,i=5,f=100{keys}"), data, chunk_bytes));
        let term = term.replies("␛_Gi=5;OK␛\\").pictures("0");
        let strip = &term.graphics().strips(term.row(0), term.tables())[0];
        assert_eq!((term.image_data(strip.placement.image).as_ref(), strip.encoding.pixels), (Some(data), (8, 16)));
    }
}

#[test]
fn an_interrupted_upload_does_not_spoil_the_next() {
    let data = BASE64_STANDARD.encode(png(16, 16));
    let begun = || term(4, 2).command(&format!("a=T,f=100,m=1;{data}"));
    begun().command(&format!("a=T,{PIXEL}")).pictures("0");
    begun().command(&format!("a=T,f=100,c=3,r=1;{data}")).pictures("000");
}

#[test]
fn replies_name_the_image_and_the_fault() {
    let answers = [
        ("i=1,p=2,a=T,f=24,s=1,v=1;AAAA", "i=1,p=2;OK"),
        ("I=7,f=24,s=1,v=1;AAAA", "i=2147483649,I=7;OK"),
        ("i=1,f=32,s=1,v=1;AAAA", "i=1;ENODATA:there is too little data for that size"),
        ("i=1,q=1,f=100;AAAA", "i=1;EBADPNG:the data is not a PNG"),
        ("i=1,f=24,s=1,v=1;!!!!", "i=1;EINVAL:the data is not base64"),
        ("i=1,f=24,s=4000000000,v=4000000000;AAAA", "i=1;EFBIG:the image is too large"),
        ("i=1,a=p", "i=1;ENOENT:there is no such image"),
        ("i=1,a=f", "i=1;ENOTSUP:animation is not supported"),
        ("i=1,a=q,f=24,s=1,v=1;AAAA", "i=1;ENOTSUP:the terminal shows no images"),
    ];
    for (command, reply) in answers {
        term(4, 2).command(command).replies(&format!("␛_G{reply}␛\\"));
    }
    for unanswered in [PIXEL, "i=1,q=1,f=24,s=1,v=1;AAAA", "i=1,q=2,a=p", "i=1,a=d", "i=x"] {
        term(4, 2).command(unanswered).replies("");
    }
    let mut term = term(4, 2);
    term.set_host(Host { shows_images: true, ..Host::default() });
    assert_eq!(term.command(&format!("i=1,a=q,{PIXEL}")).replies("␛_Gi=1;OK␛\\").graphics().held_bytes(), 0);
}

#[test]
fn files_and_shared_memory_are_refused() {
    for medium in ["f", "t", "s"] {
        let keys = format!("a=T,i=1,f=100,c=2,r=1,t={medium}");
        let told = term(4, 2).command(&format!("{keys};L2EucG5n"));
        told.replies("␛_Gi=1;EBADF:only direct transmission is supported␛\\").pictures("");
        let untold = term(4, 2).command(&format!("q=2,{keys};L2EucG5n")).pictures("00");
        assert_eq!((untold.lack(0), untold.graphics().held_bytes()), (Some(Lack::NotDirect), 0));
    }
}

#[test]
fn an_image_follows_its_rows() {
    let placed = || term(4, 4).feed("\n ").command(&format!("a=T,c=2,r=2,{PIXEL}"));
    placed().feed("␛[2Hxxxx␛[2K").pictures("/ 00/ 11");
    placed().feed("␛[T").pictures("// 00/ 11");
    placed().feed("␛[2;4r␛[S").pictures("/ 11");
    placed().feed("␛[?1049h").pictures("").feed("␛[?1049l").pictures("/ 00/ 11");
    placed().feed("␛[2J").pictures("");
    placed().feed("␛[Habcd␛[4H").resize(3, 5).pictures("// 00/ 11");

    let scrolled = placed().feed("\n\n\n").pictures(" 11");
    let mut tables = Tables::new();
    let rows = scrolled.history().lines_back(1).next().unwrap().rows(4, &mut tables);
    assert_eq!(scrolled.drawn(&rows[0], &tables), " 00");
    scrolled.resize(4, 6).pictures("/ 00/ 11");
}

#[test]
fn the_part_below_the_screen_scrolls_in() {
    let tall = || term(4, 3).feed("\n\n").command(&format!("a=T,C=1,c=1,r=5,{PIXEL}")).pictures("//0");
    tall().feed("\n\n\n").pictures("1/2/3").feed("\n\n").pictures("3/4");
    tall().feed("␛[2J\n\n").pictures("");
}

#[test]
fn deletes_choose_by_name_place_and_depth() {
    let two = || {
        let first = term(5, 2).command(&format!("a=T,i=1,p=1,c=2,r=2,C=1,{PIXEL}"));
        first.feed("␛[1;4H").command(&format!("a=T,I=2,z=-3,c=1,r=1,C=1,{PIXEL}"))
    };
    let (first, second) = ("00/11", "   0");
    let deletes = [
        ("d=a", ""),
        ("d=i,i=1", second),
        ("d=i,i=1,p=2", "00 0/11"),
        ("d=n,I=2", first),
        ("d=r,x=1,y=9", second),
        ("d=c", first),
        ("d=p,x=2,y=2", second),
        ("d=q,x=4,y=1,z=-3", first),
        ("d=x,x=4", first),
        ("d=y,y=2", second),
        ("d=z,z=-3", first),
    ];
    for (keys, left) in deletes {
        assert_eq!(two().command(&format!("a=d,{keys}")).pictures(left).graphics().held_bytes(), 6, "{keys}");
    }
    assert_eq!(two().command("a=d,d=A").graphics().held_bytes(), 0);
    two().command("a=d,d=I,i=1").command("a=p,i=1").pictures(second);
    two().feed("␛[2;3H").command("a=p,i=1,p=1,c=1,r=1").pictures("   0/  0");
    two().command(&format!("i=1,{PIXEL}")).pictures(second);
}

#[test]
fn placeholders_show_a_virtual_placement() {
    let data = BASE64_STANDARD.encode(png(24, 32));
    let show = |keys: &str, cells: &str| {
        term(6, 2).command(&format!("a=T,U=1,f=100,{keys};{data}")).pictures("").feed(&cells.replace('#', "\u{10eeee}"))
    };
    show("i=9,c=3,r=2", "␛[38;5;9m#\u{305}###\r\n #\u{30d}\u{30d}#").pictures("000/ 11");
    show("i=9,c=5,r=2", "␛[38;5;9m#####").pictures(" 000").command("a=d").pictures(" 000");
    show("i=16777473", "␛[38;2;0;1;1m#\u{30d}\u{305}\u{30d}#␛[38;5;1m#").pictures("11");
}

#[test]
fn memory_is_bounded_and_snapshots_hold_no_data() {
    let store = MemoryStore::default();
    let mut term =
        Term(Terminal::new(Size::new(4, 8), History::new(HistoryLimits::default(), Box::new(store.clone()))));
    let chunk = format!("\x1b_Gm=1;{}\x1b\\", "A".repeat(1 << 19));
    for bytes in [MAX_HELD_BYTES * 3 / 8; 3].into_iter().chain([MAX_IMAGE_BYTES + (1 << 19)]) {
        term = term.command("a=T,f=24,s=1,v=1,m=1");
        (0..bytes / (3 << 17)).for_each(|_| term.0.feed(chunk.as_bytes()));
        term = term.command("m=0").feed("\r\n");
    }
    assert_eq!([0, 1, 2, 3].map(|y| term.lack(y)), [Some(Lack::Evicted), None, None, Some(Lack::TooLarge)]);
    assert_eq!(store.held_bytes(), MAX_HELD_BYTES * 3 / 4);
    assert!(term.saved().len() < 4096);

    let mut restored = Terminal::restore(&term.saved(), Box::new(store.clone())).unwrap();
    let serial = restored.graphics().strips(restored.row(1), restored.tables())[0].placement.image;
    assert_eq!(restored.image_data(serial).unwrap().len(), MAX_HELD_BYTES * 3 / 8);
    restored.feed(b"\x1b[2J");
    restored.erase_unseen_images();
    assert_eq!(store.held_bytes(), 0);
}

#[test]
fn the_frames_of_a_video_do_not_pile_up() {
    let term = (0..50).fold(term(4, 2), |term, _| term.command(&format!("a=T,C=1,{PIXEL}")));
    assert_eq!(term.pictures("0").graphics().held_bytes(), 3);
}

proptest! {
    #[test]
    fn any_commands_leave_the_terminal_sound(
        commands in prop::collection::vec("a=[TTppdt],d=[aAiIcpxyz],f=24,s=1,v=1(,[iIpxywhXYcrCUzm]=(0|1|2|9|4294967295)){0,5};AAAA", 1..12),
    ) {
        let term = commands.iter().fold(term(5, 3), |term, command| term.command(command).feed("\u{10eeee}"));
        for strip in (0..3).flat_map(|y| term.graphics().strips(term.row(y), term.tables())) {
            for cell in [None, Some(8)] {
                prop_assert_eq!(strip.placement.across.crop(strip.from.0..strip.from.0 + 1, cell).pixels, 0..1);
            }
        }
    }
}

#[test]
fn a_command_that_cannot_be_carried_out_is_answered_at_once() {
    for (command, answer) in [
        ("a=p,i=1,I=2", "i=1,I=2;EINVAL:an image has an id or a number, not both"),
        ("a=d,d=i,i=1,I=2", "i=1,I=2;EINVAL:an image has an id or a number, not both"),
        ("a=x,i=1", "i=1;EINVAL:unknown action"),
        ("a=T,t=s,f=24,s=1,v=1,i=2,m=1;AAAA", "i=2;EBADF:only direct transmission is supported"),
    ] {
        let shown = term(4, 2).command(&format!("a=T,i=1,q=1,{PIXEL}"));
        shown.command(command).replies(&format!("␛_G{answer}␛\\")).pictures("0");
    }
}
