//! Zip files.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, IBM866};
use zip::{CompressionMethod, ZipArchive};

use super::{Archive, Error, Packed, PackedKind};
use crate::base::{caps, text};

pub struct Zip(ZipArchive<BufReader<File>>);

fn damaged(cause: zip::result::ZipError) -> Error {
    Error::Archive(format!("it is not a whole zip file ({cause}); make or download it again"))
}

pub fn open(path: &Path) -> Result<Archive, Error> {
    let file = File::open(path).map_err(Error::Machine)?;
    let zip = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    if zip.len() > caps::ARCHIVE_ENTRIES {
        return Err(Error::too_many());
    }
    if zip.has_duplicate_names() {
        let cause = "it holds two files of one name; unpack it and keep the right one";
        return Err(Error::Archive(cause.to_owned()));
    }
    let listed = (0..zip.len()).map(|index| zip.by_index_data(index));
    let listed = listed.collect::<Result<Vec<_>, _>>().map_err(damaged)?;
    let unknown = super::unknown_names(listed.iter().map(|data| data.name_raw()));
    let code_page = console_code_page(&unknown);
    let mut entries = Vec::new();
    for (index, data) in listed.iter().enumerate() {
        let spelt = match (str::from_utf8(data.name_raw()), code_page) {
            (Ok(name), _) => name.into(),
            (Err(_), Some(encoding)) => encoding.decode_without_bom_handling(data.name_raw()).0,
            (Err(_), None) => data.name().map_err(damaged)?,
        };
        let readable = [CompressionMethod::Stored, CompressionMethod::Deflated];
        let kind = if data.is_symlink() {
            PackedKind::Link
        } else if data.encrypted() {
            PackedKind::Refused("needs a password; zip it without one".into())
        } else if !readable.contains(&data.compression()) {
            PackedKind::Refused(
                "is not compressed with Deflate; zip it with the usual settings".into(),
            )
        } else {
            PackedKind::File
        };
        let mode = data.unix_mode().unwrap_or(0);
        entries.push(Packed::new(index, &spelt, kind, data.size(), mode));
    }
    drop(listed);
    Ok(Archive {
        entries,
        guessed_encoding: (!unknown.is_empty()).then(|| code_page.map_or("CP437", Encoding::name)),
        reader: super::Unpacker::Zip(Zip(zip)),
    })
}

/// Zip tools write names in the console's code page. In the West that is the format's own, CP437,
/// which the detector does not know: it takes such names for another Latin page, or for punctuation.
fn console_code_page(names: &[u8]) -> Option<&'static Encoding> {
    let guess = text::encoding_of(names);
    let has_letters = guess.decode(names).0.contains(|c: char| !c.is_ascii() && c.is_alphabetic());
    (has_letters && (!guess.is_single_byte() || guess == IBM866)).then_some(guess)
}

impl Zip {
    pub fn extract(&mut self, wanted: &[(Packed, PathBuf)]) -> Vec<Result<(), Error>> {
        let extract = |(entry, target): &(Packed, PathBuf)| {
            let mut from = self.0.by_index(entry.index).map_err(|cause| entry.damaged(cause))?;
            entry.write(&mut from, target)
        };
        wanted.iter().map(extract).collect()
    }
}
