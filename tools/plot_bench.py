#!/usr/bin/env python3
"""Plots the output of `dwf-bench --json`: each sweep or model FILE.json as FILE.png, or all
results as one roofline."""
import argparse
import json
import sys
from pathlib import Path
from typing import Any, Callable

import matplotlib.pyplot as plt  # type: ignore

Record = dict[str, Any]
PARTS = {"pack": "tab:orange", "bulk": "tab:blue", "wait": "tab:red", "boundary": "tab:cyan"}
SETTINGS = ["op", "lattice", "ls", "precision", "isa", "threads", "processes"]
MARKERS = "osD^v<>PX*"


def describe(record: Record, keys: list[str]) -> str:
    """Values that explain themselves stand alone; the others follow their name."""
    plain = {"op", "lattice", "precision", "isa", "order", "schedule", "source", "ranks"}
    return ", ".join(str(record[key]) if key in plain else f"{key} {record[key]}"
                     for key in keys if key in record)


def varying(results: list[Record], keys: list[str]) -> list[str]:
    return [key for key in keys if len({result.get(key) for result in results}) > 1]


def common_settings(results: list[Record]) -> str:
    return describe(results[0], [key for key in SETTINGS if not varying(results, [key])])


def grouped(results: list[Record], keys: list[str]) -> dict[str, list[Record]]:
    groups: dict[str, list[Record]] = {}
    for result in results:
        groups.setdefault(describe(result, keys), []).append(result)
    return groups


def speed_key(results: list[Record]) -> tuple[str, str]:
    """The best measure of speed that all results have, and its unit."""
    for key, unit in ("gflops", "GF/s"), ("gbs", "GB/s"):
        if all(key in result for result in results):
            return key, unit
    return "seconds", "seconds"


def count_axis(axes: Any, counts: list[int], name: str) -> None:
    axes.set_xscale("log", base=2)
    axes.set_xticks(sorted(set(counts)), [str(count) for count in sorted(set(counts))])
    axes.tick_params(axis="x", which="minor", bottom=False, labelbottom=False)
    axes.set_xlabel(name)
    axes.grid(alpha=0.3)


def draw_bars(axes: Any, results: list[Record], labels: list[str]) -> None:
    key, unit = speed_key(results)
    bars = axes.barh(range(len(results)), [result[key] for result in results], tick_label=labels)
    axes.bar_label(bars, fmt="%.3g" if key == "seconds" else "%.1f", padding=3)
    axes.invert_yaxis()
    axes.margins(x=0.12, y=0.02)
    axes.set_xlabel(unit)


def draw_breakdown(axes: Any, results: list[Record], labels: list[str],
                   in_ms: bool = False) -> None:
    left = [0.0] * len(results)
    for part, colour in PARTS.items():
        widths = [result.get(f"{part}_seconds", 0) * (1e3 if in_ms else 100 / result["seconds"])
                  for result in results]
        axes.barh(range(len(labels)), widths, left=left, color=colour, label=part,
                  tick_label=labels)
        left = [a + b for a, b in zip(left, widths)]
    axes.invert_yaxis()
    axes.set_xlabel("ms" if in_ms else "% of the time")
    axes.legend(ncol=len(PARTS), loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)


def plot_variants(figure: Any, sweep: Record) -> None:
    results = sweep["results"]
    figure.set_size_inches(9, 1.8 + 0.28 * len(results))
    draw_bars(figure.subplots(), results, [describe(result, sweep["axes"]) for result in results])


def plot_distributions(figure: Any, sweep: Record) -> None:
    key, unit = speed_key(sweep["results"])
    others = [axis for axis in sweep["axes"] if axis not in ("schedule", "threads")]
    panels = grouped(sweep["results"], others)
    figure.set_size_inches(2 + 3.5 * len(panels), 4.5)
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, results) in zip(row, panels.items()):
        for marker, (name, line) in zip(MARKERS, grouped(results, ["schedule"]).items()):
            axes.plot([result["threads"] for result in line], [result[key] for result in line],
                      marker=marker, label=name)
        count_axis(axes, [result["threads"] for result in results], "threads")
        axes.set_title(title)
    row[0].set(ylabel=unit, ylim=(0, 1.1 * max(result[key] for result in sweep["results"])))
    row[0].legend()


def plot_scaling(figure: Any, sweep: Record) -> None:
    results = sweep["results"]
    count, source = ("nodes", "predicted") if sweep.get("prediction") else ("processes", "measured")
    key, unit = speed_key(results)
    others = [axis for axis in sweep.get("axes", []) if axis != count]
    figure.set_size_inches(12, max(5, 0.3 * len(results)))
    curves, shares = figure.subplots(1, 2)
    for name, line in grouped(results, others).items():
        counts = [result[count] for result in line]
        drawn, = curves.plot(counts, [result[key] for result in line], "o-", label=name or source)
        if key != "seconds":
            curves.plot(counts, [line[0][key] * n / counts[0] for n in counts], ":",
                        color=drawn.get_color(), label=None if name else "in proportion")
    counts = [result[count] for result in results]
    count_axis(curves, counts, count)
    if max(counts) > 8:
        curves.set(ylabel=unit, yscale="log")
    else:
        curves.set(ylabel=unit, ylim=(0, None))
    curves.legend()
    labels = [f"{result[count]}: {describe(result, ['ranks', *others])}" for result in results]
    draw_breakdown(shares, results, labels)


