"""Answer a recall request with a card."""

from datetime import datetime, timedelta

from ..language.encoder import load_encoder
from ..schemas.event import Event
from ..schemas.ids import owner_of
from ..schemas.memory import Card
from ..schemas.settings import Settings
from . import session, tokens
from .cache import Key, Source, Views
from .card import Count
from .compose import Material, compose
from .eligibility import Clock
from .question import parts_of, phrases_for, read_question
from .ranking import Ranking, merged
from .request import RecallRequest
from .standing import instructions, tastes
from .view import View
from .wording import Setting

_TOKENS_A_LINE = 4
"""No line costs less, so the budget bounds how many memories are worth ranking."""


class Recaller:
    """Safe across threads."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self._settings = settings
        self._views = Views(source, settings.limits.cached_memories)

    def recall(self, request: RecallRequest, count_tokens: Count | None = None) -> Card:
        known_at = self._zoned(request.known_at)
        own = Key(False, owner_of(request.tenant_id, request.user_id))
        # A shared view is never changed, only replaced, so it can be read after its lock is gone.
        with self._views.reading(Key(True, request.tenant_id), known_at) as (shared, _):
            pass
        with self._views.reading(own, known_at) as (view, encoder):
            return self._card(request, view, shared, encoder, count_tokens or tokens.count_tokens)

    def session_events(self, owner: str, session_id: str | None) -> list[Event]:
        """Every event of a session but its bare readings, in order, blocked words too."""
        with self._views.reading(Key(False, owner)) as (view, _):
            return [turn.event for turn in view.sessions.get(session_id, ())]

    def _card(
        self, request: RecallRequest, view: View, shared: View, encoder_name: str, count: Count
    ) -> Card:
        settings, words = self._settings.recall, phrases_for(request.query)
        now = self._zoned(request.now) or datetime.now(self._settings.zone)
        clock = Clock(now, self._zoned(request.as_of), settings.episode_half_life_days)
        idle = timedelta(minutes=settings.session_idle_minutes)
        turns = session.live_turns(view, request.session_id, clock, idle)
        material = Material(
            relevant=[],
            tastes=[],
            standing=session.instructions(view, turns, clock),
            messages=session.messages(turns, request.recent),
            summary=session.summary(turns, words),
            asked=(asked := dict[str, float]()),
        )
        if views := [one for one in (view, shared) if one.entries]:
            encoder = load_encoder(self._settings.embedder, encoder_name)
            whole, *parts = (
                read_question(text, encoder, view.speakers, now)
                for text in (request.query, *parts_of(request.query))
            )
            most = request.budget // _TOKENS_A_LINE
            rankings = [Ranking(one, whole, clock) for one in views]
            lists = [[found for ranking in rankings for found in ranking.found(most)]]
            for part in parts:
                part = part._replace(speakers=part.speakers or whole.speakers)
                lists.append([f for one in views for f in Ranking(one, part, clock).found(most)])
            material.relevant.extend(merged(lists))
            for ranking in rankings:
                material.standing.extend(instructions(ranking, whole))
                material.tastes.extend(tastes(ranking, whole, encoder))
                for term, word in ranking.words.items():
                    asked.setdefault(term, word.weight)
        readings = view.readings(clock.moment)
        if request.context is not None:
            readings = {name: value for name, value in request.context.items() if value is not None}
        setting = Setting(request.query, words, clock, readings, settings.hemisphere)
        return compose(material, setting, request.budget, count)

    def _zoned(self, time: datetime | None) -> datetime | None:
        return time.replace(tzinfo=self._settings.zone) if time and time.tzinfo is None else time
