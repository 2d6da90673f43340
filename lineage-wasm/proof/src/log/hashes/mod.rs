//! SHA-256 of many short messages at once.

#[cfg(any(test, target_feature = "simd128"))]
mod lanes;

use super::Digest;

/// The first 32 bits of the fractional part of the `degree`th root of each of the first primes (FIPS 180-4).
const fn root_bits<const N: usize>(degree: u32) -> [u32; N] {
    let (mut bits, mut found, mut candidate) = ([0; N], 0, 2u128);
    while found < N {
        let mut divisor = 2;
        while !candidate.is_multiple_of(divisor) {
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
        #[cfg(target_feature = "simd128")]
        let digests = if self.ends.len() >= lanes::LANES { self.in_lanes() } else { self.singly() };
        #[cfg(not(target_feature = "simd128"))]
        let digests = self.singly();
        self.blocks.clear();
        self.ends.clear();
        self.start = 0;
        digests
    }

    fn first_block(&self, message: usize) -> usize {
        message.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    /// `sha2` uses the processor's own instructions where it has them.
    fn singly(&self) -> Vec<Digest> {
        let blocks = self.blocks.as_chunks::<64>().0;
        let digest = |message: usize| {
            let mut state = INITIAL;
            sha2::block_api::compress256(&mut state, &blocks[self.first_block(message)..self.ends[message]]);
            digest_of(state)
        };
        (0..self.ends.len()).map(digest).collect()
    }
}

fn digest_of(state: [u32; 8]) -> Digest {
    let mut digest = Digest::default();
    digest.0.as_chunks_mut().0.iter_mut().zip(state).for_each(|(bytes, word)| *bytes = word.to_be_bytes());
    digest
}
