// How the bot plays: it puts a worth on each legal move, by rule of thumb, and makes the best. Edit this file.
//
// `hustings rules london` and `hustings rules election` print the rules and the cards, and proto/ explains every field.

package main

import (
	"fmt"
	"math"

	pb "bot/build/api/v1"
)

// Version is recorded with each match. A ladder rates each version apart, so change it when you improve the bot.
const Version = "1"

// Strategy is made anew for each match, so it can remember things in its fields.
type Strategy struct {
	match *Match
	noise float64
}

// NewStrategy is called before the first turn, off the move clock.
func NewStrategy(match *Match) *Strategy {
	// From `params` in the tournament file: the more of it, the more the bot's moves vary.
	noise, given := match.Params["noise"].(float64)
	if !given {
		noise = 0.01
	}
	return &Strategy{match, noise}
}

// Choose returns one of turn.Moves, and a note for you to read later, which no rival sees.
func (s *Strategy) Choose(turn *Turn) (best *pb.MoveInfo, note string) {
	most := math.Inf(-1)
	for _, move := range turn.Moves {
		worth := s.noise * s.match.Random.Float64()
		if turn.London != nil {
			worth += londonWorth(turn.London, move)
		} else if turn.Election != nil {
			worth += electionWorth(turn.Election, move)
		}
		if worth > most {
			best, most = move, worth
		}
	}
	return best, fmt.Sprintf("worth %.1f", most)
}

// End is told how the match ended. What you print goes to the bot's log.
func (s *Strategy) End(end *pb.MatchEnd) {
	if !end.Abandoned {
		fmt.Printf("%s: rank %d of %d\n", s.match.Game, end.Ranks[s.match.Seat], s.match.Players)
	}
}

const pound = 0.4 // what £1 is worth, in prestige

var effectWorths = map[string]float64{"money": pound, "prestige": 1, "poverty": -1}

// Build what pays, run the city when there is enough to use, buy land with the takings, and never borrow.
func londonWorth(game *London, move *pb.MoveInfo) float64 {
	me := game.Me
	ifWeHave := func(price int32, worth float64) float64 {
		if price > me.Money {
			return -100
		}
		return worth
	}
	switch move.Verb {
	case "repay":
		return 100
	case "draw":
		return 2
	case "take":
		return cardWorth(game.Card(move.Targets[0]))
	case "discard":
		return -cardWorth(game.Card(move.Targets[0]))
	case "play":
		card := game.Card(move.Targets[0])
		return ifWeHave(card.Cost, cardWorth(card))
	case "buy":
		land := game.Borough(move.Targets[0])
		return ifWeHave(land.Cost, float64(land.Prestige+land.Relief)-float64(land.Cost)*pound)
	case "run":
		takings := 0.0
		for _, card := range game.FaceUp(me) {
			takings += useWorth(card)
		}
		return takings - float64(len(me.Stacks)+int(me.CardsInHand+me.Loans))/2 // each of those brings poverty
	case "activate":
		card := game.Card(move.Targets[0])
		return ifWeHave(card.Activation.Fee, useWorth(card))
	case "cover-spent", "use-borough":
		return 1
	case "cover":
		return -1
	}
	return 0
}

func cardWorth(card *pb.LondonCard) float64 {
	if card.Type == "paupers" {
		return -5
	}
	return float64(card.Prestige) + effectsWorth(card.Effects) + useWorth(card) - float64(card.Cost)*pound
}

func useWorth(card *pb.LondonCard) float64 {
	return effectsWorth(card.Activation.GetEffects()) - float64(card.Activation.GetFee())*pound
}

func effectsWorth(effects []*pb.LondonEffect) (total float64) {
	for _, effect := range effects {
		each, known := effectWorths[effect.Kind]
		if !known {
			each = 0.5
		}
		if effect.Per != "" {
			each *= 2 // a guess at "for each borough" and the like
		}
		total += each * float64(effect.Amount)
	}
	return total
}

// Walk our militants, one at a time, to where they can win an election, and then outvote the rest.
func electionWorth(game *Election, move *pb.MoveInfo) float64 {
	switch move.Verb {
	case "play":
		if card := game.Card(move.Targets[0]); card.Moves == "one" {
			gain := -100.0
			for _, ward := range game.Wards {
				if ward.Militants[game.Party] > 0 && !ward.Waiting {
					gain = max(gain, bestStep(game, ward.Key))
				}
			}
			return gain - 0.3 - 0.1*float64(card.Value) // a card that moves cannot also vote
		}
	case "pick":
		if move.Targets[0] == game.Party {
			return bestStep(game, move.Targets[1])
		}
	case "send":
		return step(game, game.District, move.Targets[0])
	case "call":
		return prospect(game, move.Targets[0], 0)
	case "vote":
		lead := 0
		for _, vote := range game.Votes {
			if vote.Party == game.Party {
				lead++
			} else {
				lead--
			}
		}
		if move.Targets[1] == game.Party && lead < 2 {
			if move.Targets[0] == "joker" {
				return 10 // it comes back
			}
			return float64(game.Card(move.Targets[0]).Value)
		}
	case "pass":
		return 0
	}
	return -100
}

// What a district promises, with that many more of our militants in it.
func prospect(game *Election, district string, extra int) float64 {
	ward := game.Ward(district)
	ours, parties, strongest := ward.Militants[game.Party]+extra, 1, 1
	if ward.Representative != "" || ours <= 0 {
		return 0
	}
	for party, count := range ward.Militants {
		if party != game.Party {
			parties, strongest = parties+1, max(strongest, count)
		}
	}
	worth := float64(ward.Worth) * float64(ours) / float64(ours+strongest)
	if parties < int(game.Edition.Figures.Quorum) {
		return worth * 0.2
	}
	return worth
}

func step(game *Election, from, to string) float64 {
	return prospect(game, from, -1) - prospect(game, from, 0) + prospect(game, to, 1) - prospect(game, to, 0)
}

func bestStep(game *Election, from string) float64 {
	best := math.Inf(-1)
	for _, to := range game.Ward(from).Borders {
		best = max(best, step(game, from, to))
	}
	return best
}
