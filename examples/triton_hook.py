"""Import this before a Triton kernel is compiled, and its AMD assembly goes through `gcnsat rewrite`."""

import subprocess
from collections.abc import Callable
from typing import Any

from triton import knobs  # type: ignore[import-not-found, import-untyped, unused-ignore]


def gcnsat(*arguments: str, text: str = "") -> str:
    return subprocess.run(["gcnsat", *arguments], input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


VERSION = gcnsat("--version")


def hook(_: Any = None, stages: dict[str, Callable[..., str]] | None = None, *__: Any) -> tuple[str, str]:
    """Triton also calls this without arguments, for what to add to its cache key."""
    if stages and (generate := stages.get("amdgcn")):
        stages["amdgcn"] = lambda *source: gcnsat("rewrite", "-", text=generate(*source))
    return VERSION, VERSION


knobs.runtime.add_stages_inspection_hook = hook
