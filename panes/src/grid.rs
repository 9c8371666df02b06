//! The rows of one screen. Scrolling reorders their indexes and moves no cell.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut, Range};

use serde::{Deserialize, Serialize};

use crate::row::Row;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Grid {
    rows: Vec<Row>,
    /// Where in `rows` each row of the screen is, from the top.
    order: VecDeque<u16>,
}

impl Grid {
    pub fn new(height: usize) -> Self {
        Self::from_rows(Vec::new(), height)
    }

    /// Takes `rows` from the top, and adds blank ones to reach `height`.
    pub fn from_rows(mut rows: Vec<Row>, height: usize) -> Self {
        rows.resize_with(height, Row::default);
        rows.shrink_to_fit();
        Self { rows, order: (0..height as u16).collect() }
    }

    pub fn into_rows(mut self) -> Vec<Row> {
        self.order.iter().map(|&index| std::mem::take(&mut self.rows[usize::from(index)])).collect()
    }

    pub fn height(&self) -> usize {
        self.order.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Row> + ExactSizeIterator {
        self.order.iter().map(|&index| &self.rows[usize::from(index)])
    }

    /// The rows down to the last that holds anything.
    pub fn used_height(&self) -> usize {
        self.iter().rposition(|row| !row.is_unused()).map_or(0, |last| last + 1)
    }

    /// The first row of `region` becomes its last, and is returned.
    #[inline(always)]
    pub fn rotate_up(&mut self, region: Range<usize>) -> &mut Row {
        let first = self.order[region.start];
        if region.len() == self.order.len() {
            self.order.pop_front();
            self.order.push_back(first);
        } else {
            self.order.remove(region.start);
            self.order.insert(region.end - 1, first);
        }
        &mut self.rows[usize::from(first)]
    }

    /// The last `count` rows of `region` become its first.
    pub fn rotate_down(&mut self, region: Range<usize>, count: usize) {
        self.order.make_contiguous()[region].rotate_right(count);
    }

    pub fn is_sound(&self, cols: usize) -> bool {
        let mut order = Vec::from(self.order.clone());
        order.sort_unstable();
        order.into_iter().map(usize::from).eq(0..self.rows.len()) && self.rows.iter().all(|row| row.is_sound(cols))
    }
}

impl Index<usize> for Grid {
    type Output = Row;

    #[inline]
    fn index(&self, y: usize) -> &Row {
        &self.rows[usize::from(self.order[y])]
    }
}

impl IndexMut<usize> for Grid {
    #[inline]
    fn index_mut(&mut self, y: usize) -> &mut Row {
        &mut self.rows[usize::from(self.order[y])]
    }
}
