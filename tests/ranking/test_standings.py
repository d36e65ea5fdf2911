from hypothesis import given
from hypothesis import strategies as st

from trio_arena.engine.game import Result
from trio_arena.ranking.report import Tally
from trio_arena.ranking.standings import Points, Scoreboard


def report(board, **more):
    return board.report(game="chess", format="round-robin", games_planned=9, **more)


def lines(board, **more):
    return [(line.rank, line.name, line.points) for line in report(board, **more).standings]


def test_those_who_tie_share_a_rank_and_keep_their_order():
    board = Scoreboard("abcd", Points())
    board.add("a", "d", Result(1))
    board.add("c", "b", Result(None))
    assert lines(board) == [(1, "d", 3), (2, "b", 1), (2, "c", 1), (4, "a", 0)]


def test_cross_table_follows_the_standings_and_counts_every_game_of_a_pair():
    board = Scoreboard("ab", Points(1, 0.5, 0))
    for first, second, winner in [("a", "b", 1), ("b", "a", 0), ("a", "b", None), ("a", "b", 0)]:
        board.add(first, second, Result(winner))
    assert lines(board) == [(1, "b", 2.5), (2, "a", 1.5)]
    assert report(board).cross_table == ((Tally(), Tally(2, 1, 1)), (Tally(1, 1, 2), Tally()))


def test_aborted_game_is_played_but_scores_for_neither():
    board = Scoreboard("ab", Points(3, 2, 1))
    board.add("a", "b", Result(None, "abandoned", aborted=True))
    assert lines(board) == [(1, "a", 0), (1, "b", 0)]
    assert report(board).games_played == 1


def test_bye_scores_as_a_win_but_is_no_game():
    board = Scoreboard("ab", Points())
    board.add_bye("b", games=2)
    best = report(board).standings[0]
    assert (best.name, best.points, best.wins, best.byes) == ("b", 6, 0, 1)
    assert report(board).games_played == 0


def test_ratings_are_shown_and_rank_only_when_asked():
    board = Scoreboard("abc", Points())
    board.add("a", "b", Result(0))
    ratings = {"a": (10.0, 0.0, 20.0), "c": (50.0, 30.0, 70.0)}
    assert report(board, ratings=ratings).standings[0].rating_high == 20
    assert lines(board, ratings=ratings, ranked_by="rating") == [
        (1, "c", 0),
        (2, "a", 3),
        (3, "b", 0),
    ]


@given(st.lists(st.tuples(st.permutations("abcd"), st.sampled_from([0, 1, None]))))
def test_points_agree_with_the_tallies(games):
    board = Scoreboard("abcd", Points(5, 2, -1))
    for (first, second, *_), winner in games:
        board.add(first, second, Result(winner))
    standings = report(board).standings
    assert all(line.points == 5 * line.wins + 2 * line.draws - line.losses for line in standings)
    assert sum(line.wins + line.draws + line.losses for line in standings) == 2 * len(games)
