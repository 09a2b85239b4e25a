"""Examples that are not vectors: generated strings and graphs, and digits as sets of points."""

from string import ascii_lowercase

import numpy as np

from .real import digits


def motif_strings(n: int = 120, gaps: int = 0, seed: int = 0) -> tuple[list[str], np.ndarray]:
    """Generate n random strings of 20 to 26 letters, and their labels, +1 and -1 in turn.

    A string of class +1 hides the word "kernel", and one of class -1 its letters shuffled, so
    letter counts tell nothing. `gaps` random letters follow each hidden letter but the last; more
    than 2 of them make the strings longer.

    >>> strings, y = motif_strings(4)
    >>> ["kernel" in s for s in strings], y.tolist()
    ([True, False, True, False], [1, -1, 1, -1])
    """
    rng = np.random.default_rng(seed)
    y = np.resize([1, -1], n)
    span = 5 * (gaps + 1) + 1
    strings = []
    for label in y:
        word = list("kernel")
        while label < 0 and word == list("kernel"):
            rng.shuffle(word)
        letters = rng.choice(list(ascii_lowercase), max(span, int(rng.integers(20, 27))))
        start = rng.integers(len(letters) - span + 1)
        letters[start : start + span : gaps + 1] = word
        strings.append("".join(letters))
    return strings, y


def ring_graphs(n: int = 80, seed: int = 0) -> tuple[list[np.ndarray], np.ndarray]:
    """Generate n adjacency matrices of 8 to 12 nodes, and their labels, +1 and -1 in turn.

    Each graph is a ring with four chords. In class +1 three of the chords share a node, a hub;
    in class -1 all four fall at random. So the counts of nodes and edges tell nothing.

    >>> graphs, y = ring_graphs(2)
    >>> [int(A.sum()) // 2 - len(A) for A in graphs]
    [4, 4]
    """
    rng = np.random.default_rng(seed)
    y = np.resize([1, -1], n)
    graphs = []
    for label in y:
        size = int(rng.integers(8, 13))
        A = np.roll(np.eye(size), 1, axis=1) + np.roll(np.eye(size), -1, axis=1)
        hub = rng.integers(size)
        for chord in range(4):
            free = np.argwhere(A + np.eye(size) == 0)
            i, j = rng.choice(free[free[:, 0] == hub] if label > 0 and chord < 3 else free)
            A[i, j] = A[j, i] = 1
        graphs.append(A)
    return graphs, y


def digit_point_sets() -> tuple[list[np.ndarray], np.ndarray]:
    """scikit-learn's 1,797 handwritten digits as sets of points in [0, 1)², and the digits shown.

    A set holds the centre (x, y) of each pixel that is at least half inked, with y pointing up.
    The images are by E. Alpaydin and C. Kaynak (Optical Recognition of Handwritten Digits, 1998).

    >>> sets, y = digit_point_sets()
    >>> sets[0].shape, int(y[0])
    ((22, 2), 0)
    """
    X, y = digits()
    return [(np.argwhere(image[::-1].T >= 0.5) + 0.5) / 8 for image in X.reshape(-1, 8, 8)], y
