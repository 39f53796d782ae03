//! A Jupyter notebook as the Python program that its code cells make.

use serde_json::Value;

/// `None` for a file that is no Python notebook.
pub fn program(json: &str) -> Option<String> {
    let notebook: Value = serde_json::from_str(json).ok()?;
    let language = notebook["metadata"]["kernelspec"]["language"].as_str();
    if language.is_some_and(|name| !name.eq_ignore_ascii_case("python")) {
        return None;
    }
    let mut program = String::new();
    for cell in notebook["cells"].as_array()? {
        let source: String = match &cell["source"] {
            Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
            whole => whole.as_str().unwrap_or_default().to_owned(),
        };
        let magic = source.strip_prefix("%%").and_then(|rest| rest.split_whitespace().next());
        let is_python = magic.is_none_or(|name| ["time", "capture", "prun"].contains(&name));
        if cell["cell_type"] == "code" && is_python {
            source.lines().for_each(|line| add_line(&mut program, line));
            program.push('\n');
        }
    }
    Some(program)
}

/// A line such as `!pip install x` or `%matplotlib inline` is for the notebook, not for Python.
fn add_line(program: &mut String, line: &str) {
    let code = line.trim_start();
    let command = code.trim_start_matches(['%', '!']);
    if command.len() < code.len() && command.starts_with(char::is_alphabetic) {
        program.push_str(&line[..line.len() - code.len()]);
        match code.strip_prefix("%time ") {
            Some(timed) => program.push_str(timed),
            None => program.extend(["pass  # ", code]),
        }
    } else {
        program.push_str(line);
    }
    program.push('\n');
}
