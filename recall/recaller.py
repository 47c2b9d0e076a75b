"""Answer a recall request with a card."""

from datetime import datetime, timedelta

from ..language.model.encoder import Encoder, load_encoder
from ..schemas.event import Event
from ..schemas.ids import owner_of
from ..schemas.memory import Card
from ..schemas.settings import Settings
from . import standing, tokens
from .cache import Key, Source, Views
from .card import Count
from .compose import Material, Talk, compose
from .eligibility import Clock
from .question import in_context, parts_of, phrases_for, read_question
from .ranking import Ranking, merged
from .reordering import reordered
from .request import RecallRequest
from .session import Live
from .view import Session, View
from .wording import Setting

_TOKENS_A_LINE = 6
"""Few lines cost less, so the budget bounds how many memories are worth ranking."""
_CONTEXT_MESSAGES = 2
_TOPIC_MESSAGES = 10


class Recaller:
    """Safe across threads."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self._settings = settings
        self._views = Views(source, settings.limits.cached_memories)

    def recall(self, request: RecallRequest, count_tokens: Count | None = None) -> Card:
        known_at = self._zoned(request.known_at)
        own = Key(False, owner_of(request.tenant_id, request.user_id))
        while True:
            # A shared view is never changed, only replaced, so it can be read with no lock.
            with self._views.reading(Key(True, request.tenant_id), known_at) as (shared, theirs):
                pass
            with self._views.reading(own, known_at) as (view, name):
                # The names differ only if the stores were re-embedded between the two reads.
                if name == theirs or not (shared.entries and view.entries):
                    encoder = load_encoder(
                        self._settings.embedder, name if view.entries else theirs
                    )
                    count = count_tokens or tokens.count_tokens
                    return self._card(request, view, shared, encoder, count)
            self._views.dropped(None)

    def session_events(self, owner: str, session_id: str | None) -> list[Event]:
        """Every event of a session but its bare readings, in order, blocked words too."""
        with self._views.reading(Key(False, owner)) as (view, _):
            return [turn.event for turn in view.sessions.get(session_id, Session()).turns]

    def _card(
        self, request: RecallRequest, view: View, shared: View, encoder: Encoder, count: Count
    ) -> Card:
        settings, words = self._settings.recall, phrases_for(request.query)
        now = self._zoned(request.now) or datetime.now(self._settings.zone)
        clock = Clock(now, self._zoned(request.as_of), settings.episode_half_life_days)
        idle = timedelta(minutes=settings.session_idle_minutes)
        live = Live(view, request.session_id, clock, idle)
        messages = live.messages(max(request.recent, _TOPIC_MESSAGES))
        said = [message.text for message in messages[-_TOPIC_MESSAGES:]]
        found = _search(request, view, shared, encoder, clock, said[-_CONTEXT_MESSAGES:])
        material = found._replace(standing=live.instructions() + found.standing)
        talk = Talk(
            messages=messages[max(0, len(messages) - request.recent) :],
            said=said,
            summaries=lambda shown: live.summaries(shown, words),
        )
        readings = view.readings(clock.moment)
        if request.context is not None:
            readings = {name: value for name, value in request.context.items() if value is not None}
        setting = Setting(
            request.user_id, request.query, words, clock, readings, settings.hemisphere
        )
        return compose(material, talk, setting, request.budget, count)

    def _zoned(self, time: datetime | None) -> datetime | None:
        return time.replace(tzinfo=self._settings.zone) if time and time.tzinfo is None else time


def _search(
    request: RecallRequest, own: View, shared: View, encoder: Encoder, clock: Clock, said: list[str]
) -> Material:
    """All that the lasting memories give a card. With none, no model is loaded."""
    views = [view for view in (own, shared) if view.entries]
    if not views:
        return Material([], [], [], {})
    most = request.budget // _TOKENS_A_LINE
    whole = in_context(read_question(request.query, encoder, own.speakers, clock.now), said)
    rankings = [Ranking(view, whole, clock) for view in views]
    lists = [
        [
            found
            for ranking in rankings
            for found in reordered(ranking.found(most), whole, ranking.eligible.holds)
        ]
    ]
    for text in parts_of(request.query):
        part = read_question(text, encoder, own.speakers, clock.now)
        part = part._replace(speakers=part.speakers or whole.speakers)
        lists.append([found for view in views for found in Ranking(view, part, clock).found(most)])
    return Material(
        relevant=merged(lists),
        standing=[found for one in rankings for found in standing.instructions(one, whole)],
        tastes=[found for one in rankings for found in standing.tastes(one, whole, encoder)],
        asked={term: word.weight for term, word in rankings[0].words.items()},
    )
