package main

import (
	"testing"

	pb "bot/build/api/v1"
)

func TestItBuysLandOnlyWithMoneyThatItHas(t *testing.T) {
	edition := &pb.LondonEdition{Boroughs: []*pb.LondonBorough{{Key: "city", Cost: 6, Prestige: 4}}}
	match := NewMatch(&pb.MatchStart{
		Edition: &pb.Edition{Game: &pb.Edition_London{London: edition}},
		Moves:   []*pb.MoveInfo{{Id: 0, Verb: "draw-three"}, {Id: 1, Verb: "buy", Targets: []string{"city"}}},
	})
	for money, want := range map[int32]string{5: "draw-three", 6: "buy"} {
		view := &pb.LondonView{Players: []*pb.LondonPlayer{{Money: money}}}
		turn := NewTurn(match, &pb.Turn{View: &pb.View{Game: &pb.View_London{London: view}}, LegalMoves: []uint32{0, 1}})
		if move, _ := NewStrategy(match).Choose(turn); move.Verb != want {
			t.Errorf("with £%d it chose %s, not %s", money, move.Verb, want)
		}
	}
}
