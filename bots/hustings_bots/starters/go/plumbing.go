// The plumbing: it connects to the referee, keeps the connection up, and calls strategy.go. You need not change it.
// The types at the top are what a strategy is given.

package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"net"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "bot/build/api/v1"
)

// Match is what stays the same for a whole match.
type Match struct {
	*pb.MatchStart                // Game, Players, Seat, Clock, Edition and more
	Params         map[string]any // from the tournament file; every number is a float64
	Random         *rand.Rand     // seeded by the referee: take your chances from it, and a match can be repeated
}

// Turn is one decision.
type Turn struct {
	Moves       []*pb.MoveInfo // the legal ones, each with Text, Verb and Targets
	London      *London        // nil in any other game
	Election    *Election      // nil in any other game
	Events      []*pb.Event    // what you saw happen since you last chose
	Number      uint32         // how many moves have been made
	Seconds     float64        // until the move is late, the bank and the grace included
	FreeSeconds float64        // how much of that leaves the bank alone
	RoundTrip   float64        // the network's share of a move's time; leave room for it
	Root        *pb.Root       // this position, with all that you have seen in the match, for the Simulator
	Seed        uint64         // for the Simulator: the one that the built-in `search` would use for this move
}

// London is a view, with the means to name its cards and boroughs.
type London struct {
	View    *pb.LondonView
	Edition *pb.LondonEdition
	Me      *pb.LondonPlayer
}

// Card returns the one with a key such as "tannery".
func (g *London) Card(key string) *pb.LondonCard { return find(g.Edition.Cards, key) }

// Borough returns the one with a key such as "westminster".
func (g *London) Borough(key string) *pb.LondonBorough { return find(g.Edition.Boroughs, key) }

// Cards names a list in the view, as in game.Cards(game.Me.Hand).
func (g *London) Cards(ids []uint32) []*pb.LondonCard { return pick(g.Edition.Cards, ids) }

// Boroughs names a list in the view, as in game.Boroughs(game.View.Market).
func (g *London) Boroughs(ids []uint32) []*pb.LondonBorough { return pick(g.Edition.Boroughs, ids) }

// FaceUp returns a player's face-up buildings.
func (g *London) FaceUp(player *pb.LondonPlayer) (cards []*pb.LondonCard) {
	for place, id := range player.Stacks {
		if player.StackStates[place] != pb.LondonStackState_LONDON_STACK_STATE_FACE_DOWN {
			cards = append(cards, g.Edition.Cards[id])
		}
	}
	return cards
}

// Election is a view, with its parties and districts by their keys. A key is "" where there is none.
type Election struct {
	View     *pb.ElectionView
	Edition  *pb.ElectionEdition
	Me       *pb.ElectionPlayer
	Party    string // the one that you back
	Playing  string // the card whose militants are being picked or sent
	Picked   string // the party whose militants are being sent
	District string // where they stand, or where the election in hand is
	Wards    []*Ward
	Votes    []Vote // of the election in hand, in the order laid
}

// Ward is a district as it stands.
type Ward struct {
	Key            string
	Worth          int
	Borders        []string
	Militants      map[string]int // of each party that has any here
	Representative string         // the party that has won it
	Due            bool           // whether it votes in this round, as things stand
	Waiting        bool           // whether its militants cannot be picked until it has voted
}

// Vote is a face-down card. Its Card is "" unless you laid it.
type Vote struct {
	Seat        uint32
	Party, Card string
}

// Card returns the one with a key such as "canvass".
func (g *Election) Card(key string) *pb.ElectionCard { return find(g.Edition.Cards, key) }

// Cards names a list in the view, as in game.Cards(game.Me.Hand).
func (g *Election) Cards(ids []uint32) []*pb.ElectionCard { return pick(g.Edition.Cards, ids) }

// Ward returns the district with a key such as "palace".
func (g *Election) Ward(key string) *Ward { return g.Wards[placeOf(g.Edition.Districts, key)] }

