package bot;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import hustings.api.v1.ArenaGrpc;
import hustings.api.v1.ElectionCard;
import hustings.api.v1.ElectionEdition;
import hustings.api.v1.ElectionPlayer;
import hustings.api.v1.ElectionView;
import hustings.api.v1.Event;
import hustings.api.v1.Fault;
import hustings.api.v1.Hello;
import hustings.api.v1.LondonBorough;
import hustings.api.v1.LondonCard;
import hustings.api.v1.LondonEdition;
import hustings.api.v1.LondonPlayer;
import hustings.api.v1.LondonStackState;
import hustings.api.v1.LondonView;
import hustings.api.v1.MatchEnd;
import hustings.api.v1.MatchStart;
import hustings.api.v1.Move;
import hustings.api.v1.MoveInfo;
import hustings.api.v1.PlayRequest;
import hustings.api.v1.PlayResponse;
import hustings.api.v1.Pong;
import hustings.api.v1.Ready;
import hustings.api.v1.Rejoin;
import hustings.api.v1.Root;
import hustings.api.v1.SimulatorGrpc;
import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.TlsChannelCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioSocketChannel;
import io.grpc.netty.shaded.io.netty.util.concurrent.DefaultThreadFactory;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/**
 * The plumbing: it connects to the referee, keeps the connection up, and calls {@link Strategy}.
 * You need not change it. The records at the top are what a strategy is given.
 */
public final class Plumbing {
  private Plumbing() {}

  /**
   * What stays the same for a whole match.
   *
   * @param start the game, the number of players, your seat, the clock, the edition and more
   * @param params from the tournament file
   * @param random seeded by the referee: take your chances from it, and a match can be repeated
   */
  record Match(MatchStart start, JsonObject params, Random random) {
    static Match of(MatchStart start) {
      var params = JsonParser.parseString(start.getParamsJson());
      var object = params.isJsonObject() ? params.getAsJsonObject() : new JsonObject();
      return new Match(start, object, new Random(start.getBotSeed()));
    }
  }

  /**
   * One decision.
   *
   * @param moves the legal ones, each with its text, verb and targets
   * @param london null in any other game
   * @param election null in any other game
   * @param events what you saw happen since you last chose
   * @param number how many moves have been made
   * @param seconds until the move is late, the bank and the grace included
   * @param freeSeconds how much of that leaves the bank alone
   * @param roundTrip the network's share of a move's time; leave room for it
   * @param root this position, with all that you have seen in the match, for the {@link #simulator}
   * @param seed for the simulator: the one that the built-in {@code search} would use for this move
   */
  record Turn(
      List<MoveInfo> moves,
      London london,
      Election election,
      List<Event> events,
      int number,
      double seconds,
      double freeSeconds,
      double roundTrip,
      Root root,
      long seed) {
    static Turn of(Match match, hustings.api.v1.Turn message) {
      return of(match, message, message.getEventsList(), List.of(), 0);
    }

    private static Turn of(
        Match match,
        hustings.api.v1.Turn message,
        List<Event> events,
        List<Event> history,
        double waited) {
      var start = match.start();
      var edition = start.getEdition();
      var view = message.getView();
      var root = Root.newBuilder().setGame(start.getGame()).setPlayers(start.getPlayers());
      double bank = message.getBankSeconds();
      // The rest of the grace is for sending the answer.
      double grace = Math.max(0, message.getGraceSeconds() - 0.01);
      return new Turn(
          pick(start.getMovesList(), message.getLegalMovesList()),
          view.hasLondon()
              ? London.of(view.getLondon(), edition.getLondon(), start.getSeat())
              : null,
          view.hasElection()
              ? Election.of(view.getElection(), edition.getElection(), start.getSeat())
              : null,
          events,
          message.getMoveNumber(),
          Math.max(0, message.getMoveSeconds() + bank + grace - waited),
          Math.max(0, message.getMoveSeconds() + (bank > 0 ? 0 : grace) - waited),
          message.getRoundTripSeconds(),
          root.setEditionJson(edition.getJson()).setView(view).addAllEvents(history).build(),
          start.getBotSeed() + message.getMoveNumber());
    }
  }

  /** A strategy's answer. The note may be empty. */
  record Choice(MoveInfo move, String note) {}

