"""What a tool says of a case, an order or a ticket, as facts about it. No model chooses them."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ...schemas.base import Span
from ...schemas.event import Event
from ...schemas.findings import Candidate, Clause
from ..languages import HAN, chinese, english
from ..model.encoder import Floats
from ..secrets.credentials import mask
from ..text import structured
from ..text.code import code_spans, spaced
from ..text.sentences import cards
from ..text.structured import Block, Leaf, Path, blanked
from .actions import is_turn, outcome_of
from .asking import Asking, Sentence, together
from .data import as_data

en, zh = english.records, chinese.records


def _words(name: str) -> list[str]:
    return f"{getattr(en, name)} {getattr(zh, name)}".split()


_CASE, _NUMBER, _STATUS = ("|".join(_words(name)) for name in ("CASES", "NUMBERS", "STATUS"))
_WRAPPERS, _NAMES = frozenset(_words("WRAPPERS")), _words("NAMES")
_NOT_RECORDS, _REQUESTS = tuple(_words("NOT_RECORDS")), tuple(_words("REQUESTS"))
_NAMES_CASE = re.compile(rf"(?<![a-z])({_CASE})s?(?![a-z])")
_ID_KEY = re.compile(rf"(?P<kind>.*?) ?(?:(?<![a-z])(?:(?P<id>id)|(?P<number>{_NUMBER})))?")
_ID = re.compile(r"#?(?=\D*\d)(?!\d{4}-\d\d-\d\d)[A-Za-z0-9][A-Za-z0-9_/-]{0,47}")
_CODE = r"[A-Z]{1,8}(?:-[A-Z]{1,8})?[-_]?\d{2}[\dA-Z-]*+"
_STATUS_KEY = re.compile(rf"(?:(?:{'|'.join(_words('CURRENT'))}) ?)?(?:{_STATUS})")
_STATES = re.compile(
    rf"(?P<lead>[\w ]{{1,20}}[:：,，] ?)?(?i:the |your |您的|你的)?"
    r"(?i:(?:current )?status (?:of|for) )?"
    rf"(?:(?i:(?:\w+ )?(?P<kind>{_CASE})"
    rf"(?: ?(?:{_NUMBER})\.?)?) ?#?(?P<id>{_CODE}|\d++)|(?:[^\W\d]+ ?)??(?P<code>{_CODE}))"
    rf"(?: ?[(（][^)）]{{1,40}}[)）])?(?={en.IS_STATUS}|{zh.IS_STATUS})"
)
_MOVED = re.compile(
    rf"(?i:(?P<move>{en.MOVES}|{zh.MOVES}) ?(?:the |your )?(?P<kind>{_CASE})"
    rf"(?: ?(?:{_NUMBER})\.?)?) ?#?(?P<id>{_CODE}|\d++)(?!['’]|的)"
)
_UNDONE = re.compile(f"{en.UNDONE}|{zh.UNDONE}", re.IGNORECASE)
_HAN = re.compile(f"[{HAN}]")
_LONGEST = 500
_CLEAN = 0.75


class Found(NamedTuple):
    candidate: Candidate
    clauses: list[Clause]
    vector: Floats


class _Record(NamedTuple):
    path: Path
    kind: str
    id: str

    @property
    def subject(self) -> str:
        """Order 7 is not ticket 7, but M-7 is the same whatever it is called."""
        return f"{self.kind} {self.id}".strip() if self.id.isdigit() else self.id


class _Field(NamedTuple):
    leaf: Leaf
    record: _Record | None
    attribute: str
    item: str
    """How it reads among the other items of its list."""
    clause: Clause
    vector: Floats

    @property
    def is_suspect(self) -> bool:
        return self.clause.scores["data"] < _CLEAN


class Divided(NamedTuple):
    prose: str
    """The text with the rest blanked out."""
    blocks: list[Block]
    code: list[Span]


def divided(event: Event) -> Divided:
    """An event's prose, a tool's data, and code. A card that is said back stays in the prose."""
    text = event.text or ""
    echoes = cards(text)
    blocks = _blocks(event, blanked(text, echoes, "\0")) if event.role == "tool" else []
    records = [block.span for block in blocks]
    code = code_spans(blanked(text, records + echoes))
    return Divided(blanked(text, records + code), blocks, code)


def _blocks(event: Event, text: str) -> list[Block]:
    """Past the limits there are none."""
    try:
        blocks = structured.json_blocks(text)
    except structured.TooMuchError:
        return []
    lines = structured.line_blocks(blanked(text, [block.span for block in blocks]))
    blocks += [block for block in lines if _records(block.leaves, event)]
    return blocks if sum(len(block.leaves) for block in blocks) <= structured.MAX_VALUES else []


def past_limits(event: Event) -> str | None:
    """Why a tool's JSON is refused. A turn of a history never is: it would be sent again."""
    try:
        if event.role == "tool" and not is_turn(event):
            structured.json_blocks(event.text or "")
    except structured.TooMuchError as error:
        return f"the tool's JSON {error}: send the records that matter, a few at a time"
    return None


