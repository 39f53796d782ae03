//! A source keeps its bytes unless its compiler cannot read them.

use encoding_rs::{EUC_KR, GBK, UTF_8, WINDOWS_1251};

use super::*;

#[test]
fn a_c_literal_matches_the_cases_in_their_own_encoding_or_in_unicode() {
    let texts = [
        (WINDOWS_1251, "привет, это правильный ответ"),
        (EUC_KR, "윤년이 아닙니다"),
        (GBK, "这是一个正确的答案"),
    ];
    for (saved, text) in texts {
        for cases in [saved, UTF_8] {
            let project = Project::new();
            // The visible case cannot tell the two readings apart.
            project.case("cases/sample/1", "0", "0").case(
                "cases/secret/2",
                "1",
                cases.encode(text).0,
            );
            let source = format!(
                "#include <stdio.h>\nint main() {{ puts(getchar() == '0' ? \"0\" : \"{text}\"); \
                 }}\n"
            );
            project.file("hw.c", saved.encode(&source).0).sh("run cases -s hw.c").exits(0);
        }
    }
}

#[test]
fn pythons_declared_encoding_is_obeyed_unless_the_file_was_saved_anew() {
    if have("python3") {
        let project = Project::new();
        project.case("cases/1", "", "ł\n");
        project.file("class/declared.py", b"# coding: iso-8859-2\nprint('\xb3')\n");
        project.file("class/saved-anew.py", "# coding: cp949\nprint('ł')\n");
        project.file("class/wide.py", utf16("# coding: utf-16\nprint('ł')\n"));
        project.file("class/comment.py", b"# M\xfcller\nprint('\\u0142')\n");
        let graded = grade(&project, "");
        graded.all_pass(4);
        assert_eq!(graded.chose("declared", "encoding"), None);
        assert_eq!(graded.chose("saved-anew", "encoding"), Some("UTF-8"));
    }
}
