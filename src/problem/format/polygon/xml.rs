//! An XML file as a tree.

use anyhow::{Context, Result, anyhow, bail, ensure};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::base::text;

const MAX_DEPTH: usize = 32;

#[derive(Default)]
pub struct Element {
    name: String,
    attributes: Vec<(String, String)>,
    children: Vec<Element>,
    pub text: String,
}

impl Element {
    /// The document, whose child is the root.
    pub fn parse(source: &str) -> Result<Self> {
        let mut reader = Reader::from_str(source);
        read(&mut reader).map_err(|error| {
            let at = reader.error_position().max(reader.buffer_position()) as usize;
            let line = source.bytes().take(at).filter(|&b| b == b'\n').count() + 1;
            anyhow!("line {line} is not well-formed XML: {error}")
        })
    }

    /// Empty where it is absent.
    pub fn attribute(&self, name: &str) -> &str {
        let found = self.attributes.iter().find(|(key, _)| key == name);
        found.map_or("", |(_, value)| value)
    }

    /// The elements at a path such as `tests/test`.
    pub fn all(&self, path: &str) -> Vec<&Self> {
        let mut found = vec![self];
        for name in path.split('/') {
            let children = found.iter().flat_map(|element| &element.children);
            found = children.filter(|child| child.name == name).collect();
        }
        found
    }

    pub fn first(&self, path: &str) -> Option<&Self> {
        self.all(path).first().copied()
    }

    pub fn required(&self, path: &str) -> Result<&Self> {
        self.first(path)
            .with_context(|| format!("<{}> has no <{path}>; download the package again", self.name))
    }

    fn opened(tag: &BytesStart) -> Result<Self> {
        let mut element = Self { name: text::lossy(tag.name().as_ref()), ..Self::default() };
        for attribute in tag.attributes() {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            let key = text::lossy(attribute.key.as_ref());
            element.attributes.push((key, value.into_owned()));
        }
        Ok(element)
    }
}

fn read(reader: &mut Reader<&[u8]>) -> Result<Element> {
    let (mut current, mut above) = (Element::default(), Vec::new());
    loop {
        match reader.read_event()? {
            Event::Start(tag) => {
                ensure!(above.len() < MAX_DEPTH, "elements are nested more than {MAX_DEPTH} deep");
                above.push(std::mem::replace(&mut current, Element::opened(&tag)?));
            }
            Event::Empty(tag) => current.children.push(Element::opened(&tag)?),
            Event::End(_) => {
                let parent = above.pop().context("an element is closed twice")?;
                let closed = std::mem::replace(&mut current, parent);
                current.children.push(closed);
            }
            Event::Text(words) => current.text += text::lossy(&words).trim(),
            Event::Eof if above.is_empty() => return Ok(current),
            Event::Eof => bail!("the file ends inside <{}>", current.name),
            _ => {}
        }
    }
}
