//! Wasm has no SHA instructions, so four messages share each 128-bit operation (FIPS 180-4, section 6.2).

use wide::u32x4;

use super::{Digest, Hashes, INITIAL, digest_of, root_bits};

pub const LANES: usize = 4;
const ROUND: [u32; 64] = root_bits(3);

impl Hashes {
    /// A lane that finishes its message takes the next, so lengths may differ.
    pub(super) fn in_lanes(&self) -> Vec<Digest> {
        let (blocks, count) = (self.blocks.as_chunks::<64>().0, self.ends.len());
        let (mut digests, mut state) = (vec![Digest::default(); count], INITIAL.map(u32x4::splat));
        let mut messages: [usize; LANES] = std::array::from_fn(|lane| lane);
        let (mut at, mut next) =
            (messages.map(|message| if message < count { self.first_block(message) } else { 0 }), LANES);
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
        let (small0, small1) =
            (rotate(x, 7) ^ rotate(x, 18) ^ (x >> 3u32), rotate(y, 17) ^ rotate(y, 19) ^ (y >> 10u32));
        schedule[t] = schedule[t - 16] + small0 + schedule[t - 7] + small1;
    }
    let [mut a, mut b, mut c, mut d, mut e, mut f, mut g, mut h] = *state;
    // Eight rounds to a turn, so that the variables change names instead of being moved.
    for (words, constants) in schedule.as_chunks::<8>().0.iter().zip(ROUND.as_chunks::<8>().0) {
        macro_rules! round {
            ($t:literal: $a:ident $b:ident $c:ident $d:ident $e:ident $f:ident $g:ident $h:ident) => {
                let choice = $g ^ ($e & ($f ^ $g));
                let first = $h
                    + (rotate($e, 6) ^ rotate($e, 11) ^ rotate($e, 25))
                    + choice
                    + u32x4::splat(constants[$t])
                    + words[$t];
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
