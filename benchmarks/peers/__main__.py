"""Run memweir, mem0 and the bare encoder on the same data, one after another.

    python -m benchmarks.peers locomo10.json --out results

Each part has a process of its own, so its peak memory is its own. Run nothing else meanwhile.
The first run installs mem0 and PyTorch, some gigabytes, into an environment under --cache.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

from memweir.language.model.download import prepare
from memweir.schemas.settings import DEFAULT_ENCODER, EmbedderSettings

from . import report
from .meter import Figures, Plan

PEER_PACKAGES = ("mem0ai==2.2.1", "sentence-transformers", "ctranslate2")
PARTS = {
    "encoder": "ours",
    "memweir": "ours",
    "memdaily": "ours",
    "mem0": "peer",
    "mem0_int8": "peer",
    "users": "scale",
    "bounded": "scale",
    "memories": "scale",
    "writes": "scale",
}
"""Each part's module."""

_ROOT = Path(__file__).resolve().parents[2]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.peers",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("locomo", type=Path, help="LoCoMo's JSON file, from snap-research/locomo")
    add("--memdaily", type=Path, help="MemDaily as one JSON object of `items` and `distractors`")
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="default: all")
    add("--out", type=Path, default=Path("build/benchmarks"), help="for peers.json and peers.md")
    add("--chart", type=Path, help="the SVG file to write (default: peers.svg under --out)")
    add("--conversations", type=int, default=5, help="how many of LoCoMo's (default: 5)")
    add("--peer-stride", type=int, default=5, help="ask mem0 one question in this many")
    add("--adds", type=int, default=60, help="how many single adds are timed")
    add("--scale", type=float, default=1.0, help="shrink the scale runs, as in 0.1")
    add("--cache", type=Path, default=Path.home() / ".cache" / "memweir-benchmarks")
    args = parser.parse_args()
    for file in filter(None, (args.locomo, args.memdaily)):
        if not file.is_file():
            parser.error(f"there is no file {file}")
    if min(args.conversations, args.peer_stride, args.adds) < 1 or args.scale < 0.05:
        parser.error("counts must be 1 or more, and --scale 0.05 or more")
    return args


def _peer_python(cache: Path) -> Path:
    home = cache.resolve() / "mem0"
    python, stamp = home / "bin" / "python", home / "installed.txt"
    wanted = "\n".join(PEER_PACKAGES)
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != wanted:
        print(f"Installing mem0 into {home}", file=sys.stderr)
        venv.create(home, with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEER_PACKAGES], check=True)
        stamp.write_text(wanted, encoding="utf-8")
    return python


def _run(python: Path | str, part: str, plan: Plan) -> Figures | None:
    """None if the part failed. It has said why."""
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        target, module = Path(folder) / "figures.json", f"{__package__}.{PARTS[part]}"
        command = [python, "-m", module, part, json.dumps(plan._asdict()), target]
        if subprocess.run(command, cwd=_ROOT, stdout=sys.stderr).returncode:
            return None
        print(f"{part}: {time.monotonic() - began:.0f} s", file=sys.stderr)
        return json.loads(target.read_text(encoding="utf-8"))


def main() -> None:
    args = _arguments()
    plan = Plan(
        locomo=str(args.locomo.resolve()),
        memdaily=args.memdaily and str(args.memdaily.resolve()),
        conversations=args.conversations,
        peer_stride=args.peer_stride,
        encoder=DEFAULT_ENCODER,
        encoder_folder=str(prepare(EmbedderSettings(), DEFAULT_ENCODER).model),
        adds=args.adds,
        scale=args.scale,
    )
    machine = {"system": platform.system(), "cpu": platform.machine(), "cores": os.cpu_count()}
    sizes = {"conversations": plan.conversations, "scale": plan.scale}
    results: Figures = {"run": machine | sizes | {"python": platform.python_version()}}
    chart: Path = args.chart or args.out / "peers.svg"
    for folder in (args.out, chart.parent):
        folder.mkdir(parents=True, exist_ok=True)
    failed: list[str] = []
    for part in args.parts:
        if part == "memdaily" and not plan.memdaily:
            print("memdaily: left out, because --memdaily names no file", file=sys.stderr)
            continue
        python = _peer_python(args.cache) if PARTS[part] == "peer" else sys.executable
        if (figures := _run(python, part, plan)) is None:
            failed.append(part)
            continue
        results[part] = figures
        (args.out / "peers.json").write_text(json.dumps(results, indent=1), encoding="utf-8")
        (args.out / "peers.md").write_text(report.tables(results), encoding="utf-8")
        chart.write_text(report.chart(results), encoding="utf-8")
    print(report.tables(results), end="")
    if failed:
        raise SystemExit(f"These parts failed, and their rows are missing: {', '.join(failed)}")


if __name__ == "__main__":
    main()
