from itertools import permutations

import trio

from tests.check.subjects import subject
from trio_arena.check.p2p.duel import play_duels


async def duels(**subjects):
    played, pairings = [], list(permutations(subjects, 2))
    await play_duels(
        subjects, pairings, seed=1, jobs=trio.CapacityLimiter(3), on_duel=played.append
    )
    return sorted(played, key=lambda duel: pairings.index((duel.server, duel.client)))


async def test_honest_programs_play_in_both_roles_whatever_their_dialects():
    played = await duels(
        ann=subject("p2p", "pudlo"),
        bob=subject("p2p", "length-prefix from-the-end"),
        cyd=subject("p2p", "typed", type_shots=True),
    )
    assert len({(duel.server, duel.client) for duel in played}) == 6
    assert [duel.detail for duel in played] == [f"{d.winner} sank the whole fleet." for d in played]


async def test_the_referee_adapts_to_every_quirk_that_the_checker_knows():
    played = await duels(
        ann=subject("p2p", "letters-as-rows repeat-misses needs-host english"),
        bob=subject("p2p", "rows-from-0 shoots-twice one-line-map echoes"),
    )
    assert [duel.detail for duel in played] == ["ann sank the whole fleet."] * 2


async def test_a_false_answer_is_laid_on_whoever_gave_it():
    played = await duels(liar=subject("p2p", "never-sinks"), ann=subject("p2p"))
    assert [(d.winner, d.culprit, d.false_answer) for d in played] == [("ann", "liar", True)] * 2
    for duel in played:
        assert duel.detail.startswith("liar gave a false answer. Expected `trafiony zatopiony` for")


async def test_a_program_that_cannot_take_a_role_forfeits_that_game_only():
    first, second = await duels(half=subject("p2p", "no-client"), ann=subject("p2p"))
    assert (first.server, first.culprit) == ("half", None)
    assert (second.client, second.culprit, second.false_answer) == ("half", "half", False)
