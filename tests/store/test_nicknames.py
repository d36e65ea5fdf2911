"""A change of nickname, or an erasure, reaches all of an entry's games and nobody else's."""

import time
from contextlib import closing
from itertools import count

from tests.store.test_store import finished
from trio_arena.store import archive, erasing, nicknames
from trio_arena.store.database import FILE_NAME, connect
from trio_arena.store.members import Credentials, add_member, all_entries, all_members


def test_a_nickname_that_a_visitor_once_had_claims_none_of_their_seats(data_folder, monkeypatch):
    monkeypatch.setattr(time, "time", count(1).__next__)

    def play(*names):
        archive.add(db, finished(time.time(), names=names))

    def players():
        return [list(game.players) for game in reversed(archive.latest(db))]

    with closing(connect(data_folder / FILE_NAME)) as db:
        number = add_member(db, "Ann Berg", "ann", Credentials("hash"))
        play("Visitor", "bob")
        play("Visitor", "ann")
        nicknames.rename(db, all_entries(db)[number], "Visitor")
        play("Visitor (bot)", "bob")
        nicknames.rename(db, all_entries(db)[number], "Rude")
        assert players() == [["Visitor", "bob"], ["Visitor", "Rude"], ["Rude (bot)", "bob"]]
        erasing.erase(db, all_members(db))
        gone = nicknames.erased_name(number)
        assert players() == [["Visitor", "bob"], ["Visitor", gone], [f"{gone} (bot)", "bob"]]
