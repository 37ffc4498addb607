#!/usr/bin/env python3
"""Plots correlators and convergence from what `dwf pion` or `dwf propagator` print with --json."""
import argparse
import json
import math
import sys
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt  # type: ignore

Record = dict[str, Any]
PROGRAMS = ("dwf pion", "dwf propagator")


def numbers(values: list[Any]) -> list[float]:
    """JSON has null where a number does not exist."""
    return [math.nan if value is None else float(value) for value in values]


def draw_series(axes: Any, record: Record, name: str, colour: str, label: str, marker: str) -> None:
    if record.get(name):
        errors = record.get(name + "_error")
        axes.errorbar(range(len(record[name])), numbers(record[name]), errors and numbers(errors),
                      fmt=marker, color=colour, label=label, capsize=2, markersize=4)


def draw_correlators(axes: Any, record: Record, colour: str, name: str) -> None:
    draw_series(axes, record, "pion", colour, f"pion, {name}", "o")
    draw_series(axes, record, "j5q", colour, f"j5q, {name}", "s")
    axes.set(yscale="log", xlabel="t", title="correlators")


def draw_effective_mass(axes: Any, record: Record, colour: str, name: str) -> None:
    draw_series(axes, record, "effective_mass", colour, name, "o")
    axes.set(xlabel="t", title="cosh effective mass")


def draw_residual_mass(axes: Any, record: Record, colour: str, name: str) -> None:
    if record.get("residual_mass") is not None:
        ratios = [j5q / pion if pion else math.nan
                  for j5q, pion in zip(record["j5q"], record["pion"])]
        mass, error = record["residual_mass"], record["residual_mass_error"] or 0
        axes.plot(ratios, "o", color=colour, markersize=4, label=name)
        axes.plot(record["window"], [mass, mass], color=colour)
        axes.fill_between(record["window"], mass - error, mass + error, color=colour, alpha=0.25)
    axes.set(xlabel="t", title="j5q / pion, and the residual mass")


def history_points(history: Record) -> tuple[list[int], list[float]]:
    residuals = numbers(history["residuals"])
    return [step * history["stride"] for step in range(len(residuals))], residuals


def draw_convergence(axes: Any, record: Record, colour: str, name: str) -> None:
    for index, result in enumerate(record.get("files", [record])):
        axes.plot(*history_points(result["convergence"]), color=colour, linewidth=1,
                  label=None if index else name)
    axes.set(yscale="log", xlabel="iteration", title="residual of each file's slowest solve")


def load(path: Path) -> Record:
    record = json.loads(path.read_bytes())
    if not isinstance(record, dict) or record.get("program") not in PROGRAMS:
        raise ValueError("not what dwf pion --json or dwf propagator --json prints")
    return record


def draw(records: dict[str, Record]) -> Any:
    panels = [draw_correlators, draw_convergence]
    if any("effective_mass" in record for record in records.values()):
        panels += [draw_effective_mass, draw_residual_mass]
    figure = plt.figure(figsize=(11, 2 * len(panels)), layout="constrained")
    for place, panel in enumerate(panels, start=1):
        axes = figure.add_subplot(len(panels) // 2, 2, place)
        for index, (name, record) in enumerate(records.items()):
            panel(axes, record, f"C{index}", name.replace("$", r"\$"))
        axes.xaxis.get_major_locator().set_params(integer=True)
        axes.grid(alpha=0.3)
        if axes.get_legend_handles_labels()[0]:
            axes.legend(fontsize="small")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="example: %(prog)s light.json heavy.json -o pions.pdf")
    parser.add_argument("results", nargs="+", type=Path, metavar="FILE.json",
                        help="several share one figure")
    parser.add_argument("-o", "--output", type=Path, help="default: the first FILE.png")
    parser.add_argument("--overwrite", action="store_true", help="replace the output if it exists")
    options = parser.parse_args()
    output = options.output or options.results[0].with_suffix(".png")
    if output.exists() and not options.overwrite:
        sys.exit(f"{output} exists already (--overwrite replaces it)")

    records = {}
    try:
        for path in options.results:
            records[str(path)] = load(path)
        path = output
        draw(records).savefig(output, dpi=120, format=output.suffix[1:] or "png")
    except (OSError, ValueError) as error:
        sys.exit(f"{path}: {error}")
    print(f"wrote {output}")


if __name__ == "__main__":
    main()
