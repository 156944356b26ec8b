"""The concept table, and what people can do to it. A concept is a part, and a dropped one is retired."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from partlens.errors import InputError
from partlens.landmarks.words import folded
from partlens.project import Edit, Part, Project
from partlens.project.photos import CONCEPTS
from partlens.project.taxonomy import canonical, insert_parts, new_part, select_parts
from partlens.project.taxonomy_edits import change_part, merge_parts, restore_part, retire_part

Side = Literal["interior", "exterior"]
SIDES: tuple[Side, ...] = ("interior", "exterior")
MOST_CONCEPTS = 254  # a mask has one byte for a pixel, of which 0 and 255 are taken
_USUAL_SIDES = {
    **dict.fromkeys(("facade", "portal", "tower"), "exterior"),
    **dict.fromkeys(("nave", "choir", "altar", "organ"), "interior"),
}


class Candidate(NamedTuple):
    """What mining found out about a word."""

    word: str
    landmarks: int  # its support
    photos: int
    coherence: float | None
    kept: bool
    reason: str
    examples: tuple[int, ...]  # photos' item ids


class ConceptRow(NamedTuple):
    word: str
    part: Part | None  # None for a candidate that was never kept or dropped
    kept: bool
    landmarks: int | None = None  # None for a concept that was typed since the last mining
    photos: int | None = None
    coherence: float | None = None
    reason: str = ""
    examples: tuple[int, ...] = ()


def concepts_in(project: Project) -> list[Part]:
    """Those in use, in the order of their digit keys."""
    return project.parts(CONCEPTS)


def terms_of(concept: Part) -> tuple[str, ...]:
    return (concept.name, *concept.aliases)


def side_of(concept: Part) -> Side | None:
    return (concept.template or {}).get("side")


def first_word(concept: Part) -> str:
    """The word that the concept began as, under which mining files it."""
    return concept.id.removeprefix(f"{CONCEPTS}/")


def concept_rows(project: Project) -> list[ConceptRow]:
    """The concepts in use, and then the other candidates by support."""
    found, parts = {each.word: each for each in stored_candidates(project)}, project.parts(CONCEPTS, retired=True)
    in_use = [part for part in parts if not part.retired]
    owners = {folded(term): part for part in in_use for term in terms_of(part)}
    rows = []
    for part in parts:
        candidate = found.pop(first_word(part), None)
        if _mined(part) and candidate and candidate.kept != part.retired:
            reason = candidate.reason
        elif part.retired and (owner := owners.get(folded(part.name))):
            reason = f"Merged into {owner.name}."
        elif part.retired and _mined(part) == "dropped":
            continue  # mining no longer finds it at all
        else:
            reason = f"{'Dropped' if part.retired else 'Kept'} by a person."
        row = ConceptRow(part.name, part, not part.retired, reason=reason)
        rows.append(_with_findings(row, candidate) if candidate else row)
    for word, each in found.items():
        reason = f"A synonym of {owners[word].name}." if word in owners else each.reason
        rows.append(_with_findings(ConceptRow(word, None, False, reason=reason), each))
    return [row for row in rows if row.kept] + by_support(row for row in rows if not row.kept)


def by_support(rows: Iterable[ConceptRow]) -> list[ConceptRow]:
    return sorted(rows, key=lambda row: (-(row.landmarks or 0), -(row.photos or 0)))


def _with_findings(row: ConceptRow, found: Candidate) -> ConceptRow:
    return row._replace(
        landmarks=found.landmarks, photos=found.photos, coherence=found.coherence, examples=found.examples
    )


def known(project: Project, word: str) -> str:
    """A typed word that is in the table, so that a slip of the finger does not make a new concept."""
    for row in concept_rows(project):
        if folded(canonical(word)) in map(folded, terms_of(row.part) if row.part else [row.word]):
            return canonical(word)
    raise InputError(f"'{word.strip()}' is neither a concept nor a candidate. Keep it first, to make it one.")


def stored_candidates(project: Project) -> list[Candidate]:
    rows = project.database.execute("SELECT * FROM candidates ORDER BY landmarks DESC, photos DESC, word")
    candidates = []
    for word, landmarks, photos, coherence, kept, text in rows:
        details = json.loads(text)
        examples = tuple(details["examples"])
        candidates.append(Candidate(word, landmarks, photos, coherence, bool(kept), details["reason"], examples))
    return candidates


def store_candidates(project: Project, candidates: Sequence[Candidate]) -> None:
    """Replace mining's findings and follow its verdicts, except on concepts that a person has touched or used."""
    database = project.database
    with database.transaction():
        database.execute("DELETE FROM candidates")
        database.executemany(
            "INSERT INTO candidates VALUES (?, ?, ?, ?, ?, ?)",
            [(*each[:5], json.dumps({"reason": each.reason, "examples": each.examples})) for each in candidates],
        )
        wanted, parts = [each.word for each in candidates if each.kept], project.parts(CONCEPTS, retired=True)
        spoken_for = {folded(term) for part in parts if not _mined(part) for term in terms_of(part)}
        used = {part for (part,) in database.execute("SELECT DISTINCT part FROM segments")}
        for part in parts:
            if _mined(part) and part.id not in used:
                kept = first_word(part) in wanted and folded(part.name) not in spoken_for
                template = json.dumps(part.template | {"mined": "kept" if kept else "dropped"})
                database.execute(
                    "UPDATE parts SET retired = ?, template = ? WHERE id = ?", (not kept, template, part.id)
                )
        taken = spoken_for | {first_word(part) for part in parts}
        room = MOST_CONCEPTS - len(concepts_in(project))
        for word in [word for word in wanted if word not in taken][:room]:
            parts.append(new_part(CONCEPTS, word, parts, template={"side": _USUAL_SIDES.get(word), "mined": "kept"}))
        insert_parts(database, parts)


