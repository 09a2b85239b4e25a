"""Derivation chains, written as students write them. Each line is given as its source."""

import ast
import json
import re
import subprocess
import sys

import numpy as np
import pytest
import sympy as sp

from course_svm import Eq, Sum, dot
from course_svm.checking.run import Outcome, Reply
from course_svm.lessons import _chains
from course_svm.tasks import wire
from course_svm.tasks.derivation.task import ChainTask

CHAINS = {e.name: e for e in vars(_chains).values() if isinstance(e, ChainTask)}
every_chain = pytest.mark.parametrize("name", CHAINS)

W = "Sum(alpha[t] * y[t] * x[t], t)"
NORM = "Sum(alpha[i] * alpha[j] * y[i] * y[j] * K[i, j], i, j)"
BALANCE = "Eq(Sum(alpha[t] * y[t], t), 0)"
DUAL = f"Sum(alpha[t], t) - {NORM} / 2"
# Worked on paper, and not copied from the references.
RIGHT = {
    "hard_margin_dual": {
        "g": "1 - y[t] * dot(x[t], theta) - y[t] * theta0",
        "J": "dot(theta, theta) / 2 - Sum(alpha[t] * (y[t] * (dot(theta, x[t]) + theta0) - 1), t)",
        "for_theta": f"Eq(theta - {W}, 0)",
        "for_theta0": "Eq(-Sum(alpha[t] * y[t], t), 0)",
        "substituted": f"J.subs(theta, {W})",
        "dual": f"Sum(alpha[t], t) - dot({W}, {W}) / 2",
        "constraints": f"[{BALANCE}, alpha[t] >= 0]",
    },
    "inner_product_form": {
        "score": "Sum(K[i, j] * alpha[j] * y[j], j)",
        "squared_norm": "Sum(alpha[i] * y[i] * score, i)",
        "dual": DUAL,
        "offset": "(1 - y[i] * score) / y[i]",
    },
    "soft_margin_dual": {
        "g_margin": "1 - y[t] * (dot(theta, x[t]) + theta0) - xi[t]",
        "g_slack": "-xi[t]",
        "J": "dot(theta, theta) / 2 + C * Sum(xi[t], t) + Sum(alpha[t] * g_margin, t)"
        " + Sum(beta[t] * g_slack, t)",
        "for_theta": f"Eq({W}, theta)",
        "for_theta0": BALANCE,
        "for_xi": "Eq(beta[t], C - alpha[t])",
        "substituted": f"J.subs(theta, {W})",
        "dual": DUAL,
        "constraints": f"[{BALANCE}, 0 <= alpha[t], C - alpha[t] >= 0]",
    },
    "no_offset_dual": {
        "J": "dot(theta, theta) / 2 + Sum((C - alpha[t] - beta[t]) * xi[t], t)"
        " - Sum(alpha[t] * (y[t] * dot(theta, x[t]) - 1), t)",
        "for_theta": f"Eq(theta, {W})",
        "for_xi": "Eq(C - alpha[t] - beta[t], 0)",
        "dual": DUAL,
        "constraints": "[alpha[t] / C <= 1, -alpha[t] <= 0]",
    },
    "squared_slack_dual": {
        "dual": f"{DUAL} - Sum(alpha[t] ** 2, t) / (4 * C)",
        "constraints": f"[{BALANCE}, alpha[t] >= 0]",
    },
    "class_cost_dual": {
        "dual": DUAL,
        "constraints": f"[{BALANCE}, (alpha[t] >= 0) & (c[t] >= alpha[t])]",
    },
    "regression_dual": {
        "dual": "Sum(y[t] * (alpha[t] - beta[t]), t) - eps * Sum(alpha[t] + beta[t], t)"
        " - Sum((alpha[i] - beta[i]) * (alpha[j] - beta[j]) * K[i, j], i, j) / 2",
        "constraints": "[Eq(Sum(alpha[t], t), Sum(beta[t], t)), alpha[t] >= 0, beta[t] >= 0,"
        " alpha[t] <= C, beta[t] <= C]",
    },
    "ridge_dual": {
        "h": "y[t] - (r[t] + dot(x[t], theta))",
        "J": "(lam * dot(theta, theta) + Sum(r[t] ** 2, t)) / 2 + Sum(beta[t] * h, t)",
        "for_theta": "Eq(theta, Sum(beta[t] * x[t], t) / lam)",
        "for_r": "Eq(r[t] - beta[t], 0)",
        "dual": "Sum(beta[t] * y[t], t) - Sum(beta[t] ** 2, t) / 2"
        " - Sum(beta[i] * beta[j] * K[i, j], i, j) / 2 / lam",
        "constraints": "[]",
    },
}


