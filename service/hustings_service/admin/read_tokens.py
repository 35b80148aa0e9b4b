"""Read-only tokens, for a whole field at once. This blocks, and needs only the store."""

from hustings_api.v1 import tournaments_pb2 as pb
from hustings_service.admin import archive
from hustings_service.arena.tokens import new_token
from hustings_tournament.store import Store


def issue_read_tokens(store: Store, request: pb.IssueReadTokensRequest) -> pb.IssueReadTokensResponse:
    """Answer `IssueReadTokens`."""
    tournament = archive.find(store, request.tournament).tournament
    tokens = {bot.name: new_token() for bot in tournament.bots if bot.kind != "builtin"}
    store.add_read_tokens({bot: digest for bot, (_, digest) in tokens.items()}, replace=request.replace)
    return pb.IssueReadTokensResponse(tokens=[pb.BotToken(bot=bot, token=token) for bot, (token, _) in tokens.items()])
