"""Compares fluidsim with exact results and published values, from the cases in fluid/."""

import argparse
import sys
from functools import partial

import fluid
from checks import run_checks
from fluid.launch import Fluidsim
from runs import find_program, require_known


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a TOPIC or TOPIC/CASE to run")
    parser.add_argument("--fluidsim", default=find_program("fluidsim"))
    parser.add_argument("--device", default="auto")
    parser.add_argument("--jobs", type=int, default=1, help="runs at once")
    parser.add_argument("--threads", type=int, default=1, help="threads of each run")
    parser.add_argument("--coarse", action="store_true", help="the small cases of the test suite")
    options = parser.parse_args()

    known = fluid.cases(options.coarse)
    require_known(parser, options.names, [*fluid.TOPICS, *known])
    fluidsim = Fluidsim(options.fluidsim, options.device, options.threads)
    chosen = {
        key: partial(case, fluidsim)
        for name in options.names or known
        for key, case in known.items()
        if name in (key, key.split("/")[0])
    }
    return run_checks(chosen, options.jobs)


if __name__ == "__main__":
    sys.exit(main())
