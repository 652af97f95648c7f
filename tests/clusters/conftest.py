import subprocess

import pytest


@pytest.fixture
def small_disk(tmp_path):
    """Resizes a file system at disk/."""
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "none", disk], capture_output=True).returncode != 0:
        pytest.skip("no right to mount")
    yield lambda size: subprocess.run(["mount", "-o", f"remount,size={size}", disk], check=True)
    subprocess.run(["umount", disk], check=True)
