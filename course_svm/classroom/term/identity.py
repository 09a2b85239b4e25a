"""Whether two descriptions are of one student. Where that is not certain, they stay apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from ...files import safe_name
from ..lms.table import Member, id_key, letters


def student_id(name: str) -> str:
    """A name as the name of a student's folder."""
    return safe_name(re.sub(r"[^\w.@]+", "-", name).strip("-_").lstrip(".-_") or "student")


def link(newcomers: Sequence[Member], roster: Sequence[Member]) -> dict[int, Member]:
    """The roster's student for each newcomer, by position. Surer evidence is used first."""
    evidence: list[tuple[Callable[[Member], set[str]], Callable[[Member, Member], bool]]] = [
        (lambda member: {id_key(member.lms_user_id)}, lambda a, b: True),
        (lambda member: {id_key(member.email)}, lambda a, b: True),
        (ids, lambda a, b: student_id(a.id) == b.id or not _differ(a, b)),
        (spellings, _may_share_a_name),
    ]
    linked: dict[int, Member] = {}
    for keys, agree in evidence:
        holders = index(roster, keys)
        wanted = Counter(key for member in newcomers for key in keys(member))
        taken = {member.id for member in linked.values()}
        for position, member in enumerate(newcomers):
            found = {m.id: m for k in keys(member) if wanted[k] == 1 for m in holders.get(k, ())}
            if position not in linked and len(found) == 1:
                (known,) = found.values()
                if known.id not in taken and agree(member, known):
                    linked[position] = known
                    taken.add(known.id)
    return linked


def index(roster: Sequence[Member], keys: Callable[[Member], set[str]]) -> dict[str, list[Member]]:
    holders = defaultdict(list)
    for member in roster:
        for key in keys(member) - {""}:
            holders[key].append(member)
    return dict(holders)


def ids(member: Member) -> set[str]:
    """An id that only spells the name is no better evidence than the name."""
    own = student_id(member.id) if member.id else ""
    if member.name and own == student_id(member.name):
        own = ""
    return {id_key(t) for t in (own, member.lms_user_id, member.email, member.email.split("@")[0])}


def spellings(member: Member) -> set[str]:
    """The letters of a name, in either order. Without a name, the id may be one."""
    if not member.name:
        return {letters(member.id.removesuffix(f"_{member.lms_user_id}"))}
    return {letters(member.name), letters(member.last_name + member.first_name)}


def _differ(a: Member, b: Member) -> bool:
    pairs = ((a.email, b.email), (a.lms_user_id, b.lms_user_id))
    return any(x and y and id_key(x) != id_key(y) for x, y in pairs)


def _may_share_a_name(a: Member, b: Member) -> bool:
    have_own_ids = all(m.id and not letters(m.id).startswith(tuple(spellings(m))) for m in (a, b))
    return bool(a.name or b.name) and not have_own_ids and not _differ(a, b)
