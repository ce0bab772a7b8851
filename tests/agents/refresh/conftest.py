import pytest

from tests.support import refreshing


@pytest.fixture
def shops(tmp_path):
    return refreshing.shops(tmp_path)


@pytest.fixture
def memo(rig, shops):
    refreshing.write_memo(rig, shops)
