"""The compact form of a logged value: its JSON deflated, and its vectors as raw bytes.

A packed value is a header, the event's words, the deflated JSON and the vectors. The words are
left readable, so that a search of the files can show whether an erasure removed them. Deflate
refers back to them and to `_PHRASES`, so the packing knows no field, and a new field needs no
change here. A value that starts with anything but a version byte is plain JSON.
"""

import struct
import zlib
from collections.abc import Sequence

from .base import FORMAT_VERSION

_HEADER = struct.Struct("<BIH")
"""The format version, the length of the words, and the length of each vector."""
_FIRST_PACKED, _TAB = 2, 9
_WINDOW = 15

# Part of the format: changing a byte needs a new FORMAT_VERSION.
_PHRASES = (
    b'"command":{"command":"rejudge","reviewer":"note":"rereading":{"kept":["retracted_event":"'
    b'"tenant_id":"location":"scope":{"project":"metadata":{"share":true,"proposals":[{"quote":"'
    b'"action":{"intent":"tool":"params":{"outcome":"success"},"observed":true,"condition":"'
    b'"steps":["kind":"skill","strength":"kind":"policy","effect":"automate","readings":{"'
    b'"tier":"shared","tier":"session","status":"pending","status":"superseded","superseded_by":"'
    b'"reason":"supersedes","reason":"reinforced","observations":2,"valid_to":"ends":[["earlier":1'
    b'"kind":"preference","effect":"present","act":"preference","negated":true,"past":true,'
    b'"draws_on":["subject_of":"leans_on":0.0"shown":false,"fault":"hearsay","reason":"unverified"'
    b'"reason":"low_confidence","reason":"one_off","act":"request","reason":"question",'
    b'"act":"question","act":"fact","kind":"fact","verified":0.9"subject":"user","attribute":"'
    b'"subject_id":"","value_id":"","by_arrival":true,"role":"assistant","authority":0.0'
    b'"instruction":0.0"temporary":0.0"routine":0.0"skill":0.0"correction":0.0"directive":0.0'
    b'"excuse":0.0"revises":0.0"quoted":0.0"share":0.0"hypothetical":0.0'
    b',"references":{"event":["events",],"extraction":["candidates",],"classifications":['
    b'"classified",],"matches":["matched",],"proofs":["verified",],"vectors":["candidates",'
    b'"outcome":"rejected","reason":"small_talk","policy_version":"default-2"},{"id":"'
    b'"status":"rejected","reason":"small_talk","event_ids":["act":"smalltalk","confidence":0.0'
    b'"role":"sensor","time":"2026-01-01T00:00:00+00:00","signals":{"outside_temp":"timed":false,'
    b'{"version":2,"origin":["inbox",0,1],"source":["verified",0,1],"owner":"","received_at":"20'
    b'Z","event":{"user_id":"","id":"","session_id":"","speaker":"","text":"","time":"20'
    b':00Z"},"fingerprint":"","extraction":{"extractor":"local-1-","encoder":"sentence-transformers'
    b'/paraphrase-multilingual-MiniLM-L12-v2","clauses":[{"span":[0,1],"scores":{"fact":0.0'
    b',"event":0.9,"smalltalk":0.0,"question":0.0,"request":0.0,"preference":0.0}},{"span":[1'
    b'}}],"candidates":[{"id":"","kind":"episode","text":"","span":[0,1],"clauses":[0],"vector":0},'
    b'{"id":"}]},"classifications":[{"kind":"episode","act":"event","confidence":0.9},{"kind":"'
    b'}],"matches":[{"slot":"","value":""},{"slot":"","value":""}],"proofs":[{},{}],"rulings":['
    b'{"id":"","claim_id":"","memory_id":"","outcome":"accepted","reason":"new","policy_version":'
    b'"default-2"}],"supports":[{"claim_id":"","memory_id":""},{"claim_id":"}],"states":[{"id":"'
    b'","claim_id":"","kind":"episode","status":"active","reason":"new","event_ids":[""],'
    b'"confidence":0.9,"recorded_at":"20Z","valid_from":"20Z"},{"id":"'
)


def pack(json: bytes, words: bytes, vectors: Sequence[bytes]) -> bytes:
    """The vectors must all have one length."""
    deflate = zlib.compressobj(6, zlib.DEFLATED, -_WINDOW, zdict=_PHRASES + words)
    header = _HEADER.pack(FORMAT_VERSION, len(words), len(vectors[0]) if vectors else 0)
    return b"".join([header, words, deflate.compress(json), deflate.flush(), *vectors])


def packed_version(value: bytes) -> int | None:
    """The format version of a packed value, or None for plain JSON."""
    return value[0] if value and _FIRST_PACKED <= value[0] < _TAB else None


def unpack(value: bytes) -> tuple[bytes, list[bytes]]:
    """The JSON and the vectors of a value, packed or plain. Damage raises ValueError."""
    if packed_version(value) is None:
        return value, []
    try:
        _, length, size = _HEADER.unpack_from(value)
        start = _HEADER.size + length
        inflate = zlib.decompressobj(-_WINDOW, zdict=_PHRASES + value[_HEADER.size : start])
        json = inflate.decompress(value[start:])
    except (struct.error, zlib.error) as error:
        raise ValueError(str(error)) from None
    rest = inflate.unused_data
    if not inflate.eof or bool(rest) != bool(size) or (size and len(rest) % size):
        raise ValueError("it is cut short")
    return json, [rest[at : at + size] for at in range(0, len(rest), size or 1)]


def json_of(value: bytes) -> bytes:
    """A value's JSON without its vectors, to search in. A damaged value is returned as it is."""
    try:
        return unpack(value)[0]
    except ValueError:
        return value
