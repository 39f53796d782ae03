//! What is asked of a reading, and the teacher's side of it.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::copies::Copies;
use crate::base::model::SourceFile;
use crate::source::language::{Language, Languages};
use crate::source::node::Node;
use crate::source::{Building, gather};

pub struct Request<'a> {
    pub languages: &'a Languages,
    pub building: &'a Building,
    pub cases: &'a [Sample<'a>],
    pub copies: &'a Copies,
    pub language: Option<&'a Arc<Language>>,
    /// A file's name, or a Java class.
    pub entry: Option<&'a str>,
    /// The folders that held all of the files, and are not in their names.
    pub wrapper: &'a Path,
    /// The program is one of the problem's own.
    pub is_jurys: bool,
    /// `build` and `run` scripts are obeyed.
    pub has_scripts: bool,
}

/// The files of a case.
pub struct Sample<'a> {
    pub input: &'a Path,
    pub expected: &'a Path,
    pub hidden: bool,
}

impl Request<'_> {
    /// The problem's own files for programs in this language.
    pub(super) fn provided(&self, language: &Language) -> Result<Vec<Node>> {
        let building = self.building;
        let folders = building
            .include
            .iter()
            .flat_map(|include| [language.code(), "default"].map(|name| include.join(name)));
        let included = folders.into_iter().find(|folder| folder.is_dir());
        let files_at = |path: &Path| match path.is_dir() {
            true => gather::files_at(path, true),
            false => Ok(vec![SourceFile::at(path)]),
        };
        let layers = included.iter().chain(&building.provide).map(|path| files_at(path));
        let layers = layers.chain(building.overlay.iter().map(|overlay| Ok(overlay.files.clone())));
        let withheld =
            Vec::from_iter(building.withheld.iter().flat_map(|path| path.canonicalize()));
        let is_withheld =
            |real: std::path::PathBuf| withheld.iter().any(|path| real.starts_with(path));
        let mut provided = Vec::new();
        for layer in layers.chain(building.driver.as_deref().map(files_at)) {
            let mut files = layer?;
            files.retain(|file| !file.path.canonicalize().is_ok_and(is_withheld));
            let node = |file: SourceFile| Node::of_teacher(file, self.languages);
            provided =
                lay_over(provided, self.copies.of_all(files)?.into_iter().map(node).collect());
        }
        Ok(provided)
    }

    pub(super) fn is_driver(&self, node: &Node) -> bool {
        let driver = self.building.driver.as_deref().and_then(Path::file_name);
        node.is_teachers && driver == Some(node.file.name.as_os_str())
    }
}

/// All of `above`, and what of `below` is not in its way.
pub fn lay_over(mut below: Vec<Node>, above: Vec<Node>) -> Vec<Node> {
    let files: HashSet<&Path> = above.iter().map(|node| &*node.name).collect();
    let folders: HashSet<&Path> = above.iter().flat_map(|node| node.name.ancestors()).collect();
    below.retain(|node| {
        !folders.contains(&*node.name) && !node.name.ancestors().any(|part| files.contains(part))
    });
    below.extend(above);
    below
}
