"""Checks the biases on alanine dipeptide in vacuum.

With --reference, OPES is compared with PLUMED's own results in that folder. Without, the free
energy between the molecule's basins must agree between the methods that Roil has for it.
"""

import sys
from functools import partial
from pathlib import Path

from biases import basins, opes_reference
from checks import run_checks
from runs import make_parser


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--reference", type=Path, help="holds alanine.xtc and NAME.colvar.txt")
    parser.add_argument("--nanoseconds", type=float, default=5, help="of each run")
    options = parser.parse_args()
    if not options.reference:
        return run_checks({"basins": partial(basins.compare, options)})
    cases = {name: partial(opes_reference.compare, options, name) for name in opes_reference.CASES}
    return run_checks(cases, options.jobs)


if __name__ == "__main__":
    sys.exit(main())
