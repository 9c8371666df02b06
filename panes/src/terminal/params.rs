//! A control sequence's parameters, and the quick reader for the plain form that nearly all of them take.

/// As in vte, which reads the other forms.
const MAX_PARAMS: usize = 32;

#[derive(Debug, Default)]
pub(super) struct Params {
    values: [u16; MAX_PARAMS],
    len: usize,
    /// Bit `i` is set if value `i` follows a colon.
    subparams: u32,
}

/// What selects a control sequence's function. A part that is absent is 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Function {
    pub marker: u8,
    pub intermediate: u8,
    pub last: u8,
}

impl Params {
    pub fn from_vte(params: &vte::Params) -> Self {
        let mut flat = Self::default();
        for (position, &value) in params.iter().flat_map(|group| group.iter().enumerate()) {
            flat.subparams |= u32::from(position > 0) << flat.len;
            flat.values[flat.len] = value;
            flat.len += 1;
        }
        flat
    }

    /// Reads what follows `ESC [`, if it is whole and is only a marker, short numbers, semicolons and a final
    /// byte. Returns the function and the bytes used.
    #[inline(always)]
    pub fn read_plain(&mut self, bytes: &[u8]) -> Option<(Function, usize)> {
        let marker = bytes.first().copied().filter(|byte| matches!(byte, b'<'..=b'?')).unwrap_or(0);
        let mut at = usize::from(marker != 0);
        for index in 0..MAX_PARAMS {
            let mut value = 0;
            let mut digits = 0;
            let mut byte = *bytes.get(at)?;
            while byte.is_ascii_digit() && digits < 4 {
                value = value * 10 + u16::from(byte - b'0');
                digits += 1;
                byte = *bytes.get(at + digits)?;
            }
            at += digits + 1;
            self.values[index] = value;
            if byte != b';' {
                self.len = index + 1;
                return matches!(byte, b'@'..=b'~').then_some((Function { marker, intermediate: 0, last: byte }, at));
            }
        }
        None
    }

    #[inline]
    pub fn all(&self) -> &[u16] {
        &self.values[..self.len]
    }

    /// An omitted parameter is 0.
    #[inline]
    pub fn get(&self, index: usize) -> u16 {
        self.all().get(index).copied().unwrap_or(0)
    }

    /// A count or a position, where 0 means 1.
    #[inline]
    pub fn count(&self, index: usize) -> usize {
        self.get(index).max(1).into()
    }

    /// The values joined to value `index` by colons.
    #[inline]
    pub fn subparams(&self, index: usize) -> &[u16] {
        match self.subparams {
            0 => &[],
            bits => &self.values[index + 1..][..(bits >> index >> 1).trailing_ones() as usize],
        }
    }
}
