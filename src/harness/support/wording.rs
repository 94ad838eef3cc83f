//! Small pieces of English that many messages share.

/// `1 line`, `2 lines`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A remedy that names the nearest of `known` if `wrong` looks like a slip, else `otherwise`.
pub fn did_you_mean<'a>(
    wrong: &str,
    known: impl IntoIterator<Item = &'a str>,
    otherwise: &str,
) -> String {
    nearest(wrong, known).map_or_else(|| otherwise.into(), |name| format!("did you mean `{name}`?"))
}

/// The one of `known` that `wrong` looks like a slip for.
pub fn nearest<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wrong = wrong.to_lowercase();
    let scored = known.into_iter().map(|name| (strsim::jaro(&wrong, &name.to_lowercase()), name));
    let (likeness, name) = scored.max_by(|one, other| one.0.total_cmp(&other.0))?;
    (likeness > 0.75).then_some(name)
}

/// Words as a person would type them at a shell.
pub fn command_line(words: &[String]) -> String {
    // NUL is the only character that can be refused.
    let quoter = shlex::Quoter::new().allow_nul(true);
    quoter.join(words.iter().map(String::as_str)).unwrap_or_default()
}

/// The first few of `total` things: `a, b and 7 more`.
pub fn some_of(first: &[String], total: usize) -> String {
    match total - first.len() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// A text as an action of a `.keys` file has it.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', r#"\""#))
}
