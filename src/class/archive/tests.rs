use ::zip::ZipWriter;
use ::zip::write::SimpleFileOptions;

use super::*;

fn zipped(names: &[&str]) -> Vec<u8> {
    let mut zip = ZipWriter::new(io::Cursor::new(Vec::new()));
    for name in names {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(&[b'x'; 1000]).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn replaced(mut bytes: Vec<u8>, old: &[u8], new: &[u8]) -> Vec<u8> {
    for at in memchr::memmem::find_iter(&bytes.clone(), old) {
        bytes[at..at + old.len()].copy_from_slice(new);
    }
    bytes
}

fn unpacked(bytes: &[u8]) -> Result<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("a.zip"), bytes)?;
    unpack(&folder.path().join("a.zip"), &folder.path().join("out"))?;
    Ok(folder)
}

#[test]
fn names_from_other_systems_are_read() {
    let names: [(&[u8], &str); 5] = [
        (b"dir\\\xb1\xe8\xb9\xce\xc1\xd8.c", "dir/김민준.c"),
        (b"M\x81ller.c", "Müller.c"),
        (b"Jos\x82 Mu\xa4oz/a.c", "José Muñoz/a.c"),
        (b"\x8eR\x93c\x91\xbe\x98Y/a.c", "山田太郎/a.c"),
        ("e\u{301}.c".as_bytes(), "\u{e9}.c"),
    ];
    for (raw, name) in names {
        let stand_in = "K".repeat(raw.len());
        let folder = unpacked(&replaced(zipped(&[&stand_in]), stand_in.as_bytes(), raw)).unwrap();
        let found = fs::list(&folder.path().join("out")).unwrap();
        assert!(folder.path().join("out").join(name).is_file(), "{name}: {found:?}");
    }
}

fn tarred(name: &str) -> Vec<u8> {
    let mut tar = ::tar::Builder::new(Vec::new());
    let mut header = ::tar::Header::new_gnu();
    header.set_size(1000);
    header.set_mode(0o644);
    tar.append_data(&mut header, name, &[b'x'; 1000][..]).unwrap();
    tar.into_inner().unwrap()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

#[test]
fn an_archive_is_known_by_its_bytes_whatever_its_name() {
    let long = format!("{}/a", "d".repeat(200));
    for bytes in [tarred(&long), gzipped(&tarred(&long))] {
        assert!(unpacked(&bytes).unwrap().path().join("out").join(&long).is_file());
    }
    let error = unpacked(b"Rar!\x1a\x07\x01\0").unwrap_err();
    assert!(format!("{error:#}").contains("RAR"), "{error:#}");
}

#[test]
fn an_archives_stem_has_no_part_of_its_ending() {
    for name in ["ann.zip", "ann.TAR.GZ", "ann.tgz", "ann.tar.xz", "ann.7z"] {
        assert_eq!(stem(Path::new(name)), Path::new("ann"));
    }
    assert_eq!(stem(Path::new("a/hw.py.gz")), Path::new("a/hw.py"));
}

#[test]
fn paths_that_leave_the_folder_are_refused() {
    for name in ["../a", "a/../../b", "/a", "C:\\a", "..\\a"] {
        let error = unpacked(&zipped(&["fine", name])).unwrap_err();
        assert!(format!("{error:#}").contains("inside their folder"), "{name}");
    }
}

#[test]
fn an_entry_larger_than_it_claims_is_refused() {
    let bytes = replaced(zipped(&["a"]), &1000u32.to_le_bytes(), &10u32.to_le_bytes());
    let error = unpacked(&bytes).unwrap_err();
    assert!(format!("{error:#}").contains("a is damaged"), "{error:#}");
}

#[test]
fn no_cut_or_changed_byte_panics_or_yields_other_content() {
    for whole in [zipped(&["a"]), gzipped(&tarred("a"))] {
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 0x55;
            for bytes in [&whole[..at], &changed] {
                let content = unpacked(bytes).map(|out| std::fs::read(out.path().join("out/a")));
                if let Ok(Ok(content)) = content {
                    assert_eq!(content, [b'x'; 1000], "byte {at}");
                }
            }
        }
    }
}
