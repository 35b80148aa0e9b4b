#include <iostream>
#include <thread>

#include "plumbing.h"

const char kVersion[] = "probe";

struct Probe : Strategy {
  Choice Choose(const Turn& turn) override {
    events += turn.events.size();
    std::string note = std::to_string(++turns) + " " + std::to_string(events);
    if (turn.number == 101) throw std::runtime_error("broken on purpose");
    if (turn.number == 102) {
      std::cout << "thinking\n";
      std::this_thread::sleep_for(std::chrono::seconds(1));
    }
    if (turn.number == 103) {
      note = "a";
      for (int count = 0; count < 9000; ++count) note += "🂡";
    }
    if (turn.number == 104) {
      pb::ScoreRequest request;
      *request.mutable_root() = turn.root;
      request.set_playouts(1);
      note = std::to_string(simulator::Score(request).moves_size());
    }
    if (turn.number == 105) note = std::to_string(turn.seconds) + " " + std::to_string(turn.free_seconds);
    if (turn.number == 106) {
      note = std::to_string(turn.seed);
      for (const pb::Event& event : turn.root.events()) note += " " + std::to_string(event.move_number());
    }
    if (turn.number == 107) {
      pb::SearchRequest request;
      *request.mutable_root() = turn.root;
      request.set_seed(turn.seed);
      request.set_simulations(200);
      pb::SearchResponse found = simulator::Search(request);
      note.clear();
      for (const auto& it : found.candidates())
        note += std::to_string(it.move()) + ":" + std::to_string(it.visits()) + " ";
    }
    return {turn.moves[0], note};
  }

  void End(const pb::MatchEnd& end) override { std::cout << "ended with " << events + end.events_size() << "\n"; }

  int turns = 0, events = 0;
};

std::unique_ptr<Strategy> NewStrategy(Match& match) {
  if (match.Number("broken", 0)) throw std::runtime_error("broken on purpose");
  return std::make_unique<Probe>();
}
