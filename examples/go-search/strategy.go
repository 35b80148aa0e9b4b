// How the bot plays: it has the simulator try each legal move, and play the match out from there, and makes the move
// that did best. It knows nothing of either game.
//
// To try it, run `hustings new go searcher`, and copy this folder's files over those of the same names.

package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	pb "bot/build/api/v1"
)

// Version is recorded with each match.
const Version = "search 1"

// Strategy is made anew for each match.
type Strategy struct {
	match    *Match
	playouts uint32
}

// NewStrategy is called before the first turn, off the move clock.
func NewStrategy(match *Match) *Strategy {
	playouts, given := match.Params["playouts"].(float64)
	if !given {
		playouts = 20
	}
	return &Strategy{match, uint32(playouts)}
}

// Choose returns one of turn.Moves, and a note.
func (s *Strategy) Choose(turn *Turn) (*pb.MoveInfo, string) {
	if len(turn.Moves) == 1 {
		return turn.Moves[0], ""
	}
	scores, err := Simulator().Score(context.Background(), &pb.ScoreRequest{
		Root:     turn.Root,
		Playouts: s.playouts,
		Policy:   "greedy", // how every seat plays after the move
		Seed:     s.match.Random.Uint64(),
		Seconds:  budget(turn),
	})
	if err != nil {
		panic(err) // the plumbing prints it, and it costs this one move
	}
	// With few playouts, the lead over the best rival tells moves apart sooner than the share of wins does.
	best := slices.MaxFunc(scores.Moves, func(a, b *pb.MoveScore) int { return cmp.Compare(a.Lead, b.Lead) })
	return s.match.Moves[best.Move], fmt.Sprintf("lead %+.1f over %d playouts", best.Lead, scores.Playouts)
}

// budget is half of the move's free time and a little of the bank, within what the simulator takes: 0 would mean 10.
func budget(turn *Turn) float64 {
	seconds := turn.FreeSeconds/2 + (turn.Seconds-turn.FreeSeconds)/100 - turn.RoundTrip
	return min(max(seconds, 0.001), 10)
}

// End is told how the match ended.
func (s *Strategy) End(*pb.MatchEnd) {}
