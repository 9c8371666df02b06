//! The parameters of a CSI sequence, read in place.

/// Fields divided by `;`, each with parts divided by `:`.
#[derive(Clone, Copy)]
pub struct Params<'a>(pub &'a str);

impl<'a> Params<'a> {
    pub fn get(self, field: usize) -> Option<u32> {
        self.part(field, 0)
    }

    pub fn part(self, field: usize, part: usize) -> Option<u32> {
        self.0.split(';').nth(field)?.split(':').nth(part)?.parse().ok()
    }

    pub fn parts(self, field: usize) -> impl Iterator<Item = u32> + 'a {
        self.0.split(';').nth(field).unwrap_or("").split(':').filter_map(|part| part.parse().ok())
    }

    pub fn short(self, field: usize) -> Option<u16> {
        self.get(field)?.try_into().ok()
    }

    pub fn list(self) -> Vec<u16> {
        self.0.split(';').filter_map(|field| field.parse().ok()).collect()
    }

    /// Whether there is no private marker and no intermediate byte.
    pub fn is_plain(self) -> bool {
        self.0.bytes().all(|byte| matches!(byte, b'0'..=b';'))
    }
}
