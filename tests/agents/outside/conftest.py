import pytest

from teamroom.agents.outside import session, turn
from tests.support.outside import Outsider


@pytest.fixture
def outsider(rig, monkeypatch):
    monkeypatch.setattr(session, "PARTING", 60)  # on a busy machine, it may be slow to wind up
    monkeypatch.setattr(turn, "WINDING_UP", 60)
    return Outsider(rig)
