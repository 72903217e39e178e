"""Puts the autopilot's time stamps on our clock."""

from collections import deque

WINDOW = 10.0
"""Crystals drift apart by well under a millisecond in this time."""
MAX_UPLINK_DELAY = 0.01


class Clock:
    """Brackets the offset, our time less the autopilot's, between bounds that delay can only loosen.

    Nothing arrives before it is stamped, and no TIMESYNC is answered before it is sent. Halving round
    trips would instead hide half of any backlog, and make old poses look fresh.
    """

    def __init__(self) -> None:
        # Both hold (when, bound) with the tightest bound first.
        self._lows: deque[tuple[float, float]] = deque()
        self._highs: deque[tuple[float, float]] = deque()
        self.synced = False

    def stamped(self, stamp: float, arrival: float) -> None:
        high = arrival - stamp
        while self._highs and self._highs[-1][1] >= high:
            self._highs.pop()
        self._highs.append((arrival, high))
        while self._highs[0][0] < arrival - WINDOW:
            self._highs.popleft()
        # Bounds cross when a clock has stepped; the newer one is then right.
        while self._lows and self._lows[0][1] > high:
            self._lows.popleft()

    def answered(self, sent: float, stamp: float, arrival: float) -> None:
        low = sent - stamp
        while self._lows and self._lows[-1][1] <= low:
            self._lows.pop()
        self._lows.append((arrival, low))
        while self._lows[0][0] < arrival - WINDOW:
            self._lows.popleft()
        while self._highs and self._highs[0][1] < low:
            self._highs.popleft()
        self.stamped(stamp, arrival)
        self.synced = True

    @property
    def round_trip(self) -> float:
        """The least that has been seen lately."""
        return self._highs[0][1] - self._lows[0][1] if self._lows else 0.0

    def local(self, stamp: float) -> float:
        gap = self.round_trip
        return stamp + self._highs[0][1] - gap + min(gap / 2, MAX_UPLINK_DELAY)
