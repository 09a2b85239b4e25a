"""Lesson 6 as a student who avoids NumPy would answer it."""

from course_svm import soft_offset_median, solve_soft_dual


def ova_targets(y, classes):
    sets = [entry if isinstance(entry, set) else {entry} for entry in y]
    return [[1 if label in labels else -1 for label in classes] for labels in sets]


def ova_predict(scores):
    return [list(row).index(max(row)) for row in scores]


def _fit(K, C, rows, signs):
    block = [[K[i][j] for j in rows] for i in rows]
    alpha = solve_soft_dual(block, signs, C)
    coef = [0] * len(K)
    for i, a, sign in zip(rows, alpha, signs):
        coef[i] = a * sign
    return coef, soft_offset_median(alpha, block, signs, C)


def train_ova(K, y, C):
    columns = zip(*ova_targets(y, sorted(set(y))))
    return tuple(zip(*(_fit(K, C, range(len(y)), signs) for signs in columns)))


def ovo_targets(y, s, t):
    positive = [i for i in range(len(y)) if y[i] == s]
    negative = [i for i in range(len(y)) if y[i] == t]
    return positive + negative, [1] * len(positive) + [-1] * len(negative)


def _pairs(classes):
    return [(s, t) for s in classes for t in classes if s < t]


def train_ovo(K, y, C):
    fits = [_fit(K, C, *ovo_targets(y, s, t)) for s, t in _pairs(sorted(set(y)))]
    return [fit[0] for fit in fits], [fit[1] for fit in fits]


def ovo_cost_ratio(L, p):
    return 2 ** (p - 1) * (L ** (1 - p) - L**-p)


def ovo_scores(pair_scores, n_classes):
    pairs = _pairs(range(n_classes))
    return [
        [sum(f * ((c == s) - (c == t)) for f, (s, t) in zip(row, pairs)) for c in range(n_classes)]
        for row in pair_scores
    ]


def ovo_votes(pair_scores, n_classes):
    votes = []
    for row in pair_scores:
        winners = [t if f < 0 else s for f, (s, t) in zip(row, _pairs(range(n_classes)))]
        votes.append([winners.count(c) for c in range(n_classes)])
    return votes
