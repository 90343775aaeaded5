//! A trait's method, a generic function and a closure, each under the one before.

use std::time::{Duration, Instant};

trait Solid {
    fn volume(&self) -> u64;
}

struct Cube(u64);

impl Solid for Cube {
    #[inline(never)]
    fn volume(&self) -> u64 {
        let side = || unsafe { std::ptr::read_volatile(&self.0) };
        repeat(|| (0..100_000).fold(0, |sum, _| sum ^ side())) + 1
    }
}

#[inline(never)]
fn repeat<F: Fn() -> u64>(step: F) -> u64 {
    let (start, mut sum) = (Instant::now(), 0);
    while start.elapsed() < Duration::from_millis(40) {
        sum ^= step();
    }
    sum
}

fn main() {
    assert_eq!(Cube(std::env::args().count() as u64).volume(), 1);
}
