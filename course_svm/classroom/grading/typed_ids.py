"""Whether the id that chose a hand-in's variants is that of its author."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from ...tasks.variants import student_of
from ..lms.table import Member


def spellings(names: set[str]) -> set[str]:
    """Return the ids, as they are compared, that someone with these ids and addresses may type."""
    return set(map(student_of, names | {name.partition("@")[0] for name in names})) - {""}


class TypedIds:
    """The ids of a class. `typed` reads every hand-in's, and is called only if that is needed."""

    def __init__(
        self,
        roster: Mapping[str, Member],
        aliases: Mapping[str, set[str]],
        readers: Mapping[str, Sequence[str]],
        typed: Callable[[], Mapping[str, Sequence[str]]],
    ) -> None:
        self._roster, self._aliases, self._readers, self._read = roster, aliases, readers, typed

    def why_not_hers(self, hand_in: str, ids: Sequence[str]) -> str:
        """The reason to doubt that these ids are hers or her team's, or "".

        An LMS may know students by other ids than those they know. So if most of the class typed
        an id that is not on the list, such an id counts as hers, unless a classmate typed it too.
        """
        for each in sorted(set(ids) - self._known_as(hand_in)):
            if each in self._listed:
                return f"Its id `{each}` is another student's."
            if others := [other for other in self._typed_by[each] if other != hand_in]:
                named = ", ".join(others[:5]) + (" and others" if others[5:] else "")
                return f"Its id `{each}` was also typed by {named}."
            if self._most_typed_their_own:
                return f"Its id `{each}` is not on the class list."
        return ""

    def _known_as(self, hand_in: str) -> set[str]:
        names = set()
        for student in (hand_in, *self._readers.get(hand_in, ())):
            member = self._roster.get(student, Member(student))
            names |= {member.id, member.lms_user_id, member.email, *self._aliases.get(student, ())}
        return spellings(names)

    @cached_property
    def _listed(self) -> set[str]:
        return set().union(*map(self._known_as, (*self._roster, *self._readers)))

    @cached_property
    def _typed(self) -> dict[str, Sequence[str]]:
        return {hand_in: ids for hand_in, ids in self._read().items() if ids}

    @cached_property
    def _typed_by(self) -> dict[str, list[str]]:
        typed_by = defaultdict(list)
        for hand_in, ids in self._typed.items():
            for each in ids:
                typed_by[each].append(hand_in)
        return typed_by

    @cached_property
    def _most_typed_their_own(self) -> bool:
        own = sum(not self._known_as(one).isdisjoint(ids) for one, ids in self._typed.items())
        return 2 * own >= len(self._typed)
