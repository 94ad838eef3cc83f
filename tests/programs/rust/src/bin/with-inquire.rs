//! A text field, a menu that filters, and check boxes, with inquire. `menu` gives only a menu.

use inquire::error::InquireResult;
use inquire::{MultiSelect, Select, Text};

fn main() -> InquireResult<()> {
    if std::env::args().any(|word| word == "menu") {
        return Select::new("Fruit?", vec!["apple", "banana", "cherry"]).prompt().map(drop);
    }
    let name = Text::new("Name?").with_default("ann").prompt()?;
    let fruit = Select::new("Fruit?", vec!["apple", "banana", "cherry"]).prompt()?;
    let extras = MultiSelect::new("Extras?", vec!["cream", "nuts"]).prompt()?;
    println!("{name} takes {fruit} with {extras:?}");
    Ok(())
}
