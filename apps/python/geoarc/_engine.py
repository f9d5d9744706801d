"""Engines, and the one that calls use by default."""

import os
from functools import cache
from typing import Literal

from . import _core
from ._errors import UsageError


class Engine(_core.Engine):
    """Owns pooled memory and the GPU. Calls on one engine take turns; separate engines run side by side.

    device: "auto" picks for each call what finishes first. All give the same bits.
    threads: 0 is as many as the process may use.
    memory: bytes of working memory, past which a job runs in batches. 0 suits the machine.
    """

    def __init__(
        self, device: Literal["auto", "cpu", "gpu"] = "auto", *, threads: int = 0, memory: int = 0
    ) -> None:
        super().__init__(device, threads, memory)


# A forked child gets its own, since the parent's may have been in use.
@cache
def _engine_of(process: int) -> Engine:
    return Engine()


def or_default(engine: Engine | None) -> Engine:
    if not isinstance(engine, Engine | None):
        raise UsageError(f"engine must be a geoarc.Engine, not {engine!r}")
    return engine or _engine_of(os.getpid())
