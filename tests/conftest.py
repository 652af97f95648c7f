import pytest

from flows import Fluidsim
from program import Mdsim


@pytest.fixture
def mdsim(tmp_path):
    return Mdsim(tmp_path)


@pytest.fixture
def fluidsim(tmp_path):
    return Fluidsim(tmp_path)


@pytest.fixture(params=["mdsim", "fluidsim"])
def program(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["cpu", "gpu"])
def device(request, mdsim):
    if request.param == "gpu" and not mdsim.has_gpu():
        pytest.skip("no GPU")
    return request.param
