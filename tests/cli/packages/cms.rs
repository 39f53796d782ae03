//! CMS tasks.

use super::scored;
use crate::support::*;

const STREAMS: &str = "name: echo\ntime_limit: 3\nmemory_limit: 64\ninfile: \"\"\noutfile: \"\"\n";

/// A task `p` whose inputs are its generator's arguments, and whose answers are its inputs.
fn task(metadata: &str, listing: &str) -> Project {
    let project = Project::new();
    project
        .file("p/task.yaml", metadata)
        .file("p/gen/GEN", listing)
        .script("p/gen/generator.sh", r#"echo "$@""#)
        .script("p/sol/solution.sh", "cat");
    project
}

#[test]
fn programs_use_files_unless_the_task_says_otherwise() {
    let project = Project::new();
    project
        .file(
            "p/task.yaml",
            "nome_breve: echo\ntimeout: 1.5\nmemlimit: 64\nn_input: 2\ntotal_value: 20\n",
        )
        .script("a.sh", "grep 1 input.txt > output.txt; true");
    for n in 0..2 {
        project.file(format!("p/input/input{n}.txt"), format!("{n}\n"));
        project.file(format!("p/output/output{n}.txt"), format!("{n}\n"));
    }
    let report = project.sh("run p -s a.sh --json -").exits(1).says("(1.5 s, 64 MiB)").report();
    assert_eq!(report["results"][0]["score"], 10.0);
}

#[test]
fn subtasks_are_made_validated_and_scored_by_their_worst_case() {
    let listing = "# ST: 0\n#COPY: statement/example.txt\n#ST: 40\n#STNAME: small\n2\n3 # a comment\n\n#ST: 60\n#STDEP: small\n44\n";
    let project = task(STREAMS, listing);
    project
        .file("p/statement/example.txt", "1\n")
        .file("p/gen/limiti.yaml", "9\n")
        .script(
            "p/gen/validator.sh",
            r#"[ "$2" = 3 ] || [ "$(cat "$1")" -le "$(cat limiti.yaml)" ]"#,
        )
        .script(
            "p/check/checker.sh",
            r#"if cmp -s "$2" "$3"; then echo 1; elif [ -s "$3" ]; then echo 0.5; else echo 0; fi"#,
        )
        .script(
            "p/sol/small.sh",
            "# @check-accepted: subtask1 sm*\n# @check-zero: subtask3\ngrep -x .; true",
        );
    project.sh("regen p").exits(0).says("8 added");
    assert_eq!(project.read("p/output/output3.txt"), "44\n");
    project.sh("verify p").exits(0);
    assert_eq!(scored(&project, "sed s/3/x/"), 50.0);
    assert_eq!(scored(&project, "sed s/44/x/"), 70.0);

    project.script("p/sol/small.sh", "# @check-wrong-answer: subtask3\nsed s/2/x/");
    project.sh("verify p -s small").exits(0);
    project.script("p/sol/small.sh", "# @check-wrong-answer: small\ncat");
    project.sh("verify p").exits(1).says("should get WA on some case in input/small");
    project.file("p/gen/GEN", listing.replace("\n2\n", "\n22\n"));
    project.sh("regen p").exits(1).says("input1.txt is not valid");
    assert_eq!(project.read("p/input/input1.txt"), "2\n");
}

#[test]
fn cases_gen_switches_generators_and_validators() {
    let project = task(STREAMS, "stale\n");
    project
        .script("p/gen/twice.sh", r#"echo "$1$1""#)
        .script("p/gen/most.sh", r#"[ "$(cat "$1")" -le "$2" ]"#)
        .file(
            "p/gen/cases.gen",
            ": GEN default gen/generator.sh N\n: GEN twice gen/twice.sh\n: VAL most gen/most.sh $INPUT $N\n\
             : SUBTASK 25 one\n: VAL most\n: CONSTRAINT $N <= 9\n5\n: SUBTASK 75\n: RUN twice 'a b'\n: GEN twice\n7\n",
        );
    project.sh("regen p").exits(0);
    let inputs = [0, 1, 2].map(|n| project.read(format!("p/input/input{n}.txt")));
    assert_eq!(inputs, ["5\n", "a ba b\n", "77\n"]);
    assert_eq!(scored(&project, "grep -v 77; true"), 25.0);
}

#[test]
fn a_grader_is_built_with_each_solution_and_may_talk_to_a_manager() {
    if !have("gcc") {
        return;
    }
    let project = Project::new();
    let stub = "#include <stdio.h>\n#include \"twice.h\"\nint main(int n, char **v) {\n\
                FILE *in = fopen(v[1], \"r\"), *out = fopen(v[2], \"w\");\n\
                if (fscanf(in, \"%d\", &n) != 1) return 1;\n fprintf(out, \"%d\\n\", twice(n)); }\n";
    project
        .file("p/task.yaml", "name: twice\ntime_limit: 3\n")
        .file("p/input/input0.txt", "21\n")
        .file("p/sol/stub.c", stub)
        .file("p/sol/twice.h", "int twice(int);\n")
        .file(
            "p/sol/solution.c",
            "#include \"twice.h\"\n#ifdef EVAL\nint twice(int n) { return 2 * n; }\n#endif\n",
        )
        .file("wrong.c", "int twice(int n) { return n; }\n")
        .script(
            "p/check/manager.sh",
            r#"cat input.txt > "$2"; read reply < "$1"; [ "$reply" = 42 ] && echo 1 || echo 0"#,
        );
    project.sh("regen p").exits(0);
    project.sh("verify p").exits(0).never_says("stub.c");
    assert_eq!(project.sh("run p -s wrong.c --json -").verdicts(), ["WA"]);
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    for (metadata, listing, words) in [
        ("output_only: True\n", "1\n", "output_only"),
        ("num_processes: 2\n", "1\n", "num_processes"),
        ("score_type: GroupThreshold\n", "1\n", "GroupThreshold"),
        ("time_limit: -1\n", "1\n", "time_limit"),
        ("infile: ../x\n", "1\n", "infile"),
        ("", "1\n#ST: 100\n2\n", "GEN:2"),
        ("", "", "lists no tests"),
        ("score_type: GroupMin\nscore_type_parameters: [[100, 1]]\n", "1\n", "n_input"),
        ("", "#ST: many\n2\n", "GEN:1"),
        ("", "#ST: 100\n#STDEP: other\n2\n", "`other`"),
        ("", "#COPY: /etc/hostname\n", "within the package"),
    ] {
        task(&format!("name: a\n{metadata}"), listing).sh("list p").exits(2).says(words);
    }
}

#[test]
fn the_score_types_parameters_take_the_place_of_the_subtasks_in_gen() {
    let keys = "score_type: GroupMin\nscore_type_parameters: [[70, 1], [30, 2]]\nn_input: 3\n";
    let project = task(&format!("{STREAMS}{keys}"), "1\n2\n3\n");
    project.sh("regen p").exits(0);
    assert_eq!(scored(&project, "sed s/2/x/"), 70.0);
}

#[test]
fn a_generator_starts_in_the_tasks_folder_and_scores_have_its_precision() {
    let project = task(&format!("{STREAMS}score_precision: 0\n"), "a 1\nb 2\nc 3\n");
    for name in ["a", "b", "c"] {
        project.file(format!("p/testo/{name}.txt"), format!("{name}\n"));
    }
    project.script("p/gen/generator.sh", "cat testo/$1.txt; echo $2").sh("regen p").exits(0);
    assert_eq!(project.read("p/output/output1.txt"), "b\n2\n");
    assert_eq!(scored(&project, "tr c x"), 67.0);
    // Only another seed gives a 7.
    project
        .script("a.sh", "tr 7 x")
        .sh("stress p -s a.sh --runs 60")
        .exits(1)
        .says("gen/generator.sh");
    project.file("p/gen/GEN", "a 1\n").sh("regen p").exits(0).says("4 removed");
}
