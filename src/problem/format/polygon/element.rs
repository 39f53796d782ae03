//! Finds things in `problem.xml`, where what is absent reads as empty.

use std::path::PathBuf;

use anyhow::{Context, Result};
use roxmltree::Node;

use crate::base::model::Protocol;
use crate::problem::Tool;
use crate::problem::format::Opener;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Element<'a>(pub Option<Node<'a, 'a>>);

impl<'a> Element<'a> {
    pub fn attribute(self, name: &str) -> &'a str {
        self.0.and_then(|node| node.attribute(name)).unwrap_or_default()
    }

    pub fn text(self) -> &'a str {
        self.0.and_then(|node| node.text()).unwrap_or_default().trim()
    }

    /// The elements at a path such as `tests/test`.
    pub fn all(self, path: &str) -> Vec<Self> {
        let mut found = Vec::from_iter(self.0);
        for name in path.split('/') {
            let children = found.iter().flat_map(Node::children);
            found = children.filter(|child| child.has_tag_name(name)).collect();
        }
        found.into_iter().map(|node| Self(Some(node))).collect()
    }

    pub fn first(self, path: &str) -> Option<Self> {
        self.all(path).first().copied()
    }

    pub fn required(self, path: &str) -> Result<Self> {
        let name = self.0.map_or("", |node| node.tag_name().name());
        self.first(path)
            .with_context(|| format!("<{name}> has no <{path}>; download the package again"))
    }

    /// The file of a program.
    pub fn source(self, opener: &Opener) -> Result<PathBuf> {
        opener.path(self.required("source")?.attribute("path"))
    }

    /// The language that a program's type, such as `cpp.g++17`, asks for beyond its extension.
    pub fn language(self) -> Option<String> {
        let kind = self.first("source")?.attribute("type");
        let name = match kind {
            "python.2" | "python.pypy2" => "python2",
            "python.3" => "python",
            "cpp.g++" => "cpp11",
            _ if kind.starts_with("python.pypy3") => "pypy",
            _ => {
                let year =
                    kind.strip_prefix("cpp.")?.rsplit_once("++").map_or("17", |(_, rest)| rest);
                let year =
                    ["11", "14", "17", "20", "23"].into_iter().find(|own| year.starts_with(own))?;
                return Some(format!("cpp{year}"));
            }
        };
        Some(name.into())
    }

    pub fn tool(self, opener: &Opener) -> Result<Tool> {
        Ok(Tool {
            language: self.language(),
            ..opener.tool(&self.source(opener)?, Protocol::Testlib)
        })
    }
}