// Simulator returns the rules as a service, for search. It needs `simulator = true` in bot.toml.
var Simulator = sync.OnceValue(func() pb.SimulatorClient {
	address := os.Getenv("HUSTINGS_SIMULATOR")
	if address == "" {
		panic("HUSTINGS_SIMULATOR is not set: put `simulator = true` in bot.toml, or run `hustings simulator`")
	}
	plain := grpc.WithTransportCredentials(insecure.NewCredentials())
	connection, err := grpc.NewClient(target(address), plain, grpc.WithNoProxy(), anySize)
	if err != nil {
		panic(err)
	}
	return pb.NewSimulatorClient(connection)
})

// NewMatch is also for your unit tests.
func NewMatch(start *pb.MatchStart) *Match {
	match := &Match{MatchStart: start, Random: rand.New(rand.NewPCG(start.BotSeed, 0))}
	if err := json.Unmarshal([]byte(cmp.Or(start.ParamsJson, "{}")), &match.Params); err != nil {
		panic(err)
	}
	return match
}

// NewTurn is also for your unit tests.
func NewTurn(match *Match, message *pb.Turn) *Turn {
	grace := max(0, message.GraceSeconds-0.01) // the rest is for sending the answer
	turn := &Turn{
		Moves:       pick(match.Moves, message.LegalMoves),
		Events:      message.Events,
		Number:      message.MoveNumber,
		Seconds:     message.MoveSeconds + message.BankSeconds + grace,
		FreeSeconds: message.MoveSeconds,
		RoundTrip:   message.RoundTripSeconds,
		Root:        &pb.Root{Game: match.Game, Players: match.Players, EditionJson: match.Edition.GetJson(), View: message.View},
		Seed:        match.BotSeed + uint64(message.MoveNumber),
	}
	if message.BankSeconds == 0 {
		turn.FreeSeconds += grace // it comes after the bank
	}
	if view := message.View.GetLondon(); view != nil {
		turn.London = &London{view, match.Edition.GetLondon(), view.Players[match.Seat]}
	}
	if view := message.View.GetElection(); view != nil {
		turn.Election = newElection(view, match.Edition.GetElection(), view.Players[match.Seat])
	}
	return turn
}

func newElection(view *pb.ElectionView, edition *pb.ElectionEdition, me *pb.ElectionPlayer) *Election {
	cards, parties, districts := edition.Cards, edition.Parties, edition.Districts
	game := &Election{
		View: view, Edition: edition, Me: me,
		Party:    keyIfSet(parties, me.Party),
		Playing:  keyIfSet(cards, view.Playing),
		Picked:   keyIfSet(parties, view.Picked),
		District: keyIfSet(districts, view.District),
	}
	for id, district := range districts {
		ward := &Ward{Key: district.Key, Worth: int(district.Worth), Militants: map[string]int{}}
		ward.Representative = keyOf(parties, view.Representatives[id])
		ward.Due = slices.Contains(view.Due, uint32(id))
		ward.Waiting = ward.Due && edition.Figures.GetMilitantsWait()
		for _, next := range district.Borders {
			ward.Borders = append(ward.Borders, districts[next].Key)
		}
		for place, party := range parties {
			if count := view.Militants[id*len(parties)+place]; count > 0 {
				ward.Militants[party.Key] = int(count)
			}
		}
		game.Wards = append(game.Wards, ward)
	}
	for place, seat := range view.VoteSeats {
		game.Votes = append(game.Votes, Vote{seat, parties[view.VoteParties[place]].Key, keyOf(cards, view.VoteCards[place])})
	}
	return game
}

type keyed interface{ GetKey() string }

func placeOf[T keyed](all []T, key string) int {
	place := slices.IndexFunc(all, func(it T) bool { return it.GetKey() == key })
	if place < 0 {
		panic(fmt.Sprintf("this edition has no %q", key))
	}
	return place
}

