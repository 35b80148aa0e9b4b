"""All that users depend on by name, as text. `python -m tests.compatibility.surfaces` rewrites the pinned copies."""

import inspect
from enum import Enum, EnumType
from pathlib import Path
from types import SimpleNamespace
from typing import Literal, get_args, get_origin
from unittest.mock import Mock

import typer
from pydantic import BaseModel

from hustings_service.cli.app import app
from hustings_service.monitor.metrics import Activity, Metrics, Status
from hustings_service.web.site.application import application
from hustings_tournament.spec.tables import BotFile, TournamentFile
from tests.compatibility import json_keys, python_names

PINNED = Path(__file__).with_name("surface")
FREE_LABELS = {"bot", "le", "tournament", "version"}
"""Their values are no fixed list of words."""


def commands(command=None, path="hustings"):
    command = command or typer.main.get_command(app)
    yield path
    arguments = [it for it in command.params if it.param_type_name == "argument"]
    options = [it for it in command.params if it.param_type_name == "option" and not it.hidden]
    declared = inspect.signature(command.callback, eval_str=True).parameters if command.callback else {}
    declared = {**declared, **(inspect.signature(command.flags).parameters if hasattr(command, "flags") else {})}
    for it in [*arguments, *sorted(options, key=lambda it: it.opts)]:
        yield f"    {_parameter(it, declared[it.name].annotation)}"
    for name, below in sorted(getattr(command, "commands", {}).items()):
        if not below.hidden:
            yield from commands(below, f"{path} {name}")


def _parameter(it, annotation):
    if it.param_type_name == "argument":
        words = [(it.metavar or it.name).upper().strip("[].") + ("..." if it.nargs == -1 else "")]
    else:
        words = [", ".join([*it.opts, *it.secondary_opts]) + ("" if it.is_flag else " VALUE")]
    default = it.default.value if isinstance(it.default, Enum) else it.default
    choices = _choices(annotation)
    facts = {
        f"one of {' '.join(choices)}": choices,
        "required": it.required,
        "repeatable": it.multiple,
        f"default {default}": default not in (None, "") and default is not False and not it.required,
        f"or ${it.envvar}": it.envvar,
    }
    return "; ".join(words + [fact for fact, holds in facts.items() if holds])


def _choices(annotation):
    """From the function's own types, since typer's releases keep them in different places."""
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    if isinstance(annotation, EnumType):
        return [member.value for member in annotation]
    return [choice for part in get_args(annotation) for choice in _choices(part)]


def routes():
    def below(site, prefix):
        while not hasattr(site, "routes") and (inner := getattr(site, "app", None) or getattr(site, "_app", None)):
            site = inner
        if not hasattr(site, "routes"):
            yield f"GET  {prefix}/..."
        for route in getattr(site, "routes", ()):
            if hasattr(route, "methods"):
                yield from (f"{method:4} {prefix}{route.path}" for method in (route.methods or {"GET"}) - {"HEAD"})
            else:
                yield from below(route.app, prefix + route.path)

    return sorted(below(application(Mock(), Mock(), Path()), ""), key=lambda line: (line[5:], line))


def metrics():
    server = Metrics()
    server.enter("Cup", lambda: Status(Activity.PLAYING, 0, 0))
    server.rated(SimpleNamespace(name="Cup", hold=False), [{"bot": "ada", "elo": 0, "low": 0, "high": 0}])
    server.scrape("")
    for family in sorted(server.registry.collect(), key=lambda family: family.name):
        if family.name.startswith("hustings_"):
            yield f"{family.name}{'_total' if family.type == 'counter' else ''} {family.type}"
            for label in sorted({label for sample in family.samples for label in sample.labels} - {"le"}):
                values = sorted({sample.labels[label] for sample in family.samples})
                yield f"    {label}" if label in FREE_LABELS else f"    {label}: {' '.join(values)}"


def file_keys():
    for title, table in (("The tournament file", TournamentFile), ("bot.toml", BotFile)):
        yield f"# {title}"
        yield from keys_of(table)


def keys_of(table, prefix=""):
    for name, field in sorted(table.model_fields.items()):
        key, kinds = prefix + (field.alias or name), (field.annotation, *get_args(field.annotation))
        inner = next((kind for kind in kinds if type(kind) is type(BaseModel)), None)
        if inner:
            yield from keys_of(inner, f"{key}.")
        elif field.is_required():
            yield f"{key}; required"
        else:
            default = field.get_default(call_default_factory=True)
            yield key if default in (None, (), {}, "") else f"{key}; default {str(default).lower()}"


SURFACES = {
    "python": python_names.describe,
    "commands": commands,
    "routes": routes,
    "metrics": metrics,
    "file-keys": file_keys,
    "json-keys": json_keys.describe,
}


def text_of(surface):
    return "".join(f"{line}\n" for line in SURFACES[surface]())


if __name__ == "__main__":
    for surface in SURFACES:
        (PINNED / f"{surface}.txt").write_text(text_of(surface), encoding="utf-8", newline="\n")
