//! A source file as the pages show it. `common/code.js` draws it.

use std::path::Path;

use serde_json::{Value, json};

use crate::base::fs;
use crate::base::text::{visible, visible_lines};
use crate::source::lexer::{self, Kind, Syntax};

pub fn of(name: &str, text: &str) -> Value {
    let text = visible_lines(text);
    let extension = fs::extension(Path::new(name)).replace("ipynb", "py");
    let tokens = Syntax::for_extension(&extension).map(|syntax| lexer::tokens(&text, syntax));
    // For each coloured token: the gap before it, its length and its colour, as JavaScript counts.
    let (mut colours, mut end) = (Vec::new(), 0);
    for token in tokens.iter().flatten() {
        let colour = match token.kind {
            Kind::Keyword | Kind::Directive => 0,
            Kind::Text => 1,
            Kind::Number => 2,
            Kind::Comment => 3,
            Kind::Name | Kind::Sign => continue,
        };
        let Some(gap) = text.get(end..token.start) else { continue };
        colours.extend([gap.encode_utf16().count(), token.text.encode_utf16().count(), colour]);
        end = token.end();
    }
    json!({ "name": name, "title": visible(name), "text": text, "colours": colours })
}
