"""`memweir demo`."""

import re
import sys
import tempfile
import textwrap
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from . import show
from .common import Arguments, Commands, emit, settings_of

if TYPE_CHECKING:
    from ..demo import Step

_COLOURS = {"accepted": 32, "rejected": 31, "pending": 33}


def register(commands: Commands) -> None:
    parser = commands.add("demo", "play two stories in a throwaway directory", _demo)
    parser.add_argument("--serve", action="store_true", help="then open the console on their data")
    parser.add_argument("--port", type=int, help="with --serve: the port (default server.port)")


def _demo(args: Arguments) -> None:
    from ...language.model.encoder import load_encoder
    from ...schemas.settings import Settings
    from ..client.client import Memweir
    from ..demo import leave_for_review, play
    from ..extras import needs_extra

    if args.serve:
        with needs_extra("server"):
            import_module("..http.worker", __package__)
    # Only the model's location is taken over: the stories must never reach a real log.
    given = settings_of(args)
    settings = Settings(embedder=given.embedder, graph=given.graph, server=given.server)
    # A missing encoder is reported here, and not as input that waits in a throwaway directory.
    load_encoder(settings.embedder).embed(["probe"])
    with tempfile.TemporaryDirectory(prefix="memweir-demo-") as data:
        with Memweir(data, config=settings) as client:
            steps: list[dict[str, object]] = []
            for step in play(client):
                steps.append(step._asdict())
                if not args.json:
                    print(_coloured(_text(step)), flush=True)
            if args.serve:
                leave_for_review(client)
        emit(args, steps, str)
        if args.serve:
            from .serve import serve

            serve(Path(data), settings, port=args.port)


def _text(step: "Step") -> str:
    from ..demo import Heading, Said

    if isinstance(step, Heading):
        return f"\n{'#' * step.level} {step.title}\n"
    if isinstance(step, Said):
        outcomes = textwrap.indent(show.decisions(step.decisions, ids=False), "    ")
        return f"{step.who}> {step.text}\n{outcomes}"
    card = textwrap.indent(step.card.text or "(nothing to recall)", "    | ")
    return f"recall for {step.who}> {step.query}\n{card}\n    {step.card.tokens} tokens"


def _coloured(text: str) -> str:
    if not sys.stdout.isatty():
        return text
    text = re.sub(r"(?m)^#.*", lambda found: f"\x1b[1m{found[0]}\x1b[0m", text)
    outcome = rf"(?m)^    ({'|'.join(_COLOURS)})"
    return re.sub(outcome, lambda found: f"\x1b[{_COLOURS[found[1]]}m{found[0]}\x1b[0m", text)
