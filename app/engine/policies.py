"""Make a gate policy ready for the log."""

from ...language.model.encoder import load_encoder
from ...language.secrets.names import is_credential
from ...language.tenants import probes, vocabulary
from ...schemas.errors import InvalidInputError
from ...schemas.policy import GatePolicy
from ...schemas.settings import Settings
from ...streams.stages.in_force import Gate


def prepared(policy: GatePolicy, settings: Settings) -> Gate:
    """Example sentences are encoded here, and their probes are logged: no replay needs a model."""
    if is_credential(policy.tenant or ""):
        raise InvalidInputError("tenant is a credential, which would be stored.")
    vocabulary.check(policy.attributes)
    return Gate(policy, probes.fitted(policy.categories, load_encoder(settings.embedder).embed))
