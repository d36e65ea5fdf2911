"""All that happened in one run, in order, and what was wrong with it."""

import hashlib
from collections import Counter

import trio


class Trace:
    def __init__(self):
        self._entries = []
        #: The rules that were broken, each as a sentence.
        self.breaches = []
        #: How often each kind of thing happened, to show what a set of seeds has covered.
        self.tally = Counter()

    def note(self, who, what):
        self._entries.append((trio.current_time(), who, what))

    def count(self, who, kind):
        self.tally[kind] += 1
        self.note(who, kind)

    def require(self, holds, breach):
        if not holds:
            self.breaches.append(breach)
            self.note("BREACH", breach)

    def lines(self):
        for time, who, what in self._entries:
            # Old clients are sent kilobytes of padding.
            shown = repr(what.replace(b" " * 64, b"")) if isinstance(what, bytes) else what
            yield f"{time:10.4f}  {who:<18} {shown}"

    def digest(self):
        return hashlib.sha256(repr(self._entries).encode()).hexdigest()[:16]
