package bot;

import bot.Plumbing.Choice;
import bot.Plumbing.Election;
import bot.Plumbing.London;
import bot.Plumbing.Match;
import bot.Plumbing.Turn;
import bot.Plumbing.Ward;
import hustings.api.v1.LondonCard;
import hustings.api.v1.LondonEffect;
import hustings.api.v1.MatchEnd;
import hustings.api.v1.MoveInfo;
import java.util.List;
import java.util.Map;

/**
 * How the bot plays: it puts a worth on each legal move, by rule of thumb, and makes the best. Edit
 * this file.
 *
 * <p>One is made for each match, so it can remember things in its fields. {@code hustings rules
 * london} and {@code hustings rules election} print the rules and the cards, and proto/ explains
 * every field.
 */
final class Strategy {
  /** Recorded with each match. A ladder rates each version apart. */
  static final String VERSION = "1";

  private static final double POUND = 0.4; // what £1 is worth, in prestige
  private static final Map<String, Double> EFFECTS =
      Map.of("money", POUND, "prestige", 1.0, "poverty", -1.0);

  private final Match match;
  private final double noise;

  /** Called before the first turn, off the move clock. */
  Strategy(Match match) {
    this.match = match;
    // From `params` in the tournament file: the more of it, the more the bot's moves vary.
    noise = match.params().has("noise") ? match.params().get("noise").getAsDouble() : 0.01;
  }

  /** Returns one of {@code turn.moves()}, and a note for you to read later, which no rival sees. */
  Choice choose(Turn turn) {
    MoveInfo best = null;
    double most = Double.NEGATIVE_INFINITY;
    for (MoveInfo move : turn.moves()) {
      double worth = noise * match.random().nextDouble();
      if (turn.london() != null) {
        worth += londonWorth(turn.london(), move);
      } else if (turn.election() != null) {
        worth += electionWorth(turn.election(), move);
      }
      if (worth > most) {
        best = move;
        most = worth;
      }
    }
    return new Choice(best, "worth " + Math.round(most * 10) / 10.0);
  }

  /** Is told how the match ended. What you print goes to the bot's log. */
  void end(MatchEnd end) {
    var start = match.start();
    if (!end.getAbandoned()) {
      int rank = end.getRanks(start.getSeat());
      System.out.println(start.getGame() + ": rank " + rank + " of " + start.getPlayers());
    }
  }

  /**
   * Build what pays, run the city when there is enough to use, buy land with the takings, and never
   * borrow.
   */
  private static double londonWorth(London game, MoveInfo move) {
    var me = game.me();
    String key = move.getTargetsCount() > 0 ? move.getTargets(0) : "";
    return switch (move.getVerb()) {
      case "repay" -> 100;
      case "draw" -> 2;
      case "take" -> cardWorth(game.card(key));
      case "discard" -> -cardWorth(game.card(key));
      case "play" -> game.card(key).getCost() <= me.getMoney() ? cardWorth(game.card(key)) : -100;
      case "buy" -> {
        var land = game.borough(key);
        double worth = land.getPrestige() + land.getRelief() - land.getCost() * POUND;
        yield land.getCost() <= me.getMoney() ? worth : -100;
      }
      case "run" -> {
        double takings = 0;
        for (LondonCard card : game.faceUp(me)) {
          takings += useWorth(card);
        }
        int poverty = me.getStacksCount() + me.getCardsInHand() + me.getLoans();
        yield takings - poverty / 2.0;
      }
      case "activate" -> {
        var card = game.card(key);
        yield card.getActivation().getFee() <= me.getMoney() ? useWorth(card) : -100;
      }
      case "cover-spent", "use-borough" -> 1;
      case "cover" -> -1;
      default -> 0;
    };
  }

  private static double cardWorth(LondonCard card) {
    if (card.getType().equals("paupers")) {
      return -5;
    }
    double gain = card.getPrestige() + effectsWorth(card.getEffectsList()) + useWorth(card);
    return gain - card.getCost() * POUND;
  }

  private static double useWorth(LondonCard card) {
    var activation = card.getActivation();
    return effectsWorth(activation.getEffectsList()) - activation.getFee() * POUND;
  }

  private static double effectsWorth(List<LondonEffect> effects) {
    double total = 0;
    for (LondonEffect effect : effects) {
      int times = effect.getPer().isEmpty() ? 1 : 2; // a guess at "for each borough" and the like
      total += effect.getAmount() * times * EFFECTS.getOrDefault(effect.getKind(), 0.5);
    }
    return total;
  }

  /**
   * Walk our militants, one at a time, to where they can win an election, and then outvote the
   * rest.
   */
  private static double electionWorth(Election game, MoveInfo move) {
    String key = move.getTargetsCount() > 0 ? move.getTargets(0) : "";
    return switch (move.getVerb()) {
      case "play" -> {
        var card = game.card(key);
        double gain = -100;
        for (Ward ward : game.wards()) {
          boolean free = ward.militants().containsKey(game.party()) && !ward.waiting();
          if (card.getMoves().equals("one") && free) {
            gain = Math.max(gain, bestStep(game, ward.key()));
          }
        }
        yield gain - 0.3 - 0.1 * card.getValue(); // a card that moves cannot also vote
      }
      case "pick" -> key.equals(game.party()) ? bestStep(game, move.getTargets(1)) : -100;
      case "send" -> step(game, game.district(), key);
      case "call" -> prospect(game, key, 0);
      case "vote" -> {
        int lead = 0;
        for (var vote : game.votes()) {
          lead += vote.party().equals(game.party()) ? 1 : -1;
        }
        double worth = key.equals("joker") ? 10 : game.card(key).getValue(); // a joker comes back
        yield move.getTargets(1).equals(game.party()) && lead < 2 ? worth : -100;
      }
      default -> 0;
    };
  }

  /** What a district promises, with that many more of our militants in it. */
  private static double prospect(Election game, String district, int extra) {
    Ward ward = game.ward(district);
    int ours = ward.militants().getOrDefault(game.party(), 0) + extra;
    if (!ward.representative().isEmpty() || ours <= 0) {
      return 0;
    }
    int parties = 1;
    int strongest = 1;
    for (var group : ward.militants().entrySet()) {
      if (!group.getKey().equals(game.party())) {
        parties++;
        strongest = Math.max(strongest, group.getValue());
      }
    }
    double votesSoon = parties >= game.edition().getFigures().getQuorum() ? 1 : 0.2;
    return ward.worth() * votesSoon * ours / (ours + strongest);
  }

  private static double step(Election game, String from, String to) {
    double loss = prospect(game, from, 0) - prospect(game, from, -1);
    return prospect(game, to, 1) - prospect(game, to, 0) - loss;
  }

  private static double bestStep(Election game, String from) {
    double best = Double.NEGATIVE_INFINITY;
    for (String to : game.ward(from).borders()) {
      best = Math.max(best, step(game, from, to));
    }
    return best;
  }
}
