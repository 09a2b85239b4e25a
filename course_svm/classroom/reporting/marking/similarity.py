"""Which answers are nearly the same text. That is no proof of copying."""

import itertools
import re
from collections.abc import Mapping

FEWEST_WORDS = 12  # Shorter answers agree by chance.
SHARED = 0.7  # of the pairs of neighbouring words in either answer
_PICTURE = re.compile(r"!\[[^\[\]]*\]\([^()]*\)|\*Also handed in:\*.*")


def alike(texts: Mapping[str, str]) -> dict[str, list[str]]:
    """For each text, the keys of the others that are nearly the same, the nearest first."""
    pairs = {}
    for key, text in texts.items():
        words = re.findall(r"\w+", _PICTURE.sub("", text).casefold())
        if len(words) >= FEWEST_WORDS:
            pairs[key] = set(map(hash, itertools.pairwise(words)))
    found: dict[str, dict[str, float]] = {key: {} for key in texts}
    for (one, ones), (other, others) in itertools.combinations(pairs.items(), 2):
        both = len(ones & others)
        if (shared := both / (len(ones) + len(others) - both)) >= SHARED:
            found[one][other] = found[other][one] = shared
    return {key: sorted(near, key=lambda other: -near[other]) for key, near in found.items()}
