"""The file's format. Its version is the number of migrations that have run.

A released migration never changes. A new format is one more entry, and one more test fixture.
"""

import sqlite3
from collections.abc import Callable

from trio_arena.store import format_3, format_3_counts

_FORMAT_1 = (
    # Finished games. `moves` is a JSON list of [seat, action], and `players` one of names.
    """CREATE TABLE games (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        system TEXT NOT NULL,
        game TEXT NOT NULL,
        private INTEGER NOT NULL,
        players TEXT NOT NULL,
        winner INTEGER,
        reason TEXT NOT NULL,
        aborted INTEGER NOT NULL,
        started REAL NOT NULL,
        ended REAL NOT NULL,
        move_count INTEGER NOT NULL,
        moves TEXT NOT NULL
    )""",
    "CREATE INDEX games_by_system ON games (system, number)",
    "CREATE INDEX games_by_game ON games (game, number)",
    """CREATE TABLE game_players (
        name TEXT NOT NULL,
        number INTEGER NOT NULL,
        PRIMARY KEY (name, number)
    ) WITHOUT ROWID""",
    # Servers with durable games. `seen` is the last moment that one is known to have run.
    "CREATE TABLE owners (id TEXT PRIMARY KEY, port INTEGER NOT NULL, seen REAL NOT NULL)",
    # Durable games in play, and for a short while after. `record` is JSON without the moves.
    """CREATE TABLE live_games (
        id TEXT PRIMARY KEY,
        system TEXT NOT NULL,
        owner TEXT NOT NULL,
        record TEXT NOT NULL,
        turn_began REAL NOT NULL,
        ended REAL
    )""",
    "CREATE INDEX live_games_by_end ON live_games (ended) WHERE ended IS NOT NULL",
    """CREATE TABLE live_moves (
        game_id TEXT NOT NULL REFERENCES live_games ON DELETE CASCADE,
        number INTEGER NOT NULL,
        seat INTEGER NOT NULL,
        action TEXT NOT NULL,
        at REAL NOT NULL,
        PRIMARY KEY (game_id, number)
    ) WITHOUT ROWID""",
    """CREATE TABLE tickets (
        ticket TEXT PRIMARY KEY,
        game_id TEXT NOT NULL REFERENCES live_games ON DELETE CASCADE
    ) WITHOUT ROWID""",
    "CREATE INDEX tickets_by_game ON tickets (game_id)",
    # Tournaments and leagues. `setup` is JSON for resuming one, and `report` JSON for showing it.
    """CREATE TABLE contests (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        kind TEXT NOT NULL,
        key TEXT NOT NULL,
        title TEXT NOT NULL,
        setup TEXT NOT NULL,
        report TEXT NOT NULL,
        finished INTEGER NOT NULL,
        updated REAL NOT NULL
    )""",
    "CREATE INDEX contests_by_key ON contests (kind, key, number)",
    """CREATE TABLE contest_results (
        contest_id TEXT NOT NULL REFERENCES contests (id) ON DELETE CASCADE,
        key TEXT NOT NULL,
        result TEXT NOT NULL,
        UNIQUE (contest_id, key)
    )""",
)