  /** A view, with the means to name its cards and boroughs. */
  record London(LondonView view, LondonEdition edition, LondonPlayer me) {
    private static London of(LondonView view, LondonEdition edition, int seat) {
      return new London(view, edition, view.getPlayers(seat));
    }

    /** The one with a key such as "tannery". */
    LondonCard card(String key) {
      return find(edition.getCardsList(), key, LondonCard::getKey);
    }

    /** The one with a key such as "westminster". */
    LondonBorough borough(String key) {
      return find(edition.getBoroughsList(), key, LondonBorough::getKey);
    }

    /** Names a list in the view, as in {@code game.cards(game.me().getHandList())}. */
    List<LondonCard> cards(List<Integer> ids) {
      return pick(edition.getCardsList(), ids);
    }

    /** Names a list in the view, as in {@code game.boroughs(game.view().getMarketList())}. */
    List<LondonBorough> boroughs(List<Integer> ids) {
      return pick(edition.getBoroughsList(), ids);
    }

    /** A player's face-up buildings. */
    List<LondonCard> faceUp(LondonPlayer player) {
      var cards = new ArrayList<LondonCard>();
      for (int place = 0; place < player.getStacksCount(); place++) {
        if (player.getStackStates(place) != LondonStackState.LONDON_STACK_STATE_FACE_DOWN) {
          cards.add(edition.getCards(player.getStacks(place)));
        }
      }
      return cards;
    }
  }

  /**
   * A view, with its parties and districts by their keys. A key is "" where there is none.
   *
   * @param party the one that you back
   * @param playing the card whose militants are being picked or sent
   * @param picked the party whose militants are being sent
   * @param district where they stand, or where the election in hand is
   * @param votes of the election in hand, in the order laid
   */
  record Election(
      ElectionView view,
      ElectionEdition edition,
      ElectionPlayer me,
      String party,
      String playing,
      String picked,
      String district,
      List<Ward> wards,
      List<Vote> votes) {
    private static Election of(ElectionView view, ElectionEdition edition, int seat) {
      var wards = new ArrayList<Ward>();
      for (int id = 0; id < edition.getDistrictsCount(); id++) {
        wards.add(Ward.of(view, edition, id));
      }
      var votes = new ArrayList<Vote>();
      for (int place = 0; place < view.getVoteSeatsCount(); place++) {
        String party = edition.getParties(view.getVoteParties(place)).getKey();
        int card = view.getVoteCards(place);
        votes.add(
            new Vote(
                view.getVoteSeats(place), party, card < 0 ? "" : edition.getCards(card).getKey()));
      }
      var me = view.getPlayers(seat);
      return new Election(
          view,
          edition,
          me,
          me.hasParty() ? edition.getParties(me.getParty()).getKey() : "",
          view.hasPlaying() ? edition.getCards(view.getPlaying()).getKey() : "",
          view.hasPicked() ? edition.getParties(view.getPicked()).getKey() : "",
          view.hasDistrict() ? edition.getDistricts(view.getDistrict()).getKey() : "",
          wards,
          votes);
    }

    /** The one with a key such as "canvass". */
    ElectionCard card(String key) {
      return find(edition.getCardsList(), key, ElectionCard::getKey);
    }

    /** Names a list in the view, as in {@code game.cards(game.me().getHandList())}. */
    List<ElectionCard> cards(List<Integer> ids) {
      return pick(edition.getCardsList(), ids);
    }

    /** The district with a key such as "palace". */
    Ward ward(String key) {
      return find(wards, key, Ward::key);
    }
  }

  /**
   * A district as it stands.
   *
   * @param militants of each party that has any here
   * @param representative the party that has won it
   * @param due whether it votes in this round, as things stand
   * @param waiting whether its militants cannot be picked until it has voted
   */
  record Ward(
      String key,
      int worth,
      List<String> borders,
      Map<String, Integer> militants,
      String representative,
      boolean due,
      boolean waiting) {
    private static Ward of(ElectionView view, ElectionEdition edition, int id) {
      var district = edition.getDistricts(id);
      var borders = new ArrayList<String>();
      for (int next : district.getBordersList()) {
        borders.add(edition.getDistricts(next).getKey());
      }
      var militants = new LinkedHashMap<String, Integer>();
      for (int party = 0; party < edition.getPartiesCount(); party++) {
        int count = view.getMilitants(id * edition.getPartiesCount() + party);
        if (count > 0) {
          militants.put(edition.getParties(party).getKey(), count);
        }
      }
      int winner = view.getRepresentatives(id);
      String representative = winner < 0 ? "" : edition.getParties(winner).getKey();
      boolean due = view.getDueList().contains(id);
      boolean waiting = due && edition.getFigures().getMilitantsWait();
      return new Ward(
          district.getKey(), district.getWorth(), borders, militants, representative, due, waiting);
    }
  }

