use proptest::prelude::*;

use super::*;

fn names(language: &str, source: &str) -> String {
    let code = code(source, Syntax::of(language));
    let names = code.iter().filter(|token| token.kind == Kind::Name);
    names.map(|token| token.text).collect::<Vec<_>>().join(" ")
}

/// Each function as `name(what it calls)`.
fn outline(language: &str, source: &str) -> String {
    let syntax = Syntax::of(language);
    let code = code(source, syntax);
    let describe = |function: Function| {
        let calls = calls(&code[function.body], syntax);
        let called: Vec<&str> = calls.iter().map(|call| call.name).collect();
        format!("{}({})", function.name, called.join(" "))
    };
    let outline: Vec<String> = functions(&code, syntax).into_iter().map(describe).collect();
    outline.join(" ")
}

#[test]
fn comments_and_strings_hide_their_words_and_nothing_else() {
    for (language, source) in [
        ("c", "a /* no */ \"no\\\"no\" '\"' b // no \\\n no\n c"),
        ("c", "#include <no/*.h>\n#if 0\n#if X\nno's\n#endif\nno\n#else\na\n#endif\n#define b c"),
        ("cpp", "a R\"x(no)\" no)x\" b 1'000 u8\"no\" c"),
        ("java", "a \"\"\"\n no \" no\n\"\"\" b '\\'' c"),
        ("kotlin", "/* /* no */ no */ \"no ${a + \"no ${b}\"} no\" \"\"\"no\\\"\"\" c"),
        ("python", "rb'no\\'' f\"no {{no}} {a['no']:'^{b}} no\" # no\n'''\nno''' c"),
        ("rust", "r#\"no\" no\"# &'a b'\"' b \"no\nno\" '\\'' c"),
        ("go", "a `no\\` b '\"' c"),
        ("javascript", "#!no\n`no ${a / {b: `no`}} no` + /no[/'\"]\\/no/g / c"),
        ("shell", "a $# 'no\\' \"no $(b 'no') no\" \\' # no\n<<-'1'\nc"),
        ("zig", "a // no\n\"no\" b /* no */ c"),
        ("c", "a \"never closed\nb 'nor this\nc /* nor this"),
    ] {
        assert_eq!(names(language, source), "a b c", "{language}: {source}");
    }
    assert_eq!(names("shell", "a <<E\nno's\nE\nb $((1 << n))\nc"), "a E b n c");
}

#[test]
fn tokens_know_their_kind_and_place() {
    let tokens = tokens("#define N \\\r\n 1e-9\r\n/* é\n */ if (x>>=0x1e+2)", Syntax::of("c"));
    let seen: Vec<_> = tokens.iter().map(|t| (t.kind, t.text, t.line, t.in_directive)).collect();
    assert_eq!(
        seen,
        [
            (Kind::Directive, "#define", 1, true),
            (Kind::Name, "N", 1, true),
            (Kind::Number, "1e-9", 2, true),
            (Kind::Comment, "/* é\n */", 3, false),
            (Kind::Keyword, "if", 4, false),
            (Kind::Sign, "(", 4, false),
            (Kind::Name, "x", 4, false),
            (Kind::Sign, ">>=", 4, false),
            (Kind::Number, "0x1e", 4, false),
            (Kind::Sign, "+", 4, false),
            (Kind::Number, "2", 4, false),
            (Kind::Sign, ")", 4, false),
        ]
    );
    assert_eq!((tokens[4].column, tokens[4].starts_line), (4, true));
    assert!(!tokens[2].starts_line);
}

