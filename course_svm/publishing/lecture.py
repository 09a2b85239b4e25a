"""What a lecture takes from a lesson: its ideas and figures, and no code or hints."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from .blocks import Block, Kind, sentences, without

# Sentences that are meant for someone who sits at the notebook.
_AT_THE_NOTEBOOK = re.compile(
    r"\b(the|this|a) (next |first |new |empty )?cell\b|Shift\+Enter|`check`|Run →|\bclick\b|"
    r"\bbreak( is marked|\.)|\*\*Time:|optional parts add|arguments unchanged|\bkit\b|\*Marks:|"
    r"variant for the id|(assign|type) each line|later lines may|in your answers|middle lines|"
    r"imported for you|the check\b|equivalent form|partial credit|all the points|is an answer|"
    r"SymPy can|prefer to minimise|Write the lines|on your own|`solution\(",
    re.IGNORECASE,
)
# From such a paragraph on, a section is left out.
_FOR_READERS = ("**You need", "**Further reading", "**Next:", "**With pencil")
_ON_TYPING = re.compile(r"^(?!Return).*`")
_RETURN = re.compile(r"\b[Rr]eturn\b")
_SHOWN = ("slide", "subslide", "fragment")  # Jupyter's slide types


@dataclass
class Section:
    title: str
    is_optional: bool
    topic: str = ""  # for a task, the title of the section above it
    blocks: list[Block] = field(default_factory=list)

    @property
    def is_task(self) -> bool:
        return any(block.kind == Kind.ANSWER for block in self.blocks)


def lecture(blocks: list[Block]) -> list[Section]:
    """The sections to show, in their order. The optional ones come last."""
    sections = _sections([block for block in blocks if block.slide_type != "skip"])
    return sorted(map(_shortened, sections), key=lambda section: section.is_optional)


def _sections(blocks: list[Block]) -> list[Section]:
    """The blocks under each heading. After a task, the text goes on under its main heading."""
    sections = [parent := Section("Goals", is_optional=False)]
    chapter = parent.title
    for block in blocks:
        last = sections[-1]
        if block.kind == Kind.HEADING:
            is_optional = "optional)" in block.text or (block.level > 2 and parent.is_optional)
            title = re.sub(r" \([\d.]+ points?(, optional)?\)", "", block.text)
            sections.append(Section(title, is_optional, parent.title))
            if block.level <= 2 or "`" not in title:
                parent = sections[-1]
            if block.level <= 2:
                chapter = title
        elif last.is_task and not block.is_solution:
            sections.append(Section(chapter, last.is_optional, blocks=[block]))
            parent = replace(parent, title=chapter)
        else:
            last.blocks.append(block)
    return sections


def _shortened(section: Section) -> Section:
    """A quiz as its questions, and an exercise without a formula or solution as one line."""
    if questions := [block for block in section.blocks if block.kind == Kind.QUESTION]:
        return Section(section.title, is_optional=False, blocks=questions)
    if any(block.label == "student_id" for block in section.blocks):
        return replace(section, blocks=[])
    first, *_ = blocks = [*_spoken(section)] or [Block(Kind.RULE)]
    is_long = any(b.kind == Kind.FORMULA or b.is_solution or b.slide_type in _SHOWN for b in blocks)
    if _is_exercise(section) and first.kind == Kind.PARAGRAPH and not is_long:
        said = sentences(first.text)
        end = next((i for i, each in enumerate(said, start=1) if _RETURN.search(each)), len(said))
        line = Block(Kind.EXERCISE, f"**{section.title}.** {' '.join(said[:end])}")
        rest = blocks[1:2] if line.text.endswith(":") else []
        return Section(section.topic, section.is_optional, blocks=[line, *rest])
    return replace(section, blocks=[block for block in blocks if block.kind != Kind.RULE])


def _is_exercise(section: Section) -> bool:
    return section.is_task and section.title.startswith("Exercise")


def _spoken(section: Section) -> Iterator[Block]:
    """The blocks without code, hints, and words on how to use the notebook or type an answer."""
    is_over, is_on_paper = False, section.is_task and not _is_exercise(section)
    is_worked = any(each.is_solution and each.kind == Kind.FOLD for each in section.blocks)
    left_out = [Kind.CODE, Kind.ANSWER, *([Kind.SOLUTION] if is_on_paper and is_worked else [])]
    for block, following in zip(section.blocks, [*section.blocks[1:], Block(Kind.RULE)]):
        is_over = is_over or block.text.startswith(_FOR_READERS)
        if block.slide_type in _SHOWN:
            yield block
        elif is_over or block.kind in left_out or _is_help(block):
            continue
        elif block.kind == Kind.PARAGRAPH:
            text = without(_AT_THE_NOTEBOOK, block.text.removeprefix("**Goals.** "))
            states_it = block is section.blocks[0] or following.kind == Kind.FORMULA
            if is_on_paper and not block.is_solution and not states_it:
                text = without(_ON_TYPING, text)
            if text:
                yield replace(block, text=text)
        else:
            yield block


def _is_help(block: Block) -> bool:
    """Whether a block is a hint, or a table that says how to write something in Python."""
    if block.kind == Kind.TABLE:
        return all(row.rstrip(" |").endswith("`") for row in block.text.splitlines()[2:])
    return block.kind == Kind.FOLD and block.label.startswith("Hint")
