//! Graders: the jury's sources that are built together with each solution in their language.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Opener;
use crate::base::fs;
use crate::problem::Building;
use crate::source::lexer::Syntax;

/// Lays them out as the included files of a problem, with a folder for each language.
///
/// A solution cannot work without its grader, so the other languages are not taken.
pub fn building(opener: &mut Opener, files: &[PathBuf]) -> Result<Building> {
    let mut building = Building::default();
    if files.is_empty() {
        return Ok(building);
    }
    let include = opener.temporary.push_mut(fs::temporary_folder()?).path();
    for file in files {
        let extension = fs::extension(file);
        let mut codes = Syntax::codes_for(&extension);
        // A language of the user's own goes by its extension.
        codes.extend(codes.is_empty().then_some(&*extension));
        for code in &codes {
            copy_into(file, &include.join(code))?;
        }
        if let [code] = codes[..] {
            building.languages.push(code.to_owned());
        }
    }
    building.languages.sort();
    building.languages.dedup();
    building.include = Some(include.to_owned());
    Ok(building)
}

fn copy_into(file: &Path, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    std::fs::copy(file, folder.join(file.file_name().unwrap_or_default()))
        .with_context(|| format!("cannot read the grader {}", file.display()))?;
    Ok(())
}
