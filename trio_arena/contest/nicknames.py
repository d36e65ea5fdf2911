"""Nicknames, which are all that the public knows of members and teams: drawing and changing one."""

import secrets
import unicodedata
from collections.abc import Iterable
from itertools import count

from trio_arena.store import nicknames
from trio_arena.store.database import Database
from trio_arena.store.members import BadMember, all_entries
from trio_arena.store.store import Store
from trio_arena.text import ANONYMOUS, BadText, check_player_name, name_key

# A drawn nickname has no space, which the wire of Warfare forbids.
_COLOURS = (
    "Amber", "Aqua", "Azure", "Bronze", "Cedar", "Cobalt", "Copper", "Coral", "Crimson", "Cyan",
    "Ember", "Fern", "Flint", "Frost", "Garnet", "Golden", "Hazel", "Indigo", "Jade", "Lemon",
    "Lilac", "Lime", "Maple", "Mint", "Misty", "Moss", "Ochre", "Opal", "Pearl", "Pine", "Plum",
    "Quartz", "Ruby", "Saffron", "Sage", "Scarlet", "Silver", "Slate", "Teal", "Topaz",
)  # fmt: skip
_ANIMALS = (
    "Badger", "Bison", "Condor", "Crane", "Curlew", "Dolphin", "Eagle", "Egret", "Elk", "Falcon",
    "Finch", "Fox", "Gazelle", "Gecko", "Hare", "Hawk", "Ibex", "Ibis", "Jaguar", "Kestrel",
    "Koala", "Lark", "Lemur", "Lynx", "Magpie", "Marten", "Moose", "Newt", "Ocelot", "Osprey",
    "Owl", "Panda", "Plover", "Puma", "Raven", "Robin", "Tapir", "Tiger", "Wolf", "Wren",
)  # fmt: skip
_DRAWS_A_DIGIT = 20


def tidy(text: str) -> str:
    """A name with plain spacing, and in one spelling."""
    return unicodedata.normalize("NFC", " ".join(text.replace("\N{ZERO WIDTH SPACE}", "").split()))


def check_nickname(text: str) -> str:
    """The tidied nickname, or `BadText`."""
    nickname = check_player_name(tidy(text))
    if name_key(nickname) == name_key(ANONYMOUS):
        raise BadText("that name is kept for players who give none")
    if name_key(nickname).startswith(name_key(nicknames.ERASED)):
        raise BadText("that name is kept for those who have been removed")
    return nickname


class FreeNicknames:
    """Gives out nicknames that look like none of those `in_use`, and like no other that it gave."""

    def __init__(self, in_use: Iterable[str]) -> None:
        self._taken = {name_key(name): name for name in in_use}

    def take(self, nickname: str) -> str:
        """Raises `BadMember`."""
        if (other := self._taken.get(name_key(nickname))) is not None:
            like = "is" if other == nickname else f"looks too much like {other!r}, which is"
            raise BadMember(f"{nickname!r} {like} the name of a member, a team or a baseline")
        self._taken[name_key(nickname)] = nickname
        return nickname

    def draw(self) -> str:
        for tries in count():
            number = secrets.randbelow(10 ** (tries // _DRAWS_A_DIGIT)) or ""
            nickname = f"{secrets.choice(_COLOURS)}{secrets.choice(_ANIMALS)}{number}"
            if name_key(nickname) not in self._taken:
                break
        return self.take(nickname)


async def change_nickname(store: Store, entry_number: int, wanted: str) -> str:
    """Rename a member or a team, also in their past games. Raises `BadText` or `BadMember`."""
    nickname = check_nickname(wanted)

    def job(db: Database) -> None:
        entry = all_entries(db)[entry_number]
        if entry.nickname.startswith(nicknames.ERASED):
            raise BadMember("that member has been removed")
        nicknames.refuse_during_finals(db, store.claims)
        FreeNicknames(nicknames.names_in_use(db, but_for=entry)).take(nickname)
        nicknames.rename(db, entry, nickname)

    await store.write_durably(job)
    return nickname
