#!/usr/bin/env python3
"""Runs `dwf solvers`, and plots the residuals of all methods by iteration and by time."""
import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt  # type: ignore

from plot_results import Record, history_points

BUILT = Path(__file__).resolve().parent.parent / "build" / "bin" / "dwf"


def draw(record: Record) -> Any:
    figure, panels = plt.subplots(1, 2, figsize=(11, 4.5), sharey=True, layout="constrained")
    for solve in record["solvers"]:
        iterations, residuals = history_points(solve["convergence"])
        pace = solve["seconds"] / max(solve["iterations"], 1)
        failed = solve["status"] != "ok"
        style = {"label": solve["solver"] + (f" ({solve['status']})" if failed else ""),
                 "linestyle": ":" if failed else "-", "linewidth": 1.2}
        panels[0].plot(iterations, residuals, **style)
        panels[1].plot([pace * iteration for iteration in iterations], residuals, **style)
    panels[0].set(yscale="log", xlabel="iteration", ylabel="|r| / |b|")
    panels[1].set(xlabel="seconds, at the solve's mean pace")
    panels[0].legend(fontsize="small")
    for axes in panels:
        axes.grid(alpha=0.3)
    figure.suptitle(", ".join(f"{name} {value}" for name, value in record["parameters"].items()))
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, usage="%(prog)s [options] FILE [options of dwf solvers]",
        epilog="example: %(prog)s lat.nersc --kappa 0.15 --mu 0.01", allow_abbrev=False)
    parser.add_argument("--dwf", default=str(BUILT) if BUILT.exists() else "dwf",
                        help="the program (default: %(default)s)")
    parser.add_argument("-o", "--output", type=Path, default=Path("solvers.png"),
                        help="default: %(default)s")
    parser.add_argument("--overwrite", action="store_true", help="replace the output if it exists")
    options, passed = parser.parse_known_args()
    output = options.output
    if output.exists() and not options.overwrite:
        sys.exit(f"{output} exists already (--overwrite replaces it)")
    try:
        run = subprocess.run([options.dwf, "solvers", "--json", *passed], stdout=subprocess.PIPE)
        if run.returncode:
            sys.exit(run.returncode)
        draw(json.loads(run.stdout)).savefig(output, dpi=120, format=output.suffix[1:] or "png")
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    print(f"wrote {output}")


if __name__ == "__main__":
    main()
