//! A `config.toml` that is found where settings are not taken from.

use std::path::Path;

use anyhow::Result;

use super::Request;
use crate::base::diagnostic::Diagnostic;
use crate::base::{keys, text};
use crate::class::platform;
use crate::workflow::session::Loaded;

const NAME: &str = "config.toml";

/// One among the submissions may be a student's, and settings can name commands, so it is not read.
/// But no mark is given while a deadline may be lying unread.
pub fn load(request: &Request, notices: &mut Vec<Diagnostic>) -> Result<Loaded> {
    if request.selection.config.is_some() {
        return request.selection.load();
    }
    let submissions = request.submissions.canonicalize();
    let is_among = |folder: &Path| {
        submissions.iter().any(|all| folder.canonicalize().is_ok_and(|real| real.starts_with(all)))
    };
    let here = Path::new(".");
    let loaded = match is_among(here) {
        true => request.selection.load_with(Default::default())?,
        false => request.selection.load()?,
    };
    let mut seen = Vec::from_iter(loaded.config.path.iter().flat_map(|read| read.canonicalize()));
    let cases = request.selection.paths.iter().map(AsRef::as_ref);
    for folder in [here, &request.submissions].into_iter().chain(cases) {
        let file = if folder == here { NAME.into() } else { folder.join(NAME) };
        // On Gradescope, all that lies there is the student's.
        let is_students = request.platform.iter().any(|word| platform::called(word).is_single())
            && is_among(folder);
        let Some(real) = file.canonicalize().ok().filter(|real| !seen.contains(real)) else {
            continue;
        };
        seen.push(real);
        let why =
            if is_among(folder) { "the submissions and may be a student's" } else { "the cases" };
        let message = format!("{} lies among {why}, so it is not read", text::name(&file));
        let remedy = format!("if it is yours, give --config {}", text::shell_path(&file));
        if !is_students && has_grading(&file) {
            let remedy = remedy + "; if not, move it away, since it has a [grading]";
            return Err(Diagnostic::refuses("unread-config", message, remedy).file(&file).into());
        }
        notices.push(Diagnostic::note("unread-config", message).remedy(remedy).file(&file));
    }
    Ok(loaded)
}

fn has_grading(file: &Path) -> bool {
    let text = keys::read_text(file).unwrap_or_default();
    text.parse::<toml::Table>()
        .map_or(text.contains("[grading"), |table| table.contains_key("grading"))
}
