"""What has happened in a game of OpenSpiel's, as far as a seat or a spectator may know it.

OpenSpiel does not say which actions are public. So where something is hidden, a move is its
mover's secret and nobody sees a deal, except in the games that are listed here. In those, a seat
has seen an action if another in its place would have changed what OpenSpiel tells that seat. That
test alone would not do: in some games an action is a secret that everyone sees a part of.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from trio_arena.engine.scenes import Row, Scene, Text

#: The seats that saw an action.
Audience = frozenset[int]

# Games in which a seat sees each deal either whole or not at all. In the first, all see each move.
_OPEN_MOVES = frozenset({
    "bridge", "crazy_eights", "dou_dizhu", "gin_rummy", "hanabi", "kuhn_poker", "leduc_poker",
    "liars_dice", "liars_dice_ir", "oh_hell", "repeated_leduc_poker", "repeated_poker", "spades",
    "tiny_bridge_2p", "tiny_bridge_4p", "tiny_hanabi", "universal_poker",
})  # fmt: skip
# In these, cards are also passed or laid away face down, but never by a player who has no choice.
_SOME_MOVES_HIDDEN = frozenset({"cribbage", "euchre", "hearts", "skat"})

_COMPASS = ("North", "East", "South", "West")
# What a game's own text calls its seats, where that is not their numbers.
_SEAT_NAMES = {
    **dict.fromkeys(("bridge", "euchre", "hearts", "spades"), _COMPASS),
    **dict.fromkeys(("backgammon", "connect_four", "hex", "tic_tac_toe"), ("x", "o")),
    **dict.fromkeys(("chess", "dark_chess", "kriegspiel"), ("Black", "White")),
    "breakthrough": ("b", "w"),
    "checkers": ("o", "+"),
    "go": ("Black, X", "White, O"),
    "othello": ("Black, x", "White, o"),
}
_LATEST = 8


class Event(NamedTuple):
    """One action of a state's history. Chance has no `seat`, and a seat that sat out no `label`."""

    seat: int | None
    label: str | None
    audience: Audience


def events_of(end: Any, known: Sequence[Audience] = ()) -> list[Event]:
    """The history of the state `end`. The audiences of its first actions may be `known`."""
    state, history, events = end.get_game().new_initial_state(), end.history(), list[Event]()
    seats = range(state.num_players())
    while (done := len(events)) < len(history):
        if state.is_simultaneous_node():
            actions = history[done : done + len(seats)]
            for seat, action in zip(seats, actions, strict=True):
                label = state.action_to_string(seat, action) if state.legal_actions(seat) else None
                events.append(Event(seat, label, frozenset([seat] if _hides(state) else seats)))
            state.apply_actions(actions)
        else:
            action, mover = history[done], state.current_player()
            audience = known[done] if done < len(known) else _audience(state, action)
            label = state.action_to_string(mover, action)
            events.append(Event(None if state.is_chance_node() else mover, label, audience))
            if len(events) < len(history):  # the last action of bridge runs a slow solver
                state.apply_action(action)
    return events


def _hides(state: Any) -> bool:
    kind = state.get_game().get_type()
    return bool(kind.information == kind.Information.IMPERFECT_INFORMATION)


def _audience(state: Any, action: int) -> Audience:
    kind, by_chance = state.get_game().get_type(), state.is_chance_node()
    everyone = frozenset(range(state.num_players()))
    mover = frozenset(() if by_chance else [state.current_player()])
    if not _hides(state) or (kind.short_name in _OPEN_MOVES and not by_chance):
        return everyone
    if kind.short_name not in _OPEN_MOVES | _SOME_MOVES_HIDDEN:
        return mover
    if not (others := [each for each in state.legal_actions() if each != action]):
        return mover if by_chance else everyone

    def told(after: Any, seat: int) -> tuple[str, str]:
        return (
            after.information_state_string(seat) if kind.provides_information_state_string else "",
            after.observation_string(seat) if kind.provides_observation_string else "",
        )

    real, *instead = map(state.child, (action, others[0], others[-1]))
    return mover | {s for s in everyone if all(told(real, s) != told(e, s) for e in instead)}


def draw_story(state: Any, events: Sequence[Event], seat: int | None, *, over: bool) -> Scene:
    """Who is who, the deals and the latest moves. Once the game is `over`, nothing is hidden."""
    seats, name = range(state.num_players()), state.get_game().get_type().short_name
    names = _SEAT_NAMES.get(name, ())
    scene: Scene = [Row([Text(names[s] if names else f"Player {s}", seat=s) for s in seats])]
    if reveals := over and _hides(state):
        scene.append(Row([Text(str(state).rstrip(), fixed_width=True)], "The whole table"))
    elif seat is None and _hides(state):
        scene.append(Text("What is hidden from any player is shown once the game is over."))

    def sees(event: Event) -> bool:
        return over or seat in event.audience or len(event.audience) == len(seats)

    deals: list[tuple[int, Row]] = []
    moves: list[tuple[int, Row]] = []
    happened = (event for event in events if event.label is not None)
    for by_chance, run in groupby(happened, lambda event: event.seat is None):
        if by_chance:
            rows = _deals(filter(sees, run), "saw" if name == "hanabi" else "was dealt")
        else:
            rows = _moves(run, sees)
        for row in rows:
            (deals if by_chance else moves).append((len(deals) + len(moves), row))
    if _hides(state):
        kept = [*(deals if reveals else deals[-_LATEST:]), *moves[-_LATEST:]]
    else:
        kept = sorted([*deals, *moves])[-_LATEST:]
    return [*scene, *(row for _, row in sorted(kept))]


def _moves(run: Iterable[Event], sees: Callable[[Event], bool]) -> Iterator[Row]:
    """A row for each move. A seat's unseen ones in a row share one, as their number may tell."""
    for (seat, seen), moves in groupby(run, lambda event: (event.seat, sees(event))):
        for event in moves if seen else [None]:
            yield Row([_said(event) if event else Text("played in secret")], seat=seat)


def _deals(run: Iterable[Event], verb: str) -> Iterator[Row]:
    """A row for each audience of deals that followed each other. `verb` is for one seat's."""
    labels = defaultdict[Audience, list[Text]](list)
    for event in run:
        labels[event.audience].append(_said(event))
    for audience, texts in labels.items():
        yield Row(texts, verb, min(audience)) if len(audience) == 1 else Row(texts, "By chance")


def _said(event: Event) -> Text:
    return Text(" ".join((event.label or "").split()))