  /** A face-down card. Its card is "" unless you laid it. */
  record Vote(int seat, String party, String card) {}

  private static SimulatorGrpc.SimulatorBlockingStub simulator;

  /** The rules as a service, for search. It needs {@code simulator = true} in bot.toml. */
  static synchronized SimulatorGrpc.SimulatorBlockingStub simulator() {
    if (simulator == null) {
      String address = System.getenv().getOrDefault("HUSTINGS_SIMULATOR", "");
      if (address.isEmpty()) {
        throw new IllegalStateException(
            "HUSTINGS_SIMULATOR is not set: put `simulator = true` in bot.toml, or run `hustings simulator`");
      }
      var channel = Channels.to(address, InsecureChannelCredentials.create());
      simulator = SimulatorGrpc.newBlockingStub(channel.proxyDetector(target -> null).build());
    }
    return simulator;
  }

  private static <T> T find(List<T> all, String key, Function<T, String> keyOf) {
    for (T it : all) {
      if (keyOf.apply(it).equals(key)) {
        return it;
      }
    }
    throw new IllegalArgumentException("this edition has no \"" + key + "\"");
  }

  private static <T> List<T> pick(List<T> all, List<Integer> ids) {
    var picked = new ArrayList<T>();
    for (int id : ids) {
      picked.add(all.get(id));
    }
    return picked;
  }

  // Playing.

  /** Plays until the referee says goodbye. */
  public static void main(String[] arguments) throws InterruptedException, IOException {
    var inbox = new LinkedBlockingQueue<Arrival>();
    var link = new Thread(new Link(Server.find(), inbox), "link");
    link.setDaemon(true);
    warmUp();
    link.start();
    Seat seat = null;
    while (true) {
      Arrival arrival = inbox.take();
      PlayResponse message = arrival.message();
      if (message.hasMatchStart()) {
        String handle = message.getMatchStart().getHandle();
        // After a rejoin it comes again, and the strategy goes on as it was.
        if (seat == null || !seat.match.start().getHandle().equals(handle)) {
          seat = new Seat(Match.of(message.getMatchStart()));
        }
        var ready = Ready.newBuilder().setHandle(handle).setThinkingSeconds(arrival.age());
        send(arrival.stream(), PlayRequest.newBuilder().setReady(ready));
      } else if (message.hasTurn()) {
        seat.events.addAll(message.getTurn().getEventsList());
        seat.history.addAll(message.getTurn().getEventsList());
        seat.report(message.getTurn().getStrikesList());
        // If more is waiting, the referee has gone on, or will ask again.
        if (inbox.isEmpty()) {
          var move = seat.answer(message.getTurn(), arrival.age());
          send(
              arrival.stream(),
              PlayRequest.newBuilder().setMove(move.setThinkingSeconds(arrival.age())));
        }
      } else if (message.hasMatchEnd()) {
        seat.end(message.getMatchEnd());
      } else {
        System.exit(0);
      }
    }
  }

  /** Loads the classes that a turn needs, which would otherwise be charged to the first move. */
  private static void warmUp() throws IOException {
    for (boolean isLondon : List.of(true, false)) {
      var start =
          MatchStart.newBuilder().setParamsJson("{}").addMoves(MoveInfo.getDefaultInstance());
      var response = PlayResponse.newBuilder();
      var message =
          response.getTurnBuilder().addLegalMoves(0).addEvents(Event.newBuilder().setSeat(0));
      if (isLondon) {
        var edition = start.getEditionBuilder().getLondonBuilder();
        edition.addCardsBuilder();
        edition.addBoroughsBuilder();
        message
            .getViewBuilder()
            .getLondonBuilder()
            .addPlayersBuilder()
            .addStacks(0)
            .addStackStatesValue(1);
      } else {
        var edition = start.getEditionBuilder().getElectionBuilder();
        edition.addCardsBuilder();
        edition.addDistrictsBuilder();
        message.getViewBuilder().getElectionBuilder().addRepresentatives(-1).addPlayersBuilder();
      }
      var parsed = PlayResponse.parseFrom(response.build().toByteArray());
      var turn = Turn.of(Match.of(start.build()), parsed.getTurn());
      if (isLondon) {
        turn.london().faceUp(turn.london().me()).get(0).getActivation();
        turn.london().card(turn.london().borough("").getKey());
      } else {
        turn.election().card(turn.election().ward("").key());
      }
      var move = Move.newBuilder();
      fill(move, new Choice(turn.moves().get(0), "at " + turn.seconds()));
      PlayRequest.newBuilder().setMove(move).build().toByteArray();
    }
  }

