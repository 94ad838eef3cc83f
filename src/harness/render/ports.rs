//! Hides the ports of a run's services, even where they are wrapped, boxed or cut short.

use std::ops::Range;

use super::pieces::{self, Replacement};
use crate::harness::transcript::ServicePort;
use crate::harness::transcript::tracked::Tracked;

type Search = fn(&[u8], &[u8]) -> Vec<Replacement>;

/// Each is done for all ports before the next, since two ports may begin alike.
const SEARCHES: [Search; 3] = [whole, wrapped, cut_short];
const HOSTS: [&str; 2] = ["127.0.0.1:", "localhost:"];

pub fn hide(mut text: Tracked, ports: &[ServicePort], is_screen: bool) -> Tracked {
    for search in SEARCHES {
        for port in ports {
            let found = search(&text.text, port.number.to_string().as_bytes());
            text = pieces::replace(text, found, is_screen);
        }
    }
    text
}

/// Whether anything in `text` would be taken for this port.
pub fn has_port(text: &[u8], port: u16) -> bool {
    SEARCHES.iter().any(|search| !search(text, port.to_string().as_bytes()).is_empty())
}

fn whole(text: &[u8], port: &[u8]) -> Vec<Replacement> {
    numbers_in(text, 0..text.len())
        .filter(|number| text[number.clone()] == *port)
        .map(shown)
        .collect()
}

/// Ports that begin at the end of a line or a box, and go on at the start of the next.
fn wrapped(text: &[u8], port: &[u8]) -> Vec<Replacement> {
    let mut found: Vec<Replacement> = Vec::new();
    let mut starts: Vec<Range<usize>> = Vec::new();
    let mut line = 0..0;
    for end in memchr::memchr_iter(b'\n', text).chain([text.len()]) {
        line.end = end;
        let mut above = std::mem::take(&mut starts);
        for number in numbers_in(text, line.clone()) {
            let digits = &text[number.clone()];
            let start = above.first().filter(|start| port[start.len()..] == *digits);
            if start.is_some() && ends_at_an_edge(&text[line.start..number.start]) {
                found.extend([shown(above.remove(0)), (number, String::new())]);
            } else if is_start_of(digits, port) && begins_at_an_edge(&text[number.end..end]) {
                starts.push(number);
            }
        }
        line.start = end + 1;
    }
    found.sort_by_key(|(part, _)| part.start);
    found
}

/// Ports after their host that lack their end.
fn cut_short(text: &[u8], port: &[u8]) -> Vec<Replacement> {
    let is_cut = |number: &Range<usize>| {
        let (before, after) = (&text[..number.start], &text[number.end..]);
        is_start_of(&text[number.clone()], port)
            && HOSTS.iter().any(|host| before.ends_with(host.as_bytes()))
            && (begins_at_an_edge(after)
                || ["…", ".."].iter().any(|it| after.starts_with(it.as_bytes())))
    };
    numbers_in(text, 0..text.len()).filter(is_cut).map(shown).collect()
}

fn shown(number: Range<usize>) -> Replacement {
    (number, ServicePort::SHOWN.into())
}

fn is_start_of(digits: &[u8], port: &[u8]) -> bool {
    digits.len() < port.len() && port.starts_with(digits)
}

/// Lists the runs of digits in a part of `text`.
fn numbers_in(text: &[u8], part: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut at = part.start;
    std::iter::from_fn(move || {
        let start = (at..part.end).find(|at| text[*at].is_ascii_digit())?;
        at = (start..part.end).find(|at| !text[*at].is_ascii_digit()).unwrap_or(part.end);
        Some(start..at)
    })
}

/// Whether only spaces come before the end of the line or the side of a box.
fn begins_at_an_edge(text: &[u8]) -> bool {
    let rest = &text[text.iter().take_while(|byte| **byte == b' ').count()..];
    let first = String::from_utf8_lossy(&rest[..rest.len().min(3)]).chars().next();
    first.is_none_or(|it| it == '\n' || it == '\r' || pieces::is_side_of_a_box(it))
}

/// Whether only spaces follow the start of the line or the side of a box.
fn ends_at_an_edge(line: &[u8]) -> bool {
    let rest = line.trim_ascii_end();
    let last = String::from_utf8_lossy(&rest[rest.len().saturating_sub(3)..]).chars().next_back();
    last.is_none_or(pieces::is_side_of_a_box)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn hidden(text: &str, number: u16) -> String {
        let text = Tracked { text: text.into(), places: Vec::new() };
        String::from_utf8(hide(text, &[ServicePort { service: "a".into(), number }], true).text)
            .unwrap()
    }

    #[test]
    fn only_the_whole_number_or_its_start_after_a_host_is_hidden() {
        let others = "141234 412345 4123\n1234 4 x\n1234\n4\n1\n2\n3\n4\nlocalhost:412 is";
        assert_eq!(hidden(others, 41234), others);
        assert_eq!(hidden("p41234. localhost:412…", 41234), "p[port]. localhost:[port]…");
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(500))]

        #[test]
        fn no_width_or_box_lets_a_text_vary_with_its_port(ports in [10_000..u16::MAX, 10_000..u16::MAX], width in 6..30usize, indent in 0..30usize, is_boxed: bool) {
            let [one, other] = ports.map(|port| {
                let text = format!("{}host:{port}/x and again at port {port}", ".".repeat(indent));
                let rows = text.as_bytes().chunks(width).map(|row| str::from_utf8(row).unwrap());
                let row_of = |row| if is_boxed { format!("menu │ {row:width$} │\n") } else { format!("{row}\n") };
                hidden(&rows.map(row_of).collect::<String>(), port)
            });
            prop_assert_eq!(one.matches("[port]").count(), 2);
            prop_assert_eq!(one, other);
        }
    }
}