#[test]
fn functions_are_found_with_what_they_call() {
    for (language, source, expected) in [
        ("c", "int f(int); int *g(void) { rep(i, n) { f(i); } } main() { if (g()) {} }", "g(rep f) main(g)"),
        ("cpp", "struct A { A(int x) : a(x), b{2} { f(); } bool operator<(A o) const { return g<int>(o); } };
            auto h() -> int { auto k = [&](int n) -> int { return k(n); }; }", "A(f) operator(g) h(k) k(k)"),
        ("java", "record P(int x) {} class A { @Test(n = 1) <T> int[] f() throws E, F { new R() { void g() {} }; } int h(); }", "f(R g) g()"),
        ("kotlin", "fun <T> List<T>.f(n: Int): Int =\n if (n < 1) 0\n else f(n)\nval x = y()\nfun g() { run { f(1) } }", "f(f) g(run f)"),
        ("python", "def f(a: int,\nb) -> int:\n  def g(): return h(\n1)\n  return f()\nk = lambda x, y: k(x)\nz()", "f(h f) g(h) k(k)"),
        ("rust", "trait T { fn a(); } fn f<T: Fn()>(x: T) -> Vec<u8> { g::<u8>(); vec![] }", "f(g vec)"),
        ("go", "func (s *S) f() interface{} { g() }\nfunc g() { h := func(n int) int { return k(n) } }", "f(g) g(k) h(k)"),
        ("javascript", "function f() { g() }\nconst g = async (a) =>\n h(a)\nz()\nclass A { m(a) { this.m() } }", "f(g) g(h) m(m)"),
        ("shell", "f() { x=$(g 1); echo \"$(f)\" ${y}; }\nfunction g {\n sort | uniq\n}", "f(g echo f) g(sort uniq)"),
        ("csharp", "class P { static T f<T>(T n) => g(n); void h() { lock (a) { f<int>(1); } } }", "f(g) h(f)"),
        ("typescript", "const f = (n: number): number => g(n)\nclass A { m(a: T): T[] { return c ? h(a) : b } }", "f(g) m(h)"),
        ("php", "<?php function f($n) { if ($n) {} elseif (g()) {} }", "f(elseif g)"),
        ("r", "f <- function(n) if (n < 1) 1 else f(n - 1)\ng = function() {\n h()\n}\nz()", "f(f) g(h)"),
        ("ruby", "def f\n f = 1 if 2\n while 1 do g end\nend\ndef self.g() = h 1\nz", "f(g) g(h)"),
        ("pascal", "procedure a; forward; function F: T; procedure g; BEGIN g End; begin case 1 of 1: f := F + f(1) end end; begin z end.", "F(g F) g(g)"),
        ("haskell", "f :: T\nf 0 = g\nf 1 = h\n  where h | 1 = h\nk = do\n  f [1 | 2]\n  z", "f(g h h) h(h) k(f z)"),
        ("c", "int f() { g(1; } int h() { k();", "f(g) h(k)"),
    ] {
        assert_eq!(outline(language, source), expected, "{language}: {source}");
    }
}

#[test]
fn a_definition_starts_at_its_modifiers_and_a_call_knows_its_receiver() {
    for (language, source, first) in [
        ("java", "int x; @Override\npublic static\nint f() { a.g(); }", "@"),
        ("c", "#include <a.h>\nstatic int f() { a->g(); }", "static"),
        ("python", "x = 1\n@cache(1)\nasync def f(): a.g()", "@"),
        ("python", "x = y\ndef f(): a.g()", "def"),
    ] {
        let syntax = Syntax::of(language);
        let code = code(source, syntax);
        let function = functions(&code, syntax).remove(0);
        assert_eq!(code[function.whole.start].text, first, "{source}");
        assert_eq!(function.whole.end, code.len());
        assert_eq!(calls(&code[function.body], syntax)[0].receiver, Some("a"));
    }
}

const PIECES: [&str; 51] = [
    "\"",
    "'",
    "`",
    "\"\"\"",
    "\\",
    "\n",
    "\r",
    " ",
    "/",
    "*",
    "#",
    "#if 0",
    "#include",
    "<",
    "<<",
    ">",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "${",
    "$(",
    ":",
    ";",
    "=",
    "=>",
    ".",
    "1",
    "e",
    "f",
    "r",
    "R",
    "é",
    "한",
    "def ",
    "fun ",
    "fn ",
    "func ",
    "function ",
    "lambda ",
    "operator",
    "@",
    "x(",
    "x=",
    "async ",
    "x(){",
    " end ",
    " begin ",
    " let ",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: proptest::test_runner::RngSeed::Fixed(17),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_covered_by_tokens_in_order(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..40)) {
        let source = pieces.concat();
        for syntax in Syntax::all().iter().chain([Syntax::of("zig")]) {
            let mut end = 0;
            for token in tokens(&source, syntax) {
                prop_assert!(!token.text.is_empty());
                prop_assert!(source[end..token.start].chars().all(|c| c.is_whitespace() || c == '\\'));
                prop_assert!(source[token.start..token.end()].eq_ignore_ascii_case(token.text));
                end = token.end();
            }
            let code = code(&source, syntax);
            for function in functions(&code, syntax) {
                prop_assert!(function.whole.contains(&function.name_at));
                calls(&code[function.body], syntax);
            }
        }
    }
}