def answer(name, lines, rewrite=None):
    parameters = ", ".join(letter.name for letter in CHAINS[name].letters)
    body = "".join(f"    {line} = {source}\n" for line, source in lines.items())
    namespace = {"Eq": Eq, "Sum": Sum, "dot": dot, "sp": sp, "np": np}
    exec(f"def {name}({parameters}):\n{body}    return locals()", namespace)
    if rewrite is None:
        return namespace[name]
    return lambda *letters: {k: rewrite(v) for k, v in namespace[name](*letters).items()}


def report(name, lines, seed=None, **how):
    """Judge as the grader does, with everything sent over the wire."""
    recording = wire.loads(wire.dumps(CHAINS[name].record(seed)))
    attempt = recording.prompt.collect(answer(name, lines, **how))
    return recording.judge(wire.loads(wire.dumps(attempt)))


def statuses(report):
    return {step.name: step.status for step in report.steps}


def on_each_side(change):
    def rewrite(line):
        if isinstance(line, list | sp.And):
            return [rewrite(part) for part in reversed(getattr(line, "args", line))]
        if isinstance(line, sp.Rel):
            return line.func(change(line.rhs * -3), change(line.lhs * -3), evaluate=False)
        return change(line)

    return rewrite


RENAMED = dict(zip(sp.symbols("t i j"), sp.symbols("k first m")))
STYLES = {
    "as worked": lambda line: line,
    "other indices": on_each_side(lambda e: e.xreplace(RENAMED)),
    "expanded": on_each_side(sp.expand),
    "factored": on_each_side(sp.factor_terms),
    "decimals": on_each_side(lambda e: e.xreplace({sp.S.Half: 0.5, -sp.S.Half: -0.5})),
    "sides swapped": on_each_side(lambda e: e),
    "K transposed": on_each_side(
        lambda e: e.replace(sp.Indexed, lambda base, *indices: base[indices[::-1]])
    ),
    "sums in another order": on_each_side(
        lambda e: e.replace(sp.Sum, lambda term, *limits: sp.Sum(term, *limits[::-1]))
    ),
    "from 0": on_each_side(
        lambda e: e.replace(
            sp.Sum, lambda term, *limits: sp.Sum(term, *[(i, 0, n - 1) for i, _, n in limits])
        )
    ),
}


@every_chain
def test_every_way_of_writing_the_right_lines_passes(name):
    prompt = CHAINS[name].record(None).prompt
    attempts = (prompt.collect(answer(name, RIGHT[name], rewrite)) for rewrite in STYLES.values())
    assert len({attempt.outcomes[0].written for attempt in attempts}) >= 5
    for style, rewrite in STYLES.items():
        for seed in (None, 1):
            result = report(name, RIGHT[name], seed, rewrite=rewrite)
            assert result.points == CHAINS[name].points, f"{style}: {result}"


@pytest.mark.parametrize(
    ("product", "square"),
    [
        ("{}.dot({})", "{0}.dot({0})"),
        ("{} @ {}", "{}.norm() ** 2"),
        ("{}.T @ {}", "{0}.T.dot({0})"),
        ("{}.T * {}", "{0}.T * {0}"),
    ],
)
def test_an_inner_product_may_be_written_as_for_arrays(product, square):
    lines = RIGHT["hard_margin_dual"] | {
        "g": f"-{product.format('theta', 'x[t]')} * y[t] - y[t] * theta0 + 1",
        "J": f"0.5 * {square.format('theta')}"
        f" + Sum(alpha[t] * (1 - y[t] * {product.format('x[t]', 'theta')} - y[t] * theta0), t)",
        "dual": f"Sum(alpha[t], t) - {square.format(W)} / 2",
    }
    assert report("hard_margin_dual", lines, seed=1).score == 1
    slipped = report("hard_margin_dual", lines | {"dual": lines["dual"].removesuffix(" / 2")})
    assert "`dual`" in slipped.mistake and "½" in slipped.mistake
    assert not hasattr(sp.Symbol("x"), "T")


