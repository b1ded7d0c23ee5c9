"""The colours of figures and charts: mid-tones, so that one set serves the light and the dark theme."""

import numpy as np

SIDE_COLOURS = ("#14a394", "#e08a1e")
NEUTRAL = "#8a9a97"
BRIDGE = "#8b6fe8"
PATHS = "#d6569b"
CONFIRMED = "#2f9e44"
WRONG = "#d9534f"
RAISES, LOWERS, NO_EFFECT = "#1f78e0", "#e0403b", "#97a19f"


def effect_colour(effect: float | None, largest: float) -> str:
    if not effect:
        return NO_EFFECT
    grey, full = (np.array(list(bytes.fromhex(c[1:]))) for c in (NO_EFFECT, RAISES if effect > 0 else LOWERS))
    # One fact often dwarfs the rest, which a linear scale would leave all grey.
    mixed = grey + (full - grey) * (abs(effect) / largest) ** 0.6
    return "#" + bytes(mixed.round().astype(np.uint8)).hex()
