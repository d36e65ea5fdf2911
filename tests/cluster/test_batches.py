from random import Random

import pytest

from trio_arena.cluster.batches import Batches
from trio_arena.cluster.fitness import Fitness
from trio_arena.cluster.messages import WHOLE_JOB
from trio_arena.contest.orders import Series


@pytest.mark.parametrize("seed", range(40))
def test_each_game_counts_once_whatever_is_lost(seed):
    dice = Random(seed)
    schedule = [
        Series(("a", "b"), str(n), range(5, dice.randrange(5, 90)), in_order=dice.random() < 0.4)
        for n in range(6)
    ]
    batches, players, losses = Batches(schedule), [object() for _ in range(4)], 12
    counted, in_hand, memory = {series.seed: [] for series in schedule}, {}, {}
    while in_hand or batches.waiting():
        player = dice.choice(players)
        if losses and dice.random() < 0.1:
            losses -= 1
            players[players.index(player)] = object()
            if player in in_hand:
                batches.take_back(in_hand.pop(player))
            elif player in batches.owners():
                batches.drop(player)
        elif batch := in_hand.pop(player, None):
            if batch.series.in_order and batch.places.start:
                assert memory[player] == (batch.series.seed, batch.places.start)
            memory[player] = (batch.series.seed, batch.places.stop)
            counted[batch.series.seed] += batch.numbers[batches.finish(batch, dice.random()) :]
        elif batch := batches.give(player, lambda _: True, len(players), new=True):
            in_hand[player] = batch
    for series in schedule:
        games = counted[series.seed]
        assert (games if series.in_order else sorted(games)) == list(series.numbers)


def test_a_lost_batch_is_given_out_when_nothing_new_is():
    batches = Batches([Series(("a", "b"), "", range(9))])
    lost = batches.give("one", lambda _: True, 2, new=True)
    assert batches.give("two", lambda _: True, 2, new=False) is None
    batches.take_back(lost)
    assert batches.give("two", lambda _: False, 2, new=False) is None
    assert batches.give("two", lambda _: True, 2, new=False) is lost


def test_a_bot_that_starts_nowhere_is_blamed_after_every_worker_has_tried():
    fitness, workers = Fitness(), "abcde"
    excused = [fitness.excuses(each, "bot", "died", workers) for each in workers]
    assert excused == [True, True, True, True, False]
    assert not fitness.obstacle("a", ["bot"], workers)


def test_a_bot_that_has_started_somewhere_is_never_blamed_elsewhere():
    fitness, workers = Fitness(), "abcde"
    fitness.note_success("e", "bot")
    assert all(fitness.excuses(each, "bot", "died", workers) for each in "abcd")
    assert fitness.obstacle("a", ["bot"], workers) == "died"
    assert not fitness.obstacle("a", ["another"], workers)
    assert not fitness.excuses("e", "bot", "died", workers)


def test_a_worker_that_is_not_used_is_not_waited_for():
    fitness = Fitness()
    fitness.note_lack("b", WHOLE_JOB, "no sandbox")
    assert not fitness.excuses("a", "bot", "died", "ab")
    assert fitness.obstacle("b", [], "ab") == "no sandbox"
