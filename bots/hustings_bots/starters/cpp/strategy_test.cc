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

int main() {
  bool passed = VerbWith(5) == "draw-three" && VerbWith(6) == "buy";
  std::cout << "it buys land only with money that it has: " << (passed ? "passed" : "FAILED") << "\n";
  return passed ? 0 : 1;
}
