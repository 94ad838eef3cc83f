//! A length of the program's time, as `pause` and `<wait>` spell it: `250ms`, `1.5s`, `2m` or `1h`.

use std::time::Duration;

/// What one must be, in the words of an error message.
pub const EXPECTED: &str = "a time in ms, s, m or h, from 0 up to 100000h";
pub const LONGEST: Duration = Duration::from_secs(100_000 * 3600);

pub fn parse(text: &str) -> Option<Duration> {
    let unit = text.trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
    let is_known = ["ms", "s", "m", "h"].contains(&unit.trim_start());
    humantime::parse_duration(text).ok().filter(|span| is_known && *span <= LONGEST)
}

pub fn written(span: Duration) -> String {
    let (whole, fraction, unit) = match span.as_secs() {
        0 => (
            u64::from(span.subsec_millis()),
            format!("{:06}", span.subsec_nanos() % 1_000_000),
            "ms",
        ),
        seconds => (seconds, format!("{:09}", span.subsec_nanos()), "s"),
    };
    match fraction.trim_end_matches('0') {
        "" => format!("{whole}{unit}"),
        fraction => format!("{whole}.{fraction}{unit}"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_one_number_and_one_unit_make_a_span() {
        for (text, millis) in
            [("0s", 0), ("250ms", 250), ("1.5s", 1500), ("2 m", 120_000), ("1h", 3_600_000)]
        {
            assert_eq!(parse(text), Some(Duration::from_millis(millis)), "{text}");
        }
        for text in [
            "",
            "0",
            "250",
            "s",
            "-1s",
            "1d",
            "1M",
            "1m30s",
            "1e3s",
            "1..2s",
            "100001h",
            "99999999999999999999h",
        ] {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(500))]

        #[test]
        fn a_written_span_reads_back(number in 0..100_000u64, scale in 0..12u32) {
            let span = Duration::from_nanos(number * 10u64.pow(scale));
            prop_assert_eq!(parse(&written(span)), Some(span));
        }
    }
}
