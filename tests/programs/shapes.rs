//! shapes::main;shapes::geo::Shape::area;shapes::geo::spin for a quarter of a second.

mod geo {
    use std::time::{Duration, Instant};

    /// Debian 12's rustc has none in `std::hint`.
    pub fn black_box(value: u64) -> u64 {
        unsafe { std::ptr::read_volatile(&value) }
    }

    pub struct Shape(pub u64);

    impl Shape {
        #[inline(never)]
        pub fn area(&self) -> u64 {
            black_box(spin(self.0)) + 1
        }
    }

    #[inline(never)]
    fn spin(side: u64) -> u64 {
        let start = Instant::now();
        while start.elapsed() < Duration::from_millis(250) {
            for turn in 0..100_000 {
                black_box(turn);
            }
        }
        side * side
    }
}

fn main() {
    assert_eq!(geo::Shape(geo::black_box(3)).area(), 10);
}
