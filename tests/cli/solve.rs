//! `solve`: answers, bad inputs and traces.

use std::fs::File;
use std::process::Stdio;

use crate::support::{Project, Ran};

const CASTLE: &str = "3 4 3\n0 0 0 0\n1 1 0 0\n0 1 1 1\n";
const GAME: &str = "4 4\n0 0 1 0\n0 0 0 0\n0 0 0 2\n0 0 0 0\n1 1 1\n1 2 1\n1 4 1\n3 3 3\n";

fn solve(args: &[&str], input: impl AsRef<[u8]>) -> Ran {
    let project = Project::new();
    project.file("input", input);
    let input = File::open(project.path("input")).unwrap();
    Ran::of(project.command(&["solve"]).args(args).stdin(input))
}

#[test]
fn a_solver_goes_by_its_name_or_number() {
    for name in ["castle-defense", "17135", "Castle_Defense"] {
        assert_eq!(solve(&[name], CASTLE).exits(0).stdout, "4\n");
    }
    solve(&["castle"], CASTLE).exits(2).says("castle-defense, new-game, new-game-2");
}

#[test]
fn inputs_as_people_save_them_read_like_clean_ones() {
    let utf16 = format!("\u{feff}{CASTLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{CASTLE}"),
        CASTLE.replace('\n', "\r\n"),
        CASTLE.replace('\n', "\r"),
        format!("\n{}", CASTLE.replace('\n', " \n\n")),
        CASTLE.replace(' ', "\t"),
        CASTLE.replace(' ', "\u{a0}"),
        CASTLE.trim_end().to_owned(),
    ];
    for input in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(solve(&["castle-defense"], input).exits(0).stdout, "4\n");
    }
}

#[test]
fn a_bad_input_is_named_by_line_with_what_was_expected_and_found() {
    let rows = "line 1: expected N (the rows), a number from 3 to 15; found";
    let cell = "line 3: expected the cell in row 2, column 2, a number from 0 to 1; found";
    for (input, error) in [
        ("", format!("{rows} an empty input")),
        ("16 3 1", format!("{rows} \"16\"")),
        ("-3 3 1", format!("{rows} \"-3\"")),
        ("99999999999999999999999", format!("{rows} \"99999999999999999999999\"")),
        ("3 3 1\r\n0 0 0\r\n0", format!("{cell} the end of the input")),
        ("3 3 1\r0 0 0\r0 2", format!("{cell} \"2\"")),
        ("3 3 1\n0 0 0\n0 \x1b[2Jx", format!("{cell} \"\\x1b[2Jx\"")),
        (
            &format!("{CASTLE}\n1\n"),
            "line 6: expected the end of the input; found \"1\"".to_owned(),
        ),
    ] {
        assert_eq!(solve(&["castle-defense"], input).exits(2).says(&error).stdout, "");
    }
    for (last, error) in [
        ("3 3 5", "line 9: expected the direction of piece 4, a number from 1 to 4"),
        ("5 3 3", "line 9: expected the row of piece 4, a number from 1 to 4"),
        ("1 2 3", "found row 1, column 2, where piece 2 starts"),
    ] {
        solve(&["new-game"], GAME.replace("3 3 3", last)).exits(2).says(error);
    }
}

#[test]
fn an_endless_input_is_refused() {
    let zeros = File::open("/dev/zero").unwrap();
    Ran::of(Project::new().command(&["solve", "new-game"]).stdin(zeros))
        .exits(2)
        .says("larger than 1 MiB");
}

#[test]
fn the_castle_trace_shows_archers_targets_and_kills() {
    let ran = solve(&["castle-defense", "--trace"], CASTLE).exits(0).says(
        "
Turn 1
      1  2  3  4
   1  .  .  .  .
   2  x  o  .  .
   3  .  x  x  o
      A  A  A
  the archer in column 1 aims at row 2, column 1 (distance 2)
",
    );
    assert!(ran.stdout.ends_with("Enemies killed:\n4\n"), "{}", ran.stdout);
}

#[test]
fn the_game_traces_show_colours_stacks_and_moves() {
    solve(&["new-game-2", "--trace"], GAME)
        .exits(0)
        .says(
            "piece 2 on (1,2) goes right to red (1,3), carrying 1 more, order reversed; stack: 1 2",
        )
        .says("piece 3 on (1,4) turns round and goes left to red (1,3); stack: 1 2 3")
        .says("R 1>2>3<");
    solve(&["new-game", "--trace"], GAME).exits(0).says("is not at the bottom and waits");
}

#[test]
fn a_trace_stops_when_the_game_repeats_itself() {
    let apart = format!("4 4\n{}1 1 1\n2 1 1\n3 1 1\n4 1 1\n", "0 0 0 0\n".repeat(4));
    solve(&["new-game", "--trace"], apart)
        .exits(0)
        .says("Turn 8 starts as turn 2 did, so the game never ends:\n-1\n");
}

#[test]
fn a_closed_pipe_ends_a_trace_quietly() {
    let project = Project::new();
    project.file("input", GAME);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = project.command(&["solve", "new-game", "--trace"]);
    command.stdin(File::open(project.path("input")).unwrap()).stdout(Stdio::from(writer));
    assert_eq!(Ran::of(&mut command).exits(0).stderr, "");
}