func find[T keyed](all []T, key string) T { return all[placeOf(all, key)] }

func pick[T any](all []T, ids []uint32) []T {
	picked := make([]T, len(ids))
	for place, id := range ids {
		picked[place] = all[id]
	}
	return picked
}

func keyOf[T keyed](all []T, id int32) string {
	if id < 0 {
		return ""
	}
	return all[id].GetKey()
}

func keyIfSet[T keyed](all []T, id *uint32) string {
	if id == nil {
		return ""
	}
	return all[*id].GetKey()
}

// Playing.

func main() {
	log.SetFlags(0)
	server, err := findServer()
	if err != nil {
		log.Print("error: ", err)
		os.Exit(2)
	}
	inbox := make(chan arrival, 4096)
	go func() {
		if err := (&link{server: server, inbox: inbox}).keepUp(); err != nil {
			log.Fatal("error: ", err)
		}
		close(inbox)
	}()
	var current *seat
	for it := range inbox {
		switch message := it.Message.(type) {
		case *pb.PlayResponse_MatchStart:
			// After a rejoin it comes again, and the strategy goes on as it was.
			if current == nil || current.handle != message.MatchStart.Handle {
				current = newSeat(message.MatchStart)
			}
			ready := &pb.Ready{Handle: current.handle, ThinkingSeconds: new(it.age())}
			it.reply(&pb.PlayRequest{Message: &pb.PlayRequest_Ready{Ready: ready}})
		case *pb.PlayResponse_Turn:
			current.events = append(current.events, message.Turn.Events...)
			current.history = append(current.history, message.Turn.Events...)
			current.report(message.Turn.Strikes)
			// If more is waiting, the referee has gone on, or will ask again.
			if len(inbox) == 0 {
				move := current.answer(message.Turn, it.age())
				move.ThinkingSeconds = new(it.age())
				it.reply(&pb.PlayRequest{Message: &pb.PlayRequest_Move{Move: move}})
			}
		case *pb.PlayResponse_MatchEnd:
			current.end(message.MatchEnd)
		}
	}
}

// seat is the bot's place in one match.
type seat struct {
	handle   string
	match    *Match
	strategy *Strategy
	events   []*pb.Event // that the strategy has not been given
	history  []*pb.Event // all the events of the match so far
	faults   map[string]bool
	last     *pb.Move
}

func newSeat(start *pb.MatchStart) *seat {
	s := &seat{handle: start.Handle, faults: map[string]bool{}}
	guard("the strategy failed to start, so it will make no move in this match", func() {
		s.match = NewMatch(start)
		s.strategy = NewStrategy(s.match)
	})
	return s
}

func (s *seat) answer(message *pb.Turn, waited float64) *pb.Move {
	if s.last.GetTurnId() == message.TurnId {
		return &pb.Move{TurnId: s.last.TurnId, Move: s.last.Move, Note: s.last.Note} // it was lost with a connection
	}
	s.last = &pb.Move{TurnId: message.TurnId}
	if s.strategy != nil {
		guard(fmt.Sprintf("the strategy gave no move at move %d", message.MoveNumber), func() {
			turn := NewTurn(s.match, message)
			turn.Events, s.events = s.events, nil
			turn.Root.Events = slices.Clip(s.history) // shared, but neither side's appends reach the other
			turn.Seconds, turn.FreeSeconds = max(0, turn.Seconds-waited), max(0, turn.FreeSeconds-waited)
			move, note := s.strategy.Choose(turn)
			letters := []rune(note)
			s.last.Move, s.last.Note = new(move.Id), string(letters[:min(len(letters), 200)])
		})
	}
	return s.last
}

func (s *seat) end(end *pb.MatchEnd) {
	s.report(end.Faults)
	end.Events = append(s.events, end.Events...)
	if s.strategy != nil {
		guard("the strategy failed at the end of a match", func() { s.strategy.End(end) })
	}
}

