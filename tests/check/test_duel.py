import trio

from tests.check.subjects import subject
from trio_arena.check.p2p.duel import round_robin


async def duels(**subjects):
    return await round_robin(subjects, seed=1, jobs=trio.CapacityLimiter(3))


async def test_honest_programs_play_in_both_roles_whatever_their_dialects():
    played = await duels(
        ann=subject("p2p", "pudlo"),
        bob=subject("p2p", "length-prefix from-the-end"),
        cyd=subject("p2p", "typed", type_shots=True),
    )
    assert len({(duel.server, duel.client) for duel in played}) == 6
    assert [duel.detail for duel in played] == [f"{d.winner} sank the whole fleet." for d in played]


async def test_a_false_answer_is_laid_on_whoever_gave_it():
    played = await duels(liar=subject("p2p", "never-sinks"), ann=subject("p2p"))
    assert [(d.winner, d.culprit, d.false_answer) for d in played] == [("ann", "liar", True)] * 2
    for duel in played:
        assert duel.detail.startswith("liar gave a false answer. Expected `trafiony zatopiony` for")


async def test_a_program_that_cannot_take_a_role_forfeits_that_game_only():
    first, second = await duels(half=subject("p2p", "needs-host"), ann=subject("p2p"))
    assert (first.server, first.culprit) == ("half", None)
    assert (second.client, second.culprit, second.false_answer) == ("half", "half", False)
