"""What the pages say of a game of OpenSpiel's, and above all what they keep secret."""

import pytest

from trio_arena import new_game
from trio_arena.engine.scenes import Row
from trio_arena.engine.session import Session
from trio_arena.games.openspiel.story import events_of

pytest.importorskip("pyspiel")

# By each game's rules: how many deals there are before any move, and which of those lie face up.
DEALS = {
    "kuhn_poker(players=3)": (3, []),
    "leduc_poker": (2, []),
    "universal_poker": (2, []),
    "liars_dice": (2, []),
    "tiny_bridge_4p": (4, []),
    "tiny_hanabi": (2, []),
    "hanabi": (10, []),
    "bridge(use_double_dummy_result=false)": (52, []),
    "spades": (52, []),
    "hearts": (53, [0]),
    "euchre": (22, [0, 21]),
    "skat": (32, []),
    "cribbage": (12, []),
    "gin_rummy": (21, [20]),
    "oh_hell(num_tricks_fixed=4)": (15, [1, 14]),
    "bargaining": (1, []),
    "trade_comm": (1, []),
}


def lines(game, seat, over=False):
    """Each row after that of the seats' names: its seat, its title and its texts."""
    rows = [part for part in game.story(seat, over) if isinstance(part, Row)][1:]
    return [(row.seat, row.title, [item.text for item in row.items]) for row in rows]


def after(name, moves, seed=1):
    session = Session(new_game(f"openspiel:{name}", seed))
    for _ in range(moves):
        session.open_at_random()
    return session.game


@pytest.mark.parametrize("name", DEALS)
def test_a_spectator_sees_only_the_deals_that_lie_face_up_until_the_end(name):
    count, face_up = DEALS[name]
    for seed in range(3):
        game = after(name, 0, seed)
        labels = [" ".join(event.label.split()) for event in events_of(game._state)]
        assert len(labels) == count
        shown = [text for *_, texts in lines(game, None) for text in texts]
        assert shown == [labels[index] for index in face_up]
        (_, title, _), *deals = lines(game, None, over=True)
        assert title == "The whole table"
        assert sorted(text for *_, texts in deals for text in texts) == sorted(labels)


def test_a_seat_sees_its_own_deal_and_no_other():
    game = after("kuhn_poker(players=3)", 0)
    for seat, card in enumerate(game._state.history()):
        assert lines(game, seat) == [(seat, "was dealt", [f"Deal:{card}"])]


@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("hearts", 6),
        ("cribbage", 2),
        ("phantom_ttt", 4),
        ("battleship", 4),
        ("first_sealed_auction", 1),
        ("goofspiel(imp_info=true)", 2),
    ],
)
def test_a_secret_move_is_shown_to_its_mover_alone(name, moves):
    game = after(name, moves)
    for viewer in (None, 0, 1):
        made = [(seat, texts) for seat, title, texts in lines(game, viewer) if not title]
        movers = [event.seat for event in events_of(game._state) if event.seat is not None]
        assert {seat for seat, _ in made} == {*movers}
        assert [seat for seat, _ in made].count(viewer) == movers.count(viewer)
        assert all((texts == ["played in secret"]) == (seat != viewer) for seat, texts in made)


def test_a_story_does_not_tell_that_the_opponent_has_tried_a_taken_square():
    stories = []
    for tries in ([0], [4, 0]):
        game = after("phantom_ttt", 0)
        for seat, square in [(0, 4), *((1, each) for each in tries)]:
            game.apply(seat, {"id": square})
        stories.append(lines(game, 0))
    assert stories[0] == stories[1]


def test_the_cards_of_a_trick_are_public_also_when_they_were_forced():
    game = after("hearts", 50, seed=2)
    played = [texts for _, title, texts in lines(game, None) if not title]
    assert played == [[event.label] for event in events_of(game._state)[-8:]]
