"""Runs a job that outlasts its time limit twice, on a temporary one-node Slurm cluster.

It needs slurmctld, slurmd and munged, as in Debian's packages.
"""

import argparse
import json
import os
import pwd
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from checks import Check, NotRun, run_checks
from runs import INPUTS, find_program

SEARCH_PATH = f"{os.environ['PATH']}:/usr/sbin"
FINAL_STATES = ("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT")


def is_installed() -> bool:
    return all(shutil.which(name, path=SEARCH_PATH) for name in ("slurmctld", "slurmd", "munged"))


def wait_for(condition: Callable[[], object], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"nothing happened in {seconds} s")
        time.sleep(0.2)


@dataclass
class Slurm:
    environment: dict[str, str]

    def call(self, *command: str | Path, cwd: Path | None = None) -> str:
        done = subprocess.run(command, env=self.environment, cwd=cwd, stdout=subprocess.PIPE)
        return done.stdout.decode().strip()

    def field(self, job: str, name: str) -> str:
        return self.call("squeue", "--noheader", "--states=all", f"--jobs={job}", f"-O{name}:200")

    def wait_for_end(self, job: str, seconds: float = 120) -> str:
        wait_for(lambda: self.field(job, "State") in FINAL_STATES, seconds)
        return self.field(job, "State")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def configuration(folder: Path) -> str:
    """The slurm.conf. A requeued job waits for its credential to expire, so that is made short."""
    user, host = pwd.getpwuid(os.getuid()).pw_name, socket.gethostname().split(".")[0]
    return f"""\
ClusterName=roil
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={free_port()}
SlurmdPort={free_port()}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SelectType=select/cons_tres
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 Gres=gpu:a100:2
PartitionName=all Nodes=ALL Default=YES
"""


@contextmanager
def one_node() -> Iterator[Slurm]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "slurm.conf").write_text(configuration(folder))
        # Two harmless devices stand for GPUs, which Slurm only counts and hands out.
        (folder / "card0").symlink_to("/dev/null")
        (folder / "card1").symlink_to("/dev/zero")
        (folder / "gres.conf").write_text(f"Name=gpu Type=a100 File={folder}/card[0-1]\n")
        (folder / "munge.key").write_bytes(os.urandom(128))
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("SLURM")}
        slurm = Slurm({**inherited, "PATH": SEARCH_PATH, "SLURM_CONF": str(folder / "slurm.conf")})
        log = stack.enter_context((folder / "daemons.log").open("w"))

        def start(*command: str) -> None:
            daemon = subprocess.Popen(command, env=slurm.environment, stdout=log, stderr=log)
            stack.callback(daemon.wait)
            stack.callback(daemon.terminate)

        files = (f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed"))
        start("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        wait_for((folder / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_for(lambda: slurm.call("sinfo", "--noheader", "--format=%T") == "idle", 30)
        stack.callback(wait_for, lambda: not slurm.call("squeue", "--noheader"))
        stack.callback(slurm.call, "scancel", "--partition=all")
        yield slurm


def check_requeueing(mdsim: str) -> list[Check]:
    """The job has a time limit of one minute, and about two and a half minutes of work."""
    if not is_installed():
        return [NotRun("requeueing", "needs slurmctld, slurmd and munged")]
    with one_node() as slurm, tempfile.TemporaryDirectory() as out:
        common = [str(INPUTS / "melt/melt.yaml"), "--device=cpu", "--threads=1"]
        common += ["--json", "--quiet", f"--out={out}", "--set=output={}"]
        us_per_step = json.loads(slurm.call(mdsim, "bench", *common))["us_per_step"]
        steps = round(150e6 / us_per_step)
        reply = slurm.call(mdsim, "submit", *common, "--time=1m", f"--set=stages.0.steps={steps}")
        job = json.loads(reply)["job"]
        state = slurm.wait_for_end(job, 1200)
        summary = json.loads((Path(out) / "summary.json").read_text())
        return [
            Check("completed", state == "COMPLETED" and summary["status"] == "finished", 1, 0),
            Check("steps", summary["step"], steps, 0),
            Check("requeued, two to four times", int(slurm.field(job, "RestartCnt")), 3, 1),
        ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mdsim", default=find_program("mdsim"))
    options = parser.parse_args()
    return run_checks({"requeueing": lambda: check_requeueing(options.mdsim)})


if __name__ == "__main__":
    sys.exit(main())
