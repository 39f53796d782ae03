//! Beginners' slips that show in the source or in the output, and in no message.

use super::rules::RULES;
use super::{Subject, places, plain};
use crate::base::model::{CaseResult, Cause, Detail, Window};
use crate::source::lexer::{self, Function, Token};
use crate::source::reach::{self, Start};

impl Subject<'_> {
    /// What accounts for a wrong answer.
    pub(super) fn slip(&self, result: &CaseResult) -> Option<Cause> {
        let detail = result.detail.as_ref()?;
        let unstarted = || self.in_source(&RULES.unstarted).or_else(|| self.uncalled_main());
        (detail.output_bytes == 0 && result.output_digest.is_some())
            .then(unstarted)
            .flatten()
            .or_else(|| self.in_source(&RULES.unwritten))
            .or_else(|| in_output(detail).map(plain))
            .or_else(|| self.second_reader(result))
    }

    /// The first line that `find` gives in the code of a source, by the place of its token.
    fn blame(&self, text: &str, find: impl Fn(&[Token]) -> Option<usize>) -> Option<Cause> {
        self.sources.iter().find_map(|source| {
            let code = lexer::code(&source.text, self.syntax());
            let place = places::place(source, code[find(&code)?].line);
            Some(Cause { text: text.to_owned(), place })
        })
    }

    fn main_in<'a>(&self, code: &[Token<'a>]) -> Option<Function<'a>> {
        let name = self.syntax().entry_point().unwrap_or("main");
        lexer::functions(code, self.syntax()).into_iter().find(|one| one.name == name)
    }

    fn uncalled_main(&self) -> Option<Cause> {
        let text = "The program defines main, but nothing calls it; call it on the last line.";
        self.blame(text, |code| {
            let main = self.main_in(code)?;
            let runs = reach::running(&[code], self.syntax(), &Start::default()).remove(0);
            (self.sources.len() == 1 && !runs[main.body.end - 1]).then_some(main.name_at)
        })
    }

    /// Each reader takes all the input that is there, which at a keyboard is one line.
    pub(super) fn second_reader(&self, result: &CaseResult) -> Option<Cause> {
        let detail = result.detail.as_ref().filter(|detail| detail.input.trim().contains('\n'))?;
        let signs = ["NoSuchElementException", "NullPointerException", "null\n", "EOF"];
        signs
            .iter()
            .find(|sign| detail.stderr.contains(**sign) || sides(detail).1.contains(**sign))?;
        let text = "The program makes more than one Scanner or reader for its input. The first takes \
            all the input that is there, so the next finds none; make one, and use it everywhere.";
        self.blame(text, |code| {
            let is_reader = |&at: &usize| {
                let words = String::from_iter(code[at..].iter().take(5).map(|token| token.text));
                ["Scanner(System.in", "Reader(System.in", "Reader(os.Stdin", "Scanner(os.Stdin"]
                    .iter()
                    .any(|form| words.ends_with(form))
            };
            let made = Vec::from_iter((0..code.len()).filter(is_reader));
            let is_repeated = |at: &&usize| {
                let functions = lexer::functions(code, self.syntax());
                let own = functions.iter().rfind(|function| function.body.contains(at));
                let is_call = |place: &usize| {
                    own.is_some_and(|own| *place != own.name_at && code[*place].text == own.name)
                };
                let calls = Vec::from_iter((0..code.len()).filter(is_call));
                calls.len() > 1 || calls.iter().chain([*at]).any(|&place| is_in_loop(code, place))
            };
            made.get(1).or(made.first().filter(is_repeated)).copied()
        })
    }

    pub(super) fn failing_exit(&self, result: &CaseResult, code: i32) -> Cause {
        if !result.detail.as_ref().is_some_and(|detail| detail.is_output_right) {
            return plain(
                "The program ended with an exit code other than 0, which means that it failed.",
            );
        }
        let text = format!(
            "The output is right, but the program then ended with exit code {code}, which means \
             that it failed; end it with 0."
        );
        let is_ending = |tokens: &[Token]| {
            let mut rest = tokens[1..].iter().filter(|token| token.text != "(");
            ["return", "exit", "Exit"].contains(&tokens[0].text)
                && rest.next().is_some_and(|token| token.text == code.to_string())
        };
        let in_main = |code: &[Token]| {
            let body = self.main_in(code).map_or(0..code.len(), |main| main.body);
            Some(body.start + code[body].windows(3).rposition(is_ending)?)
        };
        self.blame(&text, in_main).unwrap_or_else(|| plain(&text))
    }
}

fn is_in_loop(code: &[Token], at: usize) -> bool {
    let partners = lexer::partners(code);
    (1..at).filter(|&open| code[open].text == "{" && partners[open] > Some(at)).any(|open| {
        let keyword = partners[open - 1].map_or(open - 1, |start| start.saturating_sub(1));
        ["for", "while", "do"].contains(&code[keyword].text)
    })
}

/// What is known of the expected text and of the output, around their difference.
fn sides(detail: &Detail) -> (String, String) {
    let text = |window: &Window| window.lines.join("\n") + "\n";
    match &detail.difference {
        Some(difference) => (text(&difference.expected), text(&difference.actual)),
        None => (detail.expected.clone(), detail.output.clone()),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|c: char| !c.is_alphanumeric() && !".-".contains(c));
    parts.map(|word| word.trim_end_matches('.')).filter(|word| !word.is_empty())
}

fn in_output(detail: &Detail) -> Option<&'static str> {
    let (expected, output) =
        (detail.output_bytes > 0 || detail.difference.is_some()).then(|| sides(detail))?;
    let has = |text: &str, word: &str| words(text).any(|own| own == word);
    let is_list = |[open, close]: [char; 2]| {
        let items = output.split_once(open).and_then(|(_, rest)| rest.split_once(close));
        let is_whole = |(items, _): (&str, _)| {
            items.contains(", ") && words(items).all(|item| has(&expected, item))
        };
        !expected.contains(open) && items.is_some_and(is_whole)
    };
    let is_address =
        ["[I@", "[D@", "[J@", "[C@", "String;@"].iter().any(|mark| output.contains(mark));
    if !output.starts_with("returns ") && (is_list(['[', ']']) || is_list(['(', ')']) || is_address)
    {
        return Some(
            "The program prints a whole list at once, as the language writes it; print its items \
             themselves.",
        );
    }
    let given = Vec::from_iter(words(&detail.input).chain(words(&detail.arguments)));
    let is_joined = |run: &[&str]| {
        let sum = run.iter().map(|word| word.parse::<f64>()).sum::<Result<f64, _>>();
        let is_expected = |sum: f64| words(&expected).any(|word| word.parse() == Ok(sum));
        has(&output, &run.concat()) && !has(&expected, &run.concat()) && sum.is_ok_and(is_expected)
    };
    (2..=given.len().min(10)).any(|size| given.windows(size).any(is_joined)).then_some(
        "The program joined numbers as text, where it should add them; turn each into a number \
         first, and add them before any text is joined to them.",
    )
}
