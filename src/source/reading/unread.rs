//! Files that look like code, but that no known language takes. One of them may be the real work.

use super::item::Item;
use super::standing::Standing;
use super::{data, project};
use crate::source::lexer::looks_like_code;

pub fn among(items: &[Item]) -> Vec<String> {
    let unknown = items.iter().filter(|item| !item.is_code() && item.standing == Standing::Plain);
    unknown
        .filter(|item| !data::is_document(&item.name) && !project::is_project_file(&item.name))
        .filter(|item| looks_like_code(&item.name, &item.file.path))
        .map(Item::label)
        .collect()
}