_FORMAT_2 = (
    # Whose rules a game was played by. It is NULL in a game of format 1.
    "ALTER TABLE games ADD COLUMN rules TEXT",
    # JSON of `structs.GameDetails`: options, seed, scores and forfeits. NULL if it has none.
    "ALTER TABLE games ADD COLUMN details TEXT",
    # Games are found by `text.canonical_name`, which changes no name that is all ASCII.
    "UPDATE OR REPLACE game_players SET name = canonical_name(name) WHERE name GLOB '*[^ -~]*'",
    # The id of the league that a game was played in.
    "ALTER TABLE games ADD COLUMN league TEXT",
    "CREATE INDEX games_by_league ON games (league, number) WHERE league IS NOT NULL",
    # Format 1 stored each league game together with its result, and pruned only games, oldest
    # first. So counted from the newest, the games and the results are in step.
    "CREATE TEMP TABLE nth_game (nth INTEGER PRIMARY KEY, number INTEGER UNIQUE)",
    "INSERT INTO nth_game (number) SELECT number FROM games WHERE system = 'league'"
    " ORDER BY number DESC",
    "CREATE TEMP TABLE nth_result (nth INTEGER PRIMARY KEY, league TEXT)",
    "INSERT INTO nth_result (league) SELECT contest_id FROM contest_results WHERE contest_id IN"
    " (SELECT id FROM contests WHERE kind = 'league') ORDER BY rowid DESC",
    "UPDATE games SET league = (SELECT nth_result.league FROM nth_game JOIN nth_result USING (nth)"
    " WHERE nth_game.number = games.number) WHERE system = 'league'",
    "DROP TABLE nth_game",
    "DROP TABLE nth_result",
    # What a bot wrote to stderr in a game, as JSON of `structs.BotLog`.
    """CREATE TABLE game_logs (
        number INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        seat INTEGER NOT NULL,
        log TEXT NOT NULL,
        PRIMARY KEY (number, seat)
    )""",
    # Who may hand in to contests, and their browsers' sessions.
    """CREATE TABLE members (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        token_hash TEXT NOT NULL UNIQUE,
        added REAL NOT NULL
    )""",
    """CREATE TABLE sessions (
        hash TEXT PRIMARY KEY,
        member INTEGER NOT NULL REFERENCES members ON DELETE CASCADE
    )""",
    # `version` is the hash of the files. `accepted` is NULL until the version has been tried.
    """CREATE TABLE submissions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        contest TEXT NOT NULL REFERENCES contests (id),
        member INTEGER NOT NULL REFERENCES members ON DELETE CASCADE,
        number INTEGER NOT NULL,
        version TEXT NOT NULL,
        submitted REAL NOT NULL,
        size INTEGER NOT NULL,
        accepted INTEGER,
        log TEXT NOT NULL,
        UNIQUE (contest, member, number)
    )""",
    """CREATE TABLE submission_files (
        submission INTEGER PRIMARY KEY REFERENCES submissions ON DELETE CASCADE,
        archive BLOB NOT NULL
    )""",
    """CREATE TABLE versions_in_play (
        contest TEXT NOT NULL,
        member INTEGER NOT NULL,
        submission INTEGER NOT NULL REFERENCES submissions ON DELETE CASCADE,
        PRIMARY KEY (contest, member)
    )""",
    # How many `times` a rotation went one way. `seated` is JSON of each seat's name and
    # fingerprint, and `games` of a `structs.LeagueGame` for each game.
    """CREATE TABLE ladder_results (
        contest TEXT NOT NULL REFERENCES contests (id),
        terms TEXT NOT NULL,
        seated TEXT NOT NULL,
        games TEXT NOT NULL,
        times INTEGER NOT NULL,
        PRIMARY KEY (contest, terms, seated, games)
    ) WITHOUT ROWID""",
    """CREATE TABLE ladder_ratings (
        contest TEXT NOT NULL REFERENCES contests (id),
        name TEXT NOT NULL,
        minute INTEGER NOT NULL,
        version TEXT NOT NULL,
        at REAL NOT NULL,
        rating REAL NOT NULL,
        low REAL,
        high REAL,
        UNIQUE (contest, name, minute, version)
    )""",
)

