"""Which rows of a grade sheet belong to which student.

A system matches its own hand-ins in its own sheet. For the rest the column of ids is found by its
values, since titles are often translated. A name counts only if one student and one row have it,
and no id or email address says that they are two people.
"""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from . import system_named, system_of
from .system import IDS
from .table import Person, Table, id_key, words


def match_rows(people: list[Person], table: Table) -> tuple[dict[str, list[int]], list[str]]:
    """Each matched student's rows, and who was matched by name alone."""
    system = system_of(table)
    own = system.match([p for p in people if p.receipt.lms == system.name], table)
    rest = people if own is None else [p for p in people if p.receipt.lms != system.name]
    matched = own or {}
    column, by_id = _by_id(rest, _free(table, matched))
    matched |= by_id
    unknown = {person.id: person for person in rest if person.id not in matched}
    by_name = {
        who: rows
        for who, rows in _by_name(list(unknown.values()), people, table, matched).items()
        if not _is_someone_else(unknown[who], table, table.rows[rows[0]], column)
    }
    return matched | by_name, list(by_name)


def _free(table: Table, matched: dict[str, list[int]]) -> Table:
    taken = {row for found in matched.values() for row in found}
    return replace(table, rows={row: t for row, t in table.rows.items() if row not in taken})


def _by_id(people: list[Person], table: Table) -> tuple[int | None, dict[str, list[int]]]:
    """The column that has most matches, and those. Whatever fits two people matches neither."""
    keys = {person.id: _ids(person) for person in people}
    shared = Counter(key for own in keys.values() for key in own)
    owners = {key: who for who, own in keys.items() for key in own if key and shared[key] == 1}
    best: dict[str, list[int]] = {}
    best_column, rows, suffix = None, table.rows, system_of(table).title_suffix
    for column, title in enumerate(table.titles):
        if column == table.grades or not owners or re.search(f"(?:{suffix})$", title):
            continue
        for read in (id_key, _login):
            found: dict[str, list[int]] = defaultdict(list)
            for key, its_rows in table.index(column, read).items():
                if key in owners:
                    found[owners[key]] += its_rows
            sure = {who: rs for who, rs in found.items() if all(rows[r] == rows[rs[0]] for r in rs)}
            if len(sure) > len(best):
                best_column, best = column, sure
    return best_column, best


def _is_someone_else(person: Person, table: Table, texts: list[str], ids: int | None) -> bool:
    """Whether a row with her name has another address, or another id than her own."""
    member, row = person.member, system_of(table).listing(table, texts).member
    if member.email and row.email:
        return id_key(member.email) != id_key(row.email)
    spells_name = set(words(member.name or person.receipt.name or member.id)) <= {*words(member.id)}
    is_made_up = spells_name or member.id.endswith(f"_{member.lms_user_id}")
    ids = table.column(*IDS) if ids is None else ids
    if is_made_up or ids is None or not texts[ids]:
        return False
    return _ids(person).isdisjoint({id_key(texts[ids]), _login(texts[ids])})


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
