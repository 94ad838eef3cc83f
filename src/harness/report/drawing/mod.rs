//! How the cells of a golden look when they are drawn. The page and the pictures share all of it.

mod look;
mod pen;
pub mod shapes;
mod windows;

pub use look::Look;
pub use pen::{Colour, Css, Pen};
pub use windows::{Window, title_in, windows_of};
