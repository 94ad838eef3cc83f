//! The exact rendering: every byte that the program wrote, with a terminal's CR LF as LF.

use crate::harness::transcript::{Actions, Medium};

/// The text of `output`. The places of `actions` are moved from the one to the other.
pub fn text_of(output: Vec<u8>, medium: Medium, actions: &mut Actions) -> Vec<u8> {
    if medium == Medium::Memory || !output.contains(&b'\r') {
        return output;
    }
    let mut text = Vec::with_capacity(output.len());
    let mut copied = 0;
    // Piece by piece, since a CR that was on the screen before an action is no part of a line end.
    for place in actions.places_mut() {
        text.extend_from_slice(&medium.with_lf_line_ends(&output[copied..*place]));
        copied = *place;
        *place = text.len();
    }
    text.extend_from_slice(&medium.with_lf_line_ends(&output[copied..]));
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::transcript::{Done, Echo};

    #[test]
    fn a_cr_before_an_action_stays_and_places_follow() {
        let mut actions = Actions::default();
        actions.add(Done::Line(Echo::Terminal), "", "a\r\n>\r".len());
        let text = text_of(b"a\r\n>\r\nb\r\r\n".to_vec(), Medium::Terminal, &mut actions);
        assert_eq!(text, b"a\n>\r\nb\r\n");
        assert_eq!(actions.typed()[0].place, "a\n>\r".len());
    }
}