@every_chain
@pytest.mark.parametrize(
    ("old", "new", "said"),
    [(" / 2", "", "½"), (" - ", " + ", "wrong sign"), (r"y\[.\]", "1", "yₜ")],
    ids=["half", "sign", "label"],
)
def test_a_slip_in_the_dual_is_named(name, old, new, said):
    slipped = re.sub(old, new, RIGHT[name]["dual"], count=1)
    result = report(name, RIGHT[name] | {"dual": slipped})
    assert "first wrong line is `dual`" in result.mistake and said in result.mistake
    assert list(statuses(result).values()).count("wrong") == 1


@pytest.mark.parametrize("name", sorted(set(CHAINS) - {"inner_product_form", "ridge_dual"}))
def test_each_missing_constraint_is_named(name):
    listed = ast.parse(RIGHT[name]["constraints"].replace(" & ", ", "), mode="eval").body
    sources = [ast.unparse(constraint) for constraint in listed.elts]
    assert len(sources) >= 2
    for missing in sources:
        rest = ", ".join(source for source in sources if source != missing)
        result = report(name, RIGHT[name] | {"constraints": f"[{rest}]"})
        assert "A constraint is missing" in result.mistake


@pytest.mark.parametrize(
    ("line", "source", "said"),
    [
        ("g_slack", "xi[t]", "wrong sign"),
        ("g_margin", "1 - y[t] * dot(theta, x[t]) - theta0 - xi[t]", "yₜ"),
        ("J", "dot(theta, theta) / 2 + Sum(C * xi[t] + alpha[t] * g_margin, t)", "β and ξ is miss"),
        ("J", "dot(theta, theta) / 2 + alpha[t] * g_margin", "not summed"),
        ("for_theta", f"Eq(theta, -{W})", "A sign is wrong"),
        ("for_theta", f"Eq(2 * theta, {W})", "factor of 2"),
        ("for_theta", f"theta == {W}", "`Eq(left, right)`"),
        ("for_theta", "Eq(theta, Sum(alpha[t] * y[t], t))", "A vector and a number"),
        ("for_theta0", "Eq(Sum(alpha[t], t), 0)", "yₜ"),
        ("for_xi", "Eq(Sum(C - alpha[t] - beta[t], t), 0)", "one example"),
        ("dual", "Sum(alpha[t], t) - dot(theta, theta) / 2", "still contains θ"),
        ("dual", f"Sum(alpha[t], t) - {W} ** 2 / 2", "`dot(u, v)`"),
        ("dual", "theta.norm()", "still contains θ"),
        ("dual", "alpha.T @ y", "`Sum(term, t)`"),
        ("dual", "Sum(alpha * y, t)", "`alpha[t]`"),
        ("dual", "dot(alpha, y)", "`Sum(term, t)`"),
        ("J", "Sum(alpha[t] * g_margin[t], t)", "earlier lines take no index"),
        ("dual", "alpha[t + 1]", "index must be a letter"),
        ("dual", "alpha[i] * alpha[j]", "`i` and `j` are not summed"),
        ("dual", "sp.exp(C)", "may contain only"),
        ("dual", "sp.Symbol('w')", "`w` is not one of"),
        ("dual", "sum(alpha)", "`Sum(term, t)`"),
        ("constraints", "[0 <= alpha[t] <= C]", "two inequalities"),
        ("constraints", f"[{BALANCE}, alpha[t] > 0, alpha[t] <= C]", "allows equality"),
        ("constraints", f"[{BALANCE}, alpha[t] >= 0, alpha[t] >= C]", "points the wrong way"),
        ("constraints", f"[{BALANCE}, alpha[t] >= 0, beta[t] >= 0]", "still contains β"),
    ],
)
def test_what_is_said_of_a_wrong_line(line, source, said):
    result = report("soft_margin_dual", RIGHT["soft_margin_dual"] | {line: source})
    assert said in result.mistake and not result.passed


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("squared_slack_dual", "/ (4 * C)", "/ 4 * C"), ("ridge_dual", " / 2 / lam", " / 2")],
)
def test_a_wrong_factor_of_c_or_lambda_is_named(name, old, new):
    result = report(name, RIGHT[name] | {"dual": RIGHT[name]["dual"].replace(old, new)})
    assert "has the wrong factor" in result.mistake


