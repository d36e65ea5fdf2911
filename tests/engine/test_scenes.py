import click

from tests.engine.awkward import Auction, Bid, NumberedKeys
from trio_arena import new_game
from trio_arena.engine.scene_text import draw_scene
from trio_arena.engine.scenes import actions_in, scene_for
from trio_arena.games.catalog import whole_game
from trio_arena.scenes import Button, Card, Die, Grid, Row, Square, Text


def plain(scene, **how):
    return [line.rstrip() for line in click.unstyle(draw_scene(scene, **how)).splitlines()]


def test_without_colour_the_marks_still_tell_everything_apart():
    discs = [Square("disc", colour) for colour in ("black", "white", "red", "yellow")]
    others = [Square("cross"), Square(text="7"), Square(action=1), Square()]
    scene = [
        Grid([discs, others], ["1", "2"], list("abcd"), fill="green"),
        Row([Card("K", "♥", "red"), Card(), Die(3), Die(), Button("Fold", 2)], "Hand"),
        Text("Red: 1", "red"),
    ]
    assert plain(scene, offering=True) == [
        "  a b c d",
        "1 ● ○ R Y",
        "2 X 7 + .",
        "Hand: [K♥]  [??]  [3]  [?]  <Fold>",
        "R Red: 1",
    ]
    assert plain(scene)[2:4] == ["2 X 7 . .", "Hand: [K♥]  [??]  [3]  [?]"]


def test_grids_stand_side_by_side_while_they_fit():
    def grid(size):
        return Grid([[Square()] * size])

    assert (len(plain([grid(10), grid(10)])), len(plain([grid(30), grid(30)]))) == (1, 3)


def test_a_games_text_cannot_command_the_terminal():
    bell = "\x07"
    scene = [
        Grid([[Square(text=bell)]], [bell], [bell], title=bell),
        Row([Card(bell, bell), Button(bell, 1), Text(bell)], bell),
        Text(bell),
    ]
    assert bell not in draw_scene(scene, offering=True)


def test_a_game_with_no_scene_shows_its_fields_and_a_button_for_each_action():
    game = Auction()
    scene = scene_for(game, game.view(1), legal := [Bid(0), Bid(1)])
    assert (scene[0], list(actions_in(scene))) == (Text("seat: 1"), legal)


def test_an_onlooker_sees_one_board_or_else_what_each_seat_sees():
    assert whole_game(NumberedKeys(), "ab").startswith("left: 7\n")
    assert "sees" not in whole_game(new_game("othello"), "ab")
    poker = click.unstyle(whole_game(new_game("leduc-poker"), ["ann", "bob"]))
    assert (poker.split()[:4], poker.count("♥") + poker.count("♠")) == (
        ["ann", "sees", "bob", "sees"],
        2,
    )
