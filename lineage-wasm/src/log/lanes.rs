//! SHA-256 of many short messages at once.
//!
//! Wasm has no SHA instructions, so there four messages share each 128-bit operation (FIPS 180-4, section 6.2).
//! Elsewhere each goes to `sha2`, which uses the processor's own.

use wide::u32x4;

use super::Digest;

const LANES: usize = 4;

/// The first 32 bits of the fractional part of the `degree`th root of each of the first primes (sections 4.2.2, 5.3.3).
const fn root_bits<const N: usize>(degree: u32) -> [u32; N] {
    let (mut bits, mut found, mut candidate) = ([0; N], 0, 2u128);
    while found < N {
        let mut divisor = 2;
        while candidate % divisor != 0 {
            divisor += 1;
        }
        if divisor == candidate {
            let (mut root, mut bit) = (0u128, 1 << 36);
            while bit > 0 {
                if (root | bit).pow(degree) <= candidate << (32 * degree) {
                    root |= bit;
                }
                bit >>= 1;
            }
            bits[found] = root as u32;
            found += 1;
        }
        candidate += 1;
    }
    bits
}

const INITIAL: [u32; 8] = root_bits(2);
const ROUND: [u32; 64] = root_bits(3);

/// Messages whose digests are wanted together.
#[derive(Default)]
pub struct Hashes {
    /// Each message with its padding.
    blocks: Vec<u8>,
    /// The block after each message's last.
    ends: Vec<usize>,
    start: usize,
}

impl Hashes {
    /// Adds to the message being written.
    #[inline]
    pub fn write(&mut self, bytes: &[u8]) {
        self.blocks.extend_from_slice(bytes);
    }

    /// Ends the message being written.
    #[inline]
    pub fn end(&mut self) {
        let (length, end) = (self.blocks.len() - self.start, (self.blocks.len() + 9).next_multiple_of(64));
        self.blocks.push(0x80);
        self.blocks.resize(end, 0);
        self.blocks[end - 8..].copy_from_slice(&(length as u64 * 8).to_be_bytes());
        self.ends.push(end / 64);
        self.start = end;
    }

    pub fn push(&mut self, pieces: &[&[u8]]) {
        pieces.iter().for_each(|piece| self.write(piece));
        self.end();
    }

    /// The digests in order. It is then empty again.
    pub fn finish(&mut self) -> Vec<Digest> {
        let digests = if cfg!(target_feature = "simd128") && self.ends.len() >= LANES { self.in_lanes() } else { self.singly() };
        self.blocks.clear();
        self.ends.clear();
        self.start = 0;
        digests
    }

    fn first_block(&self, message: usize) -> usize {
        message.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    fn singly(&self) -> Vec<Digest> {
        let blocks = self.blocks.as_chunks::<64>().0;
        let digest = |message: usize| {
            let mut state = INITIAL;
            sha2::block_api::compress256(&mut state, &blocks[self.first_block(message)..self.ends[message]]);
            digest_of(state)
        };
        (0..self.ends.len()).map(digest).collect()
    }

    /// A lane that finishes its message takes the next, so lengths may differ.
    fn in_lanes(&self) -> Vec<Digest> {
        let (blocks, count) = (self.blocks.as_chunks::<64>().0, self.ends.len());
        let (mut digests, mut state) = (vec![Digest::default(); count], INITIAL.map(u32x4::splat));
        let mut messages: [usize; LANES] = std::array::from_fn(|lane| lane);
        let (mut at, mut next) = (messages.map(|message| if message < count { self.first_block(message) } else { 0 }), LANES);
        while messages.iter().any(|message| *message < count) {
            compress(&mut state, at.map(|block| &blocks[block]));
            let (words, mut restart) = (state.map(u32x4::to_array), [0; LANES]);
            for lane in 0..LANES {
                let Some(end) = self.ends.get(messages[lane]) else { continue };
                at[lane] += 1;
                if at[lane] == *end {
                    digests[messages[lane]] = digest_of(words.map(|word| word[lane]));
                    (messages[lane], restart[lane]) = (next, u32::MAX);
                    at[lane] = if next < count { self.first_block(next) } else { 0 };
                    next += 1;
                }
            }
            let restart = u32x4::from_array(restart);
            for (word, initial) in state.iter_mut().zip(INITIAL) {
                *word ^= (*word ^ u32x4::splat(initial)) & restart;
            }
        }
        digests
    }
}

fn digest_of(state: [u32; 8]) -> Digest {
    let mut digest = Digest::default();
    digest.0.as_chunks_mut().0.iter_mut().zip(state).for_each(|(bytes, word)| *bytes = word.to_be_bytes());
    digest
}

#[inline(always)]
fn rotate(x: u32x4, bits: u32) -> u32x4 {
    (x >> bits) | (x << (32 - bits))
}

fn compress(state: &mut [u32x4; 8], blocks: [&[u8; 64]; LANES]) {
    let mut schedule = [u32x4::splat(0); 64];
    for (t, word) in schedule.iter_mut().enumerate().take(16) {
        let little = u32x4::from_array(blocks.map(|block| u32::from_le_bytes(block.as_chunks().0[t])));
        let odd = u32x4::splat(0x00ff_00ff);
        *word = rotate(little & odd, 8) | (rotate(little, 24) & odd);
    }
    for t in 16..64 {
        let (x, y) = (schedule[t - 15], schedule[t - 2]);
        let (small0, small1) = (rotate(x, 7) ^ rotate(x, 18) ^ (x >> 3u32), rotate(y, 17) ^ rotate(y, 19) ^ (y >> 10u32));
        schedule[t] = schedule[t - 16] + small0 + schedule[t - 7] + small1;
    }
    let [mut a, mut b, mut c, mut d, mut e, mut f, mut g, mut h] = *state;
    // Eight rounds to a turn, so that the variables change names instead of being moved.
    for (words, constants) in schedule.as_chunks::<8>().0.iter().zip(ROUND.as_chunks::<8>().0) {
        macro_rules! round {
            ($t:literal: $a:ident $b:ident $c:ident $d:ident $e:ident $f:ident $g:ident $h:ident) => {
                let choice = $g ^ ($e & ($f ^ $g));
                let first = $h + (rotate($e, 6) ^ rotate($e, 11) ^ rotate($e, 25)) + choice + u32x4::splat(constants[$t]) + words[$t];
                $d += first;
                $h = first + (rotate($a, 2) ^ rotate($a, 13) ^ rotate($a, 22)) + ($b ^ (($a ^ $b) & ($b ^ $c)));
            };
        }
        round!(0: a b c d e f g h);
        round!(1: h a b c d e f g);
        round!(2: g h a b c d e f);
        round!(3: f g h a b c d e);
        round!(4: e f g h a b c d);
        round!(5: d e f g h a b c);
        round!(6: c d e f g h a b);
        round!(7: b c d e f g h a);
    }
    state.iter_mut().zip([a, b, c, d, e, f, g, h]).for_each(|(word, worked)| *word += worked);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_equal_sha2_for_any_mix_of_lengths() {
        let bytes: Vec<u8> = (0..400u32).map(|n| (n * n % 251) as u8).collect();
        for count in [0, 1, 3, 4, 5, 9, 300] {
            let messages: Vec<_> = (0..count).map(|n| &bytes[n % 7..][..n * 37 % 301]).collect();
            let mut hashes = Hashes::default();
            messages.iter().for_each(|message| hashes.push(&[message]));
            let expected: Vec<_> = messages.iter().map(Digest::of).collect();
            assert_eq!((hashes.in_lanes(), hashes.finish()), (expected.clone(), expected));
        }
    }
}
