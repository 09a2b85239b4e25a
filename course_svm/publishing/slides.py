"""A lesson's deck: where each slide ends, and what appears at each key press."""

import math
import re
from dataclasses import dataclass, field, replace

from ..tasks.problem.choice import Choice
from . import formulas
from .blocks import STILLS, Block, Kind, parsed, sentences, within
from .lecture import lecture
from .pages import linked, shown

ROOM = 13  # lines of text below a title
WIDTH = 80  # letters in a line
SHORT = 3  # lines. A paragraph of this size is no idea of its own.
BESIDE_A_PICTURE = 480  # letters
_OF_A_PICTURE = re.compile(r"(?i)(^|\. )here (is|are)|\bthe figure|\bpanel|\bon the (left|right)\b")


@dataclass
class Slide:
    title: str
    blocks: list[Block] = field(default_factory=list)
    notes: list[Block] = field(default_factory=list)


def deck(blocks: list[Block]) -> str:
    """The slides of a lesson, in MyST Markdown."""
    slides: list[Slide] = []
    for section in lecture(blocks[1:]):
        _extend(slides, section.title, section.blocks)
    texts = [shown(blocks[0]), *(_written(slide) for slide in slides if slide.blocks)]
    return linked("\n\n".join(texts), pages=()) + "\n"


def _extend(slides: list[Slide], title: str, blocks: list[Block]) -> None:
    for number, block in enumerate(_in_order(blocks), start=1):
        if block.slide_type == "notes" and slides:
            slides[-1].notes.append(block)
        elif block.question:
            slides.append(_question(f"Question {number}", block.question))
        elif block.label == STILLS:
            _extend(slides, title, [part for part in block.parts if part.kind == Kind.PICTURE])
        elif block.kind in (Kind.FOLD, Kind.SOLUTION):
            is_topic = block.label.endswith("?") or block.label.startswith(("Why", "Where"))
            pause = [Block(Kind.RULE)] if block.label.endswith("?") else []  # for the room to think
            _extend(slides, block.label if is_topic else title, [*pause, *block.parts])
        elif block.kind == Kind.PICTURE:
            slides.append(Slide(block.label or title, [block, *_caption(slides, title)]))
        elif block.kind == Kind.PRINTED and _height(block) <= SHORT + 1 and _is_picture(slides):
            slides[-1].blocks.append(block)
        else:
            for piece in _pieces(block):
                _add(slides, title, piece)


def _is_picture(slides: list[Slide]) -> bool:
    """Whether the last slide shows a picture."""
    return bool(slides) and any(block.kind == Kind.PICTURE for block in slides[-1].blocks)


def _in_order(blocks: list[Block]) -> list[Block]:
    """The blocks, with each picture at the first paragraph before it that speaks of it.

    A fold that says what a figure shows moves behind it, so that the room can predict that.
    """
    found: list[Block] = []
    for block in blocks:
        place = len(found)
        is_output = block.kind in (Kind.PICTURE, Kind.PRINTED) or block.label == STILLS
        if is_output and found and found[-1].label.startswith("After"):
            place -= 1
        elif block.kind == Kind.PICTURE:
            for earlier in reversed(range(len(found))):
                if found[earlier].kind != Kind.PARAGRAPH:
                    break
                if _OF_A_PICTURE.search(found[earlier].text):
                    place = earlier + 1
        found.insert(place, block)
    return found


def _caption(slides: list[Slide], title: str) -> list[Block]:
    """Take the paragraph before a picture from its slide, unless it is long or asks something."""
    blocks = slides[-1].blocks if slides and slides[-1].title == title else []
    if not blocks or _is_picture(slides) or _continues(last := blocks[-1]):
        return []
    is_caption = _letters(last.text) <= BESIDE_A_PICTURE and "**Try it" not in last.text
    return [blocks.pop()] if is_caption else []


def _continues(block: Block) -> bool:
    return block.kind != Kind.PARAGRAPH or block.text[0].islower()


