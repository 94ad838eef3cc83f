//! A field for a secret, with the library that the first argument names.

use inquire::PasswordDisplayMode;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    const LABEL: &str = "Schlüssel";
    let with_inquire = inquire::Password::new(LABEL).without_confirmation();
    match std::env::args().nth(1).as_deref() {
        Some("inquire") => with_inquire.prompt()?,
        Some("inquire-masked") => {
            with_inquire.with_display_mode(PasswordDisplayMode::Masked).prompt()?
        }
        _ => dialoguer::Password::new().with_prompt(LABEL).allow_empty_password(true).interact()?,
    };
    Ok(())
}
