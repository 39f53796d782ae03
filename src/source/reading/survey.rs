//! Reads a hand-in's files as sources in the languages that the problem takes.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::request::Request;
use crate::base::model::{Decision, HoldKind, SourceFile};
use crate::base::text::{self, among};
use crate::base::{fs, units};
use crate::source::language::Language;
use crate::source::likelihood::{self, Likelihood};
use crate::source::node::Node;
use crate::source::{Scope, Unfit, graph, kind, notebook};

pub struct Survey {
    pub nodes: Vec<Node>,
    /// The one file that the user or the teacher pointed at, or the only file.
    pub named: Option<usize>,
    /// Those in which there may be a program.
    pub languages: Vec<Arc<Language>>,
}

impl Survey {
    pub fn hold(&self, kind: HoldKind, what: &str) -> Unfit {
        let inside = self.nodes.iter().filter(|node| !node.is_outside);
        Unfit::held(kind, format!("{what}: {}", text::listed(inside.map(Node::label))))
    }
}

impl Request<'_> {
    pub(super) fn survey(&self, files: Vec<SourceFile>) -> Result<Survey, Unfit> {
        let mut survey =
            Survey { nodes: self.nodes(files.into())?, named: None, languages: Vec::new() };
        survey.named = self.find_entry(&survey)?;
        if survey.named.is_none() {
            self.find_the_folder(&mut survey.nodes);
        }
        if let Some(node) = survey.named.map(|at| &mut survey.nodes[at]) {
            let file = SourceFile { name: node.name.clone(), path: node.file.path.clone() };
            let stated = self.language.cloned().map(Ok);
            if let Some(language) =
                stated.or_else(|| kind::by_content(&file, self.languages).transpose())
            {
                node.read_as(&language?);
            } else if self.entry.is_some()
                && !node.is_code()
                && !kind::is_no_source(&node.file.path)
                && let [only] = &self.building.languages[..]
            {
                node.read_as(self.languages.named(only)?);
            }
        } else {
            self.find_runnable(&mut survey.nodes)?;
        }
        for (at, node) in survey.nodes.iter().enumerate() {
            let is_new = |language: &&Arc<Language>| {
                survey.named.map_or(!node.is_outside, |named| named == at)
                    && self.language.is_none_or(|only| only.is_kin(language))
                    && !survey.languages.iter().any(|known| known.is_kin(language))
            };
            let new = node.language.as_ref().filter(is_new);
            survey.languages.extend(new.map(|own| Arc::clone(self.language.unwrap_or(own))));
        }
        self.admit(&mut survey)?;
        self.put_back_wrapper(&mut survey)?;
        Ok(survey)
    }

    fn nodes(&self, mut files: VecDeque<SourceFile>) -> Result<Vec<Node>, Unfit> {
        // A compiler would take a precompiled header in place of the one that was handed in.
        files.retain(|file| !among("gch pch", &fs::extension(&file.name)));
        let mut taken: HashSet<PathBuf> = files.iter().map(|file| file.name.clone()).collect();
        let mut nodes = Vec::new();
        while let Some(file) = files.pop_front() {
            let mut node = Node::new(file);
            if let Some(code) = node.syntax.and_then(|_| kind::notebook_code(&node.file.path)) {
                node.refill(self.copies.holding(code.as_bytes())?);
                let written = notebook::written(&code).into_iter().rev();
                for (name, text) in written.filter_map(|(name, text)| {
                    Some((graph::tidy(&node.folder().join(name))?, text))
                }) {
                    if !taken.iter().any(|own| own.starts_with(&name) || name.starts_with(own)) {
                        taken.insert(name.clone());
                        files.push_back(SourceFile {
                            name,
                            path: self.copies.holding(text.as_bytes())?,
                        });
                    }
                }
            } else if fs::extension(&node.file.name) == "ipynb"
                || self.languages.of_file(&node.file.name).is_some()
            {
                (node.name, node.syntax) = (node.file.name.clone(), None);
            }
            while node.name != node.file.name && !taken.insert(node.name.clone()) {
                node.by_name = node.by_name.max(Likelihood::Part);
                node.name.set_extension(format!("too.{}", fs::extension(&node.name)));
            }
            match self.languages.of_file(&node.name) {
                Some(_) if kind::is_no_source(&node.file.path) => node.syntax = None,
                Some(language) => node.read_as(language),
                None => {}
            }
            nodes.push(node);
        }
        Ok(nodes)
    }

    /// The work is sought only in the problem's `folder`, or first in one named after the problem.
    fn find_the_folder(&self, nodes: &mut [Node]) {
        let scope = Scope::of(self.building);
        let within = |node: &Node| scope.within(&self.wrapper.join(&node.name)).map(likelihood::of);
        if !scope.inside(nodes, self.wrapper).is_empty() {
            for node in nodes {
                (node.is_outside, node.by_name) =
                    (within(node).is_none(), within(node).unwrap_or(node.by_name));
            }
        } else if nodes.iter().any(|node| node.is_code() && scope.is_named(node.folder())) {
            for node in
                nodes.iter_mut().filter(|node| !scope.is_named(&node.name.with_extension("")))
            {
                node.by_name = node.by_name.max(Likelihood::Copy);
            }
        }
    }

    /// A folder that holds the whole hand-in is no mere wrapper if some path leads through it.
    fn put_back_wrapper(&self, Survey { nodes, languages, .. }: &mut Survey) -> Result<(), Unfit> {
        let Some(language) = languages.first().filter(|_| self.wrapper != "") else {
            return Ok(());
        };
        let own =
            nodes.iter().flat_map(|node| &node.outline().paths).filter(|path| path.contains('/'));
        let mut paths = self
            .wanted(&self.provided(language)?)
            .into_iter()
            .chain(own.map(PathBuf::from))
            .chain(self.building.overlay.iter().flat_map(|overlay| overlay.work.clone()));
        if paths.any(|path| path.iter().any(|part| self.wrapper.iter().any(|own| own == part))) {
            nodes.iter_mut().for_each(|node| node.name = self.wrapper.join(&node.name));
        }
        Ok(())
    }

    pub(super) fn is_the_named_class(&self, class: &str) -> bool {
        self.entry.is_some_and(|entry| class == entry || class.ends_with(&format!(".{entry}")))
    }

    /// The file that `entry` names by its path, by the end of its path, or by a class in it.
    fn find_entry(&self, survey: &Survey) -> Result<Option<usize>, Unfit> {
        let nodes = &survey.nodes;
        let Some(entry) = self.entry else {
            return Ok((nodes.len() == 1).then_some(0));
        };
        let path = Path::new(entry.trim_start_matches("./"));
        let tests: [&dyn Fn(&Node) -> bool; 4] = [
            &|node| node.label() == entry || node.file.name == path,
            &|node| node.file.name.ends_with(path) || path.ends_with(&node.file.name),
            &|node| node.outline().java.main_classes.iter().any(|own| self.is_the_named_class(own)),
            // Kotlin's class for `hello.kt` is `HelloKt`, and Python's module for `hello.py` is `hello`.
            &|node| {
                node.language.is_some()
                    && node.stem().eq_ignore_ascii_case(entry.trim_end_matches("Kt"))
            },
        ];
        let mut found = tests
            .iter()
            .map(|fits| Vec::from_iter((0..nodes.len()).filter(|&at| fits(&nodes[at]))));
        match found.find(|found| !found.is_empty()).as_deref() {
            Some(&[at]) => Ok(Some(at)),
            // A package may name a file that it provides itself.
            None if self.building.include.is_some() && self.is_jurys => Ok(None),
            _ => Err(survey.hold(
                HoldKind::Entry,
                &format!("the entry {entry:?} names no single one of its files"),
            )),
        }
    }

    /// Finds `#!` scripts, and executables where there is no source from which they might be stale.
    fn find_runnable(&self, nodes: &mut [Node]) -> Result<(), Unfit> {
        let has_sources = nodes
            .iter()
            .any(|node| node.language.is_some() && node.likelihood() <= Likelihood::Copy);
        let mut refusal = None;
        for node in nodes.iter_mut().filter(|node| !node.is_code()) {
            if among("o so class", &fs::extension(&node.name))
                || (has_sources && kind::is_compiled(&node.file))
            {
                continue;
            }
            match kind::by_content(&node.file, self.languages) {
                Ok(language) => language.iter().for_each(|language| node.read_as(language)),
                Err(unfit) => refusal = refusal.or(Some(unfit)),
            }
        }
        refusal.filter(|_| nodes.iter().all(|node| node.language.is_none())).map_or(Ok(()), Err)
    }

    /// A problem may limit the size of the code and its languages, and a driver has only one.
    fn admit(&self, Survey { nodes, languages, .. }: &mut Survey) -> Result<(), Unfit> {
        let code = nodes.iter().filter(|node| node.is_code());
        let bytes: u64 =
            code.flat_map(|node| node.file.path.metadata()).map(|meta| meta.len()).sum();
        if let Some(limit) =
            self.building.code_bytes.filter(|&limit| bytes > limit).map(units::show_size)
        {
            return Err(Unfit::Compile(format!(
                "the code is larger than this problem's limit of {limit}"
            )));
        }
        let mut allowed = self.building.languages.clone();
        if let Some(driver) = &self.building.driver {
            let unknown = format!(
                "the driver {} is in no known language; add its language in [languages]",
                driver.display()
            );
            allowed =
                vec![self.languages.of_file(driver).ok_or(Unfit::Judge(unknown))?.name.clone()];
        }
        let Some(first) = languages.first().cloned().filter(|_| !allowed.is_empty()) else {
            return Ok(());
        };
        let is_meant = |name: &String, language: &Language| {
            name == language.code()
                || self.languages.named(name).is_ok_and(|meant| meant.is_kin(language))
        };
        languages.retain(|language| allowed.iter().any(|name| is_meant(name, language)));
        let is_work = |node: &Node| node.language.is_some() && node.likelihood() < Likelihood::Test;
        let refusal =
            format!("this problem does not take {}, only {}", first.title, allowed.join(", "));
        match languages.is_empty() {
            false => Ok(()),
            true if nodes.len() == 1 || nodes.iter().any(is_work) => Err(Unfit::Compile(refusal)),
            true => Err(Unfit::held(HoldKind::NoProgram, refusal)),
        }
    }
}

/// With `helper (1).py` as `helper.py`, where there is no such file: a browser names a second download so.
pub fn with_first_names(nodes: &[Node]) -> Option<(Vec<Node>, Decision)> {
    let (mut nodes, mut renamed) = (nodes.to_vec(), Vec::new());
    for at in (0..nodes.len()).rev() {
        let (node, stem) = (&nodes[at], nodes[at].stem());
        let name = likelihood::unnumbered(&stem)
            .map(|plain| node.name.with_file_name(node.file_name().replacen(&stem, plain, 1)));
        if let Some(name) = name.filter(|name| nodes.iter().all(|other| other.name != *name)) {
            renamed.push(node.label());
            nodes[at].name = name;
        }
    }
    let why = "the number in brackets was taken off its name";
    (!renamed.is_empty()).then(|| (nodes, Decision::new("renamed", text::listed(renamed), why)))
}
