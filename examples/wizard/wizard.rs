//! A set-up wizard built on dialoguer: a text field, a menu, check boxes and a yes-or-no question.

use dialoguer::theme::ColorfulTheme;
use dialoguer::{Confirm, Input, MultiSelect, Select};

const LICENCES: [&str; 3] = ["MIT", "Apache-2.0", "GPL-3.0"];
const EXTRAS: [&str; 3] = ["README", "tests", "CI"];

fn main() -> dialoguer::Result<()> {
    let theme = ColorfulTheme::default();
    let name: String =
        Input::with_theme(&theme).with_prompt("Name").validate_with(check_name).interact_text()?;
    let licence =
        Select::with_theme(&theme).with_prompt("Licence").items(LICENCES).default(0).interact()?;
    let extras = MultiSelect::with_theme(&theme).with_prompt("Extras").items(EXTRAS).interact()?;
    if Confirm::with_theme(&theme).with_prompt("Create it?").interact()? {
        println!("Created {name} under the {} licence.", LICENCES[licence]);
        for extra in extras {
            println!("  with {}", EXTRAS[extra]);
        }
    } else {
        println!("Nothing was created.");
    }
    Ok(())
}

#[allow(clippy::ptr_arg, reason = "dialoguer hands over a `&String`")]
fn check_name(name: &String) -> Result<(), &'static str> {
    if name.contains(' ') { Err("A name has no spaces.") } else { Ok(()) }
}