def _add(slides: list[Slide], title: str, block: Block) -> None:
    """Put a block on the last slide if it belongs to that idea and fits, or else on a new one."""
    last = slides[-1].blocks if slides and slides[-1].title == title else []
    if not last or _is_picture(slides):
        slides.append(Slide(title, [block]))
        return
    taken, needed = sum(map(_height, last)), _height(block)
    belongs = _continues(block) or min(taken, needed) <= SHORT
    if belongs and taken + needed <= ROOM + 2 * _continues(block):
        last.append(block)
    elif block.kind == Kind.PARAGRAPH and _continues(block):
        end, *rest = sentences(block.text)  # A sentence ends on the slide on which it began.
        last.append(replace(block, text=end))
        slides.append(Slide(title, [replace(block, text=" ".join(rest))] if rest else []))
    elif last[-1].kind == Kind.PARAGRAPH and block.kind in (Kind.FORMULA, Kind.LIST, Kind.TABLE):
        lead = last.pop()  # Its end stays with what it leads to.
        *earlier, end = sentences(lead.text)
        if earlier and _height(lead) > SHORT:
            last.append(replace(lead, text=" ".join(earlier)))
            lead = replace(lead, text=end)
        slides.append(Slide(title, [lead, block]))
    else:
        slides.append(Slide(title, [block]))


def _items(block: Block) -> list[str]:
    """What appears at one key press: a paragraph's sentences, a list's items, or the block."""
    if block.kind == Kind.PARAGRAPH:
        return sentences(block.text)
    if block.kind == Kind.LIST:
        return re.split(r"\n+(?=[-*+] |\d+[.)] )", block.text)
    return [block.text]


def _pieces(block: Block) -> list[Block]:
    """The block, in equal parts if it is too long for a slide."""
    if block.kind == Kind.QUOTE:
        inner = parsed(re.sub(r"(?m)^> ?", "", block.text))
        return [piece for each in inner for piece in _pieces(each)]
    items = _items(block)
    size = math.ceil(len(items) / math.ceil(_height(block) / ROOM))
    between = " " if block.kind == Kind.PARAGRAPH else "\n"
    starts = range(0, len(items), size)
    return [replace(block, text=between.join(items[start : start + size])) for start in starts]


def _letters(text: str) -> int:
    return len(re.sub(r"\\[a-zA-Z]+|[$*`{}^_]", "", text))


def _height(block: Block) -> float:
    """Roughly the number of lines that a block takes."""
    if block.kind == Kind.FORMULA:
        return 2.2 * max(1, len(formulas.lines(block.text))) + 0.4
    if block.kind in (Kind.PARAGRAPH, Kind.LIST, Kind.EXERCISE):
        return sum(_letters(item) // WIDTH + 1.3 for item in _items(block))
    return (block.text.count("\n") + 1) * (1.2 if block.kind == Kind.TABLE else 0.8)


def _question(title: str, question: Choice) -> Slide:
    """The room votes, and then the right choices appear. The notes say why the others are wrong."""
    blocks = parsed(question.folded)
    asked = [shown(block) for block in blocks if block.kind != Kind.FOLD]
    folds = [block for block in blocks if block.kind == Kind.FOLD and block.label[0] == "("]
    choices = [within("div", "choice", [fold.label]) for fold in folds]
    slide = Slide(title, [Block(Kind.OTHER, "\n\n".join([*asked, *choices]))])
    for fold in folds:
        reason = " ".join(part.text for part in fold.parts if part.kind == Kind.PARAGRAPH)
        told = Block(Kind.OTHER, f"**{fold.label.split()[0]}** {reason}")
        (slide.blocks if reason.startswith("✓") else slide.notes).append(told)
    return slide


def _written(slide: Slide) -> str:
    first, *rest = slide.blocks
    if first.kind == Kind.PICTURE:
        words = [within("div", "words", map(shown, rest))] if rest else []
        steps = [within("div", "picture", [first.text.partition("{width")[0], *words])]
    else:
        texts = [text for block in slide.blocks for text in _steps(block)]
        steps = [
            text if place == 0 or text.startswith('<div class="lines"') else _fragment(text)
            for place, text in enumerate(texts)
        ]
    notes = [within("aside", "notes", map(shown, slide.notes))] if slide.notes else []
    return "\n\n".join([f"## {slide.title}", *steps, *notes])


def _fragment(text: str) -> str:
    return within("div", "fragment", [text])


def _steps(block: Block) -> list[str]:
    if block.kind == Kind.FORMULA:
        return [formulas.as_html(block.text, in_steps=True)]
    if block.kind == Kind.EXERCISE:
        return [within("div", "exercise", [block.text])]
    if block.kind == Kind.LIST:
        return [within("div", "item", [item]) for item in _items(block)]
    return _items(block) if block.kind == Kind.PARAGRAPH else [shown(block)]
