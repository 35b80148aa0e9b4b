package bot;

import static org.junit.jupiter.api.Assertions.assertEquals;

import bot.Plumbing.Match;
import bot.Plumbing.Turn;
import hustings.api.v1.MatchStart;
import org.junit.jupiter.api.Test;

class StrategyTest {
  @Test
  void buysLandOnlyWithMoneyThatItHas() {
    assertEquals("draw-three", verbWith(5));
    assertEquals("buy", verbWith(6));
  }

  private static String verbWith(int money) {
    var start = MatchStart.newBuilder();
    var edition = start.getEditionBuilder().getLondonBuilder();
    edition.addBoroughsBuilder().setKey("city").setCost(6).setPrestige(4);
    start.addMovesBuilder().setVerb("draw-three");
    start.addMovesBuilder().setVerb("buy").addTargets("city");
    var message = hustings.api.v1.Turn.newBuilder().addLegalMoves(0).addLegalMoves(1);
    message.getViewBuilder().getLondonBuilder().addPlayersBuilder().setMoney(money);
    var match = Match.of(start.build());
    return new Strategy(match).choose(Turn.of(match, message.build())).move().getVerb();
  }
}
