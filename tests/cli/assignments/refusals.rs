use super::*;

#[test]
fn what_cannot_work_is_refused_with_its_line() {
    for (settings, line, words) in [
        ("[[cases]]\nexpectd = '1'", 2, "did you mean `expected`"),
        ("[[cases]]\nexpected = 1.50", 2, "text in quotes"),
        ("[[cases]]\nexit_code = 256", 2, "0 to 255"),
        ("\nextract = '(a'", 2, "unclosed group"),
        ("extract = \"\\d\"", 1, "single quotes"),
        ("[[cases]]\nname = 'frist'\npoints = 1", 2, "did you mean `first`"),
        ("[[cases]]\nname = 'first'\ninput = '1'", 3, "also has the file"),
        ("[[cases]]\nname = 'a'\ninput = ''\n[[cases]]\nname = 'a'", 5, "two cases"),
        ("[[cases]]\nname = '../a'\ninput = ''", 2, "a case's name"),
        ("[[cases]]\nfiles = { '../a' = '' }", 2, "within the working folder"),
        ("[[cases]]\nexpected_files = { '/a' = '' }", 2, "within the working folder"),
        ("[[cases]]\nfiles = { a = '', 'a/b' = '' }", 2, "also be the folder"),
        ("[[cases]]\n\nfiles.a.from = 'absent'", 3, "there is no file"),
        ("[[cases]]\ncompare = 'pattern'\nexpected = 'a('", 3, "not a regular expression"),
        ("compare = 'contains'\n[[cases]]\nexpected = ''", 3, "every output would pass"),
        ("compare = 'pattern'\nextract = 'a'", 2, "remove `extract`"),
        ("[[cases]]\ninput = ''\ncompare = 'exact'\ntolerance = 1", 4, "cannot have a tolerance"),
        ("output_file = 'o'\nmode = 'terminal'", 2, "standard streams"),
        ("run = ['x']\nmode = 'call'", 2, "remove `driver` and `run`"),
        ("prelude = 'first.in'", 1, "only under mode"),
        ("\ndriver = 'absent.py'", 2, "there is no"),
        ("provide = ['.']", 1, "their answers"),
        ("scoring = 'all'\n[[cases]]\nname = 'first'\npoints = 1", 4, "their group"),
        ("points = 9\n[[cases]]\nname = 'first'\npoints = 1", 1, "remove it"),
    ] {
        let project = problem(settings);
        project.case("cases/first", "", "");
        project.sh("list").exits(2).says(words).says(&format!("problem.toml:{line}:"));
    }
}

#[test]
fn an_expected_text_that_any_output_would_meet_is_a_judge_error() {
    for (settings, expected) in [("extract = 'is (.)'", "7"), ("compare = 'numbers'", "none")] {
        let project = problem(settings);
        project.case("cases/1", "", expected);
        assert_eq!(verdicts_of(&project, "exit 1"), "JE");
    }
}

#[test]
fn a_tolerance_is_not_dropped_in_silence_under_a_comparison_from_further_out() {
    let project = problem("compare = 'exact'\n[[cases]]\ntolerance = 1\ninput = ''");
    project.sh("list").exits(2).says("problem.toml:3:");
}