def plot_ranks(figure: Any, sweep: Record) -> None:
    results = sweep["results"]
    labels = [describe(result, ["processes", *sweep["axes"]]) for result in results]
    figure.set_size_inches(12, 2.5 + 0.3 * len(results))
    speeds, shares = figure.subplots(1, 2)
    draw_bars(speeds, results, labels)
    draw_breakdown(shares, results, [result["ranks"] for result in results])


def plot_model_check(figure: Any, sweep: Record) -> None:
    results = sweep["results"]
    figure.set_size_inches(9, 2.2 + 0.3 * len(results))
    labels = [describe(result, ["ranks", "source"]) for result in results]
    draw_breakdown(figure.subplots(), results, labels, in_ms=True)


def sweep_title(sweep: Record) -> str:
    if sweep.get("prediction"):
        return (f"PREDICTION for the hop: {describe(sweep, SETTINGS)}; "
                f"network of {sweep['network_gbits']:g} Gb/s and {sweep['latency_us']:g} µs")
    names = {"strong": "Strong scaling", "weak": "Weak scaling", "ranks": "Ranks against threads",
             "custom": "Variants"}
    name = names.get(sweep["sweep"], sweep["sweep"].capitalize())
    return f"{name}: {common_settings(sweep['results'])}"


def plot_sweep(figure: Any, sweep: Record) -> None:
    if "results" not in sweep:
        raise ValueError("it holds no sweep; a single result can go into --roofline")
    plots: dict[str, Callable[[Any, Record], None]] = {
        "distributions": plot_distributions, "strong": plot_scaling, "weak": plot_scaling,
        "model": plot_scaling, "ranks": plot_ranks, "model-check": plot_model_check}
    plots.get(sweep["sweep"], plot_variants)(figure, sweep)
    figure.suptitle(sweep_title(sweep))


def plot_roofline(figure: Any, results: list[Record]) -> None:
    """Each instruction set, precision and count of cores has a roof of its own best peaks."""
    results = [result for result in results if "peak_gflops" in result and "peak_gbs" in result]
    if not results:
        raise ValueError("no result has both peaks; run dwf-bench with --peaks")
    figure.set_size_inches(11, 6)
    axes = figure.subplots()
    intensities = [result["gflops"] / result["gbs"] for result in results]
    ridges = [result["peak_gflops"] / result["peak_gbs"] for result in results]
    low, high = min(intensities + ridges) / 2, max(intensities + ridges) * 2
    roof_keys = varying(results, ["isa", "precision", "threads", "processes"])
    point_keys = varying(results, ["op", "lattice", "ls", "order", "prefetch", "schedule"])
    for name, group in grouped(results, roof_keys).items():
        flops = max(result["peak_gflops"] for result in group)
        bandwidth = max(result["peak_gbs"] for result in group)
        roof, = axes.loglog([low, flops / bandwidth, high], [low * bandwidth, flops, flops],
                            label=f"{name or 'peaks'}: {flops:.0f} GF/s, {bandwidth:.0f} GB/s")
        for index, result in enumerate(group):
            axes.plot(result["gflops"] / result["gbs"], result["gflops"],
                      MARKERS[index % len(MARKERS)], color=roof.get_color(),
                      label=describe(result, point_keys) or result["op"])
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(plt.LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(plt.NullFormatter())
    axes.set(xlabel="flops per byte, if each field and link moves once per sweep", ylabel="GF/s",
             xlim=(low, high))
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    figure.suptitle(f"Roofline: {common_settings(results)}")


def save(path: Path, plot: Callable[[Any, Any], None], data: Any) -> None:
    figure = plt.figure(constrained_layout=True)
    plot(figure, data)
    figure.savefig(path, dpi=100)
    plt.close(figure)
    print(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.json")
    parser.add_argument("--roofline", type=Path, metavar="OUT.png",
                        help="needs results made with --peaks")
    arguments = parser.parse_args()
    plt.switch_backend("agg")
    results: list[Record] = []
    try:
        for path in arguments.files:
            record = json.loads(path.read_bytes())
            results += record.get("results", [record])
            if not arguments.roofline:
                save(path.with_suffix(".png"), plot_sweep, record)
        if arguments.roofline:
            path = arguments.roofline
            save(path, plot_roofline, results)
    except (OSError, ValueError) as error:
        sys.exit(f"{path}: {error}")
    except (KeyError, AttributeError, IndexError, TypeError) as error:
        sys.exit(f"{path}: not the output of dwf-bench --json ({error!r})")


if __name__ == "__main__":
    main()