def test_an_equality_multiplier_has_no_sign():
    result = report("ridge_dual", RIGHT["ridge_dual"] | {"constraints": "[beta[t] >= 0]"})
    assert "not a constraint of this dual" in result.mistake


def consistent(g="1 - y[t] * (dot(theta, x[t]) + theta0)", half="1 / 2", label="y[t]"):
    """The hard margin's chain, carried through without a further slip."""
    best = f"(Sum(alpha[t] * {label} * x[t], t) / (2 * {half}))"
    return {
        "g": g,
        "J": f"{half} * dot(theta, theta) + Sum(alpha[t] * g, t)",
        "for_theta": f"Eq(theta, {best})",
        "for_theta0": f"Eq(Sum(alpha[t] * {label}, t), 0)",
        "substituted": f"J.subs(theta, {best})",
        "dual": "substituted.subs(theta0, 0)",
        "constraints": "[alpha[t] >= 0, for_theta0]",
    }


@pytest.mark.parametrize(
    ("lines", "wrong"),
    [
        (consistent(half="1"), "J"),
        (consistent("1 - dot(theta, x[t]) - theta0", label="1"), "g"),
        (consistent("y[t] * (dot(theta, x[t]) + theta0) - 1", label="-y[t]"), "g"),
    ],
)
def test_one_slip_carried_through_costs_one_line(lines, wrong):
    result = report("hard_margin_dual", lines, seed=3)
    assert [name for name, status in statuses(result).items() if status == "wrong"] == [wrong]
    assert result.score == pytest.approx(6 / 7) and "follow from your own" in result.mistake


def test_a_slip_in_the_slack_is_carried_into_the_constraints():
    lines = RIGHT["soft_margin_dual"] | {
        "g_slack": "xi[t]",
        "for_xi": "Eq(C + beta[t], alpha[t])",
        "constraints": f"[{BALANCE}, alpha[t] >= 0, alpha[t] >= C]",
    }
    result = report("soft_margin_dual", lines)
    assert result.score == pytest.approx(8 / 9) and statuses(result)["constraints"] == "follows"


def test_lines_that_only_agree_with_each_other_earn_nothing():
    lines = consistent("5 - 3 * (dot(theta, x[t]) + theta0)", label="3")
    result = report("hard_margin_dual", lines)
    assert result.score == 0
    assert all("too far from right" in step.comment for step in result.steps[1:])


@every_chain
def test_a_derivation_for_other_labels_earns_only_the_lines_that_are_right(name):
    lines = {line: re.sub(r"(y\[.\])", r"(3 * \1)", s) for line, s in RIGHT[name].items()}
    result = report(name, lines)
    assert statuses(result)["dual"] == "wrong" and "follows" not in statuses(result).values()
    if any(line.follows for line in CHAINS[name].lines):
        assert any("too far from right" in step.comment for step in result.steps)


@every_chain
def test_zero_and_a_copy_of_the_line_before_earn_nothing(name):
    for nothing in ("0", "Eq(0, 0)", "[Eq(0, 0)]"):
        assert report(name, dict.fromkeys(RIGHT[name], nothing)).score == 0
    lines = list(RIGHT[name])
    for k in range(1, len(lines)):
        copied = {line: RIGHT[name][line] for line in lines[:k]} | {lines[k]: lines[k - 1]}
        assert statuses(report(name, copied))[lines[k]] == "wrong"


