package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	pb "bot/build/api/v1"
)

const Version = "probe"

type Strategy struct{ turns, events int }

func NewStrategy(match *Match) *Strategy {
	if match.Params["broken"] != nil {
		panic("broken on purpose")
	}
	return &Strategy{}
}

func (s *Strategy) Choose(turn *Turn) (*pb.MoveInfo, string) {
	s.turns, s.events = s.turns+1, s.events+len(turn.Events)
	note := fmt.Sprint(s.turns, s.events)
	switch turn.Number {
	case 101:
		panic("broken on purpose")
	case 102:
		fmt.Println("thinking")
		time.Sleep(time.Second)
	case 103:
		note = "a" + strings.Repeat("🂡", 9000)
	case 104:
		scores, err := Simulator().Score(context.Background(), &pb.ScoreRequest{Root: turn.Root, Playouts: 1})
		if err != nil {
			panic(err)
		}
		note = fmt.Sprint(len(scores.Moves))
	case 105:
		note = fmt.Sprint(turn.Seconds, turn.FreeSeconds)
	case 106:
		note = fmt.Sprint(turn.Seed)
		for _, event := range turn.Root.Events {
			note += fmt.Sprint(" ", event.MoveNumber)
		}
	case 107:
		found, err := Simulator().Search(context.Background(), &pb.SearchRequest{Root: turn.Root, Seed: turn.Seed, Simulations: 200})
		if err != nil {
			panic(err)
		}
		note = ""
		for _, it := range found.Candidates {
			note += fmt.Sprintf("%d:%d ", it.Move, it.Visits)
		}
	}
	return turn.Moves[0], note
}

func (s *Strategy) End(end *pb.MatchEnd) { fmt.Println("ended with", s.events+len(end.Events)) }
