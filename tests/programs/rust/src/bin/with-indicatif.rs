//! A bar with a spinner, its rate and the time that is left, with indicatif.

use std::time::Duration;
use std::{io, thread};

use indicatif::{ProgressBar, ProgressStyle};

const TEMPLATE: &str = "{spinner} {bar:10} {bytes} {bytes_per_sec} {elapsed}, {eta} left";

fn main() -> io::Result<()> {
    let style = ProgressStyle::with_template(TEMPLATE).map_err(io::Error::other)?;
    let bar = ProgressBar::new(40 << 20).with_style(style);
    bar.enable_steady_tick(Duration::from_millis(80));
    for _ in 0..40 {
        thread::sleep(Duration::from_millis(250));
        bar.inc(1 << 20);
    }
    bar.finish();
    io::stdin().read_line(&mut String::new()).map(drop)
}
