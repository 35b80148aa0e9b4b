"""`hustings compare`."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hustings_service.cli import arguments, flags
from hustings_service.cli.exits import FAILED
from hustings_service.cli.flags import examples

if TYPE_CHECKING:
    from hustings_service.workbench.compare import ComparisonRun

_STATUSES = {"stronger": 0, "broken": FAILED, "not-stronger": 3, "undecided": 4}

app = typer.Typer()


@app.command(epilog=examples("hustings compare london greedy greedy --old-param mistakes=0.1"))
def compare(
    game: flags.GameName,
    new: Annotated[str, typer.Argument(metavar="NEW", help="A built-in's name, a folder, or a command in quotes.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to beat, named in the same way.")],
    players: flags.Players = None,
    field: Annotated[
        list[str] | None, typer.Option(metavar="BOT", help="Have both play this bot, and not each other. Repeatable.")
    ] = None,
    new_param: flags.Params = None,
    old_param: flags.Params = None,
    elo0: Annotated[float, typer.Option(metavar="ELO", help="A lead that should fail the test.")] = 0,
    elo1: Annotated[float, typer.Option(metavar="ELO", help="A lead that should pass it.")] = 50,
    alpha: Annotated[float, typer.Option(metavar="P", help="The chance of passing at --elo0.")] = 0.05,
    beta: Annotated[float, typer.Option(metavar="P", help="The chance of failing at --elo1.")] = 0.05,
    max_deals: Annotated[
        int | None, typer.Option(metavar="N", help="When to give up undecided.  [default: 5000]")
    ] = None,
    deals: Annotated[
        int | None, typer.Option(metavar="N", help="Play just so many, and hold the 95% interval against --elo0.")
    ] = None,
    clock: flags.Clock = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="For the deals.  [default: a random one]")] = None,
    cores: Annotated[int | None, typer.Option(metavar="N", help="Matches at once.  [default: the machine's]")] = None,
    edition: flags.Edition = None,
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep bots' logs and the replays here.")] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the replay of NEW's heaviest loss.")] = None,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", envvar="HUSTINGS_RAY", help=flags.RAY)] = None,
    in_process: Annotated[
        bool | None,
        typer.Option(
            "--in-process/--refereed",
            help="Play Python bots with no referee or clock, which is far quicker.  [default: if all are built in]",
            show_default=False,
        ),
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Find out whether one bot is stronger than another.

    It plays NEW against OLD on duplicate deals until a sequential test decides. It exits with 0 if NEW is stronger,
    3 if it is not, 4 if that is undecided, and 1 if a bot or the referee failed.
    """
    from hustings_service.workbench.compare import ComparisonRun, Request
    from hustings_service.workbench.compare_report import summary

    arguments.check_new("--save", save)
    request = Request(
        game=game, new=new, old=old, players=players, field=field or (),
        new_params=arguments.read_keys("--new-param", new_param),
        old_params=arguments.read_keys("--old-param", old_param), elo0=elo0, elo1=elo1, alpha=alpha, beta=beta,
        deals=deals, max_deals=max_deals, clock=arguments.read_clock(clock), seed=seed, cores=cores, edition=edition,
        data=data, ray=ray, in_process=in_process,
    )  # fmt: skip
    comparison = ComparisonRun(request)
    caught = _play(comparison)
    result, stopped = comparison.scorer.result, not comparison.scorer.is_over
    print(json.dumps(result.to_dict()) if as_json else summary(result, stopped=stopped))
    if leads := list(_leads(comparison, data, save)):
        print("", *leads, sep="\n", file=sys.stderr if as_json else sys.stdout)
    raise typer.Exit(128 + caught if stopped else _STATUSES[result.decision])


def _leads(comparison: "ComparisonRun", data: Path | None, save: Path | None) -> Iterator[str]:
    """Save what was asked for, and yield where to look next."""
    from hustings_service.workbench.compare_report import first_faults

    yield from first_faults(comparison.evidence)
    if data is not None:
        yield f"The matches are kept in {data}, as {comparison.name}."
    if save is None:
        return
    if (loss := comparison.evidence.loss) is None:
        yield f"NEW lost no match, so {save} was not written."
        return
    arguments.save_replay(loss.replay.to_json(), save)
    yield f"NEW's heaviest loss was by {loss.deficit:,}. To see why: hustings replay {save} --review --seat {loss.seat}"


def _play(comparison: "ComparisonRun") -> int:
    """Return the signal, if one came."""
    from hustings_service.cli.terminal import run_here, run_in_terminal
    from hustings_service.workbench.compare_report import log_progress, progress_bar

    comparison.on_deal = log_progress
    if comparison.is_in_process:
        return run_here(comparison.play_in_process, flags.Level.WARNING, partial(progress_bar, comparison))
    with comparison.server() as server:
        return run_in_terminal(server, flags.Level.WARNING, lambda _, terminal: progress_bar(comparison, terminal))[1]
