// The plumbing: it connects to the referee, keeps the connection up, and calls strategy.cc. You need not change it.

#include "plumbing.h"

#include <grpcpp/grpcpp.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <functional>
#include <future>
#include <iostream>
#include <mutex>
#include <set>
#include <sstream>
#include <thread>
#include <utility>

#include "hustings_api/v1/arena.grpc.pb.h"
#include "hustings_api/v1/simulator.grpc.pb.h"

namespace {

using Clock = std::chrono::steady_clock;

void Say(const std::string& line) { std::cerr << line + "\n"; }

// Exits with no destructors run, since another thread may still need what they would destroy.
[[noreturn]] void Fail(int status, const std::string& message) {
  Say("error: " + message);
  std::fflush(nullptr);
  std::_Exit(status);
}

// The settings.

constexpr char kSettingsFile[] = ".hustings/bot.env";

std::string Trim(const std::string& text) {
  size_t first = text.find_first_not_of(" \t\r\n");
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::string Lower(std::string text) {
  for (char& letter : text) letter = std::tolower(static_cast<unsigned char>(letter));
  return text;
}

std::string Variable(const char* name) { return Trim(std::getenv(name) ? std::getenv(name) : ""); }

std::string ReadOrEmpty(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

grpc::ChannelArguments Arguments(bool local) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  if (local) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return arguments;
}

struct Server {
  std::string address, token;
  bool tls;
  std::shared_ptr<grpc::ChannelCredentials> credentials;
  grpc::ChannelArguments arguments;
};

Server FindServer() {
  std::map<std::string, std::string> saved;
  if (Variable("HUSTINGS_ADDRESS").empty()) {
    std::string text = ReadOrEmpty(kSettingsFile);
    std::istringstream lines(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    for (std::string line; std::getline(lines, line);) {
      size_t equals = line.find('=');
      if (equals != std::string::npos) saved[Trim(line.substr(0, equals))] = Trim(line.substr(equals + 1));
    }
  }
  auto setting = [&](const char* name) { return Variable(name).empty() ? saved[name] : Variable(name); };
  std::string address = setting("HUSTINGS_ADDRESS"), token = setting("HUSTINGS_TOKEN"), trust = setting("HUSTINGS_TLS");
  if (address.empty()) {
    Fail(2, std::string("HUSTINGS_ADDRESS is not set, here or in ") + kSettingsFile +
                ". In the bot's folder, run "
                "`hustings match london . random` to play a match, or `hustings join ADDRESS` to enter an event");
  }
  if (token.empty() || std::ranges::any_of(token, [](char it) { return it < ' ' || it > '~'; })) {
    Fail(2, "HUSTINGS_TOKEN is not set, or holds a character that no token has");
  }
  auto only = [](const std::string& text, const char* letters) {
    return !text.empty() && text.find_first_not_of(letters) == std::string::npos;
  };
  bool over_socket = address.starts_with("unix:");
  size_t colon = address.rfind(':');
  std::string host = colon == std::string::npos ? "" : Lower(address.substr(0, colon));
  if (!over_socket &&
      (host.empty() || host.find('/') != std::string::npos || !only(address.substr(colon + 1), "0123456789"))) {
    Fail(2, "HUSTINGS_ADDRESS must be HOST:PORT or unix:///PATH, not \"" + address + "\"");
  }
  bool local =
      over_socket || host == "localhost" || host == "[::1]" || (host.starts_with("127.") && only(host, "0123456789."));
  Server server{address, token, trust.empty() ? !local : Lower(trust) != "off", grpc::InsecureChannelCredentials(),
                Arguments(local)};
  if (!over_socket) {
    server.arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
    server.arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
    server.arguments.SetInt("grpc.http2.ping_timeout_ms", 20'000);
    server.arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  }
  if (server.tls) {
    grpc::SslCredentialsOptions options;
    if (!trust.empty() && Lower(trust) != "on") {
      options.pem_root_certs = ReadOrEmpty(trust);
      if (options.pem_root_certs.find("BEGIN CERTIFICATE") == std::string::npos) {
        Fail(2, "HUSTINGS_TLS must be on, off or the path of a PEM certificate, not \"" + trust + "\"");
      }
    }
    server.credentials = grpc::SslCredentials(options);
    if (std::string name = setting("HUSTINGS_TLS_NAME"); !name.empty()) server.arguments.SetSslTargetNameOverride(name);
  }
  return server;
}

// The connection, which a thread of its own keeps up while the strategy thinks.

// Cancels a call that has been silent for too long. It has no thread until it is first given a limit.
class Watchdog {
 public:
  explicit Watchdog(grpc::ClientContext& context) : context_(context) {}

  ~Watchdog() {
    stopped_.set_value();
    if (thread_.joinable()) thread_.join();
  }

  // Counts from now, up to so many seconds, or for ever if that is 0.
  void Allow(double seconds) {
    auto limit = std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
    deadline_ = seconds > 0 ? Clock::now() + limit : Clock::time_point::max();
    if (seconds > 0 && !thread_.joinable()) thread_ = std::thread(&Watchdog::Watch, this, stopped_.get_future());
  }

  bool HasBarked() const { return barked_; }

 private:
  void Watch(std::future<void> stopped) {
    while (Clock::now() < deadline_.load()) {
      if (stopped.wait_for(std::chrono::milliseconds(250)) == std::future_status::ready) return;
    }
    barked_ = true;
    context_.TryCancel();
  }

  grpc::ClientContext& context_;
  std::atomic<Clock::time_point> deadline_;
  std::atomic<bool> barked_ = false;
  std::promise<void> stopped_;
  std::thread thread_;
};

class Stream {
 public:
  Stream(const Server& server, double seconds_to_dial)
      : stub_(grpc::CreateCustomChannel(server.address, server.credentials, server.arguments)) {
    context_.AddMetadata("authorization", "Bearer " + server.token);
    watchdog_.Allow(seconds_to_dial);
    call_ = stub_.Play(&context_);
  }

  bool Read(pb::PlayResponse& response) { return call_->Read(&response); }

  void AllowSilence(double seconds) { watchdog_.Allow(seconds); }

  // If the stream has broken, the link finds out why, and the next one asks again.
  void Send(const pb::PlayRequest& request) {
    std::lock_guard lock(mutex_);
    if (!finished_) call_->Write(request);
  }

  grpc::Status Finish() {
    std::lock_guard lock(mutex_);
    finished_ = true;
    grpc::Status status = call_->Finish();
    return watchdog_.HasBarked() ? grpc::Status(grpc::UNAVAILABLE, "the link went silent") : status;
  }

 private:
  pb::Arena::Stub stub_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<pb::PlayRequest, pb::PlayResponse>> call_;
  Watchdog watchdog_{context_};
  std::mutex mutex_;
  bool finished_ = false;
};

struct Arrival {
  double Age() const { return std::chrono::duration<double>(Clock::now() - time).count(); }

  pb::PlayResponse message;
  Clock::time_point time;
  std::shared_ptr<Stream> stream;
};

class Link {
 public:
  explicit Link(const Server& server) : server_(server) {}

  // Returns at Goodbye.
  void KeepUp() {
    std::random_device device;
    while (std::optional<grpc::Status> status = Listen()) {
      std::string cause = status->ok() ? "the server ended the stream" : status->error_message();
      for (auto refusal : {grpc::UNAUTHENTICATED, grpc::PERMISSION_DENIED, grpc::FAILED_PRECONDITION,
                           grpc::INVALID_ARGUMENT, grpc::UNIMPLEMENTED}) {
        if (status->error_code() == refusal) Fail(1, server_.address + " refused the bot: " + cause);
      }
      if (Clock::now() - last_contact_ > std::chrono::hours(1)) Fail(1, "gave up on " + server_.address + ": " + cause);
      if (failures_ == 0) {
        Say("no connection to " + server_.address + " (TLS " + (server_.tls ? "on" : "off") +
            "), so trying again: " + cause);
      }
      double longest = std::min(0.05 * std::pow(1.6, failures_++), 5.0);
      std::this_thread::sleep_for(
          std::chrono::duration<double>(std::uniform_real_distribution(longest / 2, longest)(device)));
    }
  }

  Arrival Take() {
    std::unique_lock lock(mutex_);
    has_news_.wait(lock, [&] { return !inbox_.empty(); });
    Arrival arrival = std::move(inbox_.front());
    inbox_.pop_front();
    return arrival;
  }

  bool HasMore() {
    std::lock_guard lock(mutex_);
    return !inbox_.empty();
  }

 private:
  // Reads one stream to its end, and returns its status unless that was a Goodbye.
  std::optional<grpc::Status> Listen() {
    // Each failure allows a little longer, so that a slow link connects in the end.
    auto stream = std::make_shared<Stream>(server_, silence_ > 0 ? silence_ + 0.25 * failures_ : 0);
    pb::PlayRequest hello;
    hello.mutable_hello()->set_version(kVersion);
    hello.mutable_hello()->set_answers_pings(true);
    if (rejoin_) *hello.mutable_hello()->mutable_rejoin() = *rejoin_;
    stream->Send(hello);
    bool heard = false;
    for (pb::PlayResponse message; stream->Read(message); stream->AllowSilence(silence_)) {
      heard = true;
      if (message.has_ping()) {
        pb::PlayRequest pong;
        pong.mutable_pong();
        stream->Send(pong);
      }
      if (!IsForTheStrategy(message)) continue;
      std::lock_guard lock(mutex_);
      inbox_.push_back({std::move(message), Clock::now(), stream});
      has_news_.notify_one();
      if (inbox_.back().message.has_goodbye()) return std::nullopt;
    }
    if (heard) last_contact_ = Clock::now();
    return stream->Finish();
  }

  bool IsForTheStrategy(const pb::PlayResponse& message) {
    if (message.has_welcome()) {
      if (failures_ > 0) Say("connected to " + server_.address);
      failures_ = 0;
      silence_ = message.welcome().silence_seconds();
      if (!message.welcome().rejoined()) rejoin_.reset();
      return false;
    }
    if (message.has_match_start()) {
      const auto& handle = message.match_start().handle();
      if (!rejoin_ || rejoin_->handle() != handle) rejoin_.emplace().set_handle(handle);
    } else if (message.has_turn() && rejoin_) {
      rejoin_->set_events_seen(rejoin_->events_seen() + message.turn().events_size());
    } else if (message.has_match_end() && rejoin_) {
      rejoin_.reset();
    } else {
      return message.has_goodbye();
    }
    return true;
  }

  Server server_;
  std::optional<pb::Rejoin> rejoin_;  // empty between matches
  double silence_ = 0;                // from the latest Welcome
  int failures_ = 0;
  Clock::time_point last_contact_ = Clock::now();
  std::mutex mutex_;
  std::condition_variable has_news_;
  std::deque<Arrival> inbox_;
};

// Playing.

void Guard(const std::string& failure, const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    Say(failure + ": " + error.what());
  } catch (...) {
    Say(failure + ": it threw something that is no std::exception");
  }
}

// The bot's place in one match.
class Seat {
 public:
  explicit Seat(const pb::MatchStart& start) : match_(start) {
    Guard("the strategy failed to start, so it will make no move in this match",
          [&] { strategy_ = NewStrategy(match_); });
  }

  bool Has(const std::string& handle) const { return match_.start.handle() == handle; }

  void Hear(const google::protobuf::RepeatedPtrField<pb::Event>& events,
            const google::protobuf::RepeatedPtrField<pb::Fault>& faults) {
    events_.MergeFrom(events);
    history_.MergeFrom(events);
    for (const pb::Fault& fault : faults) {
      std::string kind = Lower(std::string(pb::FaultKind_Name(fault.kind()))).erase(0, sizeof "FAULT_KIND");
      std::string line = "fault at move " + std::to_string(fault.move_number()) + " (" + kind + "): " + fault.detail();
      if (faults_.insert(line).second) Say(line);
    }
  }

  const pb::Move& Answer(pb::Turn& message, double waited) {
    if (last_.turn_id() == message.turn_id()) return last_;  // it was lost with a connection
    last_.Clear();
    last_.set_turn_id(message.turn_id());
    if (!strategy_) return last_;
    std::optional<Turn> turn;
    Guard("the strategy gave no move at move " + std::to_string(message.move_number()), [&] {
      *message.mutable_events() = std::exchange(events_, {});
      turn.emplace(match_, message);
      // The history is lent, since a copy would cost more with each move.
      turn->root.mutable_events()->Swap(&history_);
      turn->seconds = std::max(0.0, turn->seconds - waited);
      turn->free_seconds = std::max(0.0, turn->free_seconds - waited);
      auto [move, note] = strategy_->Choose(*turn);
      if (!move) throw std::invalid_argument("Choose must return one of turn.moves");
      last_.set_move(move->id());
      // 800 bytes hold the 200 characters that are kept. The cut must not fall within one.
      size_t kept = std::min<size_t>(note.size(), 800);
      while (kept > 0 && (note[kept] & 0xC0) == 0x80) --kept;
      last_.set_note(note.substr(0, kept));
      // The referee would cut off a stream for a note that is not UTF-8.
      if (!pb::Move().ParseFromString(last_.SerializeAsString())) last_.clear_note();
    });
    if (turn) turn->root.mutable_events()->Swap(&history_);
    return last_;
  }

  void End(pb::MatchEnd& end) {
    Hear(end.events(), end.faults());
    *end.mutable_events() = std::exchange(events_, {});
    if (strategy_) Guard("the strategy failed at the end of a match", [&] { strategy_->End(end); });
  }

 private:
  Match match_;
  std::unique_ptr<Strategy> strategy_;
  google::protobuf::RepeatedPtrField<pb::Event> events_;   // that the strategy has not been given
  google::protobuf::RepeatedPtrField<pb::Event> history_;  // all the events of the match so far
  std::set<std::string> faults_;
  pb::Move last_;
};

void Play(Link& link) {
  std::optional<Seat> seat;
  for (Arrival it = link.Take(); !it.message.has_goodbye(); it = link.Take()) {
    pb::PlayRequest reply;
    if (it.message.has_match_start()) {
      const pb::MatchStart& start = it.message.match_start();
      // After a rejoin it comes again, and the strategy goes on as it was.
      if (!seat || !seat->Has(start.handle())) seat.emplace(start);
      reply.mutable_ready()->set_handle(start.handle());
      reply.mutable_ready()->set_thinking_seconds(it.Age());
      it.stream->Send(reply);
    } else if (it.message.has_turn()) {
      seat->Hear(it.message.turn().events(), it.message.turn().strikes());
      if (link.HasMore()) continue;  // the referee has gone on, or will ask again
      *reply.mutable_move() = seat->Answer(*it.message.mutable_turn(), it.Age());
      reply.mutable_move()->set_thinking_seconds(it.Age());
      it.stream->Send(reply);
    } else {
      seat->End(*it.message.mutable_match_end());
    }
  }
}

template <class Request, class Response>
Response Call(grpc::Status (pb::Simulator::Stub::*method)(grpc::ClientContext*, const Request&, Response*),
              const Request& request) {
  std::string address = Variable("HUSTINGS_SIMULATOR");
  if (address.empty()) {
    throw std::runtime_error(
        "HUSTINGS_SIMULATOR is not set: put `simulator = true` in bot.toml, or run `hustings simulator`");
  }
  static pb::Simulator::Stub stub(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), Arguments(true)));
  grpc::ClientContext context;
  Response response;
  grpc::Status status = (stub.*method)(&context, request, &response);
  if (!status.ok()) throw std::runtime_error("the simulator failed: " + status.error_message());
  return response;
}

}  // namespace

namespace simulator {
pb::ScoreResponse Score(const pb::ScoreRequest& request) { return Call(&pb::Simulator::Stub::Score, request); }
pb::SearchResponse Search(const pb::SearchRequest& request) { return Call(&pb::Simulator::Stub::Search, request); }
pb::SampleResponse Sample(const pb::SampleRequest& request) { return Call(&pb::Simulator::Stub::Sample, request); }
pb::ApplyResponse Apply(const pb::ApplyRequest& request) { return Call(&pb::Simulator::Stub::Apply, request); }
}  // namespace simulator

// The unit test links this file for the simulator, and has a `main` of its own.
#ifndef UNIT_TEST
int main() {
  // So that a crash loses nothing that was printed before it.
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  Link link(FindServer());
  std::thread thread(&Link::KeepUp, &link);
  Play(link);
  thread.join();
}
#endif
