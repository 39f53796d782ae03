//! Where an assignment lies in a hand-in that holds a term's work.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

use super::graph::{Graph, Places};
use super::node::Node;
use super::{Building, kind};
use crate::base::model::{Hold, HoldKind, SourceFile};
use crate::base::{caps, text, units};

#[derive(Clone, Default)]
pub struct Scope {
    folder: Option<GlobMatcher>,
    /// A plain `folder` in letters and digits, by which `Lab 2` is `lab2`.
    plain: Option<String>,
    /// What the problem is called, in letters and digits.
    names: Vec<String>,
}

fn key(name: &str) -> String {
    name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

impl Scope {
    pub fn of(building: &Building) -> Self {
        let matcher = |folder: &String| {
            let glob = format!(
                "**/{}",
                folder.replace('\\', "/").trim_start_matches("./").trim_matches('/')
            );
            GlobBuilder::new(&glob).case_insensitive(true).literal_separator(true).build().ok()
        };
        let folder = building.folder.as_ref().and_then(matcher).map(|glob| glob.compile_matcher());
        let plain =
            building.folder.as_deref().filter(|folder| !folder.contains(['*', '?', '[', '{', '/']));
        let plain = plain.map(key).filter(|plain| !plain.is_empty());
        Self { folder, plain, names: building.names.iter().map(|name| key(name)).collect() }
    }

    /// A file's path within the problem's `folder`, if it lies there.
    pub fn within<'a>(&self, name: &'a Path) -> Option<&'a Path> {
        let glob = self.folder.as_ref()?;
        let is_it = |folder: &&Path| {
            folder.file_name().is_some_and(|own| {
                glob.is_match(folder) || self.plain == Some(key(&text::name(own)))
            })
        };
        let folder = name.ancestors().skip(1).filter(is_it).last()?;
        name.strip_prefix(folder).ok()
    }

    /// The places of the files in the problem's `folder`. None, if it holds only documents.
    pub fn inside(&self, nodes: &[Node], wrapper: &Path) -> Vec<usize> {
        let is_inside = |at: &usize| self.within(&wrapper.join(&nodes[*at].name)).is_some();
        let inside = Vec::from_iter((0..nodes.len()).filter(is_inside));
        let is_work = |&at: &usize| nodes[at].is_code() || !kind::is_document(&nodes[at].name);
        if inside.iter().any(is_work) { inside } else { Vec::new() }
    }

    /// Whether one of these, which are folders or a file's stem, is named after the problem.
    pub fn is_named(&self, parts: &Path) -> bool {
        self.folder.is_none()
            && parts.iter().any(|part| self.names.contains(&key(&text::name(part))))
    }

    /// The files of the problem's `folder`, and what they use. Where there is none and the files are
    /// too many, the folder of the teacher's `entry` or one named after the problem serves.
    pub fn narrow(
        &self,
        files: Vec<SourceFile>,
        wrapper: &Path,
        entry: Option<&Path>,
    ) -> Result<Vec<SourceFile>, Hold> {
        if self.folder.is_none() && excess(&files).is_none() {
            return Ok(files);
        }
        let graph = Graph::new(files.iter().cloned().map(Node::new).collect());
        let is_entry = |node: &Node| entry.is_some_and(|entry| node.file.name.ends_with(entry));
        let mut inside = self.inside(&graph.nodes, wrapper);
        let home = graph.nodes.iter().find(|node| is_entry(node)).map(Node::folder);
        if inside.is_empty() && excess(&files).is_some() {
            inside = graph.places(|node| {
                home.map_or(self.is_named(node.folder()), |home| node.folder() == home)
            });
        }
        let mut kept = files;
        if let Some(first) = inside.first().map(|&at| &graph.nodes[at]) {
            let above = graph.places(|node| {
                kind::is_project_file(&node.name) && first.name.starts_with(node.folder())
            });
            inside.extend(graph.places(is_entry));
            let mut used = graph.used(inside);
            let data = graph.places(|node| {
                !node.is_code()
                    && !kind::is_document(&node.name)
                    && graph.may_read(&used, first.folder(), node)
            });
            used.extend(above);
            let files_at =
                |places: &Places| Vec::from_iter(places.iter().map(|&at| kept[at].clone()));
            let with_data = files_at(&used.iter().copied().chain(data).collect());
            kept = if excess(&with_data).is_none() { with_data } else { files_at(&used) };
        }
        match excess(&kept) {
            Some(limit) => Err(Hold::new(HoldKind::Unreadable, format!("it has more than {limit}, the limit for a program"))
                .remedy("Say with `folder` in problem.toml where the work lies, or give the file to start as `entry` in adjust.csv; then grade with --only.")),
            None => Ok(kept),
        }
    }
}

/// The limit that they are past.
fn excess(files: &[SourceFile]) -> Option<String> {
    if files.len() > caps::SOURCE_FILES {
        return Some(format!("{} files", caps::SOURCE_FILES));
    }
    let bytes: u64 =
        files.iter().flat_map(|file| file.path.metadata()).map(|meta| meta.len()).sum();
    (bytes > caps::SOURCE_BYTES).then(|| units::show_size(caps::SOURCE_BYTES))
}
