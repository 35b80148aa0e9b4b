// How the bot plays: it has the simulator search from its view, and makes the move that did best. It knows nothing of
// either game.
//
// To try it, run `hustings new go searcher`, and copy this folder's files over those of the same names.

package main

import (
	"context"
	"fmt"

	pb "bot/build/api/v1"
)

// Version is recorded with each match.
const Version = "search 1"

// Strategy is made anew for each match.
type Strategy struct {
	match       *Match
	simulations uint32 // for each move; with 0 it uses all the time that it can spare
}

// NewStrategy is called before the first turn, off the move clock.
func NewStrategy(match *Match) *Strategy {
	simulations, given := match.Params["simulations"].(float64)
	if !given {
		simulations = 200
	}
	return &Strategy{match, uint32(simulations)}
}

// Choose returns one of turn.Moves, and a note.
func (s *Strategy) Choose(turn *Turn) (*pb.MoveInfo, string) {
	if len(turn.Moves) == 1 {
		return turn.Moves[0], ""
	}
	found, err := Simulator().Search(context.Background(), &pb.SearchRequest{
		Root:        turn.Root,
		Simulations: s.simulations,
		Seconds:     budget(turn),
		Seed:        turn.Seed,
	})
	if err != nil {
		panic(err) // the plumbing prints it, and it costs this one move
	}
	best := found.Candidates[0]
	note := fmt.Sprintf("value %+.2f in %d of %d simulations", best.GetValue(), best.Visits, found.Simulations)
	return s.match.Moves[best.Move], note
}

// budget is half of the move's free time and a little of the bank, within what the simulator takes.
func budget(turn *Turn) float64 {
	seconds := turn.FreeSeconds/2 + (turn.Seconds-turn.FreeSeconds)/100 - turn.RoundTrip
	return min(max(seconds, 0.001), 10)
}

// End is told how the match ended.
func (s *Strategy) End(*pb.MatchEnd) {}
