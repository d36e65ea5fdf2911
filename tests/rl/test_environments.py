import subprocess
import sys
import warnings

import attrs
import pytest

from tests.custom.example import SPEC, ConnectFour
from tests.leagues.games import Endless, Kuhn
from tests.processes import ROOT, require
from trio_arena import Bot, RuleError, new_game, templates
from trio_arena.games.catalog import GAMES

try:
    from gymnasium.utils.env_checker import check_env
    from pettingzoo.test import api_test, seed_test

    from trio_arena.rl import gymnasium_env, pettingzoo_env
except ModuleNotFoundError:
    gymnasium_env = None

EVERY_KIND = [
    *((name, {}) for name in GAMES),
    ("light-cycles", {"players": 3, "size": 7}),
    pytest.param(SPEC, {}, id="connect-four"),
    ("openspiel:tic_tac_toe", {}),
    ("openspiel:kuhn_poker", {"players": 3}),
    ("openspiel:goofspiel", {"num_cards": 4}),
    ("openspiel:pig", {"winscore": 10}),
]


@pytest.fixture(autouse=True)
def extra():
    require(gymnasium_env, "needs the extra `rl`")
    with warnings.catch_warnings():
        # An empty board is all zeros, and so is the mask of a game that is over.
        warnings.filterwarnings("ignore", ".*(all zeros|not having a spec)")
        warnings.filterwarnings("error", ".*(infinity|not within|NaN|dtype)")
        yield


def play_out(env, choose=lambda legal: legal[0], seed=1):
    """Each agent's last observation, reward, terminated, truncated and info."""
    env.reset(seed=seed)
    ends = {}
    for agent in env.agent_iter():
        ends[agent] = seen, _, terminated, truncated, _ = env.last()
        env.step(None if terminated or truncated else choose(seen["action_mask"].nonzero()[0]))
    return list(map(ends.get, env.possible_agents))


@pytest.mark.parametrize(("game", "options"), EVERY_KIND)
def test_the_libraries_own_tests_pass(game, options):
    api_test(pettingzoo_env(game, **options), num_cycles=100)
    seed_test(lambda: pettingzoo_env(game, **options), num_cycles=20)
    check_env(gymnasium_env(game, "random", **options))


def test_a_new_game_can_be_trained_on_as_it_is_written(tmp_path):
    (file := tmp_path / "trained_pig.py").write_text(
        templates.game_source("pig", "pig.py"), "utf-8"
    )
    api_test(pettingzoo_env(f"{file}:Pig", players=3), num_cycles=100)
    check_env(gymnasium_env(f"{file}:Pig", f"{file}:Careful"))


def test_a_view_is_from_the_seats_own_side_and_the_mask_is_the_movers_alone():
    env = pettingzoo_env("tictactoe", render_mode="ansi")
    env.reset()
    env.step(5)
    first, second = map(env.observe, env.agents)
    assert attrs.astuple(env.actions[5]) == (2, 3)
    assert first["observation"][0, 1, 2] == second["observation"][1, 1, 2] == 1
    assert first["observation"].sum() == second["observation"].sum() == 1
    assert (first["action_mask"].sum(), second["action_mask"].tolist().index(0)) == (0, 5)
    assert "X" in env.render()


def test_the_reward_is_the_place_or_where_scores_count_the_score():
    assert [end[1:4] for end in play_out(pettingzoo_env("tictactoe"))] == [
        (1, True, False),
        (-1, True, False),
    ]
    raising = play_out(pettingzoo_env("leduc-poker"), lambda legal: legal[-1], seed=2)
    assert sorted(end[1] for end in raising) == [-13, 13]
    riders = play_out(pettingzoo_env("light-cycles", players=3))
    assert sum(end[1] for end in riders) == 0
    assert max(end[1] for end in riders) > 0


def test_a_seat_that_moves_at_once_does_not_see_the_others_choice():
    def seen_after(action):
        env = pettingzoo_env("light-cycles")
        env.reset()
        env.step(action)
        return env.agent_selection, env.last()[0]["observation"].tolist()

    assert seen_after(1) == seen_after(2)


def test_a_game_that_reaches_its_move_limit_is_truncated():
    class Long(Endless):
        most_moves = 6

        def all_actions(self):
            return self.legal_actions(self.view(0))

        def view_as_numbers(self, view):
            return [0, 1]

    assert [end[1:4] for end in play_out(pettingzoo_env(Long))] == [(0, False, True)] * 2


def test_an_illegal_action_forfeits_and_says_so():
    (_, reward, *_), (*_, info) = play_out(pettingzoo_env("tictactoe"), lambda legal: 4)
    assert (reward, info) == (1, {"forfeit": "action 4 is not legal; use the action mask"})
    env = gymnasium_env("leduc-poker", "best")
    env.reset(options={"seat": 0})
    with pytest.raises(ValueError, match="from 0 to 2"):
        env.step(-1)
    assert env.step(0)[1:3] == (-13, True)
    with pytest.raises(RuntimeError, match="call `reset`"):
        env.step(1)


def test_a_fleet_is_drawn_anew_for_each_game_and_is_not_seen():
    env, hits = gymnasium_env("battleships-classic", "best"), set()
    for seed in range(3):
        seen, info = env.reset(seed=seed)
        assert (seen.sum(), info["action_mask"].sum()) == (0, 100)
        for cell in range(15):
            seen, *_ = env.step(cell)
        hits.add(seen.tobytes())
    assert len(hits) > 1


def test_the_learner_has_each_seat_and_its_opponent_hears_each_result():
    class FirstFree(Bot):
        def turn(self, view):
            return attrs.asdict(self.rules.legal_actions(view)[0])

        def end(self, result):
            heard.append(result)

    env, heard, rewards = gymnasium_env(ConnectFour, FirstFree()), [], []
    for seed in range(8):
        _, info = env.reset(seed=seed)
        over = False
        while not over:
            assert env.action_masks().tolist() == list(map(bool, info["action_mask"]))
            _, reward, over, _, info = env.step(6)
        rewards.append((env.seat, reward))
    assert set(rewards) == {(0, 1), (1, -1)}
    assert heard == ["loss" if reward > 0 else "win" for _, reward in rewards]


def test_an_opponents_illegal_move_is_no_win():
    class Stubborn(Bot):
        def turn(self, view):
            return {"column": 9}

    with pytest.raises(RuleError, match="column 9"):
        gymnasium_env(ConnectFour, Stubborn).reset(options={"seat": 1})


@pytest.mark.parametrize("name", ["connect_four", "leduc_poker"])
def test_a_bot_makes_openspiels_own_tensor_from_its_view(name):
    game, rules = (new_game(f"openspiel:{name}", seed) for seed in (1, 2))
    game.apply(0, {"id": 1})
    view, state = rules.parse_view(game.view_to_json(game.view(1))), game._state
    tensor = state.observation_tensor if name == "connect_four" else state.information_state_tensor
    assert rules.view_as_numbers(view) == tensor(1)


@pytest.mark.parametrize("game", [Kuhn, "openspiel:coin_game"])
def test_a_game_without_the_two_methods_is_told_of_them(game):
    with pytest.raises(ValueError, match="`all_actions` and `view_as_numbers`"):
        pettingzoo_env(game)


def test_without_the_extra_the_error_says_what_to_install():
    code = "import sys; sys.modules['gymnasium'] = None; import trio_arena; trio_arena.rl"
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert 'pip install ".[rl]"' in done.stderr
