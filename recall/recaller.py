"""Answer a recall request with a card."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from ..language.model.encoder import Encoder, load_encoder
from ..projections import search
from ..schemas.event import Event
from ..schemas.ids import owner_of
from ..schemas.memory import Card, Memory
from ..schemas.settings import Settings
from . import plans, standing, tokens
from .cache import Views
from .card import Count
from .compose import Material, Talk, compose
from .eligibility import Clock
from .excerpt import Excerpts
from .measurements import readings_asked
from .question import Question, in_context, parts_of, phrases_for, read_question
from .ranking import Ranking, merged
from .readings import Readings
from .reordering import reordered
from .replaced import replacements
from .request import RecallRequest
from .session import Live
from .source import Source
from .view import Session, View
from .wording import Setting

_TOKENS_A_LINE = 6
"""Few lines cost less, so the budget bounds how many memories are worth ranking."""
_CONTEXT_MESSAGES = 2
_TOPIC_MESSAGES = 10
_A_WHILE = timedelta(minutes=1)


class _User(NamedTuple):
    """What a card is made from. For a loaded user, it is all one view."""

    session: View
    idle: timedelta
    readings: Readings
    speakers: Collection[str]
    searched: Callable[[list[Question], int], View] | None
    """Gives a view that has the answers to these questions. None if the user has no claims."""


class Recaller:
    """Safe across threads."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self._source, self._settings = source, settings
        self._views = Views(source, settings.limits.cached_memories)

    def recall(self, request: RecallRequest, count_tokens: Count | None = None) -> Card:
        request = request.model_copy(update={"known_at": self._zoned(request.known_at)})
        now = self._zoned(request.now) or datetime.now(self._settings.zone)
        clock = Clock(now, self._zoned(request.as_of), self._settings.recall.episode_half_life_days)
        if now < datetime.now(self._settings.zone) - _A_WHILE:
            clock = clock._replace(horizon=now.timestamp())
        owner = owner_of(request.tenant_id, request.user_id)
        while True:
            shared, theirs = self._views.shared(request.tenant_id, request.known_at)
            with self._views.own(owner, request.known_at) as (view, name):
                user = self._loaded(view) if view else self._stored(owner, name, request, clock)
                # The names differ only if the stores were re-embedded between the two reads.
                if name == theirs or not (shared.entries and user.searched):
                    encoder = load_encoder(
                        self._settings.embedder, name if user.searched else theirs
                    )
                    count = count_tokens or tokens.count_tokens
                    return self._card(request, user, shared, encoder, clock, count)
            self._views.dropped(None)

    def session_events(self, owner: str, session_id: str | None) -> list[Event]:
        """Every event of a session but its bare readings, in order, blocked words too."""
        with self._views.own(owner, None) as (view, _):
            if view:
                return [turn.event for turn in view.sessions.get(session_id, Session()).turns]
        return self._source.in_tables(owner, lambda s: search.session_events(s, owner, session_id))

    def replaced_by(self, held: Sequence[Memory]) -> dict[str, list[str]]:
        """For each of a tenant's held shared memories, the active ones that it would replace."""
        view, _ = self._views.shared(held[0].tenant_id, None)
        found: dict[str, list[str]] = {}
        for old, new in replacements([*view.active(), *held]):
            if (old.status, new.status) == ("active", "pending"):
                found.setdefault(new.id, []).append(old.id)
        return found

    @property
    def _idle(self) -> timedelta:
        return timedelta(minutes=self._settings.recall.session_idle_minutes)

    def _loaded(self, view: View) -> _User:
        searched = (lambda *_: view) if view.entries else None
        return _User(view, self._idle, view.readings, view.speakers, searched)

    def _stored(self, owner: str, encoder: str, request: RecallRequest, clock: Clock) -> _User:
        excerpts = Excerpts(self._source, owner, encoder, request, clock)
        # The session's view holds only live turns, and the gap in its middle is no pause.
        session = excerpts.session(self._idle)
        return _User(
            session, timedelta.max, excerpts.readings, excerpts.speakers, excerpts.searched
        )

    def _card(
        self,
        request: RecallRequest,
        user: _User,
        shared: View,
        encoder: Encoder,
        clock: Clock,
        count: Count,
    ) -> Card:
        words = phrases_for(request.query)
        live = Live(user.session, request.session_id, clock, user.idle, request.scope)
        messages = live.messages(max(request.recent, _TOPIC_MESSAGES))
        said = [message.text for message in messages[-_TOPIC_MESSAGES:]]
        found = _search(request, user, shared, encoder, clock, said[-_CONTEXT_MESSAGES:])
        latest = user.readings.latest(request.scope)
        material = found._replace(
            standing=live.instructions() + found.standing,
            readings=readings_asked(request.query, latest, clock.moment, words),
        )
        overridden = filter(None, map(user.session.by_claim.get, found.overridden))
        outranked = {entry.turn.event.id for entry in overridden}
        talk = Talk(
            messages=messages[max(0, len(messages) - request.recent) :],
            said=[one.text for one in messages[-_TOPIC_MESSAGES:] if one.event_id not in outranked],
            summaries=lambda shown: live.summaries(shown, words, found.overridden),
        )
        readings = user.readings.fresh(clock.moment, request.scope)
        if request.context is not None:
            readings = {name: value for name, value in request.context.items() if value is not None}
        setting = Setting(
            user_id=request.user_id,
            query=request.query,
            words=words,
            clock=clock,
            readings=readings,
            hemisphere=self._settings.recall.hemisphere,
            scope=request.scope,
            overridden=found.overridden,
        )
        return compose(material, talk, setting, request.budget, count)

    def _zoned(self, time: datetime | None) -> datetime | None:
        return time.replace(tzinfo=self._settings.zone) if time and time.tzinfo is None else time


def _search(
    request: RecallRequest,
    user: _User,
    shared: View,
    encoder: Encoder,
    clock: Clock,
    said: list[str],
) -> Material:
    """All that the lasting memories give a card. With none, no model is loaded."""
    if not (user.searched or shared.entries):
        return Material([], [], [], {})
    most, scope = request.budget // _TOKENS_A_LINE, request.scope
    whole = in_context(read_question(request.query, encoder, user.speakers, clock.now), said)
    parts = [
        read_question(text, encoder, user.speakers, clock.now) for text in parts_of(request.query)
    ]
    parts = [part._replace(speakers=part.speakers or whole.speakers) for part in parts]
    own = user.searched and user.searched([whole, *parts], most)
    if not (views := [view for view in (own, shared) if view and view.entries]):
        return Material([], [], [], {})
    rankings = [Ranking(view, whole, clock, scope) for view in views]
    finds = (reordered(one.found(most), whole, one.eligible.holds) for one in rankings)
    lists = [[found for each in finds for found in each]]
    for part in parts:
        lists.append(
            [one for view in views for one in Ranking(view, part, clock, scope).found(most)]
        )
    return Material(
        relevant=merged(lists),
        standing=[
            *(found for one in rankings for found in standing.instructions(one, whole)),
            *plans.due(rankings[0], whole, clock),
        ],
        tastes=[found for one in rankings for found in standing.tastes(one, whole, encoder)],
        asked={term: word.weight for term, word in rankings[0].words.items()},
        overridden={
            one.view.entries[row].claim.id for one in rankings for row in one.eligible.overridden
        },
    )
