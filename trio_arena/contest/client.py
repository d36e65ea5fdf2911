"""Handing a bot in to a contest's server over HTTP, and waiting for its verdict."""

import json
import time
from collections.abc import Callable, Collection
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode, urlsplit
from urllib.request import Request, urlopen

from trio_arena.net.limits import MIB
from trio_arena.programs.archives import pack
from trio_arena.programs.faults import BadFolder
from trio_arena.programs.file_lists import FolderLimits
from trio_arena.referee.bot_folder import read_bot_folder
from trio_arena.text import printable

_REPLY_SECONDS = 120
_LOOK_SECONDS = 0.25
_LONGEST_LOOK_SECONDS = 2
#: How long the server may be away, as for a restart, once it has the version.
_PATIENCE_SECONDS = 300
_LONGEST_REPLY = 16 * MIB
_STEPS = {"waiting": "Waiting its turn", "building": "Building", "trial": "Playing a trial game"}


class _Stopped(Exception):
    """The version is not accepted, or not known to be. The message says why."""


class _Unreachable(_Stopped):
    pass


def submit(
    path: Path,
    url: str,
    token: str | None,
    contest: str | None,
    say: Callable[[str], None],
    on_behalf_of: str | None = None,
) -> dict[str, Any]:
    """Hand in a folder or a file, and return a dict of `version`, `accepted` and `log`.

    If it was not stored, `version` is None and `log` says why. `say` is told of each step.
    Staff may hand in `on_behalf_of` a student.
    """
    verdict: dict[str, Any] = {"version": None, "accepted": False, "log": ""}
    try:
        server = _Server(url, token)
        contests, wanted = server.get("/api/contests")["contests"], contest or server.contest
        # An extension opens a contest to one entry, so only the server knows which are open.
        is_in_doubt = wanted is None and len(contests) > 1 and on_behalf_of is None
        chosen = _choose(contests, wanted, server.get("/api/me")["open"] if is_in_doubt else ())
        data, filename = _read(path, chosen["limits"])
        versions = f"/contests/{quote(chosen['id'])}/versions"
        query = urlencode({"filename": filename, **({"for": on_behalf_of} if on_behalf_of else {})})
        new = server.post(f"/actions{versions}?{query}", data)
        verdict["version"] = new["version"]
        whose = f" of {new['entry']}" if on_behalf_of else ""
        say(f"Handed in to {chosen['title']} as version {new['number']}{whose}.")
        query = f"?{urlencode({'for': on_behalf_of})}" if on_behalf_of else ""
        tried = _follow(server, f"/api{versions}/{new['number']}{query}", say)
        verdict.update(accepted=tried["accepted"], log=tried["log"])
    except (_Stopped, BadFolder) as error:
        verdict["log"] = str(error)
    return verdict


class _Server:
    def __init__(self, url: str, token: str | None) -> None:
        try:
            parts = urlsplit(url.strip() if "://" in url else f"http://{url.strip()}")
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.netloc:
            raise _Stopped("--to must be an address such as http://arena.example.org:8000")
        self._base = f"{parts.scheme}://{parts.netloc}"
        #: The contest whose page the address is.
        self.contest = parts.path.partition("/contests/")[2].partition("/")[0] or None
        self._token = (token or parts.fragment).rpartition("token=")[2].strip().strip("\"'<>")
        if not self._token:
            raise _Stopped("give your token with --token, or in the variable TRIO_ARENA_TOKEN")
        if "link=" in self._token:
            cure = "give the token that came with it, or draw a new one on your page"
            raise _Stopped(f"that is your personal link, which is only for a browser; {cure}")
        if not (self._token.isascii() and self._token.isprintable()):
            raise _Stopped("that token is wrong; it is one run of letters and digits")

    def get(self, path: str) -> Any:
        return self._ask(Request(self._base + path))

    def post(self, path: str, data: bytes) -> Any:
        return self._ask(Request(self._base + path, data, {"Content-Type": "application/zip"}))

    def _ask(self, request: Request) -> Any:
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with urlopen(request, timeout=_REPLY_SECONDS) as reply:
                if not reply.url.startswith(self._base):
                    raise _Stopped(f"the server has moved; give --to {reply.url.split('/api/')[0]}")
                return json.loads(reply.read(_LONGEST_REPLY))
        except HTTPError as error:
            with error:
                cause = _cause_in(error)
            # `_follow` asks again after these. For any other request they are final.
            passing = error.code >= 500 or error.code == HTTPStatus.TOO_MANY_REQUESTS
            raise (_Unreachable if passing else _Stopped)(cause) from None
        except (OSError, HTTPException) as error:
            reason = getattr(error, "reason", error)
            cause = getattr(reason, "strerror", None) or str(reason)
            raise _Unreachable(f"cannot reach {self._base}: {cause.strip()}") from None
        except ValueError:
            raise _Stopped(f"{self._base} does not answer as a Trio Arena server does") from None


def _cause_in(error: HTTPError) -> str:
    try:
        return str(json.loads(error.read(_LONGEST_REPLY))["error"])
    except (OSError, HTTPException, ValueError, LookupError, TypeError):
        return f"the server answered {error.code} {error.reason}"


def _choose(contests: list[Any], wanted: str | None, open_ids: Collection[str]) -> Any:
    if wanted is None:
        found = [each for each in contests if each["id"] in open_ids] or contests
    else:
        found = [each for each in contests if wanted in (each["id"], each["name"], each["title"])]
    if len(found) == 1:
        return found[0]
    if not contests:
        raise _Stopped("that server hosts no contest")
    names = [each["name"] for each in contests]
    choices = (
        f"{each['name' if names.count(each['name']) == 1 else 'id']} ({each['title']})"
        for each in contests
    )
    raise _Stopped(f"say which contest with --contest: {', '.join(choices)}")


def _read(path: Path, limits: dict[str, int]) -> tuple[bytes, str]:
    """What to send, and under what name. What the server would refuse for size is not sent."""
    most = limits["upload_mb"] * MIB
    try:
        if path.is_file():
            with path.open("rb") as file:
                data, name = file.read(most + 1), path.name
        else:
            files = read_bot_folder(path).names
            allowed = FolderLimits(
                most_files=limits["upload_files"], most_bytes=limits["unpacked_mb"] * MIB
            )
            allowed.check(len(files), sum((path / each).stat().st_size for each in files))
            data, name = pack(path, files), "bot.zip"
    except OSError as error:
        raise _Stopped(f"cannot read {error.filename or path}: {error.strerror}") from None
    if len(data) > most:
        raise _Stopped(f"it is too large: an upload may have {limits['upload_mb']} MiB (upload-mb)")
    return data, printable(name)


def _follow(server: _Server, path: str, say: Callable[[str], None]) -> Any:
    status, heard, pause = None, time.monotonic(), _LOOK_SECONDS
    while True:
        try:
            version, heard = server.get(path), time.monotonic()
        except _Unreachable as error:
            if time.monotonic() > heard + _PATIENCE_SECONDS:
                raise _Stopped(f"{error}. The version is stored, and will be tried") from None
            step = "The server is away; it has the version, so you may stop waiting"
        else:
            if version["accepted"] is not None:
                return version
            step = _STEPS.get(version["status"], version["status"])
            if version.get("blocked"):
                step = f"{version['blocked']}. It is stored, so you may stop waiting"
        if status != (status := step):
            say(f"{step}…")
        time.sleep(pause)
        pause = min(pause * 1.1, _LONGEST_LOOK_SECONDS)
