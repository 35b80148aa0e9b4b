package bot;

import hustings.api.v1.MatchEnd;
import hustings.api.v1.ScoreRequest;
import hustings.api.v1.SearchRequest;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

final class Strategy {
  static final String VERSION = "probe";

  private int turns;
  private int events;

  Strategy(Plumbing.Match match) {
    if (match.params().has("broken")) {
      throw new IllegalStateException("broken on purpose");
    }
  }

  Plumbing.Choice choose(Plumbing.Turn turn) {
    events += turn.events().size();
    String note = ++turns + " " + events;
    switch (turn.number()) {
      case 101 -> throw new IllegalStateException("broken on purpose");
      case 102 -> {
        System.out.println("thinking");
        new CompletableFuture<>().completeOnTimeout(0, 1, TimeUnit.SECONDS).join();
      }
      case 103 -> note = "a" + "🂡".repeat(9000);
      case 104 -> {
        var request = ScoreRequest.newBuilder().setRoot(turn.root()).setPlayouts(1).build();
        note = "" + Plumbing.simulator().score(request).getMovesCount();
      }
      case 105 -> note = turn.seconds() + " " + turn.freeSeconds();
      case 106 -> {
        note = "" + turn.seed();
        for (var event : turn.root().getEventsList()) {
          note += " " + event.getMoveNumber();
        }
      }
      case 107 -> {
        var request = SearchRequest.newBuilder();
        request.setRoot(turn.root()).setSeed(turn.seed()).setSimulations(200);
        note = "";
        for (var it : Plumbing.simulator().search(request.build()).getCandidatesList()) {
          note += it.getMove() + ":" + it.getVisits() + " ";
        }
      }
      default -> {}
    }
    return new Plumbing.Choice(turn.moves().get(0), note);
  }

  void end(MatchEnd end) {
    System.out.println("ended with " + (events + end.getEventsCount()));
  }
}
