"""Conductor runs a plan of tasks with coding agents. `Run` and `Refusal` are its Python API."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from conductor.refusal import Refusal
    from conductor.run import Run

__all__ = ["Refusal", "Run"]


def __getattr__(name: str) -> object:
    """Loaded on first use, since every module of the package passes through this file."""
    if name not in __all__:
        raise AttributeError(f"module 'conductor' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"conductor.{name.lower()}"), name)
