//! The numbers at which any program may go wrong, made by rule and not from any program's own values.

use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;

/// Every whole number up to this is tried.
const LARGEST_SMALL: u128 = 20;

/// Amounts that binary fractions cannot hold, so that rounding or cutting them goes wrong.
pub const AMOUNTS: [&str; 8] = ["1.15", "0.07", "4.35", "19.99", "0.29", "2.675", "8.2", "0.125"];

/// A number of five digits or more may be as good as endless, as a count or a power.
static HUGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(^|[^.0-9])([0-9]{3})[0-9]{2,}").expect("the pattern is valid"));

/// The small numbers, 10ⁿ and 2ⁿ with their neighbours, and a few with a sign or a point.
pub static BOUNDARIES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let powers_of_ten = (2..=12).chain([18, 20]).map(|power| 10u128.pow(power));
    let powers_of_two = (5..=16).chain([20, 24, 31, 32, 53, 63, 64]).map(|power| 2u128.pow(power));
    let around = powers_of_ten.chain(powers_of_two).flat_map(|power| [power - 1, power, power + 1]);
    let whole = (0..=LARGEST_SMALL).chain(around).map(|number| number.to_string());
    let negative = [1, 2, 10, 1i128 << 31, 1 << 63].map(|number| (-number).to_string());
    let fractions = ["0.1", "0.5", "1.5", "0.01", "0.99", "1.005"].map(str::to_owned);
    whole.chain(negative).chain(fractions).collect()
});

/// Mostly small, since those are the ones that a program accepts and gets somewhere with.
pub fn any(rng: &mut Rng) -> String {
    match rng.u8(..20) {
        0..4 => rng.u8(..=2).to_string(),
        4..7 => rng.u128(..=LARGEST_SMALL).to_string(),
        7..9 => format!("-{}", rng.u128(1..=LARGEST_SMALL)),
        9..11 => (rng.u32(1..=20) * [5, 10, 100][rng.usize(..3)]).to_string(),
        11..13 => {
            let digits = rng.u32(2..=9);
            rng.u32(..10u32.pow(digits)).to_string()
        }
        _ => BOUNDARIES[rng.usize(..BOUNDARIES.len())].clone(),
    }
}

pub fn has_huge_number(text: &str) -> bool {
    HUGE.is_match(text)
}

/// Cuts each huge number to its first three digits.
pub fn tamed(text: &str) -> String {
    HUGE.replace_all(text, "$1$2").into_owned()
}

/// The numbers of a text, with their decimals and without their signs.
pub fn shown_in(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|character: char| !character.is_ascii_digit() && character != '.');
    runs.map(|run| run.trim_matches('.')).filter(|run| run.len() < 18 && run.parse::<f64>().is_ok())
}

/// A number that is `steps` away in its last place: 2.51 is one from 2.50.
pub fn moved(number: &str, steps: i64) -> Option<String> {
    let decimals = number.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let moved = number.replacen('.', "", 1).parse::<i64>().ok()?.checked_add(steps)?;
    let mut digits = format!("{:0>width$}", moved.unsigned_abs(), width = decimals + 1);
    if decimals > 0 {
        digits.insert(digits.len() - decimals, '.');
    }
    Some(if moved < 0 { format!("-{digits}") } else { digits })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_neighbour_differs_in_the_last_place() {
        for (number, steps, neighbour) in [
            ("7", 1, "8"),
            ("0", -1, "-1"),
            ("2.50", 1, "2.51"),
            ("0.00", -1, "-0.01"),
            ("-1", 2, "1"),
        ] {
            assert_eq!(moved(number, steps).unwrap(), neighbour);
        }
        assert_eq!(moved("x", 1), None);
        assert_eq!(tamed("9999 ^ 65536, 0.123456"), "9999 ^ 655, 0.123456");
        assert_eq!(shown_in("Pay $2.50. Or 3-4.").collect::<Vec<_>>(), ["2.50", "3", "4"]);
    }
}
