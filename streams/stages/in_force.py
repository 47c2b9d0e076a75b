"""The gate policy that governs one user: their tenant's own, or else the general one."""

from typing import NamedTuple

from ...schemas.policy import GatePolicy
from ...schemas.record import Record
from ...schemas.tenant import Probe


class Gate(NamedTuple):
    policy: GatePolicy
    probes: dict[str, Probe]


_DEFAULT = Gate(GatePolicy(), {})


class InForce:
    """An owner's hash does not name its tenant, so all policies are kept until an event does."""

    def __init__(self) -> None:
        self._gates: dict[str | None, Gate] = {}
        self._tenant: str | None = None

    def fold(self, record: Record) -> None:
        if record.command and (policy := record.command.policy):
            if self._tenant is None or policy.tenant in (None, self._tenant):
                self._gates[policy.tenant] = Gate(policy, record.command.probes or {})
        elif record.event and self._tenant is None:
            self._tenant = record.event.tenant_id
            self._gates = {k: v for k, v in self._gates.items() if k in (None, self._tenant)}

    def gate(self, record: Record | None = None) -> Gate:
        tenant = record.event.tenant_id if record and record.event else self._tenant
        return self._gates.get(tenant) or self._gates.get(None) or _DEFAULT