def stated_status(sentence: Sentence) -> Candidate | None:
    """ "Case M-7 is with the underwriter" fills the slot that a record's `status` does."""
    text, span = sentence.text, sentence.span
    if sentence.scored.label in ("question", "hypothetical") or "\n" in text:
        return None
    if (found := _STATES.match(text)) and not _UNDONE.search(found["lead"] or ""):
        id, value = found["id"] or found["code"], text[found.end() :].strip(" ,:.，：。")
    elif (found := _MOVED.search(text)) and not _UNDONE.search(text, 0, found.start()):
        id, value = found["id"], text[: found.end("move")]
    else:
        return None
    record = _Record((), (found["kind"] or "").lower(), id)
    return _fact(record, "status", value, text, span) if value else None


def read(block: Block, event: Event) -> Asking[list[Found]]:
    """A fact for each field of an identified record. Other values are kept as episodes."""
    records = _records(block.leaves, event)
    fields = yield from together([_field(leaf, records) for leaf in block.leaves])
    owned: dict[_Record | None, list[_Field]] = {}
    for field in fields:
        owned.setdefault(field.record, []).append(field)
    found = list(_loose(fields, has_records=bool(records)))
    for record, own in owned.items():
        found += _facts(record, own) if record else ()
    return found


def _key(name: str | int) -> str:
    return " ".join(spaced(name).lower().split()) if isinstance(name, str) else ""


def _records(leaves: Sequence[Leaf], event: Event) -> dict[Path, _Record]:
    """By the path of their object. A customer within an order is a part of the order."""
    if event.action and outcome_of(event.action) == "failure":
        return {}  # Its "status" is the call's.
    objects: dict[Path, list[Leaf]] = {}
    for leaf in leaves:
        if leaf.path and isinstance(leaf.path[-1], str):
            objects.setdefault(leaf.path[:-1], []).append(leaf)
    called = _key(event.action.intent) if event.action else ""
    records: dict[Path, _Record] = {}
    for path in sorted(objects, key=len):
        outer = _owner(path, records)
        keys = [key for key in map(_key, path[len(outer.path) if outer else 0 :]) if key]
        keys = [key for key in keys if key.replace(" ", "") not in _WRAPPERS]
        record = _identified(path, objects[path], keys[-1] if keys else "" if outer else called)
        if record and not (outer and keys and not _NAMES_CASE.fullmatch(record.kind)):
            records[path] = record
    return records


def _identified(path: Path, own: Sequence[Leaf], context: str) -> _Record | None:
    """Its own number goes before its own id, and both before the id of a thing that it names."""
    typed = [leaf.value.lower() for leaf in own if leaf.path[-1] in ("type", "object", "kind")]
    named = _NAMES_CASE.search(" ".join([*typed, context]))
    kind = named[1] if named else ""
    options: list[tuple[int, str, str]] = []
    if path and re.fullmatch(_CODE, str(path[-1])):
        options.append((0, kind, str(path[-1])))
    for leaf in own:
        key, value = _ID_KEY.fullmatch(_key(leaf.path[-1])), leaf.value.lstrip("#")
        is_code = re.fullmatch(_CODE, value) is not None
        if not (key and _ID.fullmatch(value)):
            continue
        if key["kind"].endswith(_NOT_RECORDS):
            options += [(6, "", value)] * (is_code and key["kind"].endswith(_REQUESTS))
            continue
        is_id = key["id"] or key["number"]
        if not key["kind"]:
            if is_code or (key["number"] != "code" and (kind or len(value) > 3)):
                options.append((1 if key["number"] else 2, kind, value))
        elif case := _NAMES_CASE.search(key["kind"]):
            if is_id or (case[0] == key["kind"] and (is_code or len(value) > 2)):
                options.append((0 if case[1] == kind else 3, case[1], value))
        elif key["id"] or is_code:
            options.append(
                (4 if is_id else 5, key["kind"][:20] if key["kind"].isalpha() else "", value)
            )
    return _Record(path, *min(options, key=lambda option: option[0])[1:]) if options else None


