"""How commands are listed, and how `--help` is laid out.

A command's docstring is its help. Its first sentence is its line in the list, and it ends with "Example:" or
"Examples:" and a line for each, which are never wrapped, so that they can be copied.
"""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup


def group(
    name: str, help_text: str, sections: Mapping[str, Iterable[Callable[..., None] | typer.Typer]]
) -> typer.Typer:
    """Return a command that has these under it, listed under those headings."""
    app = typer.Typer(
        name=name,
        cls=_Group,
        help=help_text,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for heading, commands in sections.items():
        for command in commands:
            if isinstance(command, typer.Typer):
                app.add_typer(command, rich_help_panel=heading)
            else:
                # The underscore ends a name that Python has taken, such as `list_`.
                word = command.__name__.rstrip("_").replace("_", "-")
                app.command(word, cls=_Command, rich_help_panel=heading)(command)
    return app


class _Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(str(each.metavar) for each in self.params if each.param_type_name == "argument"), "[OPTIONS]"]

    def format_help(self, ctx: Any, formatter: Any) -> None:
        arguments = [_describe(each) for each in self.params if each.param_type_name == "argument"]
        _write(self, ctx, formatter, {"Arguments": arguments})


class _Group(TyperGroup):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["COMMAND ..."]

    def get_help_option(self, ctx: Any) -> Any:
        option = super().get_help_option(ctx)
        if option is not None:
            # Typer would load pydantic to check a `None`, which takes longer than all the rest of a command's help.
            option.default = False
        return option

    def format_help(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for name, command in self.commands.items():
            summary = re.split(r"(?<=\.)\s", " ".join((command.help or "").split()))[0]
            sections.setdefault(getattr(command, "rich_help_panel", "Commands"), []).append((name, summary))
        _write(self, ctx, formatter, sections)


def _write(command: _Command | _Group, context: Any, out: Any, sections: dict[str, list[tuple[str, str]]]) -> None:
    about, _, examples = re.split(r"\n(Examples?):", inspect.cleandoc(command.help or ""))
    options = [_describe(each) for each in command.get_params(context) if each.param_type_name == "option"]
    command.format_usage(context, out)
    out.write_paragraph()
    with out.indentation():
        out.write_text(about)
    for heading, rows in (sections | {"Options": options}).items():
        if rows:
            with out.section(heading):
                out.write_dl(rows)
    lines = examples.strip().splitlines()
    with out.section("Examples" if len(lines) > 1 else "Example"):
        out.write("".join(f"  {line.strip()}\n" for line in lines))


def _describe(parameter: Any) -> tuple[str, str]:
    if parameter.param_type_name == "argument":
        return parameter.metavar, parameter.help
    spelling = ", ".join([*sorted(parameter.opts, key=len), *parameter.secondary_opts])
    if not parameter.is_flag:
        spelling += f" {parameter.metavar}"
    notes = []
    if parameter.required:
        notes.append("required")
    elif parameter.show_default and not parameter.is_flag and parameter.default not in (None, ""):
        notes.append(f"default: {parameter.default}")
    if parameter.envvar:
        notes.append(f"or ${parameter.envvar}")
    return spelling, f"{parameter.help}  [{'; '.join(notes)}]" if notes else parameter.help
