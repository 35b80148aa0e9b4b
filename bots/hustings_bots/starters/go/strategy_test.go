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

func TestItSpendsNoCardOnMilitantsThatMustWait(t *testing.T) {
	// An election is due in the mint, and our one militant there would do better in the palace.
	view := &pb.ElectionView{
		Players:         []*pb.ElectionPlayer{{Party: new(uint32(0))}},
		Militants:       []uint32{1, 1, 0, 1},
		Representatives: []int32{-1, -1},
		Due:             []uint32{0},
	}
	for wait, want := range map[bool]string{false: "play", true: "pass"} {
		edition := &pb.ElectionEdition{
			Cards:   []*pb.ElectionCard{{Key: "canvass", Value: 1, Moves: "one"}},
			Parties: []*pb.ElectionParty{{Key: "elves"}, {Key: "orcs"}},
			Districts: []*pb.ElectionDistrict{
				{Key: "mint", Worth: 1, Borders: []uint32{1}},
				{Key: "palace", Worth: 9, Borders: []uint32{0}},
			},
			Figures: &pb.ElectionFigures{Quorum: 2, MilitantsWait: wait},
		}
		match := NewMatch(&pb.MatchStart{
			Edition: &pb.Edition{Game: &pb.Edition_Election{Election: edition}},
			Moves:   []*pb.MoveInfo{{Id: 0, Verb: "pass"}, {Id: 1, Verb: "play", Targets: []string{"canvass"}}},
		})
		turn := NewTurn(match, &pb.Turn{View: &pb.View{Game: &pb.View_Election{Election: view}}, LegalMoves: []uint32{0, 1}})
		if move, _ := NewStrategy(match).Choose(turn); move.Verb != want {
			t.Errorf("with militants_wait %t it chose %s, not %s", wait, move.Verb, want)
		}
	}
}
