#include <google/protobuf/text_format.h>

#include <iostream>

#include "plumbing.h"

template <class Message>
Message Parse(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) throw std::invalid_argument(text);
  return message;
}

std::string VerbWith(int money) {
  Match match(Parse<pb::MatchStart>(R"(
      edition { london { boroughs { key: "city" cost: 6 prestige: 4 } } }
      moves { verb: "draw-three" }
      moves { verb: "buy" targets: "city" })"));
  auto message = Parse<pb::Turn>("legal_moves: [0, 1]");
  message.mutable_view()->mutable_london()->add_players()->set_money(money);
  return NewStrategy(match)->Choose(Turn(match, message)).move->verb();
}

// An election is due in the mint, and our one militant there would do better in the palace.
std::string VerbIfMilitantsWait(bool wait) {
  Match match(Parse<pb::MatchStart>(R"(
      edition { election {
        cards { key: "canvass" value: 1 moves: "one" }
        parties [{ key: "elves" }, { key: "orcs" }]
        districts [{ key: "mint" worth: 1 borders: 1 }, { key: "palace" worth: 9 borders: 0 }]
        figures { quorum: 2 } } }
      moves { verb: "pass" }
      moves { verb: "play" targets: "canvass" })"));
  match.start.mutable_edition()->mutable_election()->mutable_figures()->set_militants_wait(wait);
  auto message = Parse<pb::Turn>(R"(
      view { election { players { party: 0 } militants: [1, 1, 0, 1] representatives: [-1, -1] due: 0 } }
      legal_moves: [0, 1])");
  return NewStrategy(match)->Choose(Turn(match, message)).move->verb();
}

int main() {
  int failures = 0;
  auto check = [&](const char* name, bool passed) {
    std::cout << name << ": " << (passed ? "passed" : "FAILED") << "\n";
    failures += !passed;
  };
  check("it buys land only with money that it has", VerbWith(5) == "draw-three" && VerbWith(6) == "buy");
  check("it spends no card on militants that must wait",
        VerbIfMilitantsWait(false) == "play" && VerbIfMilitantsWait(true) == "pass");
  return failures ? 1 : 0;
}
