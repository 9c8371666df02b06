//! Spreads the work on a long session over the cores.

use std::thread;

/// Fewer items than this are not worth a thread.
const SHARE: usize = 256;

/// `work`'s results for consecutive parts of `items`, in order.
pub fn in_parts<T: Sync, U: Send>(items: &[T], work: impl Fn(&[T]) -> U + Sync) -> Vec<U> {
    if items.len() < 2 * SHARE {
        return vec![work(items)];
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        let parts = items.chunks(items.len().div_ceil(cores).max(SHARE));
        let workers: Vec<_> = parts.map(|part| scope.spawn(|| work(part))).collect();
        workers.into_iter().map(|worker| worker.join().unwrap_or_else(|why| std::panic::resume_unwind(why))).collect()
    })
}

pub fn map<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> impl Iterator<Item = U> {
    in_parts(items, |part| part.iter().map(&work).collect::<Vec<_>>()).into_iter().flatten()
}
