"""What `hustings compare` shows: its progress, its verdict, and the bots' first faults."""

import contextlib
from collections.abc import Iterator

import structlog
from rich import progress
from rich.console import Console

from hustings_service.launch.output import quoted
from hustings_service.workbench.compare import ComparisonRun, Evidence
from hustings_tournament.comparison import Comparison

DEALS_PER_LOG_LINE = 10

# A level of its own, since the command hides the server's line for every match.
log = structlog.wrap_logger(None, wrapper_class=structlog.make_filtering_bound_logger("info"))


def log_progress(result: Comparison) -> None:
    """Log the first deal, and every so many after it."""
    judged = result.deals + result.void_deals
    if result.deals and (judged == 1 or judged % DEALS_PER_LOG_LINE == 0):
        content = result.to_dict()
        figures = {key: content[key] for key in ("llr", "elo", "low", "high") if content[key] is not None}
        figures |= {"lower": result.test.lower, "upper": result.test.upper}
        log.info("comparing", deals=result.deals, **{key: round(it, 2) for key, it in figures.items()})


@contextlib.contextmanager
def progress_bar(comparison: ComparisonRun, terminal: Console) -> Iterator[None]:
    """Show where the LLR is between its bounds, or how many of a fixed number of deals are done."""
    columns = (progress.BarColumn(bar_width=14), progress.TextColumn("{task.description}"))
    with progress.Progress(
        *columns, console=terminal, refresh_per_second=5, redirect_stdout=False, transient=True
    ) as bar:
        task = bar.add_task("starting the bots", total=1)

        def show(result: Comparison) -> None:
            test, scorer = result.test, comparison.scorer
            if result.sequential:
                share, lead = (result.llr - test.lower) / (test.upper - test.lower), f"{_llr(result)}  {result.deals:,}"
            else:
                share, lead = scorer.judged / scorer.most_deals, f"{scorer.judged:,}/{scorer.most_deals:,}"
            bar.update(task, completed=share, description=f"{lead} deals  Elo {_elo(result)}")

        comparison.on_deal = show
        yield


def summary(result: Comparison, *, stopped: bool) -> str:
    """Return the decision, the figures behind it, and each bot's faults."""
    void = f", and {result.void_deals:,} void" if result.void_deals else ""
    lines = ["Stopped before a decision." if stopped else _headline(result)]
    if result.deals and not result.problem:
        lines.append(f"Elo      {_elo(result)}{', by way of the field' if result.field else ''}")
        if result.sequential:
            lines.append(f"Test     {_llr(result)}, for {result.test.elo1:+g} Elo against {result.test.elo0:+g}")
    lines += [f"Deals    {result.deals:,}{void}", f"Seed     {result.seed}", ""]
    lines.append(f"{'Bot':9}{'Seats':>7}{'Strikes':>9}{'Forfeits':>10}")
    lines += [
        f"{it.bot:9}{it.seats:7,}{it.strikes:9,}{it.forfeits:10,}" for it in (result.new, result.old, *result.field)
    ]
    return "\n".join(lines)


def first_faults(evidence: Evidence) -> Iterator[str]:
    """Yield each bot's, with what it printed."""
    for bot, first in evidence.faults.items():
        what = f"{first.fault.kind} at move {first.fault.move_number}: {first.fault.detail}"
        yield f"The first fault of {bot} was in match {first.match}, {what}"
        if first.output:
            yield quoted(first.output)
    if evidence.output:
        yield quoted(evidence.output)


def _headline(result: Comparison) -> str:
    test = result.test
    match result.decision:
        case "broken":
            return f"No verdict: {result.problem}"
        case "stronger":
            return f"NEW leads OLD by more than {test.elo0:+g} Elo." if test.elo0 else "NEW is stronger."
        case "not-stronger":
            return f"NEW is not stronger: its lead is under {test.elo1 if result.sequential else test.elo0:+g} Elo."
        case "undecided":
            return "Undecided: it would take more deals to tell."


def _llr(result: Comparison) -> str:
    return f"LLR {result.llr:+.2f} ({result.test.lower:+.2f}, {result.test.upper:+.2f})"


def _elo(result: Comparison) -> str:
    return f"{result.elo:+z.0f} ({result.low:+z.0f} to {result.high:+z.0f})"