  private static void fill(Move.Builder move, Choice choice) {
    String note = choice.note() == null ? "" : choice.note();
    int kept = Math.min(note.codePointCount(0, note.length()), 200);
    move.setMove(choice.move().getId())
        .setNote(note.substring(0, note.offsetByCodePoints(0, kept)));
  }

  /** The bot's place in one match. */
  private static final class Seat {
    final Match match;
    final List<Event> events = new ArrayList<>(); // that the strategy has not been given
    final List<Event> history = new ArrayList<>(); // all the events of the match so far
    private final Set<String> faults = new HashSet<>();
    private Strategy strategy;
    private Move.Builder last = Move.newBuilder();

    Seat(Match match) {
      this.match = match;
      try {
        strategy = new Strategy(match);
      } catch (Throwable error) {
        complain("the strategy failed to start, so it will make no move in this match", error);
      }
    }

    Move.Builder answer(hustings.api.v1.Turn message, double waited) {
      if (last.getTurnId() == message.getTurnId()) {
        return last; // it was lost with a connection
      }
      last = Move.newBuilder().setTurnId(message.getTurnId());
      if (strategy != null) {
        try {
          var turn = Turn.of(match, message, List.copyOf(events), history, waited);
          events.clear();
          fill(last, strategy.choose(turn));
        } catch (Throwable error) {
          complain("the strategy gave no move at move " + message.getMoveNumber(), error);
        }
      }
      return last;
    }

    void end(MatchEnd end) {
      report(end.getFaultsList());
      events.addAll(end.getEventsList());
      if (strategy != null) {
        try {
          strategy.end(end.toBuilder().clearEvents().addAllEvents(events).build());
        } catch (Throwable error) {
          complain("the strategy failed at the end of a match", error);
        }
      }
    }

    void report(List<Fault> all) {
      for (Fault fault : all) {
        String kind = fault.getKind().name().replace("FAULT_KIND_", "").toLowerCase(Locale.ROOT);
        String line =
            "fault at move " + fault.getMoveNumber() + " (" + kind + "): " + fault.getDetail();
        if (faults.add(line)) {
          System.err.println(line);
        }
      }
    }

    private static void complain(String failure, Throwable error) {
      System.err.print(failure + ": ");
      error.printStackTrace();
    }
  }

  private static void fail(int status, String message) {
    System.err.println("error: " + message);
    System.exit(status);
  }

  // The connection, which a thread of its own keeps up while the strategy thinks.

  private record Arrival(PlayResponse message, long time, StreamObserver<PlayRequest> stream) {
    double age() {
      return (System.nanoTime() - time) / 1e9;
    }
  }

  /** If the stream has broken, the link finds out why, and the next one asks again. */
  private static void send(StreamObserver<PlayRequest> stream, PlayRequest.Builder request) {
    synchronized (stream) {
      stream.onNext(request.build());
    }
  }

  private static final class Link implements Runnable, StreamObserver<PlayResponse> {
    private static final long PATIENCE = TimeUnit.HOURS.toNanos(1);
    private static final Set<Status.Code> REFUSALS =
        EnumSet.of(
            Status.Code.UNAUTHENTICATED,
            Status.Code.PERMISSION_DENIED,
            Status.Code.FAILED_PRECONDITION,
            Status.Code.INVALID_ARGUMENT,
            Status.Code.UNIMPLEMENTED);

