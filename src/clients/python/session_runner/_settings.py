"""The keys of session.toml, for type checkers. The runner itself checks their values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

from ._driver import PathLike


class Service(TypedDict, total=False):
    command: Sequence[PathLike]
    env: Mapping[str, PathLike | Literal[False] | None]


class Filter(TypedDict, total=False):
    pattern: str
    replace: str
    keep_width: bool


class Settings(TypedDict, total=False):
    edition: int
    bin: str
    build: Sequence[PathLike]
    build_timeout: float
    args: Sequence[PathLike]
    env: Mapping[str, PathLike | Literal[False] | None]
    pass_env: Sequence[str]
    home: PathLike | Literal[False]
    timeout: float
    prompt: str
    screen: str
    styles: bool
    background: str
    clock: bool | str
    pause: str
    key_gap: str
    seed: int
    sandbox: bool
    copy: Sequence[PathLike]
    files: Sequence[str]
    services: Mapping[str, Service | Literal[False]]
    setup: Sequence[PathLike]
    confine: bool
    writable: Sequence[PathLike]
    filters: Sequence[Filter]
    forbid: Sequence[str]
    expect_crash: bool
    max_steps: int
