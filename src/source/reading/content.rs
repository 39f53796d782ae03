//! Knows a program by its first bytes, where its name does not tell.

use std::path::Path;
use std::sync::Arc;

use crate::base::model::{Hold, HoldKind, SourceFile};
use crate::base::{fs, text};
use crate::source::language::{Language, Languages};
use crate::source::reading::Unfit;

/// Whether a compiler made it, for this system or another.
pub fn is_compiled(file: &SourceFile) -> bool {
    let start = fs::read_start(&file.path, 64).unwrap_or_default();
    let marks: [&[u8]; 4] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ"];
    start.contains(&0) && marks.iter().any(|mark| start.starts_with(mark))
}

/// An executable, or a script with a `#!` line.
pub fn by_content(
    file: &SourceFile,
    languages: &Languages,
) -> Result<Option<Arc<Language>>, Unfit> {
    let name = text::name(&file.name);
    let start = fs::read_start(&file.path, 256)
        .map_err(|error| Unfit::Judge(format!("cannot read {name}: {error}")))?;
    let foreign = |system: &str| {
        Err(Unfit::Unclear(Hold::new(
            HoldKind::NoProgram,
            format!("{name} was built for {system} and cannot run here; give its source instead"),
        )))
    };
    let own_machine: u8 = if cfg!(target_arch = "aarch64") { 183 } else { 62 };
    let by_name = languages.of_file(&file.name);
    let executable =
        || Ok(Some(Language::improvised("executable", Vec::new(), vec!["{main}".into()])));
    match start[..] {
        [0x7f, b'E', b'L', b'F', ..] if !cfg!(target_os = "linux") => return foreign("Linux"),
        [0x7f, b'E', b'L', b'F', ..] if start.get(18) != Some(&own_machine) => {
            return foreign("another kind of processor");
        }
        [0x7f, b'E', b'L', b'F', ..] => return executable(),
        [0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, ..] => {
            return if cfg!(target_os = "macos") { executable() } else { foreign("macOS") };
        }
        [b'M', b'Z', ..] if start.contains(&0) => return foreign("Windows"),
        _ => {}
    }
    let start = text::decode(&start);
    let line = start.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or_default();
    let mut words =
        line.split_whitespace().skip_while(|word| word.ends_with("/env") || *word == "-S");
    let Some(interpreter) = words.next() else {
        return Ok(None);
    };
    let base = interpreter.rsplit('/').next().unwrap_or(interpreter);
    // `#!/usr/bin/env pypy3` in a .py file chooses PyPy.
    if let Some(language) = languages.of_interpreter(base).or(by_name) {
        return Ok(Some(Arc::clone(language)));
    }
    // An interpreter's folder becomes readable, so a script may name only one of the system's.
    let places = ["/usr/local/bin", "/usr/bin", "/bin"].map(|folder| format!("{folder}/{base}"));
    let Some(program) = places.iter().find(|path| base != "casejudge" && Path::new(path).is_file())
    else {
        return Err(Unfit::Judge(format!(
            "{name} needs {base}, which is not in /usr/bin; install it, or add its language in \
             config.toml"
        )));
    };
    let run = [program.as_str()].into_iter().chain(words).chain(["{main}"]);
    Ok(Some(Language::improvised(base, Vec::new(), run.map(str::to_owned).collect())))
}
