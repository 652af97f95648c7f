"""Prints the spectral solver's speed and memory, as docs/fluidsim/spectral.md defines them."""

import argparse
from pathlib import Path

from lattice import HERE, run_json


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[128, 256, 384, 512], metavar="CELLS")
    parser.add_argument("--programs", type=Path, default=HERE.parent / "build/default/bin")
    parser.add_argument("--device", choices=["gpu", "cpu"], default="gpu")
    options = parser.parse_args()
    for size in options.sizes:
        fft_seconds = run_json(options.programs / "nine_transforms", options.device, str(size))
        found = run_json(
            options.programs / "fluidsim",
            *("bench", HERE / "eddies.yaml", "--json", "--seconds=0.5"),
            *(f"--device={options.device}", f"--set=domain.cells={[size] * 3}"),
        )
        stage_seconds = found["us_per_step"] / found["stages_per_step"] / 1e6
        print(
            f"{size:5}^3 {1e3 * stage_seconds:8.3f} ms a stage,",
            f"{stage_seconds / fft_seconds:5.2f} of nine transforms'",
            f"{1e3 * fft_seconds:8.3f} ms; {found['bytes_per_cell']:5.1f} bytes a cell",
            flush=True,
        )


if __name__ == "__main__":
    main()
