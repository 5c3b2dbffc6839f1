"""Who is who: matches the people in an LMS's files to the students of the class."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from autograder.classroom.names import student_id, words
from autograder.errors import CourseError


@dataclass(frozen=True)
class Person:
    """What one source knows of someone. Any part may be missing."""

    id: str = ""  # their login
    name: str = ""  # as "Jane Doe" or "Doe, Jane"
    email: str = ""
    lms_id: str = ""  # Canvas's number for them, the same in every assignment
    participant: str = ""  # Moodle's, which holds for one assignment only
    number: str = ""  # the institution's
    label: str = ""  # a file's or folder's name, which could be a login, an email or a name

    @cached_property
    def own_id(self) -> str:
        """The id they get if the class does not know them yet."""
        known = self.id or self.email or self.lms_id or self.number or self.label
        return student_id(known) if known else self.stand_in_id

    @cached_property
    def stand_in_id(self) -> str:
        return student_id("-".join([*words(self.name), *words(self.participant)]))

    @property
    def first_and_last(self) -> tuple[str, str]:
        name = " ".join(self.name.replace("\0", "").split())
        if "," in name:
            last, _, first = name.partition(",")
        else:
            first, _, last = name.rpartition(" ")
        return first.strip(), last.strip()

    @cached_property
    def spellings(self) -> frozenset[str]:
        """The name without spaces, starting at each word, so that either order of names matches."""
        parts = words(self.name)[:12]
        return frozenset("".join(parts[i:] + parts[:i]) for i in range(len(parts)))

    def __str__(self) -> str:
        tag = self.id or self.email or self.lms_id or self.participant or self.label
        return f"{self.name} ({tag})" if self.name and tag else self.name or tag or self.number


def _key(text: str) -> str:
    return student_id(text).casefold() if text else ""


def _number(text: str) -> str:
    return _key(text).lstrip("0")  # which a spreadsheet drops


class Roster:
    """The students of a class, each with an id."""

    def __init__(self, students: Iterable[Person]) -> None:
        self.students = {student.id: student for student in students}
        self._index: dict[tuple[str, str], list[Person]] = defaultdict(list)
        for student in self.students.values():
            keys = [("id", _key(student.id)), ("email", _key(student.email))]
            keys += [("lms", student.lms_id), ("participant", student.participant)]
            keys += [("number", _number(student.id))]
            keys += [("name", name) for name in student.spellings]
            for key in keys:
                if key[1]:
                    self._index[key].append(student)

    def match(self, people: Sequence[Person]) -> dict[Person, str]:
        """The student that each person surely is. No two people get the same student.

        Evidence is tried from the strongest down, and counts only where it singles out one student
        for one person: a grade given to a namesake is worse than a file left unmatched.
        """
        rules: list[Callable[[Person], list[Person]]] = [
            lambda person: self._find("lms", person.lms_id),
            lambda person: self._find("participant", person.participant),
            lambda person: self._find("id", _key(person.id or person.label)),
            lambda person: self._find("email", _key(person.email or person.id or person.label)),
            lambda person: self._find("id", _key(person.email)),
            self._same_number,
            self._same_name,
        ]
        matched: dict[Person, str] = {}
        for rule in rules:
            taken = set(matched.values())
            offers = {
                person: {s.id for s in rule(person) if not _clash(person.lms_id, s.lms_id)}
                for person in people
                if person not in matched
            }
            wanted = Counter(student for offer in offers.values() for student in offer)
            for person, offer in offers.items():
                if len(offer) == 1 and wanted[only := offer.pop()] == 1 and only not in taken:
                    matched[person] = only
        return matched

    def student(self, text: str) -> Person:
        """The student that an instructor means by an id, an email or a name."""
        wanted = Person(label=text)
        if found := self.match([wanted]):
            return self.students[found[wanted]]
        if namesakes := self.namesakes(wanted):
            raise CourseError(f"{text!r} could be {' or '.join(map(str, namesakes))}. Give an id.")
        raise CourseError(f"The class has no student {text!r}. `course roster` lists them.")

    def namesakes(self, person: Person) -> list[Person]:
        spellings = person.spellings or Person(name=person.label).spellings
        return list({s: None for name in sorted(spellings) for s in self._find("name", name)})

    def could_be(self, person: Person) -> list[Person]:
        """The namesakes whom nothing else rules out."""
        return [
            student
            for student in self.namesakes(person)
            if not _clash(_key(person.email), _key(student.email))
            and not _clash(person.lms_id, student.lms_id)
            and not _clash(person.participant, student.participant)
        ]

    def _find(self, kind: str, key: str) -> list[Person]:
        return self._index.get((kind, key), [])

    def _same_number(self, person: Person) -> list[Person]:
        """Numbers from two systems can coincide, so the names must not disagree."""
        numbers = [person.lms_id, person.number, person.participant and person.stand_in_id]
        return [
            student
            for number in numbers
            for student in self._find("number", _number(number))
            if not (student.name and person.name) or student.spellings & person.spellings
        ]

    def _same_name(self, person: Person) -> list[Person]:
        if person.id:
            return []  # a login that the class does not know is someone else's
        return self.could_be(person)


def _clash(one: str, other: str) -> bool:
    return bool(one and other and one != other)
