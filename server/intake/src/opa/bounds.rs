//! How much one upload may cost. A few megabytes of gzip can unpack to gigabytes.

use std::io::{self, ErrorKind, Read};
use std::time::Instant;

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub bytes: u64,
    pub deadline: Instant,
}

/// Fails with `FileTooLarge` or `TimedOut` once it is past its bounds.
pub(super) struct Bounded<R> {
    pub input: R,
    pub left: Bounds,
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if Instant::now() > self.left.deadline {
            return Err(ErrorKind::TimedOut.into());
        }
        let count = self.input.read(buffer)?;
        self.left.bytes = self.left.bytes.checked_sub(count as u64).ok_or(ErrorKind::FileTooLarge)?;
        Ok(count)
    }
}