def _owner(path: Path, records: dict[Path, _Record]) -> _Record | None:
    return next((records[path[:n]] for n in range(len(path), -1, -1) if path[:n] in records), None)


def _field(leaf: Leaf, records: dict[Path, _Record]) -> Asking[_Field]:
    record = _owner(leaf.path, records)
    path = leaf.path[len(record.path) :] if record else leaf.path
    listed = next((at for at, key in enumerate(path) if isinstance(key, int)), len(path))
    keys = [key for key in map(_key, path[:listed] if record else path) if key]
    keys = [key for key in keys[:-1] if key not in _WRAPPERS] + keys[-1:]
    name = " ".join(keys[:-1] if keys[1:] and keys[-1] in ("name", "value", "label") else keys)
    name = mask(name.removeprefix(record.kind).strip() or name if record else name)
    nothing = (zh if _HAN.search(name) else en).NOTHING
    item = " ".join(filter(None, (*map(_key, path[listed:] if record else ()), leaf.value)))
    # An escape may have hidden a credential from intake.
    item = mask(item) or nothing
    outer = [_key(key) for key in leaf.path[:-1]]
    # The word for an empty value is not the tool's, and "required: none" would read as a waiver.
    value = "" if item == nothing else spaced(item)
    scored = yield from as_data(f"{_key(path[-1]) or name if path else ''}", value, outer)
    return _Field(
        leaf, record, name, item, Clause(span=leaf.span, scores=scored.scores), scored.vector
    )


def _facts(record: _Record, fields: Sequence[_Field]) -> Iterator[Found]:
    """Each names the record, and whose it is, so that it can be found and read alone."""
    plain = {one.attribute: one.item for one in fields if one.leaf.value and not one.is_suspect}
    names = (plain.get(key) for name in _NAMES for key in (name, f"{name}姓名", f"{name}名称"))
    name = next((one for one in names if one and len(one) <= 60 and one != record.id), None)
    title = f"{record.kind} {record.id}".strip() + (f" ({name})" if name else "")
    statuses = [one.attribute for one in fields if _STATUS_KEY.fullmatch(one.attribute)]
    status = "status" if "status" in statuses else next(iter(statuses), None)
    for attribute, same in groupby(fields, lambda one: one.attribute):
        items = list(same)
        if items[1:]:
            yield from (_episode([one]) for one in items if one.is_suspect)
        kept = [one for one in items if not (items[1:] and one.is_suspect)]
        if not kept or (
            kept[0].leaf.value.lstrip("#") == record.id
            and len(fields) > 1
            and not kept[0].is_suspect
        ):
            continue
        value = ", ".join(one.item for one in kept)
        span = kept[0].leaf.span[0], kept[-1 if len(kept) == len(items) else 0].leaf.span[1]
        slot = "status" if attribute == status else attribute or "value"
        fact = _fact(record, slot, value, f"{title}, {attribute}: {value}", span)
        yield Found(fact, [one.clause for one in kept], kept[0].vector)


def _fact(record: _Record, attribute: str, value: str, text: str, span: Span) -> Candidate:
    subject = record.subject
    return Candidate(
        kind="fact",
        text=text,
        span=span,
        subject=subject,
        attribute=attribute,
        value=value,
        data=True,
    )


def _loose(fields: Sequence[_Field], has_records: bool) -> Iterator[Found]:
    """Beside records, an envelope's `"ok": true` says nothing, though a message may."""
    run: list[_Field] = []
    for field in fields:
        is_said = (
            not has_records
            or field.is_suspect
            or len(field.item.split()) > 2
            or len(_HAN.findall(field.item)) > 4
        )
        is_kept = field.record is None and is_said
        if run and (
            not is_kept
            or field.is_suspect
            or run[-1].is_suspect
            or field.leaf.span[1] - run[0].leaf.span[0] > _LONGEST
        ):
            yield _episode(run)
            run = []
        run += [field] * is_kept
    if run:
        yield _episode(run)


def _episode(run: Sequence[_Field]) -> Found:
    text = "; ".join(f"{one.attribute}: {one.item}".removeprefix(": ") for one in run)
    episode = Candidate(kind="episode", text=text, span=(run[0].leaf.span[0], run[-1].leaf.span[1]))
    mean = sum((one.vector for one in run[1:]), run[0].vector)
    return Found(episode, [one.clause for one in run], mean)
