"""The one place that tells a capable model from a small one."""

from teamroom.agents.graphs.strategies.base import Strategy
from teamroom.agents.graphs.strategies.small import Small
from teamroom.agents.models.client import Model

_CAPABLE, _SMALL = Strategy(), Small()


def of(model: Model) -> Strategy:
    return _CAPABLE if model.profile.tool_mode == "native" else _SMALL
