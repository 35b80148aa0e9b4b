"""`hustings admin`: the organiser's API from a shell."""

from hustings_service.cli import helping
from hustings_service.cli.admin import appeals, entrants, results, tournaments

app = helping.group(
    "admin",
    """Manage a running server, and hear appeals.

    With no token set, it uses hustings-tokens/organiser.env, by the tournament's file or in this folder. The commands
    that take --data need no server: with none running, they work on the store.

    Examples:
      hustings admin list
      hustings admin standings "Winter Cup" --address cup.example.org:50051
    """,
    {
        "Tournaments": (
            tournaments.create,
            tournaments.list_,
            tournaments.pause,
            tournaments.resume,
            tournaments.cancel,
            tournaments.final,
        ),
        "Entrants": (
            entrants.add_bot,
            entrants.withdraw_bot,
            entrants.sign_ups,
            entrants.issue_token,
            entrants.issue_read_tokens,
            entrants.revoke_tokens,
        ),
        "Results": (results.standings, results.matches, results.watch, results.replay, results.reveal),
        "Appeals": (
            appeals.explain,
            appeals.void,
            appeals.rematch,
            appeals.disqualify,
            appeals.reverse,
            appeals.rulings,
        ),
    },
)
