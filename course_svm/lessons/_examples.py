"""The variants for the id `example`, of problems whose draws have changed since release 2.0.

Instructors' notebooks hold the answers to these, so they stay as they are.
"""

from ._types import Given

EXAMPLES: dict[str, Given] = {
    "leave_one_out_bound": {
        "X": [[0, 3], [-2, 4], [3, 4], [0, 0], [4, 2], [4, 1], [-2, 2]],
        "y": [-1, 1, -1, 1, -1, -1, 1],
        "alpha": [10 / 9, 2 / 3, 0, 4 / 9, 0, 0, 0],
    },
    "leave_one_out_bound_2": {
        "X": [[2, 2], [0, -1], [4, 0], [1, 4], [-1, -2], [4, -2], [4, 1]],
        "y": [1, -1, -1, 1, -1, -1, -1],
        "alpha": [5 / 8, 3 / 16, 0, 0, 0, 0, 7 / 16],
    },
    "leave_one_out_bound_3": {
        "X": [[-1, 3], [-2, 2], [0, 1], [3, 4], [3, 0], [3, 2], [1, -1]],
        "y": [1, 1, 1, 1, -1, -1, -1],
        "alpha": [0, 0, 1 / 3, 2 / 3, 0, 1, 0],
    },
    "leave_one_out_bound_4": {
        "X": [[-2, -1], [2, -2], [0, -1], [1, 3], [-2, 3], [0, 1], [-1, 4]],
        "y": [-1, 1, 1, -1, -1, -1, -1],
        "alpha": [1 / 2, 0, 1, 0, 0, 1 / 2, 0],
    },
    "circle_from_weights": {"theta": [-8, 8, 4, 2, 0, 2]},
    "circle_from_weights_2": {"theta": [9, -12, 18, -3, 0, -3]},
    "circle_from_weights_3": {"theta": [-13, -2, -8, -1, 0, -1]},
    "circle_from_weights_4": {"theta": [-12, 12, -6, 3, 0, 3]},
    "spectrum_by_hand": {"s": "GGAGTTA", "t": "TACTA"},
    "spectrum_by_hand_2": {"s": "GCATTGT", "t": "GTGTA"},
    "spectrum_by_hand_3": {"s": "ACAGTAA", "t": "CAACA"},
    "spectrum_by_hand_4": {"s": "TTCCATC", "t": "TCAAACC"},
    "alignment_by_hand": {
        "K": [[5, -5, -5, -5], [-5, 5, 5, 5], [-5, 5, 5, 5], [-5, 5, 5, 5]],
        "y": [-1, 1, -1, 1],
        "scale": 4,
    },
    "alignment_by_hand_2": {
        "K": [[6, -1, 4, 0], [-1, 2, 0, 0], [4, 0, 5, 0], [0, 0, 0, 1]],
        "y": [-1, 1, 1, -1],
        "scale": 25,
    },
    "alignment_by_hand_3": {
        "K": [[5, 4, 0, -2], [4, 6, 2, -3], [0, 2, 5, -2], [-2, -3, -2, 3]],
        "y": [1, 1, -1, -1],
        "scale": 25,
    },
    "alignment_by_hand_4": {
        "K": [[5, 0, 2, 2], [0, 5, -2, 2], [2, -2, 3, 0], [2, 2, 0, 3]],
        "y": [1, 1, -1, -1],
        "scale": 4,
    },
}
