"""Coverage-guided fuzzing of the parsers. It is not part of the test suite.

    pip install atheris
    python tests/fuzz/fuzz.py [--seconds 60] [TARGET ...]

An input that breaks a target's promise, or takes seconds, is saved in the folder printed.
Pass `--replay FILE` with its target to run it again.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from seeds import seeds_for

TARGETS = ("importers", "messages", "dates", "conditions", "credentials", "clauses")
LONGEST_INPUT = 4096
SLOW_SECONDS = 10


def fuzz(target, seconds, folder):
    import atheris

    with atheris.instrument_imports(include=["memweir"], enable_loader_override=False):
        import targets
    corpus = folder / target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds_for(target)):
        (corpus / f"seed-{number}").write_bytes(seed)
    limits = f"-max_total_time={seconds} -max_len={LONGEST_INPUT} -timeout={SLOW_SECONDS}".split()
    output = [f"-artifact_prefix={folder / target}-", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], *limits, *output, str(corpus)], getattr(targets, target))
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description="Fuzz memweir's parsers.")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("--folder", type=Path, help="keeps the corpus between runs")
    parser.add_argument("--replay", type=Path, metavar="FILE")
    args = parser.parse_args()
    chosen = args.targets or TARGETS
    if unknown := set(chosen) - set(TARGETS):
        parser.error(f"no such target: {', '.join(unknown)}")
    if args.replay:
        import targets

        for target in chosen:
            getattr(targets, target)(args.replay.read_bytes())
        return 0
    folder = args.folder or Path(tempfile.mkdtemp(prefix="memweir-fuzz-"))
    if len(chosen) == 1:
        print(f"Fuzzing {chosen[0]} in {folder}", flush=True)
        return fuzz(chosen[0], args.seconds, folder)
    # libFuzzer ends its process, so each target gets its own.
    command = [sys.executable, __file__, f"--seconds={args.seconds}", f"--folder={folder}"]
    failed = [target for target in chosen if subprocess.call([*command, target])]
    print(f"Failed: {', '.join(failed)}" if failed else "No failures.")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
