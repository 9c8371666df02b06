//! UTF-8 with no branch on a character's length. In mixed scripts that branch is mispredicted at every word, which
//! makes the standard library's conversions most of the cost of a flood.

/// By length: the bits that mark each byte, their values, and the least code that needs so many bytes.
const FORMS: [(u32, u32, u32); 4] = [
    (0x8000_0000, 0, 0),
    (0xe0c0_0000, 0xc080_0000, 0x80),
    (0xf0c0_c000, 0xe080_8000, 0x800),
    (0xf8c0_c0c0, 0xf080_8080, 0x1_0000),
];

/// The valid character at the start of `bytes`, and its length.
#[inline(always)]
pub(crate) fn decode(bytes: [u8; 4]) -> Option<(char, usize)> {
    // Two bits for each value of the first byte's upper half.
    let extra = (0xe500_0000_u32 >> (bytes[0] >> 4 << 1) & 3) as usize;
    let (mask, marks, least) = FORMS[extra];
    let word = u32::from_be_bytes(bytes);
    let bits = (word & !mask) >> (24 - 8 * extra);
    let code = bits & 0x7f | bits >> 2 & 0xfc0 | bits >> 4 & 0x3_f000 | bits >> 6 & 0x1c_0000;
    char::from_u32(code).filter(|_| word & mask == marks && code >= least).map(|character| (character, extra + 1))
}

/// The bytes of a character's `code`, and how many of them count.
#[inline(always)]
pub(crate) fn encode(code: u32) -> ([u8; 4], usize) {
    let extra = usize::from(code >= 0x80) + usize::from(code >= 0x800) + usize::from(code >= 0x1_0000);
    let (mask, marks, _) = FORMS[extra];
    let bits = code & 0x7f | code << 2 & 0x3f00 | code << 4 & 0x3f_0000 | code << 6 & 0x700_0000;
    ((bits << (24 - 8 * extra) & !mask | marks).to_be_bytes(), extra + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_agrees_with_the_standard_library() {
        for character in char::MIN..=char::MAX {
            let mut bytes = [0xbf; 4];
            let len = character.encode_utf8(&mut bytes).len();
            let (encoded, encoded_len) = encode(character.into());
            assert_eq!((decode(bytes), &encoded[..encoded_len]), (Some((character, len)), &bytes[..len]));
        }
    }

    #[test]
    fn what_the_standard_library_refuses_is_refused() {
        for start in 0..=u16::MAX {
            for end in [0x8080, 0x8041, 0xc080] {
                let bytes = (u32::from(start) << 16 | end).to_be_bytes();
                let expected = bytes.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
                assert_eq!(decode(bytes).map(|decoded| decoded.0), expected);
            }
        }
    }
}
