"""Flags that go together: a dataclass declares them, and a command takes them as one value."""

import dataclasses
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Self, get_origin

import typer

from hustings_service.cli import flags


@dataclass(frozen=True, kw_only=True)
class FlagGroup:
    """Each of its fields that is annotated with an option is a flag."""

    @classmethod
    def parameters(cls) -> list[inspect.Parameter]:
        """Return its flags, as a command would declare them."""
        kind = inspect.Parameter.KEYWORD_ONLY
        return [
            inspect.Parameter(field.name, kind, default=field.default, annotation=field.type)
            for field in dataclasses.fields(cls)
            if get_origin(field.type) is Annotated
        ]

    @classmethod
    def given(cls, values: dict[str, Any], context: typer.Context) -> Self:
        """Return the group that a command line gave."""
        return cls(**values)


@dataclass(frozen=True, kw_only=True)
class Connection(FlagGroup):
    """The way to a server. What is `None` comes from a variable, or from a file of settings."""

    address: flags.Address = None
    token: flags.Token = None
    tls: flags.Tls = None


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags of its first parameter's class, a `FlagGroup`, and call it with their values."""
    first, *own = inspect.signature(command).parameters.values()
    group: type[FlagGroup] = first.annotation
    shared = group.parameters()

    def call(context: typer.Context, **given: Any) -> None:
        values = {each.name: given.pop(each.name) for each in shared}
        command(group.given(values, context), **given)

    parameters = [inspect.signature(call).parameters["context"], *own, *shared]
    call.__name__, call.__doc__ = command.__name__, command.__doc__
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return call
