use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::base::model::{CaseInfo, CaseResult, Outcome, ProblemInfo, Sandbox, Workflow};
use crate::marks::{self, policy, report};

/// The works below this number are judged, and its bits are the cases that they fail.
const UNBUILT: u8 = 4;
const MISSING: u8 = 5;

/// A student's work on each of two problems, and whether there is an override.
type Student = ([u8; 2], bool);
/// The student, the problem and the case that a diagnostic is about, and whether it withholds.
type Doubt = (Option<usize>, Option<usize>, Option<usize>, bool);

fn grading(students: &[Student], doubts: &[Doubt]) -> Grading {
    let mut grading = Grading::new(Workflow::Grade, Sandbox::Off);
    let cases = ["0", "1"].map(|name| CaseInfo { name: name.into(), ..CaseInfo::default() });
    for name in ["0", "1"] {
        grading.problems.push(ProblemInfo {
            name: name.into(),
            cases: cases.to_vec(),
            ..ProblemInfo::default()
        });
    }
    for (at, (kinds, is_overridden)) in students.iter().enumerate() {
        let work = |(problem, &kind): (&ProblemInfo, &u8)| {
            let verdict = |at: usize| if kind >> at & 1 == 1 { Verdict::Wa } else { Verdict::Ac };
            let cases =
                (0..2).map(|at| CaseResult::new(&cases[at].name, verdict(at), None)).collect();
            marks::work(
                problem,
                match kind {
                    UNBUILT => marks::unrun(problem, State::CompileError("error".into())),
                    MISSING => marks::unrun(problem, State::Missing),
                    _ => Outcome { state: State::Judged, cases, ..Outcome::default() },
                },
            )
        };
        let works = grading.problems.iter().zip(kinds).map(work).collect();
        let mut entry = marks::entry(at.to_string().into(), None, works);
        entry.standing.sheet.final_mark = is_overridden.then_some(7.0);
        grading.entries.push(entry);
    }
    for &(student, problem, case, withholds) in doubts {
        let about = Box::new(About {
            student: student.map(|at| at.to_string().into()),
            problem: problem.map(|at| at.to_string().into()),
            case: case.map(|at| at.to_string().into()),
            file: None,
        });
        let effect = if withholds { Effect::Withholds } else { Effect::Note };
        grading.diagnostics.push(Diagnostic {
            about,
            effect,
            ..Diagnostic::note("test", "a doubt")
        });
    }
    policy::apply(&mut grading);
    grading
}

fn shown(grading: &Grading) -> Vec<String> {
    let shown = |(entry, work): (&Entry, &Work)| {
        format!("{:?} {:?} {}", entry.mark, work.mark, work.verdict)
    };
    grading.works().map(shown).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(21), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_final_mark_has_a_withholding_diagnostic_and_no_other_mark_is_withheld(
        students in vec(([0..=MISSING, 0..=MISSING], proptest::bool::weighted(0.2)), 3),
        doubts in vec((option::of(0..3usize), option::of(0..2usize), option::of(0..2usize), any::<bool>()), 0..3),
    ) {
        let (plain, doubted) = (grading(&students, &[]), grading(&students, &doubts));
        for (at, (kinds, is_overridden)) in students.iter().enumerate() {
            let is_doubted = |on: usize| doubts.iter().any(|&doubt| match doubt {
                (.., false) => false,
                (Some(other), ..) if other != at => false,
                (_, Some(other), ..) if other != on => false,
                (_, _, Some(case), _) => kinds[on] < UNBUILT && kinds[on] >> case & 1 == 1,
                (None, Some(_), ..) => kinds[on] != MISSING,
                _ => true,
            });
            let entry = &doubted.entries[at];
            let is_withheld = (0..2).any(is_doubted) && !is_overridden;
            prop_assert_eq!(entry.mark.points(), plain.entries[at].mark.points().filter(|_| !is_withheld));
            prop_assert_eq!(entry.holds().next().is_some(), is_withheld);
            for (on, work) in entry.works.iter().enumerate() {
                prop_assert_eq!(work.mark.points().is_none(), is_doubted(on));
                prop_assert_eq!(work.verdict == Verdict::Held, is_doubted(on) && kinds[on] >= UNBUILT && !is_overridden);
            }
        }

        let mut file = tempfile::NamedTempFile::new().unwrap();
        report::write(&mut file, &doubted).unwrap();
        let mut stored = report::read(file.path()).unwrap();
        prop_assert_eq!(shown(&stored), shown(&doubted));
        stored.diagnostics.clear();
        policy::apply(&mut stored);
        prop_assert_eq!(shown(&stored), shown(&plain));
    }
}
