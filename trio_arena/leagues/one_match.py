"""`play_match`, which is both the Python interface to a match and what `trio-arena match` calls."""

import math
import secrets
import warnings
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from os import PathLike
from pathlib import Path

import attrs
import msgspec
import trio

from trio_arena.engine.bot import Bot
from trio_arena.engine.checks import warning_about
from trio_arena.engine.game import AnyGame
from trio_arena.engine.options import options_of
from trio_arena.games.catalog import entry_of
from trio_arena.leagues.entrants import Entrant, config_for, make_entrant, series_of
from trio_arena.leagues.match_report import LETTERS, MatchReport, MatchSoFar, report_of
from trio_arena.leagues.matches import MatchTotals, play_series
from trio_arena.leagues.settings import MOST_OPENING_MOVES, GameSettings, load_settings
from trio_arena.leagues.stored_games import to_store
from trio_arena.net.tasks import leaves
from trio_arena.programs.cores import usable_cores
from trio_arena.programs.faults import BadProgram
from trio_arena.ranking.scores import Sprt
from trio_arena.referee import pool
from trio_arena.referee.game_loading import game_maker
from trio_arena.referee.limits import BotLimits
from trio_arena.referee.loading import LoadError, refuse_edited
from trio_arena.referee.object_bot import Instances, ObjectSpec
from trio_arena.referee.orders import Outcome, WorkerConfig
from trio_arena.referee.own_process import open_own_pool
from trio_arena.store.store import Store, open_store
from trio_arena.text import NAME_LENGTH

USUAL_GAMES = 200
MOST_SPRT_GAMES = 100_000

_WIDEST_ELO = 2000
_USUAL = BotLimits()
_SYSTEM = "match"


@attrs.define(kw_only=True)
class Match:
    """A match that is ready to be played."""

    settings: GameSettings
    entrants: Sequence[Entrant]
    so_far: MatchSoFar
    #: The games to play, counted from 0.
    numbers: range
    jobs: int
    #: The folder that its games are stored in, if any.
    data: Path | None
    #: Whether its game or a bot is a Python object, which no worker process could be sent.
    in_own_process: bool
    #: For each bot that has lost a stored game, the first such game's id and the bot's seat in it.
    stored_losses: dict[int, tuple[str, int]] = attrs.Factory(dict)

    async def play(
        self,
        show: Callable[[list[Outcome]], Awaitable[None]] | None = None,
        open_pool: pool.OpenPool = pool.open_pool,
        *,
        keep_moves: bool = False,
        verbose: bool = False,
    ) -> None:
        """Add the games to `so_far`, and pass them to `show`. Raises what `play_series` raises."""
        series = series_of(self.entrants, str(self.so_far.seed), self.numbers)
        if self.in_own_process:
            open_pool = partial(open_own_pool, self.settings.new_game)
        kept = keep_moves or self.data is not None
        config = await config_for(
            self.settings, series.bots, self.data, keep_moves=kept, verbose=verbose
        )
        async with nullcontext() if self.data is None else open_store(self.data) as store:

            async def take(outcomes: list[Outcome]) -> None:
                if store is not None:
                    await self._store(store, outcomes)
                if show is not None:
                    await show(outcomes)

            totals = self.so_far.totals
            await play_series(
                config, series, totals, jobs=self.jobs, show=take, open_pool=open_pool
            )

    async def _store(self, store: Store, outcomes: Sequence[Outcome]) -> None:
        games = to_store(self.settings, self.entrants, str(self.so_far.seed), outcomes, _SYSTEM)
        await store.add_games(games)
        for outcome, game in zip(outcomes, games, strict=True):
            if outcome.number in self.so_far.totals.first_loss:
                bot = self.so_far.totals.first_loss.index(outcome.number)
                self.stored_losses[bot] = game.record.id, (outcome.seat + bot) % outcome.seats


def _run_quietly(match: Match) -> None:
    if warning := warning_about(match.settings.new_game):
        warnings.warn(warning.removeprefix("Warning: "), stacklevel=3)
    try:
        trio.run(match.play)
    except BaseExceptionGroup as group:  # as nurseries make of a KeyboardInterrupt
        raise leaves(group)[0] from None