_FORMAT_3 = (
    # Which durable game each hash of a seat's token belongs to.
    """CREATE TABLE seat_tokens (
        hash TEXT PRIMARY KEY,
        game_id TEXT NOT NULL REFERENCES live_games ON DELETE CASCADE
    ) WITHOUT ROWID""",
    "INSERT INTO seat_tokens SELECT * FROM tickets",
    "DROP TABLE tickets",
    "CREATE INDEX seat_tokens_by_game ON seat_tokens (game_id)",
    # JSON of `structs.ChargedTimes`.
    "ALTER TABLE game_logs ADD COLUMN charged TEXT NOT NULL DEFAULT '[]'",
    # For a league's game, the key of its result and whether the table counts it. See `counted`.
    "ALTER TABLE games ADD COLUMN result_key TEXT",
    "ALTER TABLE games ADD COLUMN counted INTEGER NOT NULL DEFAULT 1",
    *format_3.STEPS,
    *format_3_counts.STEPS,
    # For a ladder's game that key is the contest's terms, which are known if it had only one set.
    "UPDATE games SET result_key = (SELECT min(terms) FROM ladder_results WHERE contest = league)"
    " WHERE league IN (SELECT contest FROM ladder_results GROUP BY contest"
    " HAVING min(terms) = max(terms))",
    # What hands in and plays: a member alone, under the member's number, or a `team`. A row stays
    # for good, since results go by its number. `renames` counts the changes of its nickname, and
    # `named` is when it took the present one.
    """CREATE TABLE entries (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        nickname TEXT NOT NULL,
        team TEXT,
        named REAL NOT NULL,
        renames INTEGER NOT NULL DEFAULT 0
    )""",
    "INSERT INTO sqlite_sequence SELECT 'entries', seq FROM sqlite_sequence WHERE name = 'members'",
    "INSERT INTO entries (number, nickname, named) SELECT number, name, added FROM members",
    # The seats that an entry had outside contests, before it took its present nickname.
    """CREATE TABLE renamed_seats (
        number INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        seat INTEGER NOT NULL,
        entry INTEGER NOT NULL REFERENCES entries,
        PRIMARY KEY (number, seat)
    ) WITHOUT ROWID""",
    # Every token that the host was given, also those that have ended, with its member's number.
    # It signs nobody in, and only tells whose a row is in a file of links.
    """CREATE TABLE issued_tokens (
        hash TEXT PRIMARY KEY,
        member INTEGER NOT NULL REFERENCES entries
    ) WITHOUT ROWID""",
    "INSERT INTO issued_tokens SELECT token_hash, number FROM members",
    "ALTER TABLE members ADD COLUMN id TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE members ADD COLUMN email TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE members ADD COLUMN staff INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE members ADD COLUMN team INTEGER REFERENCES entries",
    "ALTER TABLE members ADD COLUMN listed_team TEXT NOT NULL DEFAULT ''",
    # Of the secret in their personal link, until that is used.
    "ALTER TABLE members ADD COLUMN link_hash TEXT",
    "CREATE UNIQUE INDEX members_by_link ON members (link_hash)",
    # Each member's team in a closed contest. With none, they play alone there.
    """CREATE TABLE closed_teams (
        contest TEXT NOT NULL REFERENCES contests (id),
        member INTEGER NOT NULL REFERENCES members ON DELETE CASCADE,
        team INTEGER REFERENCES entries,
        PRIMARY KEY (contest, member)
    ) WITHOUT ROWID""",
    """CREATE TABLE extensions (
        contest TEXT NOT NULL REFERENCES contests (id),
        entry INTEGER NOT NULL REFERENCES entries,
        until REAL NOT NULL,
        PRIMARY KEY (contest, entry)
    ) WITHOUT ROWID""",
    # Hand-ins now belong to entries. Dropping a table deletes the rows that refer to it, so all
    # three are copied first.
    "ALTER TABLE versions_in_play RENAME TO old_in_play",
    "ALTER TABLE submission_files RENAME TO old_files",
    "ALTER TABLE submissions RENAME TO old_submissions",
    # `member` is who sent it, and `by_staff` says that they did so for another's entry.
    """CREATE TABLE submissions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        contest TEXT NOT NULL REFERENCES contests (id),
        entry INTEGER NOT NULL REFERENCES entries,
        number INTEGER NOT NULL,
        version TEXT NOT NULL,
        submitted REAL NOT NULL,
        size INTEGER NOT NULL,
        accepted INTEGER,
        log TEXT NOT NULL,
        member INTEGER REFERENCES members ON DELETE SET NULL,
        by_staff INTEGER NOT NULL,
        UNIQUE (contest, entry, number)
    )""",
    """CREATE TABLE submission_files (
        submission INTEGER PRIMARY KEY REFERENCES submissions ON DELETE CASCADE,
        archive BLOB NOT NULL
    )""",
    # `newest` is the newest hand-in there was at the choice. Only a later one replaces it.
    """CREATE TABLE versions_in_play (
        contest TEXT NOT NULL,
        entry INTEGER NOT NULL,
        submission INTEGER NOT NULL REFERENCES submissions ON DELETE CASCADE,
        newest INTEGER NOT NULL,
        PRIMARY KEY (contest, entry)
    )""",
    "INSERT INTO submissions SELECT *, member, 0 FROM old_submissions",
    "INSERT INTO submission_files SELECT * FROM old_files",
    "INSERT INTO versions_in_play SELECT *, submission FROM old_in_play",
    "DROP TABLE old_in_play",
    "DROP TABLE old_files",
    "DROP TABLE old_submissions",
)

#: Each step is a statement, or a function that is given the connection.
MIGRATIONS: tuple[tuple[str | Callable[[sqlite3.Connection], None], ...], ...] = (
    _FORMAT_1,
    _FORMAT_2,
    _FORMAT_3,
)
