//! The kit's folder. It is built aside, and replaces only the files of an earlier kit.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::base::{fs, text};
use crate::problem::Suite;

/// Lists the kit's own files, so that a case that has since been hidden does not stay behind.
const LIST: &str = ".casejudge-kit";

pub struct Staging {
    out: PathBuf,
    folder: TempDir,
    names: BTreeSet<PathBuf>,
}

impl Staging {
    pub fn beside(out: &Path, suite: &Suite) -> Result<Self> {
        let is_free = !out.exists()
            || out.join(LIST).is_file()
            || std::fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_none());
        ensure!(is_free, "{} is there already and is no kit; choose another --out", out.display());
        let real = std::path::absolute(out)?
            .ancestors()
            .find_map(|place| place.canonicalize().ok())
            .unwrap_or_default();
        for problem in &suite.problems {
            ensure!(
                !real.starts_with(problem.folder.canonicalize()?),
                "{} lies inside the problem {}, where it would be taken for cases; choose an --out elsewhere",
                out.display(),
                problem.name
            );
        }
        let parent = fs::parent(out);
        let folder = std::fs::create_dir_all(parent)
            .and_then(|()| tempfile::Builder::new().prefix(".casejudge-").tempdir_in(parent));
        let folder = folder
            .with_context(|| format!("cannot write {}; choose another --out", out.display()))?;
        Ok(Self { out: out.to_owned(), folder, names: BTreeSet::new() })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    fn place(&mut self, name: &Path) -> Result<PathBuf> {
        ensure!(stays_inside(name), "{} cannot be a name in a kit", text::name(name));
        self.names.insert(name.to_owned());
        let path = self.path().join(name);
        std::fs::create_dir_all(fs::parent(&path))?;
        Ok(path)
    }

    pub fn write(&mut self, name: &Path, bytes: &[u8]) -> Result<()> {
        Ok(std::fs::write(self.place(name)?, bytes)?)
    }

    /// Copies a file, or a folder without its hidden files. Returns the files that were read.
    pub fn copy(&mut self, from: &Path, name: &Path) -> Result<Vec<PathBuf>> {
        let walk = WalkDir::new(from).follow_links(true).into_iter();
        let mut read = Vec::new();
        for entry in
            walk.filter_entry(|entry| entry.depth() == 0 || !fs::is_litter(entry.file_name()))
        {
            let entry = entry.with_context(|| format!("cannot read {}", from.display()))?;
            if entry.file_type().is_file() {
                let target: PathBuf = name.iter().chain(entry.path().strip_prefix(from)?).collect();
                std::fs::copy(entry.path(), self.place(&target)?)
                    .with_context(|| format!("cannot copy {}", entry.path().display()))?;
                read.push(entry.into_path());
            }
        }
        Ok(read)
    }

    pub fn publish(self) -> Result<()> {
        let list = std::fs::read_to_string(self.out.join(LIST)).unwrap_or_default();
        let old: BTreeSet<PathBuf> =
            list.lines().map(PathBuf::from).filter(|name| stays_inside(name)).collect();
        for name in self.names.difference(&old) {
            let path = self.out.join(name);
            ensure!(
                path.symlink_metadata().is_err(),
                "{} is not the earlier kit's, and is in the way; move it",
                path.display()
            );
        }
        let write_list = |names: &mut dyn Iterator<Item = &PathBuf>| {
            fs::write(
                &self.out.join(LIST),
                String::from_iter(names.map(|name| format!("{}\n", name.display()))).as_bytes(),
            )
        };
        // If this is stopped halfway, the next kit still knows every file as its own.
        write_list(&mut old.union(&self.names))?;
        for name in old.difference(&self.names) {
            let _ = std::fs::remove_file(self.out.join(name));
            for folder in name.ancestors().skip(1).filter(|folder| stays_inside(folder)) {
                let _ = std::fs::remove_dir(self.out.join(folder));
            }
        }
        for name in &self.names {
            let target = self.out.join(name);
            std::fs::create_dir_all(fs::parent(&target))
                .and_then(|()| std::fs::rename(self.path().join(name), &target))
                .with_context(|| format!("cannot write {}", target.display()))?;
        }
        write_list(&mut self.names.iter())
    }
}

pub fn stays_inside(name: &Path) -> bool {
    name.file_name().is_some() && name.components().all(|part| matches!(part, Component::Normal(_)))
}
