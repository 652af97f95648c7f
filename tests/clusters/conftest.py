import subprocess

import pytest

from flows import Fluidsim
from program import Mdsim


@pytest.fixture
def mdsim(tmp_path):
    return Mdsim(tmp_path)


@pytest.fixture
def fluidsim(tmp_path):
    return Fluidsim(tmp_path)


@pytest.fixture(params=["cpu", "gpu"])
def device(request, mdsim):
    if request.param == "gpu" and not mdsim.has_gpu():
        pytest.skip("no GPU")
    return request.param


@pytest.fixture
def small_disk(tmp_path):
    """Resizes a file system at disk/."""
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "none", disk], capture_output=True).returncode != 0:
        pytest.skip("no right to mount")
    yield lambda size: subprocess.run(["mount", "-o", f"remount,size={size}", disk], check=True)
    subprocess.run(["umount", disk], check=True)
