import pytest

from tests.games import series
from trio_arena import new_game
from trio_arena.games.catalog import (
    GAMES,
    UnknownBot,
    bots_for,
    create_bot,
    create_typed_bot,
    default_bot,
    learns,
)

PAIRINGS = [
    (game, "mcts-5" if name == "mcts" else name)
    for game, make in GAMES.items()
    for name in bots_for(make())
    if not learns(make(), name)
]


def play(game_name, bots, seed):
    session = series.play(new_game(game_name, seed), bots, seed)
    return session.moves, session.game.view(0)


@pytest.mark.parametrize("game", [name for name in GAMES if name.startswith(("tic", "battle"))])
def test_best_is_the_default(game):
    assert default_bot(GAMES[game]()) == "best"
    assert type(create_bot(game)) is type(create_bot(game, "best"))


@pytest.mark.parametrize(("game", "name"), PAIRINGS)
def test_a_seeded_game_repeats_whatever_the_bots_played_before(game, name):
    used = [create_typed_bot(game, name), create_bot(game, "random")]
    earlier = play(game, used, seed=1)
    again = play(game, used, seed=5)
    assert again == play(game, [create_typed_bot(game, name), create_bot(game, "random")], seed=5)
    assert again != earlier


@pytest.mark.parametrize("name", ["", "Best", "greedy", "cmd:true", "bot.py:Bot"])
def test_an_unknown_bot_is_refused_with_the_choices(name):
    with pytest.raises(UnknownBot, match="choose from random, hunter, density, best, adaptive"):
        create_bot("battleships-classic", name)


def test_an_unknown_game_is_refused_with_the_choices():
    with pytest.raises(ValueError, match=r"no such game; choose from .*tictactoe"):
        create_bot("chess")