func (s *seat) report(faults []*pb.Fault) {
	for _, fault := range faults {
		kind := strings.ToLower(strings.TrimPrefix(fault.Kind.String(), "FAULT_KIND_"))
		if line := fmt.Sprintf("fault at move %d (%s): %s", fault.MoveNumber, kind, fault.Detail); !s.faults[line] {
			s.faults[line] = true
			log.Print(line)
		}
	}
}

func guard(failure string, action func()) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Printf("%s: %v\n%s", failure, cause, debug.Stack())
		}
	}()
	action()
}

// The connection, which a goroutine of its own keeps up while the strategy thinks.

const patience = time.Hour

type arrival struct {
	*pb.PlayResponse
	time  time.Time
	reply func(*pb.PlayRequest)
}

func (a arrival) age() float64 { return time.Since(a.time).Seconds() }

type link struct {
	server
	inbox       chan<- arrival
	rejoin      *pb.Rejoin // nil between matches
	silence     float64    // from the latest Welcome
	failures    int
	lastContact time.Time
}

// keepUp returns nil at Goodbye.
func (l *link) keepUp() error {
	l.lastContact = time.Now()
	for {
		err := l.listen()
		if err == nil {
			return nil
		}
		cause := status.Convert(err).Message()
		switch status.Code(err) {
		case codes.Unauthenticated, codes.PermissionDenied, codes.FailedPrecondition, codes.InvalidArgument, codes.Unimplemented:
			return fmt.Errorf("%s refused the bot: %s", l.address, cause)
		}
		if time.Since(l.lastContact) > patience {
			return fmt.Errorf("gave up on %s: %s", l.address, cause)
		}
		if l.failures == 0 {
			log.Printf("no connection to %s (TLS %s), so trying again: %s", l.address, l.tls, cause)
		}
		seconds := min(0.05*math.Pow(1.6, float64(l.failures)), 5) * (1 + rand.Float64()) / 2
		l.failures++
		time.Sleep(time.Duration(seconds * float64(time.Second)))
	}
}

// listen reads one stream to its end.
func (l *link) listen() (err error) {
	connection, err := grpc.NewClient(target(l.address), l.options...)
	if err != nil {
		return err
	}
	defer connection.Close()
	call, hangUp := context.WithCancel(metadata.AppendToOutgoingContext(context.Background(), "authorization", "Bearer "+l.token))
	watchdog := time.AfterFunc(math.MaxInt64, hangUp)
	allowSilence := func(extra float64) {
		if watchdog.Stop(); l.silence > 0 {
			watchdog.Reset(time.Duration((l.silence + extra) * float64(time.Second)))
		}
	}
	defer func() {
		if watchdog.Stop(); err != nil && call.Err() != nil {
			err = errors.New("the link went silent")
		}
		hangUp()
	}()
	allowSilence(0.25 * float64(l.failures)) // so that a slow link connects in the end
	stream, err := pb.NewArenaClient(connection).Play(call)
	if err != nil {
		return err
	}
	var sending sync.Mutex
	send := func(request *pb.PlayRequest) {
		sending.Lock()
		defer sending.Unlock()
		_ = stream.Send(request) // if the stream has broken, Recv finds out why, and the next one asks again
	}
	hello := &pb.Hello{Version: Version, Rejoin: l.rejoin, AnswersPings: true}
	send(&pb.PlayRequest{Message: &pb.PlayRequest_Hello{Hello: hello}})
	for heard := false; ; allowSilence(0) {
		response, err := stream.Recv()
		if heard = heard || err == nil; heard {
			l.lastContact = time.Now()
		}
		if err == io.EOF {
			return errors.New("the server ended the stream")
		} else if err != nil {
			return err
		}
		switch message := response.Message.(type) {
		case *pb.PlayResponse_Welcome:
			if l.failures > 0 {
				log.Print("connected to ", l.address)
			}
			l.failures, l.silence = 0, message.Welcome.SilenceSeconds
			if !message.Welcome.Rejoined {
				l.rejoin = nil
			}
			continue
		case *pb.PlayResponse_MatchStart:
			if l.rejoin.GetHandle() != message.MatchStart.Handle {
				l.rejoin = &pb.Rejoin{Handle: message.MatchStart.Handle}
			}
		case *pb.PlayResponse_Turn:
			l.rejoin.EventsSeen += uint32(len(message.Turn.Events))
		case *pb.PlayResponse_MatchEnd:
			if l.rejoin == nil {
				continue
			}
			l.rejoin = nil
		case *pb.PlayResponse_Ping:
			send(&pb.PlayRequest{Message: &pb.PlayRequest_Pong{Pong: &pb.Pong{}}})
			continue
		case *pb.PlayResponse_Goodbye:
			return nil
		default:
			continue
		}
		l.inbox <- arrival{response, l.lastContact, send}
	}
}

