//! Spreads the work on a long session over the cores.

use std::convert::Infallible;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::mpsc;
use std::{io, panic, thread};

/// How many items a thread takes at a time: few enough that the results are still in the cache when they are used.
const PART: usize = 128;
/// How many results a thread may have waiting.
const AHEAD: usize = 4;
/// Less than this is not worth a thread.
const FEW_ITEMS: usize = 4 * PART;
const FEW_BYTES: usize = 1 << 20;

fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Gives `take` the results of `work` for consecutive parts of `items`, in order, while later parts are being made.
pub fn in_parts<'a, T: Sync, U: Send, E>(
    items: &'a [T],
    work: impl Fn(&'a [T]) -> U + Sync,
    mut take: impl FnMut(U) -> Result<(), E>,
) -> Result<(), E> {
    if items.len() < FEW_ITEMS {
        return take(work(items));
    }
    let (threads, work) = (cores().min(items.len() / PART), &work);
    thread::scope(|scope| {
        let mut queues = Vec::new();
        for first in 0..threads {
            let (sender, queue) = mpsc::sync_channel(AHEAD);
            let mut parts = items.chunks(PART).skip(first).step_by(threads);
            scope.spawn(move || parts.all(|part| sender.send(work(part)).is_ok()));
            queues.push(queue);
        }
        // A queue ends early only if its thread has panicked, and then so does the scope.
        queues.iter().cycle().map_while(|queue| queue.recv().ok()).try_for_each(&mut take)
    })
}

/// Gives `take` the result of `work` for each item, in order.
pub fn for_each<'a, T: Sync, U: Send>(items: &'a [T], work: impl Fn(&'a T) -> U + Sync, mut take: impl FnMut(U)) {
    let work_on_part = |part: &'a [T]| part.iter().map(&work).collect::<Vec<_>>();
    let Ok(()) = in_parts(items, work_on_part, |results| {
        results.into_iter().for_each(&mut take);
        Ok::<(), Infallible>(())
    });
}

/// Most of a long read is the kernel's finding pages for it, which threads can share.
pub fn read(file: &File, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    if length <= FEW_BYTES {
        return file.read_exact_at(&mut bytes, offset).map(|()| bytes);
    }
    let share = length.div_ceil(cores()).max(FEW_BYTES);
    thread::scope(|scope| {
        let mut readers = Vec::new();
        for (part, at) in bytes.chunks_mut(share).zip((offset..).step_by(share)) {
            readers.push(scope.spawn(move || file.read_exact_at(part, at)));
        }
        readers.into_iter().try_for_each(|reader| reader.join().unwrap_or_else(|why| panic::resume_unwind(why)))
    })?;
    Ok(bytes)
}
