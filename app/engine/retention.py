"""Handlers of the calls that set a tenant's retention, and expire what it lets go."""

from ...replay.expiry import retentions
from ...schemas.command import Command
from ...schemas.retention import Expired, Retention
from .. import calls
from .engine import Engine


def retention(engine: Engine, call: calls.GetRetention) -> Retention:
    return retentions(engine.journal).get(call.tenant_id, Retention())


def set_retention(engine: Engine, call: calls.SetRetention) -> Expired:
    days = Retention(readings_days=call.readings_days, small_talk_days=call.small_talk_days)
    engine.submit(Command(command="retention", tenant_id=call.tenant_id, retention=days))
    return engine.expirer.expire(call.tenant_id)


def expire(engine: Engine, call: calls.Expire) -> Expired:
    return engine.expirer.expire(call.tenant_id)
