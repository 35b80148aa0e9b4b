// What a strategy is given, and what it must define. You need not change this.

#pragma once

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "hustings_api/v1/arena.pb.h"
#include "hustings_api/v1/simulator.pb.h"

namespace pb = hustings_api::v1;

using Ids = google::protobuf::RepeatedField<uint32_t>;

template <class T>
const T& Find(const google::protobuf::RepeatedPtrField<T>& all, const std::string& key) {
  for (const T& it : all) {
    if (it.key() == key) return it;
  }
  throw std::out_of_range("this edition has no \"" + key + "\"");
}

template <class T>
std::vector<const T*> Pick(const google::protobuf::RepeatedPtrField<T>& all, const Ids& ids) {
  std::vector<const T*> picked;
  for (uint32_t id : ids) picked.push_back(&all[id]);
  return picked;
}

// What stays the same for a whole match.
struct Match {
  explicit Match(const pb::MatchStart& message) : start(message), random(message.bot_seed()) {
    (void)google::protobuf::util::JsonStringToMessage(start.params_json(), &params);
  }

  // The number with that name in `params`, if there is one.
  double Number(const std::string& name, double otherwise) const {
    auto found = params.fields().find(name);
    return found == params.fields().end() ? otherwise : found->second.number_value();
  }

  pb::MatchStart start;             // the game, the number of players, your seat, the clock, the edition and more
  google::protobuf::Struct params;  // from the tournament file
  std::mt19937_64 random;           // seeded by the referee: take your chances from it, and a match can be repeated
};

// A view, with the means to name its cards and boroughs.
struct London {
  // The one with a key such as "tannery".
  const pb::LondonCard& Card(const std::string& key) const { return Find(edition.cards(), key); }
  // The one with a key such as "westminster".
  const pb::LondonBorough& Borough(const std::string& key) const { return Find(edition.boroughs(), key); }
  // Names a list in the view, as in game.Cards(game.me.hand()).
  std::vector<const pb::LondonCard*> Cards(const Ids& ids) const { return Pick(edition.cards(), ids); }
  // Names a list in the view, as in game.Boroughs(game.view.market()).
  std::vector<const pb::LondonBorough*> Boroughs(const Ids& ids) const { return Pick(edition.boroughs(), ids); }

  // A player's face-up buildings.
  std::vector<const pb::LondonCard*> FaceUp(const pb::LondonPlayer& player) const {
    Ids ids;
    for (int place = 0; place < player.stacks_size(); ++place) {
      if (player.stack_states(place) != pb::LONDON_STACK_STATE_FACE_DOWN) ids.Add(player.stacks(place));
    }
    return Cards(ids);
  }

  const pb::LondonView& view;
  const pb::LondonEdition& edition;
  const pb::LondonPlayer& me;
};

// A district as it stands.
struct Ward {
  std::string key;
  int worth = 0;
  std::vector<std::string> borders;
  std::map<std::string, int> militants;  // of each party that has any here
  std::string representative;            // the party that has won it
  bool due = false;                      // whether it votes in this round, as things stand
  bool waiting = false;                  // whether its militants cannot be picked until it has voted
};

// A face-down card. Its `card` is "" unless you laid it.
struct Vote {
  uint32_t seat;
  std::string party, card;
};

// A view, with its parties and districts by their keys. A key is "" where there is none.
struct Election {
  Election(const pb::ElectionView& view, const pb::ElectionEdition& edition, const pb::ElectionPlayer& me)
      : view(view), edition(edition), me(me) {
    auto key = [](const auto& all, int id) { return id < 0 ? std::string() : std::string(all[id].key()); };
    if (me.has_party()) party = key(edition.parties(), me.party());
    if (view.has_playing()) playing = key(edition.cards(), view.playing());
    if (view.has_picked()) picked = key(edition.parties(), view.picked());
    if (view.has_district()) district = key(edition.districts(), view.district());
    for (int id = 0; id < edition.districts_size(); ++id) {
      Ward& ward = wards.emplace_back();
      ward.key = key(edition.districts(), id);
      ward.worth = edition.districts(id).worth();
      for (int next : edition.districts(id).borders()) ward.borders.push_back(key(edition.districts(), next));
      for (int place = 0; place < edition.parties_size(); ++place) {
        int count = view.militants(id * edition.parties_size() + place);
        if (count > 0) ward.militants[key(edition.parties(), place)] = count;
      }
      ward.representative = key(edition.parties(), view.representatives(id));
    }
    for (uint32_t id : view.due()) {
      wards[id].due = true;
      wards[id].waiting = edition.figures().militants_wait();
    }
    for (int at = 0; at < view.vote_seats_size(); ++at) {
      votes.push_back({view.vote_seats(at), key(edition.parties(), view.vote_parties(at)),
                       key(edition.cards(), view.vote_cards(at))});
    }
  }