    private final Server server;
    private final BlockingQueue<Arrival> inbox;
    private StreamObserver<PlayRequest> stream;
    private CompletableFuture<Status> ending; // with null at Goodbye
    private Rejoin.Builder rejoin; // null between matches
    private int failures;
    private volatile long silence; // from the latest Welcome, in nanoseconds
    private volatile long lastContact = System.nanoTime();

    Link(Server server, BlockingQueue<Arrival> inbox) {
      this.server = server;
      this.inbox = inbox;
    }

    @Override
    public void run() {
      try {
        for (Status status = listen(); status != null; status = listen()) {
          backOff(status);
        }
      } catch (InterruptedException | RuntimeException error) {
        fail(1, "cannot connect to " + server.address() + ": " + error.getMessage());
      }
    }

    private void backOff(Status status) throws InterruptedException {
      String cause = status.isOk() ? "the server ended the stream" : status.getDescription();
      for (Throwable it = status.getCause(); it != null; it = it.getCause()) {
        cause = it.toString(); // the deepest is the one that says what to mend
      }
      if (REFUSALS.contains(status.getCode())) {
        fail(1, server.address() + " refused the bot: " + cause);
      } else if (System.nanoTime() - lastContact > PATIENCE) {
        fail(1, "gave up on " + server.address() + ": " + cause);
      } else if (failures == 0) {
        String tls = server.credentials() instanceof TlsChannelCredentials ? "on" : "off";
        System.err.printf(
            "no connection to %s (TLS %s), so trying again: %s%n", server.address(), tls, cause);
      }
      Thread.sleep(
          (long) (Math.min(50 * Math.pow(1.6, failures++), 5000) * (1 + Math.random()) / 2));
    }

