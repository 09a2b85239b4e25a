"""A problem's parts and results, as a paper and its key show them."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from ...wording import in_words
from ..paper import Blank
from .form import Part, agree
from .variant import Variant


def blank(part: Part, value: Any) -> Blank:
    """The place for a part whose right result is `value`."""
    label = _title(part)
    if part.subset:
        return Blank(f"{label} (list them all, or write “none”)", [_joined(part, value)])
    if part.words:
        label += f" ({in_words(part.words, 'or')})"
    return Blank(label, [_shown(entry) for entry in part.read(value)])


def rubric(parts: Sequence[Part]) -> list[tuple[float, str]]:
    """The same share for each part, as in grading."""
    items = [(1 / len(parts), _title(part)) for part in parts]
    if any(part.size or part.subset for part in parts):
        items.append((0, "A list earns its points only if all its entries are right."))
    return items


def wrong_values(variant: Variant, parts: Sequence[Part]) -> Iterator[tuple[str, str]]:
    """Each wrong result that a known mistake gives in this variant, with its diagnosis."""
    for part in parts:
        seen = [part.read(variant.answer[part.name])]
        for mistake in variant.mistakes:
            value = mistake.answer.get(part.name)
            try:
                entries = part.read(value)
            except ValueError:  # It is about another part, or is a test and no value.
                continue
            if not any(agree(entries, other) for other in seen):
                seen.append(entries)
                yield f"{_title(part)}:<br>**{_joined(part, value)}**", mistake.diagnosis


def _title(part: Part) -> str:
    if part.meaning in ("", "the entries, row by row"):
        return f"{part.name.replace('_', ' ')}, {part.meaning}".rstrip(", ")
    return part.meaning[0].upper() + part.meaning[1:]


def _joined(part: Part, value: Any) -> str:
    return ",&ensp;".join(map(_shown, part.read(value))) or "none"


def _shown(entry: float | str) -> str:
    """A result in the forms in which a student may write it.

    >>> _shown(-2.0), _shown(0.75), _shown(0.2**0.5), _shown(0.1234567)
    ('−2', '3/4 (0.75)', '√(1/5) (0.447)', '0.123')
    """
    if isinstance(entry, str):
        return entry
    sign, decimal = "−" if entry < -1e-12 else "", f"{abs(entry):.3f}".rstrip("0").rstrip(".")
    for power in (1, 2):
        near = Fraction(abs(entry) ** power).limit_denominator(2000)
        if abs(near - abs(entry) ** power) < 1e-10 and (near or power == 1):
            if power == 1 and near.denominator == 1:
                break
            root = f"√{near}" if near.denominator == 1 else f"√({near})"
            return f"{sign}{near if power == 1 else root} ({sign}{decimal})"
    return sign + decimal