  // The one with a key such as "canvass".
  const pb::ElectionCard& Card(const std::string& key) const { return Find(edition.cards(), key); }
  // Names a list in the view, as in game.Cards(game.me.hand()).
  std::vector<const pb::ElectionCard*> Cards(const Ids& ids) const { return Pick(edition.cards(), ids); }

  // The district with a key such as "palace".
  const Ward& WardOf(const std::string& key) const {
    auto found = std::ranges::find(wards, key, &Ward::key);
    if (found == wards.end()) throw std::out_of_range("this edition has no \"" + key + "\"");
    return *found;
  }

  const pb::ElectionView& view;
  const pb::ElectionEdition& edition;
  const pb::ElectionPlayer& me;
  std::string party;     // the one that you back
  std::string playing;   // the card whose militants are being picked or sent
  std::string picked;    // the party whose militants are being sent
  std::string district;  // where they stand, or where the election in hand is
  std::vector<Ward> wards;
  std::vector<Vote> votes;  // of the election in hand, in the order laid
};

// One decision. It points into its message, so copy whatever you want to keep after Choose returns.
struct Turn {
  Turn(const Match& match, const pb::Turn& message)
      : moves(Pick(match.start.moves(), message.legal_moves())),
        events(message.events()),
        number(message.move_number()),
        seconds(message.move_seconds() + message.bank_seconds()),
        free_seconds(message.move_seconds()),
        round_trip(message.round_trip_seconds()),
        seed(match.start.bot_seed() + message.move_number()) {
    double grace = std::max(0.0, message.grace_seconds() - 0.01);  // the rest is for sending the answer
    seconds += grace;
    if (message.bank_seconds() == 0) free_seconds += grace;  // it comes after the bank
    const pb::MatchStart& start = match.start;
    const pb::View& view = message.view();
    if (view.has_london()) {
      london.emplace(London{view.london(), start.edition().london(), view.london().players(start.seat())});
    } else if (view.has_election()) {
      election.emplace(view.election(), start.edition().election(), view.election().players(start.seat()));
    }
    root.set_game(start.game());
    root.set_players(start.players());
    root.set_edition_json(start.edition().json());
    *root.mutable_view() = view;
  }

  std::vector<const pb::MoveInfo*> moves;                       // the legal ones, each with its text, verb and targets
  std::optional<London> london;                                 // empty in any other game
  std::optional<Election> election;                             // empty in any other game
  const google::protobuf::RepeatedPtrField<pb::Event>& events;  // what you saw happen since you last chose
  uint32_t number;                                              // how many moves have been made
  double seconds;                                               // until the move is late, with the bank and the grace
  double free_seconds;                                          // how much of that leaves the bank alone
  double round_trip;  // the network's share of a move's time; leave room for it
  pb::Root root;      // this position, with all that you have seen in the match, for the simulator
  uint64_t seed;      // for the simulator: the one that the built-in `search` would use for this move
};

// The rules as a service, for search. It needs `simulator = true` in bot.toml, and throws if a call fails.
namespace simulator {
pb::ScoreResponse Score(const pb::ScoreRequest& request);
pb::SearchResponse Search(const pb::SearchRequest& request);
pb::SampleResponse Sample(const pb::SampleRequest& request);
pb::ApplyResponse Apply(const pb::ApplyRequest& request);
}  // namespace simulator

// What strategy.cc defines.

struct Choice {
  const pb::MoveInfo* move;
  std::string note;  // in UTF-8; it may be empty
};

class Strategy {
 public:
  virtual ~Strategy() = default;
  virtual Choice Choose(const Turn& turn) = 0;
  virtual void End(const pb::MatchEnd&) {}
};

extern const char kVersion[];

// The match outlives the strategy.
std::unique_ptr<Strategy> NewStrategy(Match& match);
