//! Reading a hand-in starts no process, so these tests write its files and look at the recipes.

use std::path::Path;

use super::graph::{Graph, Tie};
use super::language::Languages;
use super::node::Node;
use super::reading::{Copies, Readings, Recipe, Request};
use super::{Building, Overlay};
use crate::base::model::SourceFile;
use crate::base::{fs, text};

struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Each is written `name=text`.
    fn files(&self, folder: &str, files: &[&str]) -> Vec<SourceFile> {
        let write = |file: &&str| {
            let (name, text) = file.split_once('=').unwrap_or((file, ""));
            let path = self.0.path().join(folder).join(name);
            fs::write(&path, text.as_bytes()).unwrap();
            SourceFile { name: name.into(), path }
        };
        files.iter().map(write).collect()
    }

    fn driver(&self, file: &str) -> Building {
        Building {
            driver: Some(self.files("given", &[file]).remove(0).path),
            ..Building::default()
        }
    }

    fn read(&self, building: &Building, files: &[&str]) -> Readings<Recipe> {
        let request = Request {
            languages: &Languages::built_in(false),
            building,
            cases: &[],
            copies: &Copies::new(&tempfile::tempdir_in(self.0.path()).unwrap().keep()),
            language: None,
            entry: None,
            wrapper: Path::new(""),
            is_jurys: false,
            has_scripts: false,
        };
        request.read(self.files("own", files)).unwrap()
    }

    /// Each way as `candidate: its units (what it decided)`.
    fn ways(&self, building: &Building, files: &[&str]) -> Vec<String> {
        let mut shown = Vec::new();
        for candidate in self.read(building, files).candidates {
            for way in &candidate.ways {
                let units = way
                    .files
                    .iter()
                    .filter(|placed| placed.is_unit)
                    .map(|placed| text::name(&placed.name));
                let decided = text::listed(way.decisions.iter().map(|decision| &decision.about));
                shown.push(format!(
                    "{}: {} ({decided})",
                    candidate.name,
                    Vec::from_iter(units).join(" ")
                ));
            }
        }
        shown
    }
}

/// What the first file uses directly.
fn ties(files: &[&str]) -> Vec<(String, Tie)> {
    let desk = Desk::new();
    let graph = Graph::new(desk.files("", files).into_iter().map(Node::new).collect());
    graph.edges(0).iter().map(|(&to, &tie)| (graph.nodes[to].label(), tie)).collect()
}

#[test]
fn each_kind_of_tie_is_found_and_comments_make_none() {
    use Tie::*;
    let tie = |name: &str, tie| (name.to_owned(), tie);
    let c = "a.c=#include \"B.h\"\n#include <string.h>\n/* #include \"c.h\" g() */ int main() { f(\"w.txt\"); }";
    assert_eq!(
        ties(&[
            c,
            "inc/b.h",
            "c.h",
            "string.h",
            "f.c=int f() {}",
            "old/f.c=int f() {}",
            "g.c=int g() {}",
            "w.txt"
        ]),
        [tie("inc/b.h", Includes), tie("f.c", Needs), tie("w.txt", Mentions)]
    );
    assert_eq!(
        ties(&["a.js=require('./math-utils')", "math-utils.js", "math.js"]),
        [tie("math-utils.js", Imports)]
    );
    assert_eq!(
        ties(&[
            "a.py=from lib.sums import f # b\nrun('c')",
            "lib/sums.py",
            "lib/__init__.py",
            "old/sums.py",
            "b.py",
            "c.py"
        ]),
        [tie("lib/sums.py", Imports), tie("lib/__init__.py", Imports), tie("c.py", Mentions)]
    );
    assert_eq!(
        ties(&[
            "x/A.java=package shop; import util.*; class A { B b; C c; D d; }",
            "x/B.java=package bank; class B {}",
            "y/z/B.java=package shop; class B {}",
            "C.java=package util; class C {}",
            "D.java=class D {}",
        ]),
        [tie("y/z/B.java", Needs), tie("C.java", Needs)]
    );
    assert_eq!(
        ties(&["a.c=#include <b.h>", "Makefile=CFLAGS = -I./mine", "mine/b.h"]),
        [tie("mine/b.h", Includes)]
    );
}