    /** Reads one stream to its end. */
    private Status listen() throws InterruptedException {
      var headers = new Metadata();
      headers.put(
          Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER),
          "Bearer " + server.token());
      var hello = Hello.newBuilder().setVersion(Strategy.VERSION).setAnswersPings(true);
      if (rejoin != null) {
        hello.setRejoin(rejoin);
      }
      ManagedChannel channel = server.open();
      long before = lastContact;
      // Each failure allows a little longer, so that a slow link connects in the end.
      long dialled = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(250L * failures);
      ending = new CompletableFuture<>();
      stream =
          ArenaGrpc.newStub(channel)
              .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers))
              .play(this);
      send(stream, PlayRequest.newBuilder().setHello(hello));
      boolean silent = false;
      while (!silent && !endsSoon()) {
        long since = lastContact == before ? dialled : lastContact;
        silent = silence > 0 && System.nanoTime() - since > silence;
      }
      channel.shutdownNow();
      Status status = ending.join();
      if (lastContact != before) {
        lastContact = System.nanoTime();
      }
      return silent && status != null
          ? Status.UNAVAILABLE.withDescription("the link went silent")
          : status;
    }

    private boolean endsSoon() throws InterruptedException {
      try {
        ending.get(250, TimeUnit.MILLISECONDS);
        return true;
      } catch (TimeoutException | ExecutionException stillOpen) {
        return ending.isDone();
      }
    }

    @Override
    public void onNext(PlayResponse message) {
      lastContact = System.nanoTime();
      if (message.hasWelcome()) {
        if (failures > 0) {
          System.err.println("connected to " + server.address());
        }
        failures = 0;
        rejoin = message.getWelcome().getRejoined() ? rejoin : null;
        silence = (long) (message.getWelcome().getSilenceSeconds() * 1e9);
        return;
      } else if (message.hasPing()) {
        send(stream, PlayRequest.newBuilder().setPong(Pong.getDefaultInstance()));
        return;
      } else if (message.hasMatchStart()) {
        String handle = message.getMatchStart().getHandle();
        if (rejoin == null || !rejoin.getHandle().equals(handle)) {
          rejoin = Rejoin.newBuilder().setHandle(handle);
        }
      } else if (message.hasTurn()) {
        rejoin.setEventsSeen(rejoin.getEventsSeen() + message.getTurn().getEventsCount());
      } else if (message.hasMatchEnd() && rejoin != null) {
        rejoin = null;
      } else if (message.hasGoodbye()) {
        ending.complete(null);
      } else {
        return;
      }
      inbox.add(new Arrival(message, lastContact, stream));
    }

    @Override
    public void onError(Throwable error) {
      ending.complete(Status.fromThrowable(error));
    }

    @Override
    public void onCompleted() {
      ending.complete(Status.OK);
    }
  }

  private static final class Channels {
    private static final EventLoopGroup LOOP =
        new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory("grpc", true), NioIoHandler.newFactory());

    static NettyChannelBuilder to(String address, ChannelCredentials credentials) {
      NettyChannelBuilder builder;
      if (address.startsWith("unix:")) {
        var socket = UnixDomainSocketAddress.of(address.replaceFirst("^unix:(//)?", ""));
        builder =
            NettyChannelBuilder.forAddress(socket, credentials)
                .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class)
                .withOption(ChannelOption.SO_KEEPALIVE, null)
                .overrideAuthority("localhost");
      } else {
        builder =
            NettyChannelBuilder.forTarget(
                    "dns:///" + address.replace("[", "%5B").replace("]", "%5D"), credentials)
                .channelType(NioSocketChannel.class)
                .keepAliveTime(10, TimeUnit.SECONDS)
                .keepAliveTimeout(20, TimeUnit.SECONDS);
      }
      return builder.eventLoopGroup(LOOP).directExecutor().maxInboundMessageSize(Integer.MAX_VALUE);
    }
  }

  // The settings.

  private record Server(
      String address, String token, ChannelCredentials credentials, String name, boolean local) {
    private static final String FILE = ".hustings/bot.env";

    ManagedChannel open() {
      var builder = Channels.to(address, credentials);
      if (local) {
        builder.proxyDetector(target -> null);
      }
      return (name.isEmpty() ? builder : builder.overrideAuthority(name)).build();
    }

    static Server find() throws IOException {
      var settings = new HashMap<String, String>();
      if (System.getenv().getOrDefault("HUSTINGS_ADDRESS", "").isBlank()
          && Files.isRegularFile(Path.of(FILE))) {
        String text = new String(Files.readAllBytes(Path.of(FILE)), StandardCharsets.UTF_8);
        for (String line : text.replace("\uFEFF", "").split("\n")) {
          String[] parts = line.split("=", 2);
          settings.put(parts[0].strip(), parts.length == 2 ? parts[1].strip() : "");
        }
      }
      for (var variable : System.getenv().entrySet()) {
        if (!variable.getValue().isBlank()) {
          settings.put(variable.getKey(), variable.getValue().strip());
        }
      }
      String address = settings.getOrDefault("HUSTINGS_ADDRESS", "");
      String token = settings.getOrDefault("HUSTINGS_TOKEN", "");
      if (address.isEmpty()) {
        fail(
            2,
            "HUSTINGS_ADDRESS is not set, here or in "
                + FILE
                + ". In the bot's folder, run "
                + "`hustings match london . random` to play a match, or `hustings join ADDRESS` to enter an event");
      } else if (!token.matches("[ -~]+")) {
        fail(2, "HUSTINGS_TOKEN is not set, or holds a character that no token has");
      } else if (!address.matches("unix:.+|[^/ ]+:\\d{1,5}")) {
        fail(2, "HUSTINGS_ADDRESS must be HOST:PORT or unix:///PATH, not \"" + address + "\"");
      }
      boolean local = address.matches("(?i)unix:.+|(localhost|127(\\.\\d+){3}|\\[::1\\]):\\d+");
      var credentials = credentials(settings.getOrDefault("HUSTINGS_TLS", ""), local);
      return new Server(
          address, token, credentials, settings.getOrDefault("HUSTINGS_TLS_NAME", ""), local);
    }

    private static ChannelCredentials credentials(String trust, boolean local) {
      if (trust.equalsIgnoreCase("off") || trust.isEmpty() && local) {
        return InsecureChannelCredentials.create();
      }
      var builder = TlsChannelCredentials.newBuilder();
      if (!trust.isEmpty() && !trust.equalsIgnoreCase("on")) {
        try {
          byte[] pem = Files.readAllBytes(Path.of(trust));
          CertificateFactory.getInstance("X.509")
              .generateCertificate(new ByteArrayInputStream(pem));
          builder.trustManager(new ByteArrayInputStream(pem));
        } catch (IOException | CertificateException error) {
          fail(
              2,
              "HUSTINGS_TLS must be on, off or the path of a PEM certificate, not \""
                  + trust
                  + "\"");
        }
      }
      return builder.build();
    }
  }
}
