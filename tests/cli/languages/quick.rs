//! The quick paths change how long a grading takes, and nothing else.

use serde_json::Value;

use crate::support::*;

fn cached(project: &Project, name: &str) -> Vec<std::path::PathBuf> {
    let entries = walkdir::WalkDir::new(project.cache()).into_iter().flatten();
    let named = entries.filter(|entry| entry.file_name() == name);
    named.map(|entry| entry.into_path()).collect()
}

/// A class whose students are named 00, 01 and so on, on one case that expects `0`.
fn class(extension: &str, sources: &[impl AsRef<str>]) -> Project {
    let project = Project::echoing(&["cases/1"]);
    for (at, source) in sources.iter().enumerate() {
        project.file(format!("class/{at:02}.{extension}"), source.as_ref());
    }
    project
}

fn without_measurements(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|name, _| !name.ends_with("_ms") && !name.starts_with("memory"));
            fields.values_mut().for_each(without_measurements);
        }
        Value::Array(items) => items.iter_mut().for_each(without_measurements),
        _ => {}
    }
}

/// Grades on the plain paths and then on the quick ones, which have to leave `trace` in the cache.
/// Returns the verdicts. They, and all that a report says of outputs and errors, must be the same.
fn on_both_paths(project: &Project, trace: Option<&str>) -> String {
    let [plain, quick] = [false, true].map(|is_quick| {
        project.file("config.toml", format!("quick_paths = {is_quick}"));
        project.sh("grade class -j1 --time-limit 20s").exits(0);
        if let Some(trace) = trace {
            assert_eq!(!cached(project, trace).is_empty(), is_quick, "{trace}");
        }
        let mut results = project.json("results/report.json")["results"].take();
        without_measurements(&mut results);
        results
    });
    let (plain, quick) = (plain.as_array().unwrap(), quick.as_array().unwrap());
    for (plain, quick) in plain.iter().zip(quick) {
        assert_eq!(plain, quick);
    }
    let verdicts = quick.iter().map(|result| result["verdict"].as_str().unwrap());
    Vec::from_iter(verdicts).join(" ")
}

#[test]
fn a_shared_header_gives_no_program_what_it_did_not_include() {
    if !have("g++") {
        return;
    }
    let usual = "#include <cstdio>\n#include <vector>\n";
    let sources = [
        format!("{usual}int main() {{ printf(\"%zu\", std::vector<int>().size()); }}"),
        format!(
            "// mine\n{usual}#include <map>\nint main() {{ printf(\"%zu\", std::map<int, int>().size()); }}"
        ),
        format!("{usual}int main() {{ std::map<int, int> forgotten; }}"),
        format!("{usual}int main() {{ puts(\"1\"); }}"),
        format!("{usual}int main() {{ return std::vector<int>().at(0); }}"),
        "int main() { std::vector<int> forgotten; }".to_owned(),
        format!(
            "#define _GLIBCXX_DEBUG\n{usual}int main() {{ printf(\"%d\", sizeof(std::vector<int>) == 3 * sizeof(void *)); }}"
        ),
    ];
    let verdicts = on_both_paths(&class("cpp", &sources), Some("shared.h.gch"));
    assert_eq!(verdicts, "AC AC CE WA RE CE AC");
}

#[test]
fn c_programs_come_out_the_same_with_a_lean_link() {
    let mut sources: Vec<String> = (0..2)
        .map(|at| format!("#include <stdio.h>\nint main() {{ printf(\"%d\", {at}); }}"))
        .collect();
    sources.extend([
        "#include <stdio.h>\n#include <math.h>\nint main() { volatile double x = 1; printf(\"%g\", log(x)); }",
        "#include <stdio.h>\ndouble log(double);\nint main() { volatile double x = 1; printf(\"%g\", log(x)); }",
        "#include <stdio.h>\nvoid nowhere(void);\nint main() { nowhere }",
        "int main() { FILE *forgotten; }",
    ].map(str::to_owned));
    let project = class("c", &sources);
    let verdicts = on_both_paths(&project, None);
    // Each program is there twice, and the same to the byte. One more is the proof of the compiler.
    let built = cached(&project, "program.bin").into_iter().flat_map(std::fs::read);
    assert_eq!(std::collections::HashSet::<_>::from_iter(built).len(), 4 + 1);
    assert_eq!(verdicts, "AC WA AC AC CE CE");
}

#[test]
fn java_programs_that_are_built_together_see_nothing_of_each_other() {
    if !have("javac") {
        return;
    }
    let main = |body: &str| {
        format!("public class Main {{ public static void main(String[] a) {{ {body} }} }}\n")
    };
    let prints_helper = main("System.out.print(Helper.value());");
    let helper = |value: u8| format!("class Helper {{ static int value() {{ return {value}; }} }}");
    let sources = [
        prints_helper.clone() + &helper(0),
        prints_helper.clone(),
        prints_helper + &helper(1),
        main("int x = ;"),
        main("System.out.print(\"\" + a.length);"),
        main("throw new IllegalStateException(\"at \" + a.length);"),
    ];
    assert_eq!(on_both_paths(&class("java", &sources), None), "AC CE WA CE AC RE");
}

#[test]
fn python_programs_end_alike_on_both_paths() {
    if !have("python3") {
        return;
    }
    let sources = [
        "print(input())",
        "import sys\nprint(__name__, len(sys.argv), sys.stdin.isatty(), sys.stdout.encoding, sys.flags.isolated)",
        "import atexit\natexit.register(print, 0)",
        "import threading, time\nthreading.Thread(target=lambda: (time.sleep(0.1), print(0))).start()",
        "def half(n):\n    return n / 0\nhalf(1)",
        "raise SystemExit('no more')",
        "print(0",
    ];
    assert_eq!(on_both_paths(&class("py", &sources), None), "AC WA AC AC RE RE CE");
}
