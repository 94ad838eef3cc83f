//! A menu, a password and a single-key question, with dialoguer's plain theme.

use dialoguer::{Confirm, Password, Select};

fn main() -> dialoguer::Result<()> {
    let colours = ["red", "green", "blue"];
    let colour = Select::new().with_prompt("Colour").items(colours).default(0).interact()?;
    let password = Password::new().with_prompt("Password").interact()?;
    let is_sure = Confirm::new().with_prompt("Sure?").interact()?;
    println!("{}, {} letters, {is_sure}", colours[colour], password.len());
    Ok(())
}