def play_match(
    game: AnyGame | Callable[..., AnyGame] | str,
    a: Bot | type[Bot] | str,
    b: Bot | type[Bot] | str,
    *,
    games: int | None = None,
    seed: int | None = None,
    options: Mapping[str, object] | None = None,
    opening_moves: int | None = None,
    sprt: tuple[float, float] | None = None,
    jobs: int | None = None,
    data: str | PathLike[str] | None = None,
    move_seconds: float = _USUAL.move_seconds,
    start_seconds: float = _USUAL.start_seconds,
    memory_mb: int = _USUAL.memory_mb,
    sandbox: bool = False,
    _run: Callable[[Match], None] = _run_quietly,
    **more_options: object,
) -> MatchReport:
    """Play two bots against each other, and return what `trio-arena match --json` would print.

    Each keyword means what the command's flag of that name does. Any other is one of the game's
    options, as are `options`. This starts trio, so from a task of trio's, call it in a thread.

    Args:
        game: Any name that the commands take, a class, or a game from `new_game`.
        a: Any bot that the commands take, or a `Bot` or its class. Those last two play in this
            process with no limits, and an exception in them comes out as itself. With such a bot,
            or a game that is not given by name, there is one job.
        b: Likewise. With more than two seats, it has all the others.
        _run: How the command shows the match while it is played. It is not for other callers.

    Raises:
        ValueError: An argument cannot be used, or a bot cannot start or never answers.
    """
    _check_ranges(games, jobs, opening_moves, (move_seconds, start_seconds, memory_mb))
    limits = BotLimits(move_seconds=move_seconds, start_seconds=start_seconds, memory_mb=memory_mb)
    options = {**(options or {}), **more_options}
    try:
        settings = _settings(game, options, opening_moves, limits.with_build(sandbox=sandbox))
        rules, entrants = settings.new_game(), _entrants(settings, a, b)
        totals = _empty_totals(rules, sprt)
        so_far = MatchSoFar(
            game=rules.name,
            bots=[each.spec.text for each in entrants],
            seed=draw_seed(rules) if seed is None else int(seed),
            options=options_of(rules),
            opening_moves=settings.config.opening_moves,
            totals=totals,
        )
        usual = USUAL_GAMES + -USUAL_GAMES % totals.seats  # so that A has each seat equally often
        match = Match(
            settings=settings,
            entrants=entrants,
            so_far=so_far,
            numbers=range(games or (MOST_SPRT_GAMES if sprt else usual)),
            jobs=jobs or usable_cores(),
            data=None if data is None else Path(data).expanduser(),
            in_own_process=not all(isinstance(each, str) for each in (game, a, b)),
        )
        _run(match)
    except BadProgram as error:
        raise LoadError(str(error)) from None
    return report_of(so_far)


def draw_seed(game: AnyGame) -> int:
    """A seed for a run that was given none.

    A bot could try all short seeds against its own, and so learn the dice. Where there are no dice
    to learn, a short one is easier to type, and fits the numbers of every reader of JSON.
    """
    return secrets.randbits(96 if entry_of(game).has_chance else 48)


def _check_ranges(
    games: int | None, jobs: int | None, opening_moves: int | None, limits: Sequence[float]
) -> None:
    if any(count is not None and count < 1 for count in (games, jobs)):
        raise LoadError("`games` and `jobs` must be at least 1")
    if not 0 <= (opening_moves or 0) <= MOST_OPENING_MOVES:
        raise LoadError(f"`opening_moves` must be from 0 to {MOST_OPENING_MOVES:,}")
    if not all(0 <= limit < math.inf for limit in limits):
        raise LoadError("a limit on time or memory must be a number from 0")


def _settings(
    game: AnyGame | Callable[..., AnyGame] | str,
    options: Mapping[str, object],
    opening_moves: int | None,
    limits: BotLimits,
) -> GameSettings:
    if isinstance(game, str):
        settings = load_settings(game, options, opening_moves, limits, Path())
        if settings.config.game_source is not None:
            refuse_edited(game)
        return settings
    maker = game_maker(game, options)
    rules = maker()
    opening_moves = rules.opening_moves if opening_moves is None else opening_moves
    config = WorkerConfig(game=rules.name, opening_moves=opening_moves, bot_limits=limits)
    return GameSettings(
        folder=Path(), config=config, new_game=maker, fingerprint="", narrow_fingerprint=""
    )


def _empty_totals(game: AnyGame, bounds: tuple[float, float] | None) -> MatchTotals:
    by_score = game.rank_by_score
    if bounds is not None:
        low, high = bounds
        if not -math.inf < low < high < math.inf:
            raise LoadError("the first bound of the SPRT must be below the second")
        if not by_score and max(-low, high) > _WIDEST_ELO:
            raise LoadError(f"the SPRT takes Elo differences within ±{_WIDEST_ELO}")
    return MatchTotals(bounds and Sprt(*bounds), seats=game.seats or 2, by_score=by_score)


def _entrants(settings: GameSettings, *bots: Bot | type[Bot] | str) -> list[Entrant]:
    """A and B, under names that tell them apart."""
    first = _entrant(settings, bots[0])
    second = first if bots[1] is bots[0] else _entrant(settings, bots[1])
    if first.name != second.name:
        return [first, second]
    name = first.name[: NAME_LENGTH - len(" (A)")]
    named = zip((first, second), (f"{name} ({letter})" for letter in LETTERS), strict=True)
    return [
        attrs.evolve(each, spec=msgspec.structs.replace(each.spec, name=new), key=new)
        for each, new in named
    ]


def _entrant(settings: GameSettings, bot: Bot | type[Bot] | str) -> Entrant:
    if isinstance(bot, str):
        return make_entrant(settings, bot)
    if not issubclass(bot if isinstance(bot, type) else type(bot), Bot):
        raise LoadError(f"a bot is a name, a `Bot` or a subclass of it, and not {bot!r}")
    instances = Instances(bot)
    spec = ObjectSpec(instances.name[:NAME_LENGTH], instances.name, instances=instances)
    return Entrant(spec, version="", fingerprint="")
