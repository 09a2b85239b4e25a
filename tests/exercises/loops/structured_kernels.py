"""Lesson 10 by enumeration: every window, subsequence, walk length and bin."""

from itertools import combinations, product

import sympy


def spectrum_kernel(s, t, length):
    total = 0
    for i in range(len(s) - length + 1):
        for j in range(len(t) - length + 1):
            total += s[i : i + length] == t[j : j + length]
    return total


def subsequence_kernel(s, t, length, decay):
    total = 0
    for i in combinations(range(len(s)), length):
        letters = [s[a] for a in i]
        for j in combinations(range(len(t)), length):
            if [t[b] for b in j] == letters:
                total += decay ** (i[-1] - i[0] + 1) * decay ** (j[-1] - j[0] + 1)
    return total


def cat_car_similarity(decay):
    cat, car = (subsequence_kernel(word, word, 2, decay) for word in ("cat", "car"))
    return subsequence_kernel("cat", "car", 2, decay) / sympy.sqrt(cat * car)


def regular_walk_kernel(n, p, m, q, decay):
    return -m * n / (p * q * decay - 1)


def random_walk_kernel(A, B, decay):
    ends_A, ends_B, total = [1] * len(A), [1] * len(B), 0
    while (term := sum(ends_A) * sum(ends_B)) > 1e-10:
        total += term
        ends_A, ends_B = (
            [decay**0.5 * sum([a * w for a, w in zip(row, ends)]) for row in M]
            for M, ends in [(A, ends_A), (B, ends_B)]
        )
        balance = (sum(ends_B) / sum(ends_A)) ** 0.5
        ends_A, ends_B = [w * balance for w in ends_A], [w / balance for w in ends_B]
    return total


def pyramid_match_kernel(X, Z, levels):
    total, finer = 0, 0
    for level in range(levels, -1, -1):
        boxes_X, boxes_Z = ([tuple(int(v * 2**level) for v in x) for x in P] for P in (X, Z))
        matches = 0
        for box in product(range(2**level), repeat=len(X[0])):
            matches += min(boxes_X.count(box), boxes_Z.count(box))
        total += (matches - finer) / 2 ** (levels - level)
        finer = matches
    return total
