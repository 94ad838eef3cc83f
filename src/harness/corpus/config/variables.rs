//! The variables that an `env` sets or unsets.

use std::ops::Range;

use super::file::must_be;
use super::keys::{self, VariableKeys};
use crate::harness::support::error::{Error, Result};

pub struct Variable {
    pub name: String,
    /// `None` unsets the variable.
    pub value: Option<String>,
    /// The `file:line` that it comes from.
    pub place: String,
}

pub fn of(env: VariableKeys, place_of: &dyn Fn(&Range<usize>) -> String) -> Result<Vec<Variable>> {
    let mut variables = Vec::new();
    for (name, value) in env {
        let place = place_of(&name.span());
        if !can_name_one(name.get_ref()) {
            let remedy = r#"write env = { NAME = "value" }"#;
            return Err(Error::new("this cannot name a variable", remedy).at(&place));
        }
        let value = value.text_or(|| must_be(name.get_ref(), keys::VALUE).at(&place))?;
        variables.push(Variable { name: name.into_inner(), value, place });
    }
    Ok(variables)
}

pub fn can_name_one(name: &str) -> bool {
    !name.is_empty() && !name.contains(['=', '\0'])
}