#[test]
fn a_lone_source_has_one_way_and_no_decision() {
    for file in [
        "a.c=int main() {}",
        "a.py=print(1)",
        "a.go=func main() {}",
        "a.js=f()",
        "A.java=class A { static void main() {} }",
    ] {
        let name = file.split('=').next().unwrap();
        assert_eq!(Desk::new().ways(&Building::default(), &[file]), [format!("{name}: {name} ()")]);
    }
}

#[test]
fn only_what_a_program_needs_is_linked_at_first() {
    let files = [
        "w2/main.c=#include \"list.h\"\nint main() { f(); }",
        "w2/list.h",
        "w2/list.c=#include \"list.h\"\nint size;",
        "w2/scrap.c=oops",
        "lib/f.c=int f() {}",
        "w1/old_main.c=int main() { g(); }",
        "w1/g.c=int g() {}",
    ];
    assert_eq!(
        Desk::new().ways(&Building::default(), &files)[..2],
        [
            "w2/main.c: w2/main.c w2/list.c lib/f.c (left out)",
            "w2/main.c: w2/main.c w2/list.c w2/scrap.c lib/f.c ()"
        ]
    );
}

#[test]
fn a_source_is_tried_as_it_is_before_it_is_edited() {
    let desk = Desk::new();
    let c = desk.driver("drive.c=int main() { add(); }");
    assert_eq!(
        desk.ways(&c, &["a.c=int add() {} int main() {}", "hello/b.c=int main() {}"])[..2],
        ["a.c: a.c drive.c ()", "a.c: a.c drive.c (edited)"]
    );
    let java = desk.driver("Drive.java=class Drive { static void main() { Calc.f(); } }");
    assert_eq!(
        desk.ways(
            &java,
            &["lab/Calc.java=package lab; class Calc {}", "module-info.java=module m {}"]
        ),
        [
            "lab/Calc.java: lab/Calc.java Drive.java ()",
            "lab/Calc.java: lab/Calc.java Drive.java (edited)"
        ]
    );
}

#[test]
fn the_teachers_files_are_laid_where_their_imports_find_the_work() {
    let desk = Desk::new();
    let files = desk.files("given", &["tests/test_till.py=from src.till import add"]);
    let overlay = Some(Overlay { files, barred: vec!["conftest.py".into()], ..Overlay::default() });
    let building = Building { overlay, ..desk.driver("ours.py") };
    let tree = |files: &[&str]| {
        let candidates = desk.read(&building, files).candidates;
        assert_eq!(candidates.len(), 1);
        let way = &candidates[0].ways[0];
        let top = way.main.parent().unwrap_or(Path::new(""));
        let used = way
            .files
            .iter()
            .filter(|placed| placed.is_code && placed.is_used && !placed.is_teachers);
        text::listed(used.map(|placed| {
            format!(
                "{} as {}",
                placed.file.name.display(),
                text::name(placed.name.strip_prefix(top).unwrap())
            )
        }))
    };
    assert_eq!(
        tree(&["w1/src/other.py", "w2/src/till.py", "w2/conftest.py"]),
        "w2/src/till.py as src/till.py"
    );
    assert_eq!(tree(&["till.py"]), "till.py as src/till.py");
}

#[test]
fn a_compact_java_source_is_started_by_a_name_that_java_takes() {
    let class =
        |files| Desk::new().read(&Building::default(), files).candidates[0].ways[0].class.clone();
    assert_eq!(class(&["2024-1.java=void main() {}"]), "Program_");
    assert_eq!(class(&["Sums.java=void main() {}", "Adder.java=class Adder {}"]), "Sums");
}

#[test]
fn a_declaration_or_a_bare_word_draws_in_no_other_weeks_code() {
    assert_eq!(ties(&["w2/a.c=int copy(); int main() {}", "w2/copy.c=int copy() {}"]), []);
    let files = [
        "w2/test/a.py=from tmc.utils import f\nmatrix = 1",
        "w1/tmc/utils.py",
        "w2/tmc/utils.py",
        "w1/matrix.py",
    ];
    assert_eq!(ties(&files), [("w2/tmc/utils.py".to_owned(), Tie::Imports)]);
}