def add_concepts(project: Project, names: Iterable[str]) -> list[Part]:
    """Keep typed names as concepts, in one undo step."""
    names = list(dict.fromkeys(filter(None, map(canonical, names))))
    if not names:
        raise InputError("Type the concepts' names with commas between, such as: portal, window, facade.")
    with project.edit(f"Add the concepts {', '.join(names)}") as edit:
        return [_in_use(edit, name) for name in names]


def keep(edit: Edit, word: str) -> Part:
    """Make a word a concept. A dropped one comes back with its labels, and a synonym leaves its concept."""
    part, owner = _own_part(edit, word), _owner(edit, word)
    if owner and owner != part:
        _decided(edit, owner, aliases=tuple(each for each in owner.aliases if folded(each) != folded(canonical(word))))
    if (part is None or part.retired) and len(select_parts(edit.rows.database, CONCEPTS)) >= MOST_CONCEPTS:
        raise InputError(f"A project can have at most {MOST_CONCEPTS} concepts. Drop some first.")
    part = part or _new(edit, word)
    restore_part(edit, part.id)
    return _decided(edit, replace(part, retired=False, fallback=None))


def drop(edit: Edit, word: str) -> None:
    """Its labels and its paint are set aside until it is kept again."""
    part, owner = _own_part(edit, word), _owner(edit, word)
    if part is None or (owner and owner != part):
        part = keep(edit, word)  # a row to remember the decision by
    _decided(edit, part)
    if not part.retired:
        retire_part(edit, part.id)


def merge(edit: Edit, word: str, into: str) -> None:
    """The word, its synonyms, its labels and its paint go to the other concept."""
    source = keep(edit, word)
    merge_parts(edit, source.id, _in_use(edit, into).id)


def rename(edit: Edit, word: str, name: str) -> None:
    """The old name stays as a synonym, so that no photo loses its label."""
    part = _in_use(edit, word)
    _refuse_if_taken(edit, part, [name])
    change_part(edit, part.id, name=name)


def set_synonyms(edit: Edit, word: str, synonyms: Iterable[str]) -> None:
    part = _in_use(edit, word)
    aliases = tuple(each for each in dict.fromkeys(map(canonical, synonyms)) if each and each != part.name)
    _refuse_if_taken(edit, part, aliases)
    _decided(edit, part, aliases=aliases)


def add_synonyms(edit: Edit, word: str, synonyms: Iterable[str]) -> None:
    set_synonyms(edit, word, (*_in_use(edit, word).aliases, *synonyms))


def set_side(edit: Edit, word: str, side: Side | None) -> None:
    part = _in_use(edit, word)
    _decided(edit, replace(part, template={"side": side}))


def _mined(part: Part) -> str | None:
    """Mining's verdict, as long as nobody has touched the concept since."""
    verdict = (part.template or {}).get("mined")
    return verdict if verdict == ("dropped" if part.retired else "kept") and not part.aliases else None


def _decided(edit: Edit, part: Part, **changes: Any) -> Part:
    """Store the concept as a person's, which mining leaves alone."""
    edit.put_part(part := replace(part, template={"side": side_of(part)}, **changes))
    return part


def _new(edit: Edit, word: str) -> Part:
    siblings = select_parts(edit.rows.database, CONCEPTS, retired=True)
    return _decided(edit, new_part(CONCEPTS, word, siblings, template={"side": _USUAL_SIDES.get(folded(word))}))


def _own_part(edit: Edit, word: str) -> Part | None:
    """The concept with this name, whether or not it is in use."""
    parts = sorted(select_parts(edit.rows.database, CONCEPTS, retired=True), key=lambda part: part.retired)
    return next((part for part in parts if folded(part.name) == folded(canonical(word))), None)


def _owner(edit: Edit, word: str) -> Part | None:
    """The concept in use that has the word as its name or a synonym."""
    parts = select_parts(edit.rows.database, CONCEPTS)
    return next((part for part in parts if folded(canonical(word)) in map(folded, terms_of(part))), None)


def _in_use(edit: Edit, word: str) -> Part:
    """Working on a candidate keeps it."""
    owner = _owner(edit, word)
    return _decided(edit, owner) if owner else keep(edit, word)


def _refuse_if_taken(edit: Edit, part: Part, words: Iterable[str]) -> None:
    for word in words:
        if (owner := _owner(edit, word)) and owner.id != part.id:
            raise InputError(f"'{word}' already stands for {owner.name}. Merge the two concepts instead.")
