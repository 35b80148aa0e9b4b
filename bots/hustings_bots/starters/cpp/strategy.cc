// How the bot plays: it puts a worth on each legal move, by rule of thumb, and makes the best. Edit this file.
//
// `hustings rules london` and `hustings rules election` print the rules and the cards, and proto/ explains every field.

#include <cstdio>
#include <iostream>

#include "plumbing.h"

const char kVersion[] = "1";  // recorded with each match; a ladder rates each version apart

namespace {

constexpr double kPound = 0.4;  // what £1 is worth, in prestige

double EffectsWorth(const google::protobuf::RepeatedPtrField<pb::LondonEffect>& effects) {
  double total = 0;
  for (const auto& effect : effects) {
    const auto& kind = effect.kind();
    double each = kind == "money" ? kPound : kind == "prestige" ? 1 : kind == "poverty" ? -1 : 0.5;
    total += each * effect.amount() * (effect.per().empty() ? 1 : 2);  // a guess at "for each borough" and the like
  }
  return total;
}

double UseWorth(const pb::LondonCard& card) {
  return EffectsWorth(card.activation().effects()) - card.activation().fee() * kPound;
}

double CardWorth(const pb::LondonCard& card) {
  if (card.type() == "paupers") return -5;
  return card.prestige() + EffectsWorth(card.effects()) + UseWorth(card) - card.cost() * kPound;
}

// Build what pays, run the city when there is enough to use, buy land with the takings, and never borrow.
double LondonWorth(const London& game, const pb::MoveInfo& move) {
  const auto& verb = move.verb();
  const auto& me = game.me;
  auto card = [&]() -> const pb::LondonCard& { return game.Card(move.targets(0)); };
  auto if_we_have = [&](int price, double worth) { return price <= me.money() ? worth : -100; };
  if (verb == "repay") return 100;
  if (verb == "draw") return 2;
  if (verb == "take") return CardWorth(card());
  if (verb == "discard") return -CardWorth(card());
  if (verb == "play") return if_we_have(card().cost(), CardWorth(card()));
  if (verb == "buy") {
    const auto& land = game.Borough(move.targets(0));
    return if_we_have(land.cost(), land.prestige() + land.relief() - land.cost() * kPound);
  }
  if (verb == "run") {
    double takings = 0;
    for (const auto* building : game.FaceUp(me)) takings += UseWorth(*building);
    return takings - (me.stacks_size() + me.cards_in_hand() + me.loans()) / 2.0;  // each of those brings poverty
  }
  if (verb == "activate") return if_we_have(card().activation().fee(), UseWorth(card()));
  if (verb == "cover-spent" || verb == "use-borough") return 1;
  if (verb == "cover") return -1;
  return 0;
}

// What a district promises, with that many more of our militants in it.
double Prospect(const Election& game, const std::string& district, int extra = 0) {
  const Ward& ward = game.WardOf(district);
  int ours = extra, strongest = 1;
  unsigned parties = 1;
  for (const auto& [party, count] : ward.militants) {
    if (party == game.party) {
      ours += count;
    } else {
      ++parties;
      strongest = std::max(strongest, count);
    }
  }
  if (!ward.representative.empty() || ours <= 0) return 0;
  double votes_soon = parties >= game.edition.figures().quorum() ? 1 : 0.2;
  return ward.worth * votes_soon * ours / (ours + strongest);
}

double Step(const Election& game, const std::string& from, const std::string& to) {
  return Prospect(game, from, -1) - Prospect(game, from) + Prospect(game, to, 1) - Prospect(game, to);
}

double BestStep(const Election& game, const std::string& from) {
  double best = -100;
  for (const auto& to : game.WardOf(from).borders) best = std::max(best, Step(game, from, to));
  return best;
}

// Walk our militants, one at a time, to where they can win an election, and then outvote the rest.
double ElectionWorth(const Election& game, const pb::MoveInfo& move) {
  const auto& verb = move.verb();
  const auto& targets = move.targets();
  if (verb == "play" && game.Card(targets[0]).moves() == "one") {
    double gain = -100;
    for (const Ward& ward : game.wards) {
      if (ward.militants.contains(game.party) && !ward.waiting) gain = std::max(gain, BestStep(game, ward.key));
    }
    return gain - 0.3 - 0.1 * game.Card(targets[0]).value();  // a card that moves cannot also vote
  }
  if (verb == "pick" && targets[0] == game.party) return BestStep(game, targets[1]);
  if (verb == "send") return Step(game, game.district, targets[0]);
  if (verb == "call") return Prospect(game, targets[0]);
  if (verb == "vote" && targets[1] == game.party) {
    int lead = 0;
    for (const Vote& vote : game.votes) lead += vote.party == game.party ? 1 : -1;
    if (lead < 2) return targets[0] == "joker" ? 10 : game.Card(targets[0]).value();  // a joker comes back
  }
  return verb == "pass" ? 0 : -100;
}

// One is made for each match, off the move clock, so it can remember things in its members.
class Mine : public Strategy {
 public:
  // `noise` is from `params` in the tournament file: the more of it, the more the bot's moves vary.
  explicit Mine(Match& match) : match_(match), noise_(0, match.Number("noise", 0.01)) {}

  // Returns one of turn.moves, and a note for you to read later, which no rival sees.
  Choice Choose(const Turn& turn) override {
    const pb::MoveInfo* best = nullptr;
    double most = 0;
    for (const pb::MoveInfo* move : turn.moves) {
      double worth = noise_(match_.random);
      if (turn.london) worth += LondonWorth(*turn.london, *move);
      if (turn.election) worth += ElectionWorth(*turn.election, *move);
      if (!best || worth > most) {
        best = move;
        most = worth;
      }
    }
    char note[40];
    std::snprintf(note, sizeof note, "worth %.1f", most);
    return {best, note};
  }

  // Is told how the match ended. What you print goes to the bot's log.
  void End(const pb::MatchEnd& end) override {
    const auto& start = match_.start;
    if (end.abandoned()) return;
    std::cout << start.game() << ": rank " << end.ranks(start.seat()) << " of " << start.players() << "\n";
  }

 private:
  Match& match_;
  std::uniform_real_distribution<double> noise_;
};

}  // namespace

std::unique_ptr<Strategy> NewStrategy(Match& match) { return std::make_unique<Mine>(match); }