// The settings.

const settingsFile = ".hustings/bot.env"

var anySize = grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32))

type server struct {
	address, token, tls string
	options             []grpc.DialOption
}

func target(address string) string {
	if strings.HasPrefix(address, "unix:") {
		return address
	}
	return "passthrough:///" + address
}

func findServer() (server, error) {
	saved := map[string]string{}
	setting := func(name string) string { return cmp.Or(strings.TrimSpace(os.Getenv(name)), saved[name]) }
	if setting("HUSTINGS_ADDRESS") == "" {
		text, _ := os.ReadFile(settingsFile)
		for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
			name, value, _ := strings.Cut(line, "=")
			saved[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	s := server{address: setting("HUSTINGS_ADDRESS"), token: setting("HUSTINGS_TOKEN"), options: []grpc.DialOption{anySize}}
	if s.address == "" {
		return s, errors.New("HUSTINGS_ADDRESS is not set, here or in " + settingsFile + ". In the bot's folder, run " +
			"`hustings match london . random` to play a match, or `hustings join ADDRESS` to enter an event")
	}
	if !regexp.MustCompile(`^[ -~]+$`).MatchString(s.token) {
		return s, errors.New("HUSTINGS_TOKEN is not set, or holds a character that no token has")
	}
	local := strings.HasPrefix(s.address, "unix:")
	if !local {
		host, port, err := net.SplitHostPort(s.address)
		if err != nil || host == "" || !regexp.MustCompile(`^\d{1,5}$`).MatchString(port) {
			return s, fmt.Errorf("HUSTINGS_ADDRESS must be HOST:PORT or unix:///PATH, not %q", s.address)
		}
		local = strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
		pings := keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 20 * time.Second}
		s.options = append(s.options, grpc.WithKeepaliveParams(pings))
	}
	if local {
		s.options = append(s.options, grpc.WithNoProxy())
	}
	trust, config := setting("HUSTINGS_TLS"), &tls.Config{}
	if strings.EqualFold(trust, "off") || trust == "" && local {
		s.tls, s.options = "off", append(s.options, grpc.WithTransportCredentials(insecure.NewCredentials()))
		return s, nil
	}
	if trust != "" && !strings.EqualFold(trust, "on") {
		config.RootCAs = x509.NewCertPool()
		if pem, _ := os.ReadFile(trust); !config.RootCAs.AppendCertsFromPEM(pem) {
			return s, fmt.Errorf("HUSTINGS_TLS must be on, off or the path of a PEM certificate, not %q", trust)
		}
	}
	if name := setting("HUSTINGS_TLS_NAME"); name != "" {
		s.options = append(s.options, grpc.WithAuthority(name))
	}
	s.tls, s.options = "on", append(s.options, grpc.WithTransportCredentials(credentials.NewTLS(config)))
	return s, nil
}
