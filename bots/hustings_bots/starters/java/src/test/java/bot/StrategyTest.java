package bot;

import static org.junit.jupiter.api.Assertions.assertEquals;

import bot.Plumbing.Match;
import bot.Plumbing.Turn;
import hustings.api.v1.MatchStart;
import java.util.List;
import org.junit.jupiter.api.Test;

class StrategyTest {
  @Test
  void buysLandOnlyWithMoneyThatItHas() {
    assertEquals("draw-three", verbWith(5));
    assertEquals("buy", verbWith(6));
  }

  @Test
  void spendsNoCardOnMilitantsThatMustWait() {
    assertEquals("play", verbIfMilitantsWait(false));
    assertEquals("pass", verbIfMilitantsWait(true));
  }

  private static String verbWith(int money) {
    var start = MatchStart.newBuilder();
    var edition = start.getEditionBuilder().getLondonBuilder();
    edition.addBoroughsBuilder().setKey("city").setCost(6).setPrestige(4);
    start.addMovesBuilder().setVerb("draw-three");
    start.addMovesBuilder().setVerb("buy").addTargets("city");
    var message = hustings.api.v1.Turn.newBuilder().addLegalMoves(0).addLegalMoves(1);
    message.getViewBuilder().getLondonBuilder().addPlayersBuilder().setMoney(money);
    return verb(start, message);
  }

  /** An election is due in the mint, and our one militant there would do better in the palace. */
  private static String verbIfMilitantsWait(boolean wait) {
    var start = MatchStart.newBuilder();
    var edition = start.getEditionBuilder().getElectionBuilder();
    edition.addCardsBuilder().setKey("canvass").setValue(1).setMoves("one");
    edition.addPartiesBuilder().setKey("elves");
    edition.addPartiesBuilder().setKey("orcs");
    edition.addDistrictsBuilder().setKey("mint").setWorth(1).addBorders(1);
    edition.addDistrictsBuilder().setKey("palace").setWorth(9).addBorders(0);
    edition.getFiguresBuilder().setQuorum(2).setMilitantsWait(wait);
    start.addMovesBuilder().setVerb("pass");
    start.addMovesBuilder().setVerb("play").addTargets("canvass");
    var message = hustings.api.v1.Turn.newBuilder().addLegalMoves(0).addLegalMoves(1);
    var view = message.getViewBuilder().getElectionBuilder();
    view.addAllMilitants(List.of(1, 1, 0, 1)).addAllRepresentatives(List.of(-1, -1)).addDue(0);
    view.addPlayersBuilder().setParty(0);
    return verb(start, message);
  }

  private static String verb(MatchStart.Builder start, hustings.api.v1.Turn.Builder message) {
    var match = Match.of(start.build());
    return new Strategy(match).choose(Turn.of(match, message.build())).move().getVerb();
  }
}
