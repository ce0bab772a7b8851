import pytest

from tests.support.outside import Outsider


@pytest.fixture
def outsider(rig):
    return Outsider(rig)
