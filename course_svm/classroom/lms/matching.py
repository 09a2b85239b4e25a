"""Which rows of a grade sheet belong to which student.

A system matches its own hand-ins in its own sheet. For the rest the column of ids is found by its
values, since titles are often translated. A name counts only if one student and one row have it.
"""

from collections import Counter, defaultdict
from dataclasses import replace

from . import system_named, system_of
from .table import Person, Table, id_key, words


def match_rows(people: list[Person], table: Table) -> tuple[dict[str, list[int]], list[str]]:
    """Each matched student's rows, and who was matched by name alone."""
    system = system_of(table)
    own = system.match([p for p in people if p.receipt.lms == system.name], table)
    rest = people if own is None else [p for p in people if p.receipt.lms != system.name]
    matched = own or {}
    matched |= _by_id(rest, _free(table, matched))
    by_name = _by_name([p for p in rest if p.id not in matched], people, table, matched)
    return matched | by_name, list(by_name)


def _free(table: Table, matched: dict[str, list[int]]) -> Table:
    taken = {row for found in matched.values() for row in found}
    return replace(table, rows={row: t for row, t in table.rows.items() if row not in taken})


def _by_id(people: list[Person], table: Table) -> dict[str, list[int]]:
    """The matches in the column that has most. Whatever fits two people matches neither."""
    keys = {person.id: _ids(person) for person in people}
    shared = Counter(key for own in keys.values() for key in own)
    owners = {key: who for who, own in keys.items() for key in own if key and shared[key] == 1}
    best: dict[str, list[int]] = {}
    rows = table.rows
    for column in range(len(table.titles)):
        if column == table.grades or not owners:
            continue
        for read in (id_key, _login):
            found: dict[str, list[int]] = defaultdict(list)
            for key, its_rows in table.index(column, read).items():
                if key in owners:
                    found[owners[key]] += its_rows
            sure = {who: rs for who, rs in found.items() if all(rows[r] == rows[rs[0]] for r in rs)}
            best = max(best, sure, key=len)
    return best


def _by_name(
    rest: list[Person], people: list[Person], table: Table, matched: dict[str, list[int]]
) -> dict[str, list[int]]:
    if not rest:
        return {}
    holders, free = defaultdict(list), _free(table, matched).rows
    for row, texts in table.rows.items():
        pairs = (f"{first} {last}" for first, last in zip(texts, texts[1:]))
        for name in {_in_any_order(text) for text in (*texts, *pairs)}:
            holders[name].append(row)
    names = {p.id: _in_any_order(p.member.name or p.receipt.name or p.id) for p in people}
    shared = Counter(names.values())
    return {
        person.id: found
        for person in rest
        if len(name := names[person.id]) > 1 and shared[name] == 1
        if len(found := holders[name]) == 1 and found[0] in free
    }


def _ids(person: Person) -> set[str]:
    """An id that was made from a name is no proof of who is meant."""
    member, theirs = person.member, system_named(person.receipt.lms).member(person.receipt)
    ids = [member.email, member.lms_user_id, theirs.lms_user_id]
    if not theirs.name:
        ids.append(theirs.id)
    if not theirs.name or words(theirs.name) != words(member.id):
        ids.append(member.id)
    return {id_key(text) for text in ids if " " not in text}


def _login(text: str) -> str:
    return id_key(text.partition("@")[0])


def _in_any_order(name: str) -> tuple[str, ...]:
    return tuple(sorted(words(name)))
