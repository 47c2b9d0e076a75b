"""Real `memweir worker` processes."""

import json
import subprocess
import sys
from pathlib import Path


def write_config(settings, file):
    """Write settings as TOML, whose plain values are spelt as JSON's are."""
    given = settings.model_dump(exclude_defaults=True)
    sections = {name: given.pop(name) for name in list(given) if isinstance(given[name], dict)}
    lines = []
    for heading, values in [("", given), *((f"[{name}]", v) for name, v in sections.items())]:
        lines += [heading, *(f"{name} = {json.dumps(value)}" for name, value in values.items())]
    file.write_text("\n".join(lines) + "\n")
    return file


class Workers:
    """`memweir worker` processes that share a data directory. Leaving the block kills them."""

    def __init__(self, settings, directory, program=("-m", "memweir")):
        self.directory, self.processes = Path(directory), []
        self.directory.mkdir(parents=True, exist_ok=True)
        self.config = write_config(settings, self.directory / "workers.toml")
        self._program = program

    def add(self, *stages):
        command = [sys.executable, *self._program, "worker"]
        command += ["--data", self.directory, "--config", self.config]
        command += ["--health-file", self.directory / f"worker-{len(self.processes)}.healthy"]
        command += ["--stages", ",".join(stages)] if stages else []
        with (self.directory / f"worker-{len(self.processes)}.log").open("wb") as log:
            self.processes.append(subprocess.Popen(command, stdout=log, stderr=log))
        return self.processes[-1]

    def has_joined(self, process):
        return (
            "Running"
            in (self.directory / f"worker-{self.processes.index(process)}.log").read_text()
        )

    def output(self):
        return "\n".join(file.read_text() for file in sorted(self.directory.glob("worker-*.log")))

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        for process in self.processes:
            process.kill()
            process.wait()
        if failure:
            print(self.output()[-8000:])
