"""Room codes, game ids, secret tokens and seeds, all from one source that a test can seed."""

import hashlib
import secrets
from random import Random

import attrs

# No 0/O, 1/I/L, 2/Z, 5/S or 8/B to mistake, and no vowels to spell words with.
_READABLE = "CDFGHJKMNPQRTVWXY34679"
_TO_READABLE = bytes(ord(_READABLE[byte % len(_READABLE)]) for byte in range(256))


@attrs.frozen
class Ids:
    rng: Random = attrs.Factory(secrets.SystemRandom)

    def room_code(self) -> str:
        return self._readable(6)

    def game_id(self) -> str:
        """Long enough never to repeat, and not to be guessed when the game is private."""
        return self._readable(14).lower()

    def token(self) -> str:
        return f"{self.rng.getrandbits(128):032x}"

    def seed(self) -> int:
        return self.rng.getrandbits(31)

    def game_seed(self) -> int:
        """For a game's dice. No player could try them all."""
        return self.rng.getrandbits(128)

    def _readable(self, length: int) -> str:
        return self.rng.randbytes(length).translate(_TO_READABLE).decode()


def hash_token(token: str) -> str:
    """What is kept in place of a token. Tokens are random, so a fast hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