def test_a_chain_is_written_one_line_at_a_time_and_shown_as_on_the_board():
    result = report("hard_margin_dual", {k: consistent()[k] for k in ("g", "for_theta0")})
    assert result.mistake == "The next line to write is `J`."
    assert result.steps[0].shown == "1 − yₜ (θ₀ + θᵀxₜ)"
    assert result.steps[3].shown == "Σₜ αₜ yₜ = 0"
    assert "<i>y</i><sub>t</sub>" in result._repr_html_()
    assert float(repr(result)) == pytest.approx(4 * 2 / 7)  # what stock nbgrader reads


def test_the_lines_before_an_exception_still_count():
    name = "hard_margin_dual"
    stops = answer(name, RIGHT[name] | {"for_theta0": "Sum(alpha[t] * y[t])"})
    recording = CHAINS[name].record(0)
    result = recording.judge(recording.prompt.collect(stops))
    assert list(statuses(result).values()) == ["right"] * 3 + ["unwritten"] * 4
    assert result.score == pytest.approx(3 / 7) and "stopped with `TypeError`" in result.mistake
    assert all("Sum takes a term" in text for text in (str(result), result._repr_html_()))


def test_a_wrong_line_before_an_exception_is_explained():
    name = "hard_margin_dual"
    slips = {"for_theta": f"Eq(theta + {W}, 0)", "for_theta0": "Sum(alpha[t] * y[t])"}
    said = report(name, RIGHT[name] | slips).mistake
    assert "first wrong line is `for_theta`" in said and "stopped with `TypeError`" in said


def test_the_lines_above_the_blanks_raise_count():
    def hard_margin_dual(theta, theta0, alpha, x, y, t, i, j):
        g = 1 - y[t] * (dot(theta, x[t]) + theta0)  # noqa: F841
        raise NotImplementedError()

    recording = CHAINS["hard_margin_dual"].record(0)
    result = recording.judge(recording.prompt.collect(hard_margin_dual))
    assert result.score == pytest.approx(1 / 7)
    assert result.mistake == "The next line to write is `J`."


def nested(depth):
    return ["add", nested(depth - 1)] if depth else 1


@pytest.mark.parametrize(
    "tree",
    [
        nested(100),
        ["add", *[1] * 5000],
        ["pow", 9, 1e300],
        ["mul", 1e308, 1e308],
        ["mul", 10**400, 1],
        ["sum", "a", ["sum", "b", ["sum", "c", ["sum", "d", 1]]]],
        ["letter", "<script>"],
        ["letter", "alpha", "<b>"],
        ["letter", "t"],
        ["dot", 1],
        ["all", ["all"]],
        ["all", ["==", ["==", 1, 1], 1]],
        [["add"]],
        [],
        {"add": 1},
        "__import__('os')",
        None,
        True,
        float("nan"),
    ],
    ids=lambda tree: str(tree)[:30],
)
def test_a_malformed_tree_is_a_wrong_line(tree):
    text = json.dumps(dict.fromkeys(RIGHT["hard_margin_dual"], tree))
    result = CHAINS["hard_margin_dual"].record(0).judge(Reply((Outcome(written=text),)))
    assert result.score == 0 and "<script>" not in result._repr_html_()


@pytest.mark.parametrize("text", ["[" * 100_000, "{", "3", " " * 10**6 + "{}"], ids=len)
def test_text_that_holds_no_lines_earns_nothing(text):
    assert CHAINS["ridge_dual"].record(0).judge(Reply((Outcome(written=text),))).score == 0


def test_a_recording_holds_no_tree_and_is_judged_without_sympy():
    recording = CHAINS["hard_margin_dual"].record(None)
    assert '"letter"' not in wire.dumps(recording)
    attempt = recording.prompt.collect(answer("hard_margin_dual", consistent(half="1")))
    code = (
        "import sys; from course_svm.tasks import wire;"
        "key, reply = wire.loads(input());"
        "print(key.judge(reply).points, 'sympy' in sys.modules)"
    )
    sent = wire.dumps((recording, attempt))
    points, loaded = subprocess.check_output(
        [sys.executable, "-c", code], input=sent, text=True
    ).split()
    assert (float(points), loaded) == (pytest.approx(4 * 6 / 7), "False")
