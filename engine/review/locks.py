"""Dealing cards to several curators, so that no two work on one source."""

import threading
import time
from collections.abc import Iterable

SECONDS_HELD = 600


class Dealer:
    """A curator holds one card at a time, until they take another or have been away for a while."""

    def __init__(self) -> None:
        self._hands: dict[str, tuple[str, float]] = {}  # by curator: the source, and until when
        self._lock = threading.Lock()

    def deal(self, curator: str, sources: Iterable[str]) -> str | None:
        """The first of them that nobody else holds."""
        with self._lock:
            now = time.monotonic()
            self._hands = {who: hand for who, hand in self._hands.items() if hand[1] > now and who != curator}
            held = {source for source, _ in self._hands.values()}
            if (free := next((source for source in sources if source not in held), None)) is not None:
                self._hands[curator] = free, now + SECONDS_HELD
            return free

    def holder(self, source: str) -> str | None:
        with self._lock:
            return next((who for who, hand in self._hands.items() if hand[0] == source), None)
